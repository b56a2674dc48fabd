/* Halving filters down the columns first, with even and odd columns kept apart. Filtering along
 * the row then needs no shuffle, and every sum fits in 16 unsigned bits. */
#include "ops/vision/pyramid/pyramid.h"
#include "ops/vision/pyramid/pyramid_math.h"
#include "simd/simd.h"

enum {
    LANES = 16,
    MOST_COLUMNS = PF_MAX_IMAGE_SIDE / 2 + 3 * LANES,
};

/* Source column 2i is even[LANES + i]; the margins hold the mirrored columns. */
typedef struct column_sums {
    _Alignas(32) int16_t even[MOST_COLUMNS];
    _Alignas(32) int16_t odd[MOST_COLUMNS];
} column_sums;

static int16_t *sum_at(column_sums *sums, int x)
{
    return (x & 1 ? sums->odd : sums->even) + LANES + (x >> 1);
}

PF_VECTOR_INLINE i16x16 filter(const i16x16 taps[5])
{
    const i16x16 near = i16x16_add(i16x16_add(taps[1], taps[3]), taps[2]);
    const i16x16 far = i16x16_add(i16x16_add(taps[0], taps[4]), i16x16_add(taps[2], taps[2]));
    return i16x16_add(far, i16x16_shift_left(near, 2));
}

PF_VECTOR_INLINE void filter_columns(const uint8_t *const rows[5], int x, column_sums *sums)
{
    i16x16 even[5];
    i16x16 odd[5];
    PF_UNROLL
    for (int i = 0; i < 5; i++) {
        even[i] = i16x16_load_even_u8(rows[i] + x);
        odd[i] = i16x16_load_odd_u8(rows[i] + x);
    }
    i16x16_store(&sums->even[LANES + (x >> 1)], filter(even));
    i16x16_store(&sums->odd[LANES + (x >> 1)], filter(odd));
}

static void filter_down(pf_view source, int centre, column_sums *sums)
{
    const uint8_t *rows[5];
    for (int i = 0; i < 5; i++)
        rows[i] = pf_view_row(source, pf_mirror(centre - 2 + i, source.height));

    /* The source may be the caller's, so the last vector overlaps the one before it. */
    const int vector_width = source.width >= 2 * LANES ? source.width & ~1 : 0;
    for (int x = 0; x < vector_width; x += 2 * LANES)
        filter_columns(rows, pf_min(x, vector_width - 2 * LANES), sums);
    for (int x = vector_width; x < source.width; x++)
        *sum_at(sums, x) =
            (int16_t)(rows[0][x] + rows[4][x] + 4 * (rows[1][x] + rows[3][x]) + 6 * rows[2][x]);

    const int outside[] = {-2, -1, source.width, source.width + 1};
    for (size_t i = 0; i < PF_COUNT(outside); i++)
        *sum_at(sums, outside[i]) = *sum_at(sums, pf_mirror(outside[i], source.width));
}

/* The target is a pyramid, so the last vector may run into its row's padding. */
static void filter_across(const column_sums *sums, uint8_t *target, int width)
{
    for (int x = 0; x < width; x += LANES) {
        const int16_t *even = &sums->even[LANES + x];
        const int16_t *odd = &sums->odd[LANES + x];
        const i16x16 taps[] = {i16x16_load(even - 1), i16x16_load(odd - 1), i16x16_load(even),
                               i16x16_load(odd), i16x16_load(even + 1)};
        i16x16_store_u8(target + x, i16x16_round_shift_unsigned(filter(taps), 8));
    }
}

void pf_pyramid_simd(const void *arguments, int first, int end)
{
    const pf_pyramid_args *args = arguments;
    const pf_view source = pf_level_of(args->source, args->source_level);
    const pf_view copy = pf_level_of(args->target, args->target_level);
    const pf_view half = pf_next_level(copy);

    /* Lanes past the row's end are never used, but they should not be undefined. */
    column_sums sums;
    const int columns = pf_divide_up(source.width, 2);
    i16x16_store(&sums.even[LANES + columns], i16x16_splat(0));
    i16x16_store(&sums.odd[LANES + columns], i16x16_splat(0));

    const int bottom = pf_min(end * PF_PYRAMID_PART_ROWS, source.height);
    for (int y = first * PF_PYRAMID_PART_ROWS; y < bottom; y += 2) {
        if (args->halvings)
            filter_down(source, y, &sums);
        if (args->copies_source)
            pf_copy_rows(pf_view_row(copy, y), copy.stride, pf_view_row(source, y), source.stride,
                         source.width, pf_min(2, bottom - y));
        if (args->halvings)
            filter_across(&sums, pf_view_row(half, y / 2), half.width);
    }
}
