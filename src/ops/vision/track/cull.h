/* Culling on the CPU's vector levels, which look for older tracks in a grid. */
#ifndef PF_OPS_VISION_TRACK_CULL_H
#define PF_OPS_VISION_TRACK_CULL_H

#include "ops/vision/track/track_math.h"

enum {
    PF_CULL_GRID_SIDE = 16 /* of the smallest squares, in pixels */
};

typedef struct pf_grid_cull_args {
    pf_cull_args cull; /* without cells */
    pf_view blocked;   /* see peaks.h */
    pf_view newest;    /* for each square, 1 + the index of its last track; or 0 */
    pf_view earlier;   /* for each track, the same for the one before it in its square */
} pf_grid_cull_args;

void pf_cull_simd(const void *arguments, int first, int end);

#endif
