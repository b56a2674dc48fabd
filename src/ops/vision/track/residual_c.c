#include "ops/vision/track/residual_math.h"

/* One of a window's pixels blended with the next across, with the image's edges repeated. */
static int blend_across(pf_view image, pf_window_origin origin, int column, int row)
{
    const int x = (origin.x >> PF_LK_PATCH_BITS) + column;
    const int y = (origin.y >> PF_LK_PATCH_BITS) + row;
    const uint8_t *pixels = pf_view_row(image, pf_clamp(y, 0, image.height - 1));
    return pf_lk_blend(pixels[pf_clamp(x, 0, image.width - 1)],
                       pixels[pf_clamp(x + 1, 0, image.width - 1)],
                       origin.x & (PF_LK_PATCH_ONE - 1));
}

static int window_level(pf_view image, pf_window_origin origin, int column, int row)
{
    return pf_lk_patch_level(blend_across(image, origin, column, row),
                             blend_across(image, origin, column, row + 1),
                             origin.y & (PF_LK_PATCH_ONE - 1));
}

void pf_residual_c(const void *arguments, int first, int end)
{
    const pf_residual_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->points[1])); i++) {
        if (!pf_was_found(args, i))
            continue;
        const pf_window_origin before = pf_window_of(args, 0, i);
        const pf_window_origin after = pf_window_of(args, 1, i);
        int differences = 0;
        for (int row = 0; row < args->window; row++) {
            for (int column = 0; column < args->window; column++)
                differences += abs(window_level(args->images[0], before, column, row) -
                                   window_level(args->images[1], after, column, row));
        }
        pf_store_residual(args, i, differences);
    }
}
