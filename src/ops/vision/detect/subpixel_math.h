/* Sub-pixel corners, after Förstner: the point nearest to the lines along every edge pixel around
 * it. Weights fall off from the estimate so far, so a few rounds centre them. The sums are exact.
 */
#ifndef PF_OPS_VISION_DETECT_SUBPIXEL_MATH_H
#define PF_OPS_VISION_DETECT_SUBPIXEL_MATH_H

#include "ops/vision/pixel_math.h"

enum {
    PF_SUBPIXEL_RADIUS = 6,
    PF_SUBPIXEL_SIDE = 2 * PF_SUBPIXEL_RADIUS + 1,
    PF_SUBPIXEL_ROUNDS = 5,
    PF_SUBPIXEL_REACH = 2, /* a corner that would move further has no edges that meet */
    PF_SUBPIXEL_THREADS = 128,
};

typedef struct pf_subpixel_args {
    pf_step_header step;
    pf_view image;
    pf_view corners;
} pf_subpixel_args;

/* Its parts are the corners, up to the list's capacity. */
void pf_subpixel_c(const void *arguments, int first, int end);

/* The normal equations, around the pixel nearest to the estimate. */
typedef struct pf_edge_sums {
    int64_t xx;
    int64_t xy;
    int64_t yy;
    int64_t x;
    int64_t y;
} pf_edge_sums;

PF_INLINE int pf_subpixel_weight(int coordinate, float centre)
{
    const float distance = (float)coordinate - centre;
    return pf_max(pf_round(8 * (PF_SUBPIXEL_RADIUS * PF_SUBPIXEL_RADIUS - distance * distance)), 0);
}

/* Adds the pixel that is `index`th in the window around `estimate`. */
PF_INLINE void pf_add_edge(pf_edge_sums *sums, pf_view image, pf_point estimate, int index)
{
    const int dx = index % PF_SUBPIXEL_SIDE - PF_SUBPIXEL_RADIUS;
    const int dy = index / PF_SUBPIXEL_SIDE - PF_SUBPIXEL_RADIUS;
    const int x = pf_round(estimate.x) + dx;
    const int y = pf_round(estimate.y) + dy;
    if (x < 1 || y < 1 || x >= image.width - 1 || y >= image.height - 1)
        return;

    const uint8_t *above = pf_view_row(image, y - 1) + x;
    const uint8_t *level = pf_view_row(image, y) + x;
    const uint8_t *below = pf_view_row(image, y + 1) + x;
    const int gx = 3 * (above[1] - above[-1] + below[1] - below[-1]) + 10 * (level[1] - level[-1]);
    const int gy = 3 * (below[-1] - above[-1] + below[1] - above[1]) + 10 * (below[0] - above[0]);
    const int weight = pf_subpixel_weight(x, estimate.x) * pf_subpixel_weight(y, estimate.y);
    const int64_t weighted_x = (int64_t)weight * gx;
    const int64_t weighted_y = (int64_t)weight * gy;
    sums->xx += weighted_x * gx;
    sums->xy += weighted_x * gy;
    sums->yy += weighted_y * gy;
    sums->x += weighted_x * (gx * dx + gy * dy);
    sums->y += weighted_y * (gx * dx + gy * dy);
}

/* Moves the estimate, or puts it back at `start`. Returns whether another round would help. */
PF_INLINE bool pf_subpixel_advance(const pf_edge_sums *sums, pf_view image, pf_point start,
                                   pf_point *estimate)
{
    const float xx = (float)sums->xx;
    const float xy = (float)sums->xy;
    const float yy = (float)sums->yy;
    const float determinant = xx * yy - xy * xy;
    const pf_point next = pf_point_at(
        (float)pf_round(estimate->x) + (yy * (float)sums->x - xy * (float)sums->y) / determinant,
        (float)pf_round(estimate->y) + (xx * (float)sums->y - xy * (float)sums->x) / determinant);
    if (!(pf_distance_squared(next, start) <= PF_SUBPIXEL_REACH * PF_SUBPIXEL_REACH) ||
        !pf_is_inside(next, image)) {
        *estimate = start;
        return false;
    }
    const bool has_moved = pf_distance_squared(next, *estimate) > 0.02F * 0.02F;
    *estimate = next;
    return has_moved;
}

#endif
