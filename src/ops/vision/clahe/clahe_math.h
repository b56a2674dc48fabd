/* CLAHE in two steps: a tone curve for each tile, and then for each pixel a blend of the curves of
 * the four nearest tiles. Tiles and rounding follow OpenCV, so that tuned settings carry over. */
#ifndef PF_OPS_VISION_CLAHE_MATH_H
#define PF_OPS_VISION_CLAHE_MATH_H

#include "ops/vision/pixel_math.h"

enum {
    PF_CLAHE_LEVELS = 256,
    PF_CLAHE_CURVE_THREADS = 1024,
    PF_CLAHE_BLEND_THREADS = 256,
    PF_CLAHE_BLEND_WIDTH = 128,
    PF_CLAHE_BLEND_HEIGHT = 8,
};

typedef struct pf_clahe_args {
    pf_step_header step;
    pf_view source;
    pf_view curves; /* a row for each tile, in reading order */
    pf_view target;
    int32_t columns;
    int32_t rows;
    int32_t tile_width; /* tiles that pass the image's edge see it mirrored */
    int32_t tile_height;
    float clip_limit;
} pf_clahe_args;

/* The parts are tiles for the first, and rows for the others. */
void pf_clahe_curves_c(const void *arguments, int first, int end);
void pf_clahe_blend_c(const void *arguments, int first, int end);
void pf_clahe_blend_simd(const void *arguments, int first, int end);

/* Curves --------------------------------------------------------------------------------------- */

/* The most pixels that one level of a tile's histogram may keep. */
PF_INLINE int pf_clahe_limit(const pf_clahe_args *args)
{
    const int area = args->tile_width * args->tile_height;
    if (args->clip_limit == 0 || args->clip_limit >= PF_CLAHE_LEVELS)
        return area;
    return pf_max((int)(args->clip_limit * (float)area / PF_CLAHE_LEVELS), 1);
}

/* A level's share of the pixels that were clipped off: an even one, and the rest spaced out. */
PF_INLINE int pf_clahe_share(int level, int clipped)
{
    const int rest = clipped % PF_CLAHE_LEVELS;
    const int spacing = PF_CLAHE_LEVELS / pf_max(rest, 1);
    return clipped / PF_CLAHE_LEVELS + (level % spacing == 0 && level / spacing < rest);
}

PF_INLINE uint8_t pf_clahe_curve_point(const pf_clahe_args *args, int pixels_up_to_level)
{
    const float gain = 255.0F / (float)(args->tile_width * args->tile_height);
    return (uint8_t)pf_min(pf_round((float)pixels_up_to_level * gain), 255);
}

/* Blending ------------------------------------------------------------------------------------- */

/* The tiles whose centres lie on either side of a coordinate, and the weight of the second. */
typedef struct pf_tile_pair {
    int first;
    int second;
    float weight;
} pf_tile_pair;

PF_INLINE pf_tile_pair pf_tiles_around(int coordinate, float per_tile_side, int tiles)
{
    const float position = (float)coordinate * per_tile_side - 0.5F;
    const float before = floorf(position);
    const pf_tile_pair pair = {pf_clamp((int)before, 0, tiles - 1),
                               pf_min((int)before + 1, tiles - 1), position - before};
    return pair;
}

PF_INLINE float pf_clahe_mix(float first, float second, float weight)
{
    return first * (1 - weight) + second * weight;
}

PF_INLINE uint8_t pf_clahe_pixel(const pf_clahe_args *args, int level, pf_tile_pair across,
                                 pf_tile_pair down)
{
    const int upper = down.first * args->columns;
    const int lower = down.second * args->columns;
    const float top =
        pf_clahe_mix(pf_view_row(args->curves, upper + across.first)[level],
                     pf_view_row(args->curves, upper + across.second)[level], across.weight);
    const float bottom =
        pf_clahe_mix(pf_view_row(args->curves, lower + across.first)[level],
                     pf_view_row(args->curves, lower + across.second)[level], across.weight);
    return (uint8_t)pf_round(pf_clahe_mix(top, bottom, down.weight));
}

#endif
