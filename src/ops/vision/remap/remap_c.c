#include "ops/vision/remap/remap_math.h"

void pf_remap_c(const void *arguments, int first, int end)
{
    const pf_remap_args args = *(const pf_remap_args *)arguments;
    for (int y = first; y < end; y++) {
        for (int x = 0; x < args.target.width; x++)
            pf_remap_pixel(&args, x, y);
    }
}
