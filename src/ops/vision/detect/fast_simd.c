/* FAST on 32 pixels at a time. A cheap test picks the vectors of a row that may hold a corner;
 * those are scored in full, with minima and maxima and no branch, and searched for peaks. */
#include "ops/vision/detect/peaks.h"
#include "simd/bits.h"
#include "simd/simd.h"

enum {
    LANES = 32,
    RADIUS = PF_FAST_RADIUS,
    MOST_VECTORS = PF_MAX_IMAGE_SIDE / LANES,
    ROWS_AHEAD = RADIUS + 3,
    NARROWEST = LANES + 2 * RADIUS,
};

typedef struct score_row {
    uint8_t scores[PF_MAX_IMAGE_SIDE + LANES];
    int16_t scored[MOST_VECTORS + PF_USUAL_BITS]; /* vector i starts at RADIUS + i * LANES */
    int scored_count;
} score_row;

PF_VECTOR_INLINE u8x32 circle_at(const uint8_t *centre, ptrdiff_t stride, int place)
{
    return u8x32_load(centre + pf_fast_circle(place + 4) * stride + pf_fast_circle(place));
}

/* Nine in a row include one of every two opposite pixels, and all are on one side. */
PF_VECTOR_INLINE bool may_hold_corner(const uint8_t *centre, ptrdiff_t stride, u8x32 threshold)
{
    u8x32 bright = u8x32_splat(UINT8_MAX);
    u8x32 dark = u8x32_splat(0);
    PF_UNROLL
    for (int place = 0; place < 8; place += 2) {
        const u8x32 one = circle_at(centre, stride, place);
        const u8x32 opposite = circle_at(centre, stride, place + 8);
        bright = u8x32_min(bright, u8x32_max(one, opposite));
        dark = u8x32_max(dark, u8x32_min(one, opposite));
    }
    const u8x32 own = u8x32_load(centre);
    const u8x32 contrast =
        u8x32_max(u8x32_sub_saturated(bright, own), u8x32_sub_saturated(own, dark));
    return u8x32_any(u8x32_sub_saturated(contrast, threshold));
}

PF_VECTOR_INLINE u8x32 extreme(u8x32 a, u8x32 b, bool is_brighter)
{
    return is_brighter ? u8x32_max(a, b) : u8x32_min(a, b);
}

/* The level that the brightest arc of nine stays above, or that the darkest stays below. Arcs are
 * taken two at a time, since neighbours share eight pixels. */
PF_VECTOR_INLINE u8x32 best_arc(const uint8_t *centre, ptrdiff_t stride, bool is_bright)
{
    u8x32 twos[8];
    PF_UNROLL
    for (int i = 0; i < 8; i++)
        twos[i] = extreme(circle_at(centre, stride, 2 * i + 1),
                          circle_at(centre, stride, 2 * i + 2), !is_bright);
    u8x32 fours[8];
    PF_UNROLL
    for (int i = 0; i < 8; i++)
        fours[i] = extreme(twos[i], twos[(i + 1) % 8], !is_bright);

    u8x32 best = u8x32_splat(is_bright ? 0 : UINT8_MAX);
    PF_UNROLL
    for (int i = 0; i < 8; i++) {
        const u8x32 eight = extreme(fours[i], fours[(i + 2) % 8], !is_bright);
        const u8x32 ninth = extreme(circle_at(centre, stride, 2 * i),
                                    circle_at(centre, stride, 2 * i + 9), is_bright);
        best = extreme(best, extreme(eight, ninth, !is_bright), is_bright);
    }
    return best;
}

/* How far the contrast exceeds the threshold, which ranks corners as their scores do. */
PF_VECTOR_INLINE u8x32 excess_contrast(const uint8_t *centre, ptrdiff_t stride, u8x32 threshold)
{
    const u8x32 own = u8x32_load(centre);
    const u8x32 brighter = u8x32_sub_saturated(best_arc(centre, stride, true), own);
    const u8x32 darker = u8x32_sub_saturated(own, best_arc(centre, stride, false));
    return u8x32_sub_saturated(u8x32_max(brighter, darker), threshold);
}

/* The last vector overlaps the one before it. */
static void score_pixels(const uint8_t *pixels, ptrdiff_t stride, int width, int threshold,
                         score_row *row)
{
    const u8x32 thresholds = u8x32_splat((uint8_t)threshold);
    const int last = width - RADIUS - LANES;
    const int vectors = pf_divide_up(width - 2 * RADIUS, LANES);
    uint64_t likely[MOST_VECTORS / 64];
    uint64_t word = 0;
    for (int i = 0; i < vectors; i++) {
        const uint8_t *centre = pixels + pf_min(RADIUS + i * LANES, last);
        pf_prefetch(centre, ROWS_AHEAD * stride);
        word = (i & 63 ? word : 0) | (uint64_t)may_hold_corner(centre, stride, thresholds)
                                         << (i & 63);
        likely[i >> 6] = word;
    }

    const int count = pf_list_bits(likely, vectors, row->scored);
    for (int i = 0; i < count; i++) {
        const int x = pf_min(RADIUS + row->scored[i] * LANES, last);
        u8x32_store(&row->scores[x], excess_contrast(pixels + x, stride, thresholds));
    }
    row->scored_count = count;
}

static void score_image_row(const pf_peak_args *args, int y, score_row *row)
{
    const pf_view image = args->image;
    memset(row->scores, 0, image.width + LANES);
    row->scored_count = 0;
    if (y < RADIUS || y >= image.height - RADIUS || image.width <= 2 * RADIUS)
        return;
    if (image.width >= NARROWEST) {
        score_pixels(pf_view_row(image, y), image.stride, image.width, args->threshold, row);
        return;
    }

    uint8_t widened[2 * RADIUS + 1][NARROWEST] = {0};
    pf_copy_rows(widened, NARROWEST, pf_view_row(image, y - RADIUS), image.stride, image.width,
                 2 * RADIUS + 1);
    score_pixels((const uint8_t *)widened + sizeof widened[0] * RADIUS, NARROWEST, NARROWEST,
                 args->threshold, row);
    memset(&row->scores[image.width - RADIUS], 0, LANES);
}

PF_VECTOR_INLINE u8x32 greater_side(const uint8_t *scores)
{
    return u8x32_max(u8x32_load(scores - 1), u8x32_load(scores + 1));
}

PF_VECTOR_INLINE u8x32 greatest_of_three(const uint8_t *scores)
{
    return u8x32_max(greater_side(scores), u8x32_load(scores));
}

static void list_peaks(const pf_peak_args *args, int y, const score_row *above,
                       const score_row *level, const score_row *below)
{
    /* The score is one less than the contrast, and must not be zero. */
    const int to_score = args->threshold - 1;
    const u8x32 no_score = u8x32_splat(args->threshold == 0);

    uint32_t peak_bits[MOST_VECTORS];
    memset(peak_bits, 0, pf_divide_up(args->image.width, 64) * sizeof(uint64_t));
    for (int i = 0; i < level->scored_count; i++) {
        const int left = RADIUS + level->scored[i] * LANES;
        const u8x32 rivals = u8x32_max(u8x32_max(greatest_of_three(&above->scores[left]),
                                                 greatest_of_three(&below->scores[left])),
                                       u8x32_max(greater_side(&level->scores[left]), no_score));
        peak_bits[level->scored[i]] =
            u8x32_nonzero_bits(u8x32_sub_saturated(u8x32_load(&level->scores[left]), rivals));
    }

    int16_t places[PF_MAX_IMAGE_SIDE / 2 + PF_USUAL_BITS];
    const int count = pf_list_bits(peak_bits, args->image.width, places);
    const pf_view mask = args->mask;
    pf_peak_row *row = pf_peak_row_at(args->peaks, y);
    pf_peak *next = row->peaks;
    for (int i = 0; i < count; i++) {
        const int x = RADIUS + places[i];
        if (!pf_is_masked(mask, x, y))
            *next++ = (pf_peak){x, (float)(level->scores[x] + to_score)};
    }
    row->count = next - row->peaks;
}

void pf_score_fast_simd(const void *arguments, int first, int end)
{
    const pf_peak_args *args = arguments;
    const int top = first * PF_PEAK_PART_ROWS;
    const int bottom = pf_min(end * PF_PEAK_PART_ROWS, args->image.height);
    pf_clear_peaks(args, top, bottom);

    score_row rows[3]; /* row y is at (y + 1) % 3 */
    score_image_row(args, top - 1, &rows[top % 3]);
    score_image_row(args, top, &rows[(top + 1) % 3]);
    for (int y = top; y < bottom; y++) {
        score_image_row(args, y + 1, &rows[(y + 2) % 3]);
        list_peaks(args, y, &rows[y % 3], &rows[(y + 1) % 3], &rows[(y + 2) % 3]);
    }
}
