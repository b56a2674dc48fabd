/* ONNX's TensorProto. */
#include "core/util.h"
#include "io/onnx/messages.h"
#include "io/onnx/onnx.h"
#include "io/tensor/numbers.h"

#define TYPE(name) ONNX__TENSOR_PROTO__DATA_TYPE__##name
#define MAX_WEIGHTS_MIB 2048

static pf_number_format format_of(int32_t type)
{
    static const pf_number_format formats[] = {
        [TYPE(FLOAT)] = {PF_NUMBER_FLOAT, 4, 4, false},
        [TYPE(DOUBLE)] = {PF_NUMBER_FLOAT, 8, 8, false},
        [TYPE(FLOAT16)] = {PF_NUMBER_FLOAT, 2, 2, false},
        [TYPE(BFLOAT16)] = {PF_NUMBER_BRAIN_FLOAT, 2, 2, false},
        [TYPE(INT8)] = {PF_NUMBER_SIGNED, 1, 1, false},
        [TYPE(INT16)] = {PF_NUMBER_SIGNED, 2, 2, false},
        [TYPE(INT32)] = {PF_NUMBER_SIGNED, 4, 4, false},
        [TYPE(INT64)] = {PF_NUMBER_SIGNED, 8, 8, false},
        [TYPE(BOOL)] = {PF_NUMBER_UNSIGNED, 1, 1, false},
        [TYPE(UINT8)] = {PF_NUMBER_UNSIGNED, 1, 1, false},
        [TYPE(UINT16)] = {PF_NUMBER_UNSIGNED, 2, 2, false},
        [TYPE(UINT32)] = {PF_NUMBER_UNSIGNED, 4, 4, false},
        [TYPE(UINT64)] = {PF_NUMBER_UNSIGNED, 8, 8, false},
    };
    return type >= 0 && type < (int)PF_COUNT(formats) ? formats[type] : (pf_number_format){0};
}

/* Narrow types lie in the low bytes of a wider list. */
static pf_status convert_list(const Onnx__TensorProto *message, pf_number_format format,
                              pf_tensor *tensor, pf_error *error)
{
    const void *items = message->int32_data;
    size_t count = message->n_int32_data;
    format.stride = pf_max(format.size, 4);
    if (message->data_type == TYPE(FLOAT)) {
        items = message->float_data;
        count = message->n_float_data;
    } else if (message->data_type == TYPE(DOUBLE)) {
        items = message->double_data;
        count = message->n_double_data;
    } else if (message->data_type == TYPE(INT64)) {
        items = message->int64_data;
        count = message->n_int64_data;
    } else if (message->data_type == TYPE(UINT32) || message->data_type == TYPE(UINT64)) {
        items = message->uint64_data;
        count = message->n_uint64_data;
        format.stride = 8;
    }
    return pf_tensor_from_numbers(tensor, items, count * format.stride, format, error);
}

size_t pf_onnx_converted_size(const Onnx__TensorProto *message)
{
    pf_shape shape;
    if (pf_shape_from_file(message->dims, message->n_dims, &shape, NULL) != PF_OK)
        return 0;
    const bool holds_integers = format_of(message->data_type).kind >= PF_NUMBER_SIGNED;
    return pf_shape_count(shape) * pf_element_size(holds_integers ? PF_INT64 : PF_FLOAT32);
}

pf_status pf_onnx_check_weights(size_t size, pf_error *error)
{
    if (size > (size_t)MAX_WEIGHTS_MIB << 20)
        return pf_fail(error, PF_ERROR_INPUT, "its weights take %zu MiB, over the limit of %d",
                       size >> 20, MAX_WEIGHTS_MIB);
    return PF_OK;
}

pf_status pf_onnx_convert_tensor(const char *path, const Onnx__TensorProto *message,
                                 pf_tensor *tensor, pf_error *error)
{
    *tensor = (pf_tensor){0};
    const pf_number_format format = format_of(message->data_type);
    if (!format.size)
        return PF_OK;
    pf_status status = pf_shape_from_file(message->dims, message->n_dims, &tensor->shape, error);
    if (status != PF_OK)
        return status;

    if (message->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL) {
        const size_t size = pf_shape_count(tensor->shape) * format.size;
        uint8_t *bytes = NULL;
        status = pf_onnx_read_external(path, message, size, &bytes, error);
        if (status == PF_OK)
            status = pf_tensor_from_numbers(tensor, bytes, size, format, error);
        free(bytes);
        return status;
    }
    if (message->has_raw_data)
        return pf_tensor_from_numbers(tensor, message->raw_data.data, message->raw_data.len, format,
                                      error);
    return convert_list(message, format, tensor, error);
}

pf_status pf_onnx_decode_tensor(const char *path, const uint8_t *bytes, size_t size,
                                pf_tensor *tensor, pf_error *error)
{
    const char *damaged = "this is neither a .npy file nor an ONNX tensor";
    Onnx__TensorProto *message =
        pf_onnx_unpack(&onnx__tensor_proto__descriptor, bytes, size, damaged, error);
    if (!message)
        return error->status;
    pf_status status;
    if (!message->has_data_type)
        status = pf_fail(error, PF_ERROR_INPUT, "%s", damaged);
    else if (!format_of(message->data_type).size)
        status = pf_fail(error, PF_ERROR_INPUT, "the tensor holds neither floats nor integers");
    else
        status = pf_onnx_convert_tensor(path, message, tensor, error);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)message, NULL);
    return status;
}
