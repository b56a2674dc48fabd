#ifndef PF_OPS_VISION_PYRAMID_MATH_H
#define PF_OPS_VISION_PYRAMID_MATH_H

#include "ops/vision/pixel_math.h"

enum {
    PF_PYRAMID_MAX_HALVINGS = 3, /* in one step; more would drown a tile in its margins */
    PF_PYRAMID_TILE_WIDTH = 64,
    PF_PYRAMID_TILE_HEIGHT = 64,
    PF_PYRAMID_THREADS = 512,
};

/* Reads one level of `source`, and writes the `halvings` levels after `target_level`. A plain
 * image is level 0 of itself. */
typedef struct pf_pyramid_args {
    pf_step_header step;
    pf_view source;
    pf_view target;
    int32_t source_level;
    int32_t target_level;
    int32_t halvings;
    int32_t copies_source; /* into `target_level` itself */
} pf_pyramid_args;

void pf_pyramid_c(const void *arguments, int first, int end);

PF_INLINE pf_view pf_next_level(pf_view level)
{
    level.data = pf_view_row(level, level.height);
    level.width = (level.width + 1) >> 1;
    level.height = (level.height + 1) >> 1;
    return level;
}

PF_INLINE pf_view pf_level_of(pf_view pyramid, int level)
{
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int i = 0; i < level; i++)
        pyramid = pf_next_level(pyramid);
    return pyramid;
}

#endif
