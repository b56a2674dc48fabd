/* Detection on the CPU's vector levels, which keep no cell map.
 *
 * Scoring lists each row's 3x3 maxima, its peaks, from left to right. Rows belong to one part
 * each, so the lists do not depend on the threads. Spacing takes peaks strongest first, and notes
 * the pixels that they rule out in a bitmap. */
#ifndef PF_OPS_VISION_DETECT_PEAKS_H
#define PF_OPS_VISION_DETECT_PEAKS_H

#include "ops/vision/detect/detect_math.h"

enum {
    PF_PEAK_PART_ROWS = 16,
    PF_BLOCKED_PADDING = 4, /* bytes after a row of the bitmap, which is changed in whole words */
};

typedef struct pf_peak {
    int32_t x;
    float score;
} pf_peak;

/* It has room for a peak in every other column. */
typedef struct pf_peak_row {
    int64_t count;
    pf_peak peaks[];
} pf_peak_row;

typedef struct pf_peak_args {
    pf_step_header step;
    pf_view image;
    pf_view mask;
    pf_view peaks;
    pf_view best;    /* as in pf_score_args */
    pf_view blocked; /* to be cleared, if there is spacing */
    int32_t detector;
    int32_t threshold;
    float quality;
    float harris_k;
} pf_peak_args;

/* For spacing, which fills `entries`, and for listing, which uses `peaks` if there was no spacing.
 */
typedef struct pf_choice_args {
    pf_step_header step;
    pf_view peaks;
    pf_view best;
    pf_view blocked;
    pf_view entries; /* a uint64_t for each peak, and one to spare */
    pf_view spare;   /* as many again, for sorting */
    pf_view count;
    pf_view corners;
    float quality;
    float min_distance;
} pf_choice_args;

/* Their parts are strips of PF_PEAK_PART_ROWS rows. */
void pf_score_fast_simd(const void *arguments, int first, int end);
void pf_score_tensor_simd(const void *arguments, int first, int end);

void pf_space_simd(const void *arguments, int first, int end);
void pf_list_ranked_simd(const void *arguments, int first, int end);
void pf_list_raster_simd(const void *arguments, int first, int end);

/* Rules out the pixels that pf_clear_cells_c would. */
void pf_block_disc_simd(pf_view blocked, pf_point centre, float distance);

static inline pf_peak_row *pf_peak_row_at(pf_view peaks, int y)
{
    return (pf_peak_row *)pf_view_row(peaks, y);
}

/* What scoring starts with, for the rows from `top` up to `bottom`. */
static inline void pf_clear_peaks(const pf_peak_args *args, int top, int bottom)
{
    for (int y = top; y < bottom; y++) {
        pf_peak_row_at(args->peaks, y)->count = 0;
        if (args->blocked.data)
            memset(pf_view_row(args->blocked, y), 0, args->blocked.width);
    }
}

#endif
