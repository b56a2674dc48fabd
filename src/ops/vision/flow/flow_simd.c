/* A window is copied into a flat array of 16-bit lanes, with rows only as long as they must be.
 * Every loop over pixels is then one run of full vectors whatever the window's size, and a
 * neighbour is a load at an offset. Lanes that fall between rows have zero gradients. */
#include "ops/vision/flow/flow_math.h"
#include "simd/simd.h"

enum {
    LANES = 16,
    MARGINS = 3, /* a pixel on each side for gradients, and one more to blend with */
    MOST_PITCH = PF_LK_MAX_WINDOW + MARGINS,
    MOST_LANES = (MOST_PITCH * MOST_PITCH / LANES + 4) * LANES,
};

typedef struct workspace {
    _Alignas(64) int16_t pixels[MOST_LANES];
    _Alignas(64) int16_t levels[MOST_LANES];
    _Alignas(64) int16_t gradient_x[MOST_LANES];
    _Alignas(64) int16_t gradient_y[MOST_LANES];
    _Alignas(64) int16_t in_window[MOST_LANES]; /* all ones where a gradient counts */
    _Alignas(64) int16_t in_image[MOST_LANES];  /* the same for a patch that crosses an edge */
} workspace;

PF_VECTOR_INLINE i16x16 count_from(int first)
{
    static const int16_t lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return i16x16_add(i16x16_load(lanes), i16x16_splat((int16_t)first));
}

PF_VECTOR_INLINE i16x16 clamp(i16x16 v, int low, int high)
{
    return i16x16_min(i16x16_max(v, i16x16_splat((int16_t)low)), i16x16_splat((int16_t)high));
}

/* Copies a square. Picking bytes costs no more than widening them, and repeats the edge for free.
 * A pyramid's rows are padded, so even the narrowest has 16 bytes to read. What a row's last
 * vector spills into the next row is overwritten. */
PF_VECTOR_INLINE void fetch(pf_view image, int left, int top, int side, int pitch, int16_t *to)
{
    const int vectors = pf_divide_up(side, LANES);
    const uint8_t *starts[MOST_PITCH / LANES + 1];
    byte_picks picks[MOST_PITCH / LANES + 1];
    for (int i = 0; i < vectors; i++) {
        const int start = pf_max(pf_min(left + i * LANES, image.width - LANES), 0);
        const i16x16 columns = count_from(left + i * LANES - start);
        starts[i] = image.data + start;
        picks[i] = byte_picks_of(clamp(columns, 0, image.width - 1 - start));
    }

    for (int y = 0; y < side; y++) {
        const size_t row = (size_t)pf_clamp(top + y, 0, image.height - 1) * image.stride;
        for (int i = 0; i < vectors; i++)
            i16x16_store(to + y * pitch + i * LANES, i16x16_pick_u8(starts[i] + row, picks[i]));
    }
}

/* Sets the lanes of the window's pixels from (left, top) up to (right, bottom). */
PF_VECTOR_INLINE void mark(int16_t *marks, int window, int left, int top, int right, int bottom)
{
    const int pitch = window + MARGINS;
    for (int x = (pitch - 1) / LANES * LANES; x >= 0; x -= LANES) {
        const i16x16 columns = count_from(x);
        const i16x16 inside = i16x16_equal(columns, clamp(columns, left, right - 1));
        for (int y = 0; y < window; y++) {
            const i16x16 has_row = i16x16_splat(y >= top && y < bottom ? -1 : 0);
            i16x16_store(marks + y * pitch + x, i16x16_and(inside, has_row));
        }
    }
}

/* The patch ------------------------------------------------------------------------------------ */

PF_VECTOR_INLINE i16x16 weigh(const int16_t *pixels, int weight)
{
    return i16x16_mul(i16x16_load(pixels), i16x16_splat((int16_t)weight));
}

PF_VECTOR_INLINE void blend_levels(workspace *work, int window, int across, int down)
{
    const int pitch = window + MARGINS;
    const int back = PF_LK_PATCH_ONE - across;
    const int up = PF_LK_PATCH_ONE - down;
    for (int i = 0; i < (window + 2) * pitch; i += LANES) {
        const int16_t *above = &work->pixels[i];
        const int16_t *below = above + pitch;
        const i16x16 upper = i16x16_add(weigh(above, back * up), weigh(above + 1, across * up));
        const i16x16 lower = i16x16_add(weigh(below, back * down), weigh(below + 1, across * down));
        i16x16_store(&work->levels[i],
                     i16x16_round_shift_unsigned(i16x16_add(upper, lower),
                                                 2 * PF_LK_PATCH_BITS - PF_LK_LEVEL_BITS));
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

/* A gradient is at most 4080, and no lane gets more than 126 products, so each fits in 31 bits. */
PF_VECTOR_INLINE pf_lk_moments take_gradients(workspace *work, int window, const int16_t *counted)
{
    const int pitch = window + MARGINS;
    i32x8 xx = i32x8_splat(0);
    i32x8 xy = xx;
    i32x8 yy = xx;
    i32x8 level_x = xx;
    i32x8 level_y = xx;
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

        const i16x16 level = i16x16_load(centre);
        xx = i32x8_accumulate(xx, x, x);
        xy = i32x8_accumulate(xy, x, y);
        yy = i32x8_accumulate(yy, y, y);
        level_x = i32x8_accumulate(level_x, level, x);
        level_y = i32x8_accumulate(level_y, level, y);
    }
    return (pf_lk_moments){i32x8_wide_total(xx), i32x8_wide_total(xy), i32x8_wide_total(yy),
                           i32x8_wide_total(level_x), i32x8_wide_total(level_y)};
}

PF_VECTOR_INLINE pf_lk_moments take_patch(workspace *work, int window, pf_view image,
                                          const pf_lk_search *search)
{
    const int left = search->patch_x >> PF_LK_PATCH_BITS;
    const int top = search->patch_y >> PF_LK_PATCH_BITS;
    fetch(image, left - 1, top - 1, window + MARGINS, window + MARGINS, work->pixels);

    const bool is_inside =
        left >= 0 && top >= 0 && left + window <= image.width && top + window <= image.height;
    if (!is_inside)
        mark(work->in_image, window, pf_max(-left, 0), -top, pf_min(image.width - left, window),
             image.height - top);

    blend_levels(work, window, search->patch_x & (PF_LK_PATCH_ONE - 1),
                 search->patch_y & (PF_LK_PATCH_ONE - 1));
    return take_gradients(work, window, is_inside ? work->in_window : work->in_image);
}

/* The search ----------------------------------------------------------------------------------- */

PF_VECTOR_INLINE pf_lk_sums sum_cell(workspace *work, int window, pf_view image,
                                     const pf_lk_search *search)
{
    const int pitch = window + MARGINS;
    fetch(image, search->cell_x, search->cell_y, window + 1, pitch, work->pixels);

    i32x8 sums[8];
    for (int i = 0; i < 8; i++)
        sums[i] = i32x8_splat(0);
    for (int i = 0; i < window * pitch; i += LANES) {
        const i16x16 x = i16x16_load(&work->gradient_x[i]);
        const i16x16 y = i16x16_load(&work->gradient_y[i]);
        for (int corner = 0; corner < 4; corner++) {
            const i16x16 pixels = i16x16_load(&work->pixels[i + corner / 2 * pitch + corner % 2]);
            sums[corner] = i32x8_accumulate(sums[corner], pixels, x);
            sums[4 + corner] = i32x8_accumulate(sums[4 + corner], pixels, y);
        }
    }

    int32_t totals[8];
    i32x8_store(totals, i32x8_totals(sums));
    pf_lk_sums result;
    memcpy(result.x, totals, sizeof result.x);
    memcpy(result.y, totals + 4, sizeof result.y);
    return result;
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
