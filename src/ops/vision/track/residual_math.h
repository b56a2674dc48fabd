/* How well each followed window matches: the mean absolute difference of its levels. */
#ifndef PF_OPS_VISION_TRACK_RESIDUAL_MATH_H
#define PF_OPS_VISION_TRACK_RESIDUAL_MATH_H

#include "ops/vision/flow/flow_math.h"

enum {
    PF_RESIDUAL_THREADS = 128
};

typedef struct pf_residual_args {
    pf_step_header step;
    pf_view images[2]; /* pyramids: the last frame's and this one's */
    pf_view points[2]; /* where each track is in them */
    pf_view residuals; /* a float for each track that was found */
    int32_t window;
} pf_residual_args;

/* Their parts are the tracks, up to the list's capacity. */
void pf_residual_c(const void *arguments, int first, int end);
void pf_residual_simd(const void *arguments, int first, int end);

/* A window's top-left pixel, in the 1/16 pixels that flow takes its patches at. */
typedef struct pf_window_origin {
    int x;
    int y;
} pf_window_origin;

PF_INLINE pf_window_origin pf_window_of(const pf_residual_args *args, int frame, int index)
{
    const pf_point centre = pf_view_point(args->points[frame], index);
    const int half = args->window / 2 * PF_LK_PATCH_ONE;
    const pf_window_origin origin = {pf_round(centre.x * PF_LK_PATCH_ONE) - half,
                                     pf_round(centre.y * PF_LK_PATCH_ONE) - half};
    return origin;
}

PF_INLINE bool pf_was_found(const pf_residual_args *args, int index)
{
    return ((const pf_flow_point *)pf_view_item(args->points[1], index))->fate == PF_FOUND;
}

PF_INLINE void pf_store_residual(const pf_residual_args *args, int index, int differences)
{
    const int divisor = args->window * args->window << PF_LK_LEVEL_BITS;
    ((float *)args->residuals.data)[index] = (float)differences / (float)divisor;
}

#endif
