#include "io/contents.h"
#include "io/onnx/onnx.h"

#include <perframe/network_io.h>

#include <stdlib.h>

/* A model is judged once it has been read, and this much takes under a second. */
static const pf_size_limit size_limit = {512, "a model; save its weights as external data"};

pf_network *pf_network_read(const char *path, pf_error *error)
{
    pf_contents file = {0};
    pf_network *network = NULL;
    if (pf_contents_read(&file, path, size_limit, error) == PF_OK) {
        pf_error cause;
        network = pf_onnx_decode_model(path, file.bytes, file.size, &cause);
        if (!network)
            pf_fail(error, cause.status, "%s: %s", path, cause.message);
    }
    free(file.bytes);
    return network;
}
