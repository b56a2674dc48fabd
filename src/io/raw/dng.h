/* DNG files, through LibRaw where the build has it. */
#ifndef PF_IO_RAW_DNG_H
#define PF_IO_RAW_DNG_H

#include <perframe/isp.h>

/* Refuses a regular file whose sides are over the limit, without reading its samples. Any other
 * fault is left to pf_dng_decode. */
pf_status pf_dng_check_sides(int descriptor, size_t size, pf_error *error);

/* Gives the active area, upright, as a new 16-bit mosaic, which pf_image_free releases even after a
 * failure. Sets those of the options that the file states. Errors leave the name to the caller. */
pf_status pf_dng_decode(void *bytes, size_t size, pf_image *mosaic, pf_develop_options *options,
                        pf_error *error);

#endif
