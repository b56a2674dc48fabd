/* Pyramidal Lucas-Kanade, arranged so that most steps touch no pixel.
 *
 * A step needs the sum over the window of (moved image - patch) * gradient. The moved image is a
 * bilinear blend of four whole-pixel positions, so that sum is the same blend of four sums. Those
 * are taken once, as exact integers, and serve until the window leaves their one-pixel cell.
 *
 * A back end supplies the two loops over pixels, and drives a pf_lk_search like this:
 *
 *     while (pf_lk_next_level(&search))
 *         take the patch at search.patch_x, patch_y, and sum its moments
 *         for (more = pf_lk_begin(&search, &moments); more; more = pf_lk_refine(&search, &sums))
 *             sum the window at search.cell_x, cell_y, and one pixel right and down
 *
 * Both images repeat their edge pixels, and gradients outside the first image count as zero. */
#ifndef PF_OPS_VISION_FLOW_MATH_H
#define PF_OPS_VISION_FLOW_MATH_H

#include "ops/vision/pyramid/pyramid_math.h"

#include <perframe/vision.h>

enum {
    PF_LK_MAX_WINDOW = 31,
    PF_LK_THREADS = 64,

    /* The patch is taken at the nearest 1/16 pixel, and the flow found there is applied to the
     * point itself. Its levels have three more bits than the image's. With these widths all the
     * filtering fits in 16 bits, and a window's sums fit in 32. */
    PF_LK_PATCH_BITS = 4,
    PF_LK_PATCH_ONE = 1 << PF_LK_PATCH_BITS,
    PF_LK_LEVEL_BITS = 3,
    PF_LK_GRADIENT_GAIN = 32, /* of the Scharr filter */
};

typedef struct pf_lk_settings {
    int32_t levels;
    int32_t window;
    int32_t max_steps;
    float min_step;
    float min_texture;
    float max_backward_error;
    int32_t exposure;
    float band; /* how far from its guide's line a point may be found */
} pf_lk_settings;

/* What is known of a point's motion beforehand, as from a stereo rig's geometry. */
typedef struct pf_lk_guide {
    pf_point flow;  /* to start from */
    pf_point along; /* the direction of a line through that start, or zero for none */
} pf_lk_guide;

typedef struct pf_flow_args {
    pf_step_header step;
    pf_view from;
    pf_view to;
    pf_view points;
    pf_view guides;  /* optional: a pf_lk_guide for each point, in place of `guide` */
    pf_view guesses; /* optional: points to start from; there may be too few */
    pf_view results;
    pf_lk_guide guide;
    pf_lk_settings settings;
} pf_flow_args;

/* Their parts are the points, up to the list's capacity. */
void pf_flow_c(const void *arguments, int first, int end);
void pf_flow_simd(const void *arguments, int first, int end);

/* The patch ------------------------------------------------------------------------------------ */

PF_INLINE int pf_lk_blend(int first, int second, int sixteenths)
{
    return first * (PF_LK_PATCH_ONE - sixteenths) + second * sixteenths;
}

/* A level of the patch, from two rows that are already blended across. */
PF_INLINE int pf_lk_patch_level(int upper, int lower, int sixteenths)
{
    const int shift = 2 * PF_LK_PATCH_BITS - PF_LK_LEVEL_BITS;
    return (pf_lk_blend(upper, lower, sixteenths) + (1 << (shift - 1))) >> shift;
}

/* The Scharr filter is this smoothing one way, and a central difference the other. */
PF_INLINE int pf_lk_smooth(int before, int middle, int after)
{
    return 3 * (before + after) + 10 * middle;
}

PF_INLINE int pf_lk_gradient(int filtered)
{
    return (filtered + (1 << (PF_LK_LEVEL_BITS - 1))) >> PF_LK_LEVEL_BITS;
}

/* Sums over the patch, of products of the gradients with each other and with the levels. */
typedef struct pf_lk_moments {
    int64_t xx;
    int64_t xy;
    int64_t yy;
    int64_t level_x;
    int64_t level_y;
} pf_lk_moments;

/* Exposure ------------------------------------------------------------------------------------- */

/* A change of gain or offset adds to the window a multiple of the patch or of a constant. Gradients
 * that are made orthogonal to both do not see it, and the search itself stays as it is. */

/* Further sums over the pixels that count. */
typedef struct pf_lk_totals {
    int32_t count;
    int32_t level;
    int64_t level_squared;
    int32_t x;
    int32_t y;
} pf_lk_totals;

/* The part of one gradient that a line through the levels explains. All fit in 16 bits. */
typedef struct pf_lk_trend {
    int level_mean; /* times 8 */
    int slope;      /* times 4096 */
    int mean;
} pf_lk_trend;

enum {
    PF_LK_MAX_GRADIENT = 255 * PF_LK_GRADIENT_GAIN / 2,
    PF_LK_GAIN_LEVELS = 2,
};

/* On coarse levels only the offset is let go. The slow ramps that a gain would explain away there
 * are what lets a search see far. */
PF_INLINE pf_lk_trend pf_lk_trend_of(int pyramid_level, const pf_lk_totals *totals, int32_t total,
                                     int64_t level_product)
{
    const int64_t count = totals->count;
    const int64_t variance = count * totals->level_squared - (int64_t)totals->level * totals->level;
    const int64_t covariance = count * level_product - (int64_t)totals->level * total;
    const float slope =
        pyramid_level < PF_LK_GAIN_LEVELS ? (float)covariance / (float)(variance + 1) : 0;
    const float per_pixel = 1.0F / (float)pf_max(totals->count, 1);
    const pf_lk_trend trend = {pf_round((float)totals->level * per_pixel * 8),
                               pf_round(pf_clamp_float(slope * 4096, -INT16_MAX, INT16_MAX)),
                               pf_round((float)total * per_pixel)};
    return trend;
}

PF_INLINE int pf_lk_detrend(int gradient, int level, pf_lk_trend trend)
{
    const int explained = ((8 * level - trend.level_mean) * trend.slope + (1 << 14)) >> 15;
    return pf_clamp(gradient - trend.mean - explained, -PF_LK_MAX_GRADIENT, PF_LK_MAX_GRADIENT);
}

/* The search ----------------------------------------------------------------------------------- */

/* Sums of pixel * gradient, with the window at a cell's top left, top right, bottom left and
 * bottom right. */
typedef struct pf_lk_sums {
    int32_t x[4];
    int32_t y[4];
} pf_lk_sums;

typedef struct pf_lk_search {
    pf_lk_settings settings;
    pf_point point;
    pf_point along;
    pf_point flow; /* in this level's pixels */
    int fate;      /* so far; only the last level's counts */
    int level;
    int full_width;
    int full_height;

    /* On this level. Positions are those of the window's top-left pixel. */
    int patch_x; /* in 1/16 pixel */
    int patch_y;
    int cell_x;
    int cell_y;
    pf_point in_cell;
    pf_point last_step;
    int steps_left;
    int32_t patch_sum_x; /* what pf_lk_sums would be with no motion left */
    int32_t patch_sum_y;
    float inverse_xx; /* takes a mismatch of sums to a step */
    float inverse_xy;
    float inverse_yy;
} pf_lk_search;

/* `point` must be inside the image. */
PF_INLINE void pf_lk_start(pf_lk_search *search, const pf_flow_args *args, pf_point point,
                           pf_lk_guide guide)
{
    const float scale = pf_power_of_two(-args->settings.levels);
    search->settings = args->settings;
    search->point = point;
    search->along = guide.along;
    search->flow = pf_point_at(guide.flow.x * scale, guide.flow.y * scale);
    search->level = args->settings.levels;
    search->full_width = args->from.width;
    search->full_height = args->from.height;
}

PF_INLINE bool pf_lk_next_level(pf_lk_search *search)
{
    if (search->level == 0)
        return false;
    search->level--;
    search->flow = pf_point_at(2 * search->flow.x, 2 * search->flow.y);

    const float scale = pf_power_of_two(PF_LK_PATCH_BITS - search->level);
    const int half = search->settings.window / 2 * PF_LK_PATCH_ONE;
    search->patch_x = pf_round(search->point.x * scale) - half;
    search->patch_y = pf_round(search->point.y * scale) - half;
    return true;
}

PF_INLINE pf_point pf_lk_patch_position(const pf_lk_search *search)
{
    return pf_point_at((float)search->patch_x * (1.0F / PF_LK_PATCH_ONE),
                       (float)search->patch_y * (1.0F / PF_LK_PATCH_ONE));
}

/* Finds the cell that the flow leads to, unless the window has left the image altogether. */
PF_INLINE bool pf_lk_enter_cell(pf_lk_search *search)
{
    const pf_point patch = pf_lk_patch_position(search);
    const pf_point window = pf_point_at(patch.x + search->flow.x, patch.y + search->flow.y);
    const float before = (float)-search->settings.window;
    const float width = (float)(((search->full_width - 1) >> search->level) + 1);
    const float height = (float)(((search->full_height - 1) >> search->level) + 1);
    if (!(window.x >= before && window.y >= before && window.x < width && window.y < height)) {
        search->fate = PF_LOST_OUTSIDE;
        return false;
    }
    const pf_point cell = pf_point_at(floorf(window.x), floorf(window.y));
    search->cell_x = (int)cell.x;
    search->cell_y = (int)cell.y;
    search->in_cell = pf_point_at(window.x - cell.x, window.y - cell.y);
    return true;
}

/* These two invert the moments, unless there is less texture than `least` in some direction that
 * the point may move in. */
PF_INLINE bool pf_lk_invert(pf_lk_search *search, float xx, float xy, float yy, float least)
{
    /* The smaller eigenvalue is at least `least` if the matrix less that much has none below 0. */
    const float determinant = xx * yy - xy * xy;
    if (!(xx >= least && yy >= least && (xx - least) * (yy - least) >= xy * xy && determinant >= 1))
        return false;
    const float gain = -PF_LK_GRADIENT_GAIN / determinant;
    search->inverse_xx = yy * gain;
    search->inverse_xy = -xy * gain;
    search->inverse_yy = xx * gain;
    return true;
}

PF_INLINE bool pf_lk_invert_along(pf_lk_search *search, float xx, float xy, float yy, float least)
{
    const pf_point u = search->along;
    const float texture = u.x * (xx * u.x + xy * u.y) + u.y * (xy * u.x + yy * u.y);
    if (!(texture >= least && texture >= 1))
        return false;
    const float gain = -PF_LK_GRADIENT_GAIN / texture;
    search->inverse_xx = u.x * u.x * gain;
    search->inverse_xy = u.x * u.y * gain;
    search->inverse_yy = u.y * u.y * gain;
    return true;
}

/* Where the band is within half a pixel of the guide's line, the search keeps to the line, and
 * cannot wander. The last level is always free, so that it measures how far off a point is. */
PF_INLINE bool pf_lk_keeps_to_line(const pf_lk_search *search)
{
    return (search->along.x != 0 || search->along.y != 0) && search->level > 0 &&
           search->settings.band <= pf_power_of_two(search->level - 1);
}

/* Returns whether sums are wanted. */
PF_INLINE bool pf_lk_begin(pf_lk_search *search, const pf_lk_moments *moments)
{
    const float xx = (float)moments->xx;
    const float xy = (float)moments->xy;
    const float yy = (float)moments->yy;

    /* OpenCV's threshold is for each pixel, with the sums divided by 2^20. */
    const int window = search->settings.window;
    const float least = search->settings.min_texture * (float)(window * window) * 0x1p20F;
    const bool has_texture = pf_lk_keeps_to_line(search)
                                 ? pf_lk_invert_along(search, xx, xy, yy, least)
                                 : pf_lk_invert(search, xx, xy, yy, least);
    search->fate = has_texture ? PF_FOUND : PF_LOST_FLAT;
    if (!has_texture)
        return false;

    const int half = 1 << (PF_LK_LEVEL_BITS - 1);
    search->patch_sum_x = (int32_t)((moments->level_x + half) >> PF_LK_LEVEL_BITS);
    search->patch_sum_y = (int32_t)((moments->level_y + half) >> PF_LK_LEVEL_BITS);
    search->steps_left = search->settings.max_steps;
    search->last_step = pf_point_at(INFINITY, INFINITY);
    return pf_lk_enter_cell(search);
}

/* One coordinate of the step, anywhere in a cell. */
typedef struct pf_lk_field {
    float origin;
    float across;
    float down;
    float twist;
} pf_lk_field;

PF_INLINE pf_lk_field pf_lk_field_of(const pf_lk_search *search, const pf_lk_sums *sums,
                                     float weight_x, float weight_y)
{
    float steps[4];
    for (int i = 0; i < 4; i++)
        steps[i] = weight_x * (float)(sums->x[i] - search->patch_sum_x) +
                   weight_y * (float)(sums->y[i] - search->patch_sum_y);
    const float across = steps[1] - steps[0];
    const pf_lk_field field = {steps[0], across, steps[2] - steps[0], steps[3] - steps[2] - across};
    return field;
}

PF_INLINE float pf_lk_field_at(pf_lk_field field, pf_point at)
{
    return (field.origin + field.down * at.y) + at.x * (field.across + field.twist * at.y);
}

/* Steps for as long as these sums hold, and returns whether another cell's are wanted. */
PF_INLINE bool pf_lk_refine(pf_lk_search *search, const pf_lk_sums *sums)
{
    const pf_lk_field x = pf_lk_field_of(search, sums, search->inverse_xx, search->inverse_xy);
    const pf_lk_field y = pf_lk_field_of(search, sums, search->inverse_xy, search->inverse_yy);
    const float short_step = search->settings.min_step * search->settings.min_step;

    pf_point at = search->in_cell;
    pf_point step;
    bool is_done;
    bool swings; /* back and forth, so that the answer is halfway */
    do {
        step = pf_point_at(pf_lk_field_at(x, at), pf_lk_field_at(y, at));
        at = pf_point_at(at.x + step.x, at.y + step.y);
        const pf_point swing =
            pf_point_at(step.x + search->last_step.x, step.y + search->last_step.y);
        swings = swing.x * swing.x + swing.y * swing.y <= short_step;
        search->last_step = step;
        search->steps_left--;
        is_done = step.x * step.x + step.y * step.y <= short_step || swings || !search->steps_left;
    } while (!is_done && at.x >= 0 && at.y >= 0 && at.x <= 1 && at.y <= 1);

    if (swings)
        at = pf_point_at(at.x - 0.5F * step.x, at.y - 0.5F * step.y);
    const pf_point patch = pf_lk_patch_position(search);
    search->flow = pf_point_at(((float)search->cell_x - patch.x) + at.x,
                               ((float)search->cell_y - patch.y) + at.y);
    return !is_done && pf_lk_enter_cell(search);
}

/* There and back ------------------------------------------------------------------------------- */

/* One point's searches: forward, and then backward if that is checked. A back end runs
 *
 *     for (more = pf_lk_set_out(&trip, ...); more; more = pf_lk_arrive(&trip, ...))
 *         the search in trip.search, from `to` to `from` if trip.is_returning
 */
typedef struct pf_lk_trip {
    pf_lk_search search;
    pf_point start;
    pf_lk_guide guide;
    bool is_returning;
    pf_flow_point result;
} pf_lk_trip;

PF_INLINE bool pf_lk_give_up(pf_lk_trip *trip, int fate)
{
    const pf_flow_point lost = {pf_nan(), pf_nan(), fate};
    trip->result = lost;
    return false;
}

PF_INLINE bool pf_lk_set_out(pf_lk_trip *trip, const pf_flow_args *args, int index)
{
    trip->start = pf_view_point(args->points, index);
    if (!pf_is_inside(trip->start, args->from))
        return pf_lk_give_up(trip, PF_LOST_INVALID);
    trip->guide =
        args->guides.data ? *(const pf_lk_guide *)pf_view_item(args->guides, index) : args->guide;
    if (args->guesses.data && index < pf_view_count(args->guesses)) {
        const pf_point guess = pf_view_point(args->guesses, index);
        trip->guide.flow = pf_point_at(guess.x - trip->start.x, guess.y - trip->start.y);
    }
    trip->is_returning = false;
    pf_lk_start(&trip->search, args, trip->start, trip->guide);
    return true;
}

PF_INLINE bool pf_lk_arrive(pf_lk_trip *trip, const pf_flow_args *args)
{
    const pf_lk_search *search = &trip->search;
    const pf_point end =
        pf_point_at(search->point.x + search->flow.x, search->point.y + search->flow.y);
    const float tolerance = args->settings.max_backward_error;
    if (trip->is_returning) {
        const bool is_home = pf_distance_squared(end, trip->start) <= tolerance * tolerance;
        return search->fate == PF_FOUND && is_home ? false : pf_lk_give_up(trip, PF_LOST_BACKWARD);
    }

    if (search->fate != PF_FOUND)
        return pf_lk_give_up(trip, search->fate);

    /* Rounding alone must not push a point that rests on the edge over it. */
    const float slack = 0x1p-7F;
    const pf_point inside = pf_nearest_inside(end, args->to);
    if (!(pf_distance_squared(inside, end) <= slack * slack))
        return pf_lk_give_up(trip, PF_LOST_OUTSIDE);
    const pf_flow_point found = {inside.x, inside.y, PF_FOUND};
    trip->result = found;
    trip->is_returning = true;
    trip->guide.flow = pf_point_at(-trip->guide.flow.x, -trip->guide.flow.y);
    pf_lk_start(&trip->search, args, inside, trip->guide);
    return tolerance > 0;
}

#endif
