#include "ops/vision/detect/subpixel_math.h"

void pf_subpixel_c(const void *arguments, int first, int end)
{
    const pf_subpixel_args args = *(const pf_subpixel_args *)arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args.corners)); i++) {
        const pf_point start = pf_view_point(args.corners, i);
        pf_point estimate = start;
        bool more = true;
        for (int round = 0; round < PF_SUBPIXEL_ROUNDS && more; round++) {
            pf_edge_sums sums = {0};
            for (int index = 0; index < PF_SUBPIXEL_SIDE * PF_SUBPIXEL_SIDE; index++)
                pf_add_edge(&sums, args.image, estimate, index);
            more = pf_subpixel_advance(&sums, args.image, start, &estimate);
        }
        *(pf_point *)pf_view_item(args.corners, i) = estimate;
    }
}
