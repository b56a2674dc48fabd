/* Corners are found in three steps.
 *
 * Scoring finds the 3x3 maxima, the candidates. No two are neighbours, so each 2x2 cell of the
 * image holds at most one, and a map with a word for each cell holds them all. Spacing thins them
 * out. Listing writes what is left, strongest first or in reading order. */
#ifndef PF_OPS_VISION_DETECT_MATH_H
#define PF_OPS_VISION_DETECT_MATH_H

#include "ops/vision/pixel_math.h"

#include <perframe/vision.h>

enum {
    PF_FAST_RADIUS = 3,
    PF_FAST_THREADS = 256,
    PF_FAST_TILE_WIDTH = 128,
    PF_FAST_TILE_HEIGHT = 16,

    PF_TENSOR_THREADS = 128,
    PF_TENSOR_TILE_WIDTH = 56,
    PF_TENSOR_TILE_HEIGHT = 32,

    PF_SPACE_THREADS = 256,
    PF_RANK_THREADS = 256,
    PF_RANK_CORNERS_PER_BLOCK = 8,
    PF_RASTER_THREADS = 256,
};

/* Cells ---------------------------------------------------------------------------------------- */

/* 0 when empty. From the top: 29 bits of a positive float score, the pixel's y and x within the
 * cell, and whether spacing has accepted it. */
typedef uint32_t pf_cell;

enum {
    PF_CELL_ACCEPTED = 1,
    PF_CELL_SCORE_SHIFT = 3,
};

PF_INLINE pf_cell pf_make_cell(float score, int x, int y)
{
    return pf_float_bits(score) >> 2 << PF_CELL_SCORE_SHIFT | (y & 1) << 2 | (x & 1) << 1;
}

PF_INLINE float pf_cell_score(pf_cell cell)
{
    return pf_bits_float(cell >> PF_CELL_SCORE_SHIFT << 2);
}

PF_INLINE int pf_cell_x(pf_cell cell, int column)
{
    return 2 * column + (int)(cell >> 1 & 1);
}

PF_INLINE int pf_cell_y(pf_cell cell, int row)
{
    return 2 * row + (int)(cell >> 2 & 1);
}

PF_INLINE pf_cell *pf_cell_at(pf_view cells, int column, int row)
{
    return (pf_cell *)pf_view_row(cells, row) + column;
}

/* The cells that hold every pixel nearer to a point than some distance. The ends are included. */
typedef struct pf_cell_range {
    int left;
    int top;
    int right;
    int bottom;
} pf_cell_range;

PF_INLINE pf_cell_range pf_cells_around(pf_view cells, pf_point centre, float distance)
{
    const pf_cell_range range = {
        pf_max(((int)floorf(centre.x - distance) + 1) >> 1, 0),
        pf_max(((int)floorf(centre.y - distance) + 1) >> 1, 0),
        pf_min(((int)ceilf(centre.x + distance) - 1) >> 1, cells.width - 1),
        pf_min(((int)ceilf(centre.y + distance) - 1) >> 1, cells.height - 1),
    };
    return range;
}

PF_INLINE bool pf_cell_is_near(pf_cell cell, int column, int row, pf_point centre, float distance)
{
    const pf_point own = pf_point_at((float)pf_cell_x(cell, column), (float)pf_cell_y(cell, row));
    return pf_distance_squared(own, centre) < distance * distance;
}

/* Keys ----------------------------------------------------------------------------------------- */

/* A candidate as one number, which is greater for the one that is taken first: the score, and
 * below it the position as the complement of its rank in a Bayer dither matrix.
 *
 * Reading order would break ties too, but a cap would then keep only the top of a checkerboard,
 * and spacing would have to decide its corners one after another. */
typedef uint64_t pf_key;

PF_INLINE uint32_t pf_reverse_bits(uint32_t bits)
{
#ifdef __CUDA_ARCH__
    return __brev(bits);
#else
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
#endif
}

/* Exchanges the bits in `mask` with those `shift` places above them. */
PF_INLINE uint32_t pf_exchange_bits(uint32_t bits, uint32_t mask, int shift)
{
    const uint32_t different = (bits ^ bits >> shift) & mask;
    return bits ^ different ^ different << shift;
}

PF_INLINE pf_key pf_make_key(pf_cell cell, int column, int row)
{
    const uint32_t x = (uint32_t)pf_cell_x(cell, column);
    const uint32_t y = (uint32_t)pf_cell_y(cell, row);
    uint32_t interleaved = y << 16 | (x ^ y);
    interleaved = pf_exchange_bits(interleaved, 0x0000ff00, 8);
    interleaved = pf_exchange_bits(interleaved, 0x00f000f0, 4);
    interleaved = pf_exchange_bits(interleaved, 0x0c0c0c0c, 2);
    interleaved = pf_exchange_bits(interleaved, 0x22222222, 1);
    return (pf_key)(cell >> PF_CELL_SCORE_SHIFT) << 32 | ~pf_reverse_bits(interleaved);
}

typedef struct pf_candidate {
    pf_cell cell;
    int column;
    int row;
} pf_candidate;

PF_INLINE pf_candidate pf_open_key(pf_key key)
{
    uint32_t halves = pf_reverse_bits(~(uint32_t)key);
    halves = pf_exchange_bits(halves, 0x22222222, 1);
    halves = pf_exchange_bits(halves, 0x0c0c0c0c, 2);
    halves = pf_exchange_bits(halves, 0x00f000f0, 4);
    halves = pf_exchange_bits(halves, 0x0000ff00, 8);
    const int y = (int)(halves >> 16);
    const int x = (int)(halves & 0xffff) ^ y;
    const pf_candidate candidate = {
        (uint32_t)(key >> 32) << PF_CELL_SCORE_SHIFT | pf_make_cell(0, x, y), x >> 1, y >> 1};
    return candidate;
}

PF_INLINE pf_corner pf_cell_corner(pf_cell cell, int column, int row)
{
    const pf_corner corner = {(float)pf_cell_x(cell, column), (float)pf_cell_y(cell, row),
                              pf_cell_score(cell)};
    return corner;
}

PF_INLINE pf_corner pf_key_corner(pf_key key)
{
    const pf_candidate candidate = pf_open_key(key);
    return pf_cell_corner(candidate.cell, candidate.column, candidate.row);
}

/* Steps ---------------------------------------------------------------------------------------- */

/* Where a step notes the candidates that it passes on: as keys, in any order, or as a count for
 * each row of pixels. One of `keys` and `row_counts` is left out. */
typedef struct pf_tally {
    pf_view keys;
    pf_view key_count; /* a uint32_t */
    pf_view row_counts;
} pf_tally;

typedef struct pf_score_args {
    pf_step_header step;
    pf_view image;
    pf_view mask;
    pf_view cells;
    pf_view best; /* the bits of the best unmasked score; FAST has none */
    pf_tally candidates;
    int32_t detector;
    int32_t threshold;
    float quality;
    float harris_k;
} pf_score_args;

typedef struct pf_space_args {
    pf_step_header step;
    pf_view cells;
    pf_view best;
    pf_tally candidates;
    pf_tally kept;
    float quality;
    float min_distance;
    int32_t has_vetoes; /* the cells of some candidates may have been emptied */
} pf_space_args;

typedef struct pf_list_args {
    pf_step_header step;
    pf_view cells;
    pf_tally kept;
    pf_view corners;
} pf_list_args;

void pf_score_fast_c(const void *arguments, int first, int end);
void pf_score_tensor_c(const void *arguments, int first, int end);
void pf_space_c(const void *arguments, int first, int end);
void pf_list_ranked_c(const void *arguments, int first, int end);
void pf_list_raster_c(const void *arguments, int first, int end);

/* Empties the cells whose candidates are nearer to `centre` than `distance`. */
void pf_clear_cells_c(pf_view cells, pf_point centre, float distance);

PF_INLINE uint32_t *pf_counter(pf_view counter)
{
    return (uint32_t *)counter.data;
}

/* Scores --------------------------------------------------------------------------------------- */

/* A candidate must score more than this. */
PF_INLINE float pf_score_floor(pf_view best, float quality)
{
    return best.data ? pf_bits_float(*pf_counter(best)) * quality : 0;
}

/* sqrtf for 0 and for numbers from 1 up. CUDA's own rounds just the same, but branches off for
 * zero and other rare cases, which keeps neighbouring roots from overlapping. */
PF_INLINE float pf_root_of_whole(float number)
{
#ifdef __CUDA_ARCH__
    float reciprocal;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(fmaxf(number, 1)));
    const float root = number * reciprocal;
    return fmaf(fmaf(-root, root, number), reciprocal * 0.5F, root);
#else
    return sqrtf(number);
#endif
}

/* From the 3x3 sums of the products of Sobel gradients. Those are whole numbers under 2^24, so
 * they come out the same in floats or integers, in any order. */
PF_INLINE float pf_tensor_score(float xx, float xy, float yy, int detector, float harris_k)
{
    /* OpenCV divides gradients by the filter's gain, the block's side and the range of a pixel. */
    const float scale = 1.0F / ((4 * 3 * 255) * (4 * 3 * 255));
    const float trace = xx + yy;
    if (detector == PF_HARRIS)
        return (xx * yy - xy * xy - harris_k * trace * trace) * (scale * scale);
    const float difference = xx - yy;
    const float twice_xy = xy + xy;
    return (trace - pf_root_of_whole(difference * difference + twice_xy * twice_xy)) * (scale / 2);
}

/* The x offset of FAST's circle at one of its 16 places; y is the x of four places on. */
PF_INLINE int pf_fast_circle(int place)
{
    const int from_top = place % 8;
    const int size = pf_min(pf_min(from_top, 8 - from_top), PF_FAST_RADIUS);
    return place % 16 < 8 ? size : -size;
}

#endif
