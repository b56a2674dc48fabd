/* The patch is kept in flat arrays of 16-bit lanes, with rows only as long as they must be. Its
 * gradients then come from one run of full vectors whatever the window's size, and a neighbour is a
 * load at an offset. Lanes that fall between rows have zero gradients.
 *
 * Pixels are picked from the pyramids by shuffles. That costs no more than widening them, and
 * repeats the left and right edges for free. */
#include "ops/vision/flow/flow_math.h"
#include "simd/simd.h"

enum {
    LANES = 16,
    BLENDED_COLUMNS = LANES - 1, /* that 16 pixels give */
    SUMMED_COLUMNS = LANES / 2,  /* a vector has them at two offsets */

    MOST_LEVELS_SIDE = PF_LK_MAX_WINDOW + 2,
    MOST_BLENDED_STRIPS = (MOST_LEVELS_SIDE + BLENDED_COLUMNS - 1) / BLENDED_COLUMNS,
    MOST_SUMMED_STRIPS = (PF_LK_MAX_WINDOW + SUMMED_COLUMNS - 1) / SUMMED_COLUMNS,
    MOST_LANES = (MOST_LEVELS_SIDE * MOST_LEVELS_SIDE / LANES + 4) * LANES,
};

typedef struct workspace {
    _Alignas(64) int16_t levels[MOST_LANES];
    _Alignas(64) int16_t gradient_x[MOST_LANES];
    _Alignas(64) int16_t gradient_y[MOST_LANES];
    _Alignas(64) int16_t in_window[MOST_LANES]; /* all ones where a gradient counts */
    _Alignas(64) int16_t in_image[MOST_LANES];  /* the same for a patch that crosses an edge */
} workspace;

/* A row has room for the levels around the window, and for whole strips of gradients. */
PF_VECTOR_INLINE int pitch_for(int window)
{
    return pf_max(window + 2, pf_divide_up(window, SUMMED_COLUMNS) * SUMMED_COLUMNS);
}

PF_VECTOR_INLINE i16x16 count_from(int first)
{
    static const int16_t lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return i16x16_add(i16x16_load(lanes), i16x16_splat((int16_t)first));
}

PF_VECTOR_INLINE i16x16 clamp(i16x16 v, int low, int high)
{
    return i16x16_min(i16x16_max(v, i16x16_splat((int16_t)low)), i16x16_splat((int16_t)high));
}

/* The first of the 16 bytes that hold the columns from `left` on. A pyramid's rows are padded, so
 * even the narrowest has as many to read. */
PF_VECTOR_INLINE int start_of_strip(pf_view image, int left)
{
    return pf_max(pf_min(left, image.width - LANES), 0);
}

/* Columns that are counted from `start`, moved into the image. */
PF_VECTOR_INLINE i16x16 within_image(pf_view image, int start, i16x16 columns)
{
    return clamp(columns, 0, image.width - 1 - start);
}

PF_VECTOR_INLINE const uint8_t *nearest_row(pf_view image, int y)
{
    return pf_view_row(image, pf_clamp(y, 0, image.height - 1));
}

/* From nearest_row(y) to nearest_row(y + 1). */
PF_VECTOR_INLINE uint32_t step_below(pf_view image, int y)
{
    const bool has_next = (unsigned)y < (unsigned)image.height - 1;
    return image.stride & -(uint32_t)has_next;
}

/* The patch ------------------------------------------------------------------------------------ */

/* Sets the lanes of the window's pixels from (left, top) up to (right, bottom). */
PF_VECTOR_INLINE void mark(int16_t *marks, int window, int left, int top, int right, int bottom)
{
    const int pitch = pitch_for(window);
    for (int x = (pitch - 1) / LANES * LANES; x >= 0; x -= LANES) {
        const i16x16 columns = count_from(x);
        const i16x16 inside = i16x16_equal(columns, clamp(columns, left, right - 1));
        for (int y = 0; y < window; y++) {
            const i16x16 has_row = i16x16_splat(y >= top && y < bottom ? -1 : 0);
            i16x16_store(marks + y * pitch + x, i16x16_and(inside, has_row));
        }
    }
}

/* pf_lk_patch_level, for the window and a pixel around it. What a strip stores past its columns
 * is overwritten by the next strip or the next row. */
PF_VECTOR_INLINE void blend_levels(int16_t *levels, int window, pf_view image, int patch_x,
                                   int patch_y)
{
    const int left = (patch_x >> PF_LK_PATCH_BITS) - 1;
    const int top = (patch_y >> PF_LK_PATCH_BITS) - 1;
    const int across = patch_x & (PF_LK_PATCH_ONE - 1);
    const int down = patch_y & (PF_LK_PATCH_ONE - 1);
    const pair_weights weights = pair_weights_of(PF_LK_PATCH_ONE - across, across);
    const i16x16 upper_weight = i16x16_splat((int16_t)(PF_LK_PATCH_ONE - down));
    const i16x16 lower_weight = i16x16_splat((int16_t)down);

    const uint8_t *row = nearest_row(image, top);
    int starts[MOST_BLENDED_STRIPS];
    pair_picks picks[MOST_BLENDED_STRIPS];
    i16x16 upper[MOST_BLENDED_STRIPS];
    PF_UNROLL
    for (int i = 0; i < MOST_BLENDED_STRIPS; i++) {
        starts[i] = start_of_strip(image, left + i * BLENDED_COLUMNS);
        const i16x16 columns = count_from(left + i * BLENDED_COLUMNS - starts[i]);
        const i16x16 next_columns = i16x16_add(columns, i16x16_splat(1));
        picks[i] = pair_picks_of(within_image(image, starts[i], columns),
                                 within_image(image, starts[i], next_columns));
        upper[i] = i16x16_weigh_pairs_u8(row + starts[i], picks[i], weights);
    }

    for (int y = top; y < top + window + 2; y++, levels += pitch_for(window)) {
        row += step_below(image, y);
        PF_UNROLL
        for (int i = 0; i < MOST_BLENDED_STRIPS; i++) {
            if (i * BLENDED_COLUMNS >= window + 2)
                break;
            const i16x16 lower = i16x16_weigh_pairs_u8(row + starts[i], picks[i], weights);
            const i16x16 sum =
                i16x16_add(i16x16_mul(upper[i], upper_weight), i16x16_mul(lower, lower_weight));
            i16x16_store(levels + i * BLENDED_COLUMNS,
                         i16x16_round_shift_unsigned(sum, 2 * PF_LK_PATCH_BITS - PF_LK_LEVEL_BITS));
            upper[i] = lower;
        }
    }
}

PF_VECTOR_INLINE i16x16 difference(const int16_t *centre, int offset)
{
    return i16x16_sub(i16x16_load(centre + offset), i16x16_load(centre - offset));
}

PF_VECTOR_INLINE i16x16 scharr(i16x16 sides, i16x16 middle)
{
    const i16x16 filtered =
        i16x16_add(i16x16_mul(sides, i16x16_splat(3)), i16x16_mul(middle, i16x16_splat(10)));
    return i16x16_round_shift(filtered, PF_LK_LEVEL_BITS);
}

/* A gradient is at most 4080, and no lane gets more than 121 products, so each fits in 31 bits. */
typedef struct moment_sums {
    i32x8 xx;
    i32x8 xy;
    i32x8 yy;
    i32x8 level_x;
    i32x8 level_y;
} moment_sums;

PF_VECTOR_INLINE moment_sums no_moments(void)
{
    const i32x8 zero = i32x8_splat(0);
    return (moment_sums){zero, zero, zero, zero, zero};
}

PF_VECTOR_INLINE void add_moments(moment_sums *sums, i16x16 level, i16x16 x, i16x16 y)
{
    sums->xx = i32x8_accumulate(sums->xx, x, x);
    sums->xy = i32x8_accumulate(sums->xy, x, y);
    sums->yy = i32x8_accumulate(sums->yy, y, y);
    sums->level_x = i32x8_accumulate(sums->level_x, level, x);
    sums->level_y = i32x8_accumulate(sums->level_y, level, y);
}

PF_VECTOR_INLINE pf_lk_moments total_moments(const moment_sums *sums)
{
    return (pf_lk_moments){i32x8_wide_total(sums->xx), i32x8_wide_total(sums->xy),
                           i32x8_wide_total(sums->yy), i32x8_wide_total(sums->level_x),
                           i32x8_wide_total(sums->level_y)};
}

PF_VECTOR_INLINE pf_lk_moments take_gradients(workspace *work, int window, const int16_t *counted)
{
    const int pitch = pitch_for(window);
    moment_sums sums = no_moments();
    for (int i = 0; i < window * pitch; i += LANES) {
        const int16_t *centre = &work->levels[i + pitch + 1];
        const i16x16 falling = difference(centre, pitch + 1);
        const i16x16 rising = difference(centre, 1 - pitch);
        const i16x16 counts = i16x16_load(counted + i);
        const i16x16 x =
            i16x16_and(scharr(i16x16_add(falling, rising), difference(centre, 1)), counts);
        const i16x16 y =
            i16x16_and(scharr(i16x16_sub(falling, rising), difference(centre, pitch)), counts);
        i16x16_store(&work->gradient_x[i], x);
        i16x16_store(&work->gradient_y[i], y);
        add_moments(&sums, i16x16_load(centre), x, y);
    }
    return total_moments(&sums);
}

PF_VECTOR_INLINE pf_lk_totals sum_totals(const workspace *work, int window, const int16_t *counted)
{
    const int pitch = pitch_for(window);
    i32x8 count = i32x8_splat(0);
    i32x8 level = count;
    i32x8 level_squared = count;
    i32x8 x = count;
    i32x8 y = count;
    for (int i = 0; i < window * pitch; i += LANES) {
        const i16x16 counts = i16x16_load(counted + i);
        const i16x16 ones = i16x16_and(counts, i16x16_splat(1));
        const i16x16 own = i16x16_and(i16x16_load(&work->levels[i + pitch + 1]), counts);
        count = i32x8_accumulate(count, ones, ones);
        level = i32x8_accumulate(level, own, ones);
        level_squared = i32x8_accumulate(level_squared, own, own);
        x = i32x8_accumulate(x, i16x16_load(&work->gradient_x[i]), ones);
        y = i32x8_accumulate(y, i16x16_load(&work->gradient_y[i]), ones);
    }
    return (pf_lk_totals){(int32_t)i32x8_wide_total(count), (int32_t)i32x8_wide_total(level),
                          i32x8_wide_total(level_squared), (int32_t)i32x8_wide_total(x),
                          (int32_t)i32x8_wide_total(y)};
}

/* pf_lk_detrend, in place. */
PF_VECTOR_INLINE i16x16 detrend(int16_t *gradients, i16x16 level, i16x16 counts, pf_lk_trend trend)
{
    const i16x16 excess =
        i16x16_sub(i16x16_shift_left(level, 3), i16x16_splat((int16_t)trend.level_mean));
    const i16x16 explained =
        i16x16_add(i16x16_mul_fraction(excess, i16x16_splat((int16_t)trend.slope)),
                   i16x16_splat((int16_t)trend.mean));
    const i16x16 rest = clamp(i16x16_sub(i16x16_load(gradients), explained), -PF_LK_MAX_GRADIENT,
                              PF_LK_MAX_GRADIENT);
    i16x16_store(gradients, i16x16_and(rest, counts));
    return i16x16_and(rest, counts);
}

PF_VECTOR_INLINE pf_lk_moments detrend_gradients(workspace *work, int window, int pyramid_level,
                                                 const int16_t *counted, pf_lk_moments plain)
{
    const int pitch = pitch_for(window);
    const pf_lk_totals totals = sum_totals(work, window, counted);
    const pf_lk_trend trend_x = pf_lk_trend_of(pyramid_level, &totals, totals.x, plain.level_x);
    const pf_lk_trend trend_y = pf_lk_trend_of(pyramid_level, &totals, totals.y, plain.level_y);
    moment_sums sums = no_moments();
    for (int i = 0; i < window * pitch; i += LANES) {
        const i16x16 counts = i16x16_load(counted + i);
        const i16x16 level = i16x16_load(&work->levels[i + pitch + 1]);
        const i16x16 x = detrend(&work->gradient_x[i], level, counts, trend_x);
        const i16x16 y = detrend(&work->gradient_y[i], level, counts, trend_y);
        add_moments(&sums, level, x, y);
    }
    return total_moments(&sums);
}

PF_VECTOR_INLINE pf_lk_moments take_patch(workspace *work, int window, pf_view image,
                                          const pf_lk_search *search)
{
    const int left = search->patch_x >> PF_LK_PATCH_BITS;
    const int top = search->patch_y >> PF_LK_PATCH_BITS;
    blend_levels(work->levels, window, image, search->patch_x, search->patch_y);

    const bool is_inside =
        left >= 0 && top >= 0 && left + window <= image.width && top + window <= image.height;
    if (!is_inside)
        mark(work->in_image, window, pf_max(-left, 0), -top, pf_min(image.width - left, window),
             image.height - top);
    const int16_t *counted = is_inside ? work->in_window : work->in_image;
    const pf_lk_moments plain = take_gradients(work, window, counted);
    return search->settings.exposure
               ? detrend_gradients(work, window, search->level, counted, plain)
               : plain;
}

/* The search ----------------------------------------------------------------------------------- */

/* A vector has eight pixels in its low half, and those to their right in the high half. Each row
 * of pixels serves the cell's lower corners, and then its upper ones for the next gradients. */
PF_VECTOR_INLINE pf_lk_sums sum_cell(const workspace *work, int window, pf_view image,
                                     const pf_lk_search *search)
{
    static const int16_t offsets[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 4, 5, 6, 7, 8};
    const uint8_t *row = nearest_row(image, search->cell_y);
    int starts[MOST_SUMMED_STRIPS];
    byte_picks picks[MOST_SUMMED_STRIPS];
    i16x16 upper[MOST_SUMMED_STRIPS];
    PF_UNROLL
    for (int i = 0; i < MOST_SUMMED_STRIPS; i++) {
        const int left = search->cell_x + i * SUMMED_COLUMNS;
        starts[i] = start_of_strip(image, left);
        const i16x16 columns =
            i16x16_add(i16x16_load(offsets), i16x16_splat((int16_t)(left - starts[i])));
        picks[i] = byte_picks_of(within_image(image, starts[i], columns));
        upper[i] = i16x16_pick_u8(row + starts[i], picks[i]);
    }

    const i32x8 zero = i32x8_splat(0);
    i32x8 sums[4] = {zero, zero, zero, zero};
    for (int y = 0; y < window; y++) {
        row += step_below(image, search->cell_y + y);
        PF_UNROLL
        for (int i = 0; i < MOST_SUMMED_STRIPS; i++) {
            if (i * SUMMED_COLUMNS >= window)
                break;
            const ptrdiff_t lane = (ptrdiff_t)y * pitch_for(window) + i * SUMMED_COLUMNS;
            const i16x16 gradient_x = i16x16_load_twice(&work->gradient_x[lane]);
            const i16x16 gradient_y = i16x16_load_twice(&work->gradient_y[lane]);
            const i16x16 lower = i16x16_pick_u8(row + starts[i], picks[i]);
            sums[0] = i32x8_accumulate(sums[0], upper[i], gradient_x);
            sums[1] = i32x8_accumulate(sums[1], lower, gradient_x);
            sums[2] = i32x8_accumulate(sums[2], upper[i], gradient_y);
            sums[3] = i32x8_accumulate(sums[3], lower, gradient_y);
            upper[i] = lower;
        }
    }

    int32_t totals[8];
    i32x8_store(totals, i32x8_half_totals(sums));
    return (pf_lk_sums){.x = {totals[0], totals[4], totals[1], totals[5]},
                        .y = {totals[2], totals[6], totals[3], totals[7]}};
}

PF_VECTOR_INLINE void run_search(workspace *work, int window, pf_lk_search *search,
                                 const pf_view *from, const pf_view *to)
{
    while (pf_lk_next_level(search)) {
        const pf_lk_moments moments = take_patch(work, window, from[search->level], search);
        bool more = pf_lk_begin(search, &moments);
        while (more) {
            const pf_lk_sums sums = sum_cell(work, window, to[search->level], search);
            more = pf_lk_refine(search, &sums);
        }
    }
}

PF_VECTOR_INLINE void follow_points(const pf_flow_args *args, int window, int first, int end)
{
    pf_view pyramids[2][PF_MAX_LEVELS];
    for (int level = 0; level < args->settings.levels; level++) {
        pyramids[0][level] = pf_level_of(args->from, level);
        pyramids[1][level] = pf_level_of(args->to, level);
    }
    workspace work = {0};
    mark(work.in_window, window, 0, 0, window, window);

    for (int i = first; i < end; i++) {
        pf_lk_trip trip = {0};
        for (bool more = pf_lk_set_out(&trip, args, i); more; more = pf_lk_arrive(&trip, args))
            run_search(&work, window, &trip.search, pyramids[trip.is_returning],
                       pyramids[!trip.is_returning]);
        *(pf_flow_point *)pf_view_item(args->results, i) = trip.result;
    }
}

void pf_flow_simd(const void *arguments, int first, int end)
{
    const pf_flow_args *args = arguments;
    const int count = pf_view_count(args->points);
    if (first == 0)
        pf_view_set_count(args->results, count, count);
    if (first >= count)
        return;

    /* The usual window gets its own copy of the loops, with constant offsets. */
    if (args->settings.window == 21)
        follow_points(args, 21, first, pf_min(end, count));
    else
        follow_points(args, pf_min(args->settings.window, PF_LK_MAX_WINDOW), first,
                      pf_min(end, count));
}
