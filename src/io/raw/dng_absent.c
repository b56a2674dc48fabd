/* Stands in for dng.c in a build without LibRaw. */
#include "io/raw/dng.h"

pf_status pf_dng_check_sides(int descriptor, size_t size, pf_error *error)
{
    (void)descriptor;
    (void)size;
    (void)error;
    return PF_OK; /* pf_dng_decode refuses them all */
}

pf_status pf_dng_decode(void *bytes, size_t size, pf_image *mosaic, pf_develop_options *options,
                        pf_error *error)
{
    (void)bytes;
    (void)size;
    (void)mosaic;
    (void)options;
    return pf_fail(error, PF_ERROR_UNSUPPORTED, "DNG needs LibRaw, which this build lacks");
}
