#include "ops/vision/clahe/clahe_math.h"

static void count_levels(const pf_clahe_args *args, int tile, int histogram[PF_CLAHE_LEVELS])
{
    const pf_view source = args->source;
    const int left = tile % args->columns * args->tile_width;
    const int top = tile / args->columns * args->tile_height;
    const int right = left + args->tile_width;
    for (int y = top; y < top + args->tile_height; y++) {
        const uint8_t *row = pf_view_row(source, pf_mirror(y, source.height));
        for (int x = left; x < pf_min(right, source.width); x++)
            histogram[row[x]]++;
        for (int x = pf_max(left, source.width); x < right; x++)
            histogram[row[pf_mirror(x, source.width)]]++;
    }
}

void pf_clahe_curves_c(const void *arguments, int first, int end)
{
    const pf_clahe_args args = *(const pf_clahe_args *)arguments;
    const int limit = pf_clahe_limit(&args);
    for (int tile = first; tile < end; tile++) {
        int histogram[PF_CLAHE_LEVELS] = {0};
        count_levels(&args, tile, histogram);

        int clipped = 0;
        for (int level = 0; level < PF_CLAHE_LEVELS; level++)
            clipped += pf_max(histogram[level] - limit, 0);
        int pixels = 0;
        for (int level = 0; level < PF_CLAHE_LEVELS; level++) {
            pixels += pf_min(histogram[level], limit) + pf_clahe_share(level, clipped);
            pf_view_row(args.curves, tile)[level] = pf_clahe_curve_point(&args, pixels);
        }
    }
}

void pf_clahe_blend_c(const void *arguments, int first, int end)
{
    const pf_clahe_args args = *(const pf_clahe_args *)arguments;
    const float per_width = 1.0F / (float)args.tile_width;
    for (int y = first; y < end; y++) {
        const pf_tile_pair down = pf_tiles_around(y, 1.0F / (float)args.tile_height, args.rows);
        for (int x = 0; x < args.target.width; x++)
            pf_view_row(args.target, y)[x] =
                pf_clahe_pixel(&args, pf_view_row(args.source, y)[x],
                               pf_tiles_around(x, per_width, args.columns), down);
    }
}
