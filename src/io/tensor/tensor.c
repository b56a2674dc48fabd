#include "core/util.h"
#include "io/contents.h"
#include "io/files.h"
#include "io/onnx/onnx.h"
#include "io/outputs.h"
#include "io/tensor/npy.h"
#include "io/tensor/numbers.h"

#include <perframe/network_io.h>

#include <fcntl.h>
#include <unistd.h>

static const pf_size_limit npy_limit = {2048, "a tensor"};

/* This format has no header, and this much is read in under a second. */
static const pf_size_limit onnx_limit = {512, "a tensor that is not .npy"};

void pf_tensor_free(pf_tensor *tensor)
{
    if (!tensor)
        return;
    free(tensor->data);
    *tensor = (pf_tensor){0};
}

/* An array that is over the limit is refused by its header, before a gigabyte of it is read. */
static pf_status read_contents(const pf_stream *stream, pf_contents *file, pf_error *error)
{
    const pf_status status = pf_contents_start(file, stream, PF_MAX_NPY_HEADER_SIZE, error);
    if (status != PF_OK)
        return status;
    if (!pf_is_npy(file->bytes, file->size))
        return pf_contents_finish(file, stream, onnx_limit, error);

    pf_npy_header header;
    pf_error cause;
    if (pf_npy_read_header(file->bytes, file->size, &header, &cause) != PF_OK)
        return pf_fail(error, cause.status, "%s: %s", stream->name, cause.message);
    return pf_contents_finish(file, stream, npy_limit, error);
}

static pf_status decode(const char *path, const pf_contents *file, pf_tensor *tensor,
                        pf_error *error)
{
    pf_error cause;
    const pf_status status =
        pf_is_npy(file->bytes, file->size)
            ? pf_npy_decode(file->bytes, file->size, tensor, &cause)
            : pf_onnx_decode_tensor(path, file->bytes, file->size, tensor, &cause);
    if (status == PF_OK)
        return PF_OK;
    pf_tensor_free(tensor);
    return pf_fail(error, status, "%s: %s", path, cause.message);
}

pf_status pf_tensor_read(const char *path, pf_tensor *tensor, pf_error *error)
{
    *tensor = (pf_tensor){0};
    const pf_stream stream = {open(path, O_RDONLY | O_CLOEXEC), PF_NO_STOP, path};
    if (stream.descriptor < 0)
        return pf_fail_errno(error, PF_ERROR_INPUT, path, "open");
    pf_contents file = {0};
    pf_status status = read_contents(&stream, &file, error);
    close(stream.descriptor);
    if (status == PF_OK)
        status = decode(path, &file, tensor, error);
    free(file.bytes);
    return status;
}

static pf_status write_npy(FILE *stream, const void *tensor, pf_error *error)
{
    (void)error;
    pf_npy_write(stream, tensor);
    return PF_OK;
}

pf_status pf_tensor_write(pf_outputs *outputs, const char *path, const pf_tensor *tensor,
                          pf_error *error)
{
    const size_t count = pf_shape_count(tensor->shape);
    if (!pf_element_size(tensor->element) || count == SIZE_MAX || (count && !tensor->data))
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s: the tensor has no type, shape or data", path);
    return pf_outputs_write(outputs, path, write_npy, tensor, error);
}
