/* Shi-Tomasi and Harris. Rows roll through a tile that is narrow enough for the first-level cache:
 * pixels become gradients, then sums of their products, then scores. Only the few vectors with a
 * score above the quality floor are searched for peaks. */
#include "ops/vision/detect/peaks.h"
#include "simd/bits.h"
#include "simd/simd.h"

#include <stdatomic.h>

enum {
    LANES = 16, /* of gradients; scores come in two vectors of half as many */
    HALF = LANES / 2,
    MOST_SPAN = 384, /* a multiple of 64, and at most 64 vectors of scores */
    REACH = 3,       /* of a peak: one column each for gradients, sums and neighbours */
    ROWS_AHEAD = 3,
    MARGIN = LANES,
    PADDED_SPAN = MOST_SPAN + 2 * MARGIN,
};

/* The products of gradients, summed over some pixels around each of eight. */
typedef struct tensor {
    i32x8 xx;
    i32x8 xy;
    i32x8 yy;
} tensor;

/* For 16 columns of a row. */
typedef struct row_sums {
    tensor even;
    tensor odd;
} row_sums;

typedef struct score_row {
    _Alignas(32) float scores[PADDED_SPAN];
} score_row;

/* Column `left + i` of the image is at MARGIN + i in every row. */
typedef struct tile_rows {
    _Alignas(32) int16_t smoothed[PADDED_SPAN];
    _Alignas(32) int16_t differences[PADDED_SPAN];
    _Alignas(32) int16_t gradient_x[PADDED_SPAN];
    _Alignas(32) int16_t gradient_y[PADDED_SPAN];
    row_sums sums[3][MOST_SPAN / LANES];
    score_row rows[3];
    int first; /* the columns whose peaks the tile finds */
    int end;
    int left; /* the columns that it reads */
    int right;
    float best;
} tile_rows;

/* Gradients ------------------------------------------------------------------------------------ */

PF_VECTOR_INLINE void mirror_edges(const tile_rows *tile, int width, int16_t *row)
{
    const int origin = MARGIN - tile->left;
    if (tile->left == 0)
        row[origin - 1] = row[origin + pf_mirror(-1, width)];
    if (tile->right == width)
        row[origin + width] = row[origin + pf_mirror(width, width)];
}

/* The half of each Sobel filter that runs down the columns. */
static void filter_down(tile_rows *tile, pf_view image, int y)
{
    const uint8_t *above = pf_view_row(image, pf_mirror(y - 1, image.height));
    const uint8_t *level = pf_view_row(image, y);
    const uint8_t *below = pf_view_row(image, pf_mirror(y + 1, image.height));
    const int origin = MARGIN - tile->left;
    const int first = tile->left;
    const int end = tile->right;

    if (end - first < LANES) {
        for (int x = first; x < end; x++) {
            tile->smoothed[origin + x] = (int16_t)(above[x] + 2 * level[x] + below[x]);
            tile->differences[origin + x] = (int16_t)(below[x] - above[x]);
        }
    } else {
        for (int next = first; next < end; next += LANES) {
            const int x = pf_min(next, end - LANES);
            pf_prefetch(below + x, (size_t)ROWS_AHEAD * image.stride);
            const i16x16 upper = i16x16_load_u8(above + x);
            const i16x16 lower = i16x16_load_u8(below + x);
            const i16x16 middle = i16x16_shift_left(i16x16_load_u8(level + x), 1);
            i16x16_store(&tile->smoothed[origin + x], i16x16_add(i16x16_add(upper, lower), middle));
            i16x16_store(&tile->differences[origin + x], i16x16_sub(lower, upper));
        }
    }
    mirror_edges(tile, image.width, tile->smoothed);
    mirror_edges(tile, image.width, tile->differences);
}

static void find_gradients(tile_rows *tile, pf_view image, int y)
{
    filter_down(tile, image, pf_mirror(y, image.height));
    const int end = MARGIN + tile->right - tile->left;
    for (int i = MARGIN; i < end; i += LANES) {
        const int16_t *smoothed = &tile->smoothed[i];
        const int16_t *differences = &tile->differences[i];
        const i16x16 sides = i16x16_add(i16x16_load(differences - 1), i16x16_load(differences + 1));
        const i16x16 middle = i16x16_shift_left(i16x16_load(differences), 1);
        i16x16_store(&tile->gradient_x[i],
                     i16x16_sub(i16x16_load(smoothed + 1), i16x16_load(smoothed - 1)));
        i16x16_store(&tile->gradient_y[i], i16x16_add(sides, middle));
    }
    mirror_edges(tile, image.width, tile->gradient_x);
    mirror_edges(tile, image.width, tile->gradient_y);
}

/* Scores --------------------------------------------------------------------------------------- */

/* An even column and the odd one after it share two of their three products. */
PF_VECTOR_INLINE void sum_across(const int16_t *a, const int16_t *b, i32x8 *even, i32x8 *odd)
{
    const i32x8 shared = i32x8_dot_pairs(i16x16_load(a), i16x16_load(b));
    *even = i32x8_add(shared, i32x8_mul_even(i16x16_load(a - 1), i16x16_load(b - 1)));
    *odd = i32x8_add(shared, i32x8_mul_odd(i16x16_load(a + 1), i16x16_load(b + 1)));
}

static void sum_products(const tile_rows *tile, row_sums *sums)
{
    const int end = MARGIN + tile->right - tile->left;
    for (ptrdiff_t i = MARGIN; i < end; i += LANES, sums++) {
        const int16_t *across = &tile->gradient_x[i];
        const int16_t *down = &tile->gradient_y[i];
        row_sums own;
        sum_across(across, across, &own.even.xx, &own.odd.xx);
        sum_across(across, down, &own.even.xy, &own.odd.xy);
        sum_across(down, down, &own.even.yy, &own.odd.yy);
        *sums = own;
    }
}

PF_VECTOR_INLINE f32x8 sum_down(i32x8 first, i32x8 second, i32x8 third)
{
    return f32x8_convert(i32x8_add(i32x8_add(first, second), third));
}

/* pf_tensor_score, operation for operation, of three rows' sums. */
PF_VECTOR_INLINE f32x8 score_of(const tensor *a, const tensor *b, const tensor *c, int detector,
                                f32x8 harris_k)
{
    const f32x8 xx = sum_down(a->xx, b->xx, c->xx);
    const f32x8 xy = sum_down(a->xy, b->xy, c->xy);
    const f32x8 yy = sum_down(a->yy, b->yy, c->yy);
    const float scale = 1.0F / ((4 * 3 * 255) * (4 * 3 * 255));
    const f32x8 trace = f32x8_add(xx, yy);
    if (detector == PF_HARRIS) {
        const f32x8 determinant = f32x8_sub(f32x8_mul(xx, yy), f32x8_mul(xy, xy));
        const f32x8 penalty = f32x8_mul(f32x8_mul(harris_k, trace), trace);
        return f32x8_mul(f32x8_sub(determinant, penalty), f32x8_splat(scale * scale));
    }
    const f32x8 difference = f32x8_sub(xx, yy);
    const f32x8 twice_xy = f32x8_add(xy, xy);
    const f32x8 spread =
        f32x8_sqrt(f32x8_add(f32x8_mul(difference, difference), f32x8_mul(twice_xy, twice_xy)));
    return f32x8_mul(f32x8_sub(trace, spread), f32x8_splat(scale / 2));
}

PF_VECTOR_INLINE void score_sums(const tile_rows *tile, int detector, float harris_k,
                                 score_row *row)
{
    const f32x8 weight = f32x8_splat(harris_k);
    const int vectors = pf_divide_up(tile->right - tile->left, LANES);
    for (ptrdiff_t i = 0; i < vectors; i++) {
        const row_sums *a = &tile->sums[0][i];
        const row_sums *b = &tile->sums[1][i];
        const row_sums *c = &tile->sums[2][i];
        f32x8_store_pairs(&row->scores[MARGIN + i * LANES],
                          score_of(&a->even, &b->even, &c->even, detector, weight),
                          score_of(&a->odd, &b->odd, &c->odd, detector, weight));
    }
}

/* Peaks ---------------------------------------------------------------------------------------- */

/* Any score that is known so far gives a floor that is no higher than the final one. */
static float share_best(pf_view shared, float own)
{
    _Atomic uint32_t *bits = (_Atomic uint32_t *)pf_counter(shared);
    uint32_t known = atomic_load_explicit(bits, memory_order_relaxed);
    while (known < pf_float_bits(own) &&
           !atomic_compare_exchange_weak(bits, &known, pf_float_bits(own))) {
    }
    return known > pf_float_bits(own) ? pf_bits_float(known) : own;
}

/* A bit for each of a row's vectors that has a score above the floor. */
static uint64_t find_strong_vectors(const tile_rows *tile, const float *scores, f32x8 floor)
{
    uint64_t strong = 0;
    for (ptrdiff_t i = pf_divide_up(tile->right - tile->left, HALF); i-- > 0;)
        strong = 2 * strong + i32x8_any(i32x8_greater_f32(f32x8_load(scores + i * HALF), floor));
    return strong;
}

/* Of equal neighbours, the first in reading order is the peak. */
PF_VECTOR_INLINE i32x8 is_peak(const float *above, const float *level, const float *below,
                               f32x8 floor)
{
    f32x8 earlier = f32x8_max(f32x8_load(level - 1), floor);
    f32x8 later = f32x8_load(level + 1);
    PF_UNROLL
    for (int i = -1; i <= 1; i++) {
        earlier = f32x8_max(earlier, f32x8_load(above + i));
        later = f32x8_max(later, f32x8_load(below + i));
    }
    const f32x8 own = f32x8_load(level);
    return i32x8_and(i32x8_greater_f32(own, earlier), i32x8_at_least_f32(own, later));
}

/* The best score may be on the image's edge or beside a masked one, and so need not be a peak. */
static void raise_best(const pf_peak_args *args, tile_rows *tile, int y, const float *scores)
{
    uint64_t vectors = find_strong_vectors(tile, scores, f32x8_splat(tile->best));
    while (vectors) {
        const int left = tile->left + HALF * pf_take_lowest_bit(&vectors);
        for (int x = pf_max(left, tile->first); x < pf_min(left + HALF, tile->end); x++) {
            if (scores[x - tile->left] > tile->best && !pf_is_masked(args->mask, x, y))
                tile->best = scores[x - tile->left];
        }
    }
}

static void list_peaks(const pf_peak_args *args, tile_rows *tile, int y)
{
    const float *above = tile->rows[y % 3].scores + MARGIN;
    const float *level = tile->rows[(y + 1) % 3].scores + MARGIN;
    const float *below = tile->rows[(y + 2) % 3].scores + MARGIN;
    tile->best = share_best(args->best, tile->best);
    const f32x8 floor = f32x8_splat(tile->best * args->quality);

    uint8_t peak_bits[MOST_SPAN / 8] = {0};
    f32x8 highest = floor;
    for (uint64_t strong = find_strong_vectors(tile, level, floor); strong;) {
        const ptrdiff_t vector = pf_take_lowest_bit(&strong);
        const ptrdiff_t i = vector * HALF;
        peak_bits[vector] =
            (uint8_t)i32x8_true_bits(is_peak(above + i, level + i, below + i, floor));
        highest = f32x8_max(highest, f32x8_load(level + i));
    }
    if (i32x8_any(i32x8_greater_f32(highest, f32x8_splat(tile->best))))
        raise_best(args, tile, y, level);
    if (y == 0 || y == args->image.height - 1)
        return;

    int16_t places[MOST_SPAN + PF_USUAL_BITS];
    const int count = pf_list_bits(peak_bits, tile->right - tile->left, places);
    const int first = pf_max(tile->first, 1);
    const int end = pf_min(tile->end, args->image.width - 1);
    const pf_view mask = args->mask;
    pf_peak_row *row = pf_peak_row_at(args->peaks, y);
    pf_peak *next = &row->peaks[row->count];
    for (int i = 0; i < count; i++) {
        const int x = tile->left + places[i];
        if (x >= first && x < end && !pf_is_masked(mask, x, y))
            *next++ = (pf_peak){x, level[places[i]]};
    }
    row->count = next - row->peaks;
}

/* The scores of row y are in rows[(y + 1) % 3]. Each needs the sums of the row below it. */
static void search_tile(const pf_peak_args *args, tile_rows *tile, int top, int bottom)
{
    for (int y = top - 3; y <= bottom; y++) {
        find_gradients(tile, args->image, y + 1);
        sum_products(tile, tile->sums[(y + 3) % 3]);
        if (y < top - 1)
            continue;
        score_row *row = &tile->rows[(y + 1) % 3];
        if (args->detector == PF_HARRIS)
            score_sums(tile, PF_HARRIS, args->harris_k, row);
        else
            score_sums(tile, PF_SHI_TOMASI, 0, row);
        if (y > top)
            list_peaks(args, tile, y - 1);
    }
}

void pf_score_tensor_simd(const void *arguments, int first, int end)
{
    const pf_peak_args *args = arguments;
    const int top = first * PF_PEAK_PART_ROWS;
    const int bottom = pf_min(end * PF_PEAK_PART_ROWS, args->image.height);
    pf_clear_peaks(args, top, bottom);

    const int width = args->image.width;
    const int own_columns = pf_divide_up(width, pf_divide_up(width, MOST_SPAN - 2 * REACH));
    tile_rows tile = {.best = 0};
    for (int x = 0; x < width; x += own_columns) {
        tile.first = x;
        tile.end = pf_min(x + own_columns, width);
        tile.left = pf_max(tile.first - REACH, 0);
        tile.right = pf_min(tile.end + REACH, width);
        search_tile(args, &tile, top, bottom);
    }
    share_best(args->best, tile.best);
}
