/* Spacing and listing, from each row's peaks. */
#include "ops/vision/detect/peaks.h"
#include "ops/vision/detect/sort.h"
#include "simd/simd.h"

enum {
    LANES = 8,
    WORD_BITS = 32,
};

/* The bitmap ----------------------------------------------------------------------------------- */

static bool is_blocked(pf_view blocked, int x, int y)
{
    return pf_view_row(blocked, y)[x >> 3] >> (x & 7) & 1;
}

/* Sets the bits from `first` up to `end` in the word that starts at column `left` of each row. */
PF_VECTOR_INLINE void block_spans(pf_view blocked, int left, int top, int rows, i32x8 first,
                                  i32x8 end)
{
    const i32x8 origin = i32x8_splat(left);
    const i32x8 zero = i32x8_splat(0);
    const i32x8 all = i32x8_splat(WORD_BITS);
    const i32x8 from_first =
        i32x8_bits_from(i32x8_min(i32x8_max(i32x8_sub(first, origin), zero), all));
    const i32x8 from_end = i32x8_bits_from(i32x8_min(i32x8_max(i32x8_sub(end, origin), zero), all));
    int32_t spans[LANES];
    i32x8_store(spans, i32x8_and_not(from_first, from_end));

    uint8_t *bytes = pf_view_row(blocked, top) + (left >> 3);
    for (size_t i = 0; i < (size_t)rows; i++) {
        int32_t word;
        memcpy(&word, bytes + i * blocked.stride, sizeof word);
        word |= spans[i];
        memcpy(bytes + i * blocked.stride, &word, sizeof word);
    }
}

/* pf_cell_is_near, operation for operation. */
PF_VECTOR_INLINE i32x8 is_near(i32x8 x, f32x8 centre_x, f32x8 dy_squared, f32x8 limit)
{
    const f32x8 dx = f32x8_sub(f32x8_convert(x), centre_x);
    return i32x8_greater_f32(limit, f32x8_add(f32x8_mul(dx, dx), dy_squared));
}

/* Where the disc starts and ends in eight rows. A square root finds the pixel nearest to each
 * edge, and the exact test decides on which side of the edge that pixel is. */
PF_VECTOR_INLINE void find_spans(pf_point centre, float distance, int top, i32x8 *first, i32x8 *end)
{
    static const int32_t lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    const f32x8 y = f32x8_convert(i32x8_add(i32x8_splat(top), i32x8_load(lanes)));
    const f32x8 dy = f32x8_sub(y, f32x8_splat(centre.y));
    const f32x8 dy_squared = f32x8_mul(dy, dy);
    const f32x8 limit = f32x8_splat(distance * distance);
    const f32x8 reach = f32x8_sqrt(f32x8_max(f32x8_sub(limit, dy_squared), f32x8_splat(0)));

    const f32x8 x = f32x8_splat(centre.x);
    const i32x8 left = i32x8_round(f32x8_sub(x, reach));
    const i32x8 right = i32x8_round(f32x8_add(x, reach));
    *first = i32x8_add(i32x8_add(left, i32x8_splat(1)), is_near(left, x, dy_squared, limit));
    *end = i32x8_sub(right, is_near(right, x, dy_squared, limit));
}

void pf_block_disc_simd(pf_view blocked, pf_point centre, float distance)
{
    const pf_view cells = {.width = 4 * (blocked.width - PF_BLOCKED_PADDING),
                           .height = pf_divide_up(blocked.height, 2)};
    const pf_cell_range range = pf_cells_around(cells, centre, distance);
    const int bottom = pf_min(2 * range.bottom + 2, blocked.height);
    const int left = 2 * range.left;
    const int right = 2 * range.right + 2;

    for (int top = 2 * range.top; top < bottom; top += LANES) {
        i32x8 first;
        i32x8 end;
        find_spans(centre, distance, top, &first, &end);
        first = i32x8_max(first, i32x8_splat(left));
        end = i32x8_min(end, i32x8_splat(right));
        for (int x = left & ~7; x < right; x += WORD_BITS)
            block_spans(blocked, x, top, pf_min(LANES, bottom - top), first, end);
    }
}

/* Spacing -------------------------------------------------------------------------------------- */

/* A peak as a number: the bits of its cell's score, then y, then x. Unlike a pf_key it is cheap to
 * make and to read, and it ranks the same unless scores are equal. */
typedef uint64_t entry;

static entry make_entry(float score, int x, int y)
{
    return (entry)pf_float_bits(score) << 32 | (uint32_t)(y << 16 | x);
}

static int entry_x(entry peak)
{
    return (uint16_t)peak;
}

static int entry_y(entry peak)
{
    return (uint16_t)(peak >> 16);
}

static float entry_score(entry peak)
{
    return pf_bits_float((uint32_t)(peak >> 32));
}

static pf_corner entry_corner(entry peak)
{
    return (pf_corner){(float)entry_x(peak), (float)entry_y(peak), entry_score(peak)};
}

static entry *entries_of(pf_view buffer)
{
    return (entry *)buffer.data;
}

static void break_ties(entry *equals, entry *spare, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int x = entry_x(equals[i]);
        const int y = entry_y(equals[i]);
        equals[i] = pf_make_key(pf_make_cell(entry_score(equals[i]), x, y), x >> 1, y >> 1);
    }
    pf_sort_descending(equals, spare, count, 0);
    for (size_t i = 0; i < count; i++) {
        const pf_corner corner = pf_key_corner(equals[i]);
        equals[i] = make_entry(corner.score, (int)corner.x, (int)corner.y);
    }
}

static void sort_strongest_first(entry *entries, entry *spare, size_t count)
{
    pf_sort_descending(entries, spare, count, 32);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && entries[end] >> 32 == entries[first] >> 32)
            end++;
        if (end - first > 1)
            break_ties(entries + first, spare, end - first);
    }
}

/* Sorts the peaks that are strong enough and not ruled out, and returns how many there are. */
static size_t rank_peaks(const pf_choice_args *args)
{
    const float floor = pf_score_floor(args->best, args->quality);
    const pf_view blocked = args->blocked;
    entry *entries = entries_of(args->entries);
    size_t count = 0;
    for (int y = 0; y < args->peaks.height; y++) {
        const pf_peak_row *row = pf_peak_row_at(args->peaks, y);
        const pf_peak *end = row->peaks + row->count;
        for (const pf_peak *peak = row->peaks; peak < end; peak++) {
            const float score = pf_cell_score(pf_make_cell(peak->score, 0, 0));
            const bool is_free = !blocked.data || !is_blocked(blocked, peak->x, y);
            entries[count] = make_entry(score, peak->x, y);
            count += is_free & (score > floor);
        }
    }
    sort_strongest_first(entries, entries_of(args->spare), count);
    return count;
}

void pf_space_simd(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_choice_args *args = arguments;
    const size_t count = rank_peaks(args);
    entry *entries = entries_of(args->entries);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const int x = entry_x(entries[i]);
        const int y = entry_y(entries[i]);
        if (is_blocked(args->blocked, x, y))
            continue;
        pf_block_disc_simd(args->blocked, pf_point_at((float)x, (float)y), args->min_distance);
        entries[kept++] = entries[i];
    }
    *pf_counter(args->count) = kept;
}

/* Listing -------------------------------------------------------------------------------------- */

static void list_entries(const entry *entries, int count, pf_view corners)
{
    for (int i = 0; i < count; i++)
        *(pf_corner *)pf_view_item(corners, i) = entry_corner(entries[i]);
}

void pf_list_ranked_simd(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_choice_args *args = arguments;
    const uint32_t found = args->peaks.data ? rank_peaks(args) : *pf_counter(args->count);
    const int count = pf_min((int)found, args->corners.width);
    list_entries(entries_of(args->entries), count, args->corners);
    pf_view_set_count(args->corners, count, found);
}

/* Only FAST goes without spacing, and a cell loses nothing of its scores. */
static int list_peaks(pf_view peaks, pf_view corners)
{
    int count = 0;
    for (int y = 0; y < peaks.height; y++) {
        const pf_peak_row *row = pf_peak_row_at(peaks, y);
        const pf_peak *end = row->peaks + row->count;
        for (const pf_peak *peak = row->peaks; peak < end; peak++)
            *(pf_corner *)pf_view_item(corners, count++) =
                (pf_corner){(float)peak->x, (float)y, peak->score};
    }
    return count;
}

/* Swaps the score with the position and complements both, so that the first in reading order is
 * the greatest. Doing it twice gives the entries back. */
static void turn_over(entry *entries, int count)
{
    for (int i = 0; i < count; i++)
        entries[i] = ~(entries[i] << 32 | entries[i] >> 32);
}

static int list_spaced(const pf_choice_args *args)
{
    const int count = (int)*pf_counter(args->count);
    entry *entries = entries_of(args->entries);
    turn_over(entries, count);
    pf_sort_descending(entries, entries_of(args->spare), count, 32);
    turn_over(entries, count);
    list_entries(entries, count, args->corners);
    return count;
}

void pf_list_raster_simd(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_choice_args *args = arguments;
    const int count = args->peaks.data ? list_peaks(args->peaks, args->corners) : list_spaced(args);
    pf_view_set_count(args->corners, count, count);
}
