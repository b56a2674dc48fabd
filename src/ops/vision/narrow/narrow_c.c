#include "ops/vision/narrow/narrow_math.h"

void pf_narrow_c(const void *arguments, int first, int end)
{
    const pf_narrow_args args = *(const pf_narrow_args *)arguments;
    const float gain = pf_narrow_gain(&args);
    for (int y = first; y < end; y++) {
        const uint16_t *source = (const uint16_t *)pf_view_row(args.source, y);
        for (int x = 0; x < args.target.width; x++)
            pf_view_row(args.target, y)[x] = pf_narrow_level(source[x], args.black, gain);
    }
}
