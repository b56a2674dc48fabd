/* The reference for scoring. It works through the image in tiles, whose scores fit on the stack. */
#include "ops/vision/detect/tally_c.h"

enum {
    TILE = 64,
    SPAN = TILE + 2, /* with the neighbours that a maximum is compared with */
};

typedef struct score_tile {
    int left; /* of scores[0][0] */
    int top;
    float scores[SPAN][SPAN]; /* 0 where there is none */
} score_tile;

typedef void score_function(const pf_score_args *args, score_tile *tile);

static bool is_within(pf_view image, int x, int y, int margin)
{
    return x >= margin && y >= margin && x < image.width - margin && y < image.height - margin;
}

/* FAST ----------------------------------------------------------------------------------------- */

/* The greatest contrast that nine neighbouring pixels of the circle all have with the centre, on
 * the same side of it. */
static int fast_contrast(const uint8_t *centre, const ptrdiff_t circle[16])
{
    int best = 0;
    for (int start = 0; start < 16; start++) {
        int least = 255;
        int most = -255;
        for (int i = start; i < start + 9 && pf_max(least, -most) > best; i++) {
            const int difference = centre[circle[i % 16]] - *centre;
            least = pf_min(least, difference);
            most = pf_max(most, difference);
        }
        best = pf_max(best, pf_max(least, -most));
    }
    return best;
}

/* Nine in a row include one of every two opposite pixels. */
static bool may_be_fast(const uint8_t *centre, const ptrdiff_t circle[16], int threshold)
{
    for (int i = 0; i < 8; i += 4) {
        if (abs(centre[circle[i]] - *centre) <= threshold &&
            abs(centre[circle[i + 8]] - *centre) <= threshold)
            return false;
    }
    return true;
}

static void score_fast(const pf_score_args *args, score_tile *tile)
{
    ptrdiff_t circle[16];
    for (int i = 0; i < 16; i++)
        circle[i] = pf_fast_circle(i + 4) * (ptrdiff_t)args->image.stride + pf_fast_circle(i);

    for (int row = 0; row < SPAN; row++) {
        for (int column = 0; column < SPAN; column++) {
            const int x = tile->left + column;
            const int y = tile->top + row;
            tile->scores[row][column] = 0;
            if (!is_within(args->image, x, y, PF_FAST_RADIUS))
                continue;
            const uint8_t *centre = pf_view_row(args->image, y) + x;
            if (!may_be_fast(centre, circle, args->threshold))
                continue;

            /* The score is the highest threshold that the corner would pass. */
            const int contrast = fast_contrast(centre, circle);
            if (contrast > args->threshold)
                tile->scores[row][column] = (float)(contrast - 1);
        }
    }
}

/* Shi-Tomasi and Harris ------------------------------------------------------------------------ */

typedef struct gradient {
    int16_t x;
    int16_t y;
} gradient;

static gradient sobel(pf_view image, int x, int y)
{
    const uint8_t *above = pf_view_row(image, pf_mirror(y - 1, image.height));
    const uint8_t *level = pf_view_row(image, y);
    const uint8_t *below = pf_view_row(image, pf_mirror(y + 1, image.height));
    const int left = pf_mirror(x - 1, image.width);
    const int right = pf_mirror(x + 1, image.width);
    const int falling = below[right] - above[left];
    const int rising = above[right] - below[left];
    return (gradient){(int16_t)(falling + rising + 2 * (level[right] - level[left])),
                      (int16_t)(falling - rising + 2 * (below[x] - above[x]))};
}

static void score_tensor(const pf_score_args *args, score_tile *tile)
{
    const pf_view image = args->image;
    gradient gradients[SPAN + 2][SPAN + 2];
    for (int row = 0; row < SPAN + 2; row++) {
        for (int column = 0; column < SPAN + 2; column++)
            gradients[row][column] = sobel(image, pf_mirror(tile->left - 1 + column, image.width),
                                           pf_mirror(tile->top - 1 + row, image.height));
    }

    for (int row = 0; row < SPAN; row++) {
        for (int column = 0; column < SPAN; column++) {
            int xx = 0;
            int xy = 0;
            int yy = 0;
            for (int i = 0; i < 9; i++) {
                const gradient g = gradients[row + i / 3][column + i % 3];
                xx += g.x * g.x;
                xy += g.x * g.y;
                yy += g.y * g.y;
            }
            tile->scores[row][column] =
                pf_tensor_score((float)xx, (float)xy, (float)yy, args->detector, args->harris_k);
        }
    }
}

/* Maxima --------------------------------------------------------------------------------------- */

/* Of equal neighbours FAST keeps none, as its authors do. The others keep the first. */
static bool is_maximum(const score_tile *tile, int column, int row, bool keeps_first)
{
    const float score = tile->scores[row][column];
    for (int i = 0; i < 9; i++) {
        const float other = tile->scores[row - 1 + i / 3][column - 1 + i % 3];
        const bool wins_ties = i == 4 || (keeps_first && i > 4);
        if (wins_ties ? other > score : other >= score)
            return false;
    }
    return true;
}

static void collect(const pf_score_args *args, const score_tile *tile)
{
    for (int row = 1; row <= TILE; row++) {
        for (int column = 1; column <= TILE; column++) {
            const int x = tile->left + column;
            const int y = tile->top + row;
            const float score = tile->scores[row][column];
            if (score <= 0 || !is_within(args->image, x, y, 0) || pf_is_masked(args->mask, x, y))
                continue;
            if (args->best.data && pf_float_bits(score) > *pf_counter(args->best))
                *pf_counter(args->best) = pf_float_bits(score);
            if (!is_within(args->image, x, y, 1) ||
                !is_maximum(tile, column, row, args->detector != PF_FAST))
                continue;

            const pf_cell cell = pf_make_cell(score, x, y);
            *pf_cell_at(args->cells, x / 2, y / 2) = cell;
            pf_tally_add(&args->candidates, cell, x / 2, y / 2);
        }
    }
}

static void score_image(const pf_score_args *args, score_function *score)
{
    for (int row = 0; row < args->cells.height; row++)
        memset(pf_cell_at(args->cells, 0, row), 0, args->cells.width * sizeof(pf_cell));

    score_tile tile;
    for (tile.top = -1; tile.top + 1 < args->image.height; tile.top += TILE) {
        for (tile.left = -1; tile.left + 1 < args->image.width; tile.left += TILE) {
            score(args, &tile);
            collect(args, &tile);
        }
    }
}

void pf_score_fast_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    score_image(arguments, score_fast);
}

void pf_score_tensor_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    score_image(arguments, score_tensor);
}
