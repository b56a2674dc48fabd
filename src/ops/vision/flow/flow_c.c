#include "ops/vision/flow/flow_math.h"

typedef struct window_patch {
    bool counts[PF_LK_MAX_WINDOW][PF_LK_MAX_WINDOW]; /* it is inside the image */
    int16_t level[PF_LK_MAX_WINDOW][PF_LK_MAX_WINDOW];
    int16_t gradient_x[PF_LK_MAX_WINDOW][PF_LK_MAX_WINDOW];
    int16_t gradient_y[PF_LK_MAX_WINDOW][PF_LK_MAX_WINDOW];
} window_patch;

/* Room for a window with a pixel of margin, and one more to blend with. */
typedef struct pixels {
    uint8_t at[PF_LK_MAX_WINDOW + 3][PF_LK_MAX_WINDOW + 3];
} pixels;

static void fetch(pf_view image, int left, int top, int side, pixels *square)
{
    for (int y = 0; y < side; y++) {
        const uint8_t *row = pf_view_row(image, pf_clamp(top + y, 0, image.height - 1));
        for (int x = 0; x < side; x++)
            square->at[y][x] = row[pf_clamp(left + x, 0, image.width - 1)];
    }
}

static void take_patch(pf_view image, const pf_lk_search *search, window_patch *patch)
{
    const int window = search->settings.window;
    const int left = search->patch_x >> PF_LK_PATCH_BITS;
    const int top = search->patch_y >> PF_LK_PATCH_BITS;
    const int across = search->patch_x & (PF_LK_PATCH_ONE - 1);
    const int down = search->patch_y & (PF_LK_PATCH_ONE - 1);

    pixels square = {0};
    fetch(image, left - 1, top - 1, window + 3, &square);
    int levels[PF_LK_MAX_WINDOW + 2][PF_LK_MAX_WINDOW + 2] = {0};
    for (int y = 0; y < window + 2; y++) {
        for (int x = 0; x < window + 2; x++) {
            const int upper = pf_lk_blend(square.at[y][x], square.at[y][x + 1], across);
            const int lower = pf_lk_blend(square.at[y + 1][x], square.at[y + 1][x + 1], across);
            levels[y][x] = pf_lk_patch_level(upper, lower, down);
        }
    }

    for (int y = 0; y < window; y++) {
        const int *above = levels[y] + 1;
        const int *level = levels[y + 1] + 1;
        const int *below = levels[y + 2] + 1;
        for (int x = 0; x < window; x++) {
            int gx = pf_lk_gradient(pf_lk_smooth(above[x + 1], level[x + 1], below[x + 1]) -
                                    pf_lk_smooth(above[x - 1], level[x - 1], below[x - 1]));
            int gy = pf_lk_gradient(pf_lk_smooth(below[x - 1], below[x], below[x + 1]) -
                                    pf_lk_smooth(above[x - 1], above[x], above[x + 1]));
            const bool counts =
                left + x >= 0 && left + x < image.width && top + y >= 0 && top + y < image.height;
            patch->counts[y][x] = counts;
            patch->level[y][x] = (int16_t)(counts ? level[x] : 0);
            patch->gradient_x[y][x] = (int16_t)(counts ? gx : 0);
            patch->gradient_y[y][x] = (int16_t)(counts ? gy : 0);
        }
    }
}

static pf_lk_moments sum_patch(const window_patch *patch, int window, pf_lk_totals *totals)
{
    pf_lk_moments moments = {0};
    *totals = (pf_lk_totals){0};
    for (int y = 0; y < window; y++) {
        for (int x = 0; x < window; x++) {
            const int64_t level = patch->level[y][x];
            const int64_t gx = patch->gradient_x[y][x];
            const int64_t gy = patch->gradient_y[y][x];
            moments.xx += gx * gx;
            moments.xy += gx * gy;
            moments.yy += gy * gy;
            moments.level_x += level * gx;
            moments.level_y += level * gy;
            totals->count += patch->counts[y][x];
            totals->level += patch->level[y][x];
            totals->level_squared += level * level;
            totals->x += patch->gradient_x[y][x];
            totals->y += patch->gradient_y[y][x];
        }
    }
    return moments;
}

static void detrend(window_patch *patch, int window, int pyramid_level)
{
    pf_lk_totals totals;
    const pf_lk_moments moments = sum_patch(patch, window, &totals);
    const pf_lk_trend trend_x = pf_lk_trend_of(pyramid_level, &totals, totals.x, moments.level_x);
    const pf_lk_trend trend_y = pf_lk_trend_of(pyramid_level, &totals, totals.y, moments.level_y);
    for (int y = 0; y < window; y++) {
        for (int x = 0; x < window; x++) {
            if (!patch->counts[y][x])
                continue;
            const int level = patch->level[y][x];
            patch->gradient_x[y][x] =
                (int16_t)pf_lk_detrend(patch->gradient_x[y][x], level, trend_x);
            patch->gradient_y[y][x] =
                (int16_t)pf_lk_detrend(patch->gradient_y[y][x], level, trend_y);
        }
    }
}

static pf_lk_sums sum_cell(pf_view image, const pf_lk_search *search, const window_patch *patch)
{
    const int window = search->settings.window;
    pixels square = {0};
    fetch(image, search->cell_x, search->cell_y, window + 1, &square);

    pf_lk_sums sums = {0};
    for (int corner = 0; corner < 4; corner++) {
        for (int y = 0; y < window; y++) {
            const uint8_t *row = &square.at[y + corner / 2][corner % 2];
            for (int x = 0; x < window; x++) {
                sums.x[corner] += row[x] * patch->gradient_x[y][x];
                sums.y[corner] += row[x] * patch->gradient_y[y][x];
            }
        }
    }
    return sums;
}

static void run_search(pf_lk_search *search, pf_view from, pf_view to)
{
    window_patch patch;
    while (pf_lk_next_level(search)) {
        take_patch(pf_level_of(from, search->level), search, &patch);
        if (search->settings.exposure)
            detrend(&patch, search->settings.window, search->level);
        pf_lk_totals totals;
        const pf_lk_moments moments = sum_patch(&patch, search->settings.window, &totals);
        bool more = pf_lk_begin(search, &moments);
        while (more) {
            const pf_lk_sums sums = sum_cell(pf_level_of(to, search->level), search, &patch);
            more = pf_lk_refine(search, &sums);
        }
    }
}

void pf_flow_c(const void *arguments, int first, int end)
{
    const pf_flow_args *args = arguments;
    const int count = pf_view_count(args->points);
    if (first == 0)
        pf_view_set_count(args->results, count, count);

    for (int i = first; i < pf_min(end, count); i++) {
        pf_lk_trip trip;
        for (bool more = pf_lk_set_out(&trip, args, i); more; more = pf_lk_arrive(&trip, args)) {
            if (trip.is_returning)
                run_search(&trip.search, args->to, args->from);
            else
                run_search(&trip.search, args->from, args->to);
        }
        *(pf_flow_point *)pf_view_item(args->results, i) = trip.result;
    }
}
