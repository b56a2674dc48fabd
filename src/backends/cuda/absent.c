/* Stands in for the CUDA back end in a build without the toolkit, to say so. */
#include "core/backend.h"

static pf_status refuse_to_open(pf_device *device, int index, pf_error *error)
{
    (void)device;
    (void)index;
    return pf_fail(error, PF_ERROR_NO_DEVICE,
                   "cuda is not available: perframe was built without the CUDA toolkit");
}

const pf_backend pf_cuda_backend = {.name = "cuda", .open = refuse_to_open};
