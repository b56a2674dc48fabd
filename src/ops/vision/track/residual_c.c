#include "ops/vision/track/residual_math.h"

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
                differences += abs(pf_window_level(args->images[0], before, column, row) -
                                   pf_window_level(args->images[1], after, column, row));
        }
        pf_store_residual(args, i, differences);
    }
}
