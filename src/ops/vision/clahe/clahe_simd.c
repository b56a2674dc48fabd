/* Between four tiles' centres every pixel blends the same four curves. Interleaving those makes it
 * one load for each pixel. */
#include "ops/vision/clahe/clahe_math.h"
#include "simd/simd.h"

enum {
    LANES = 8
};

/* Coordinates that lie between the same two tiles' centres. */
typedef struct stretch {
    int start;
    int end;
    float before; /* the number of the first centre, which is -1 ahead of them all */
    float per_tile_side;
    int tiles;
} stretch;

static float centre_before(int coordinate, float per_tile_side)
{
    return floorf((float)coordinate * per_tile_side - 0.5F);
}

static stretch stretch_from(int start, int limit, int tile_side, int tiles)
{
    stretch found = {.start = start, .per_tile_side = 1.0F / (float)tile_side, .tiles = tiles};
    found.before = centre_before(start, found.per_tile_side);

    /* From just short of the next centre, since rounding decides where it is. */
    found.end = pf_max(((int)found.before + 1) * tile_side + tile_side / 2 - 1, start + 1);
    while (found.end < limit && centre_before(found.end, found.per_tile_side) == found.before)
        found.end++;
    found.end = pf_min(found.end, limit);
    return found;
}

static pf_tile_pair tiles_at(stretch along, int coordinate)
{
    return pf_tiles_around(coordinate, along.per_tile_side, along.tiles);
}

PF_VECTOR_INLINE f32x8 mix(f32x8 first, f32x8 second, f32x8 weight)
{
    return f32x8_add(f32x8_mul(first, f32x8_sub(f32x8_splat(1), weight)),
                     f32x8_mul(second, weight));
}

PF_VECTOR_INLINE f32x8 byte_of(i32x8 words, int byte)
{
    return f32x8_convert(i32x8_and(i32x8_shift_right(words, 8 * byte), i32x8_splat(0xff)));
}

static void interleave_curves(const pf_clahe_args *args, pf_tile_pair across, pf_tile_pair down,
                              uint8_t curves[PF_CLAHE_LEVELS][4])
{
    for (int corner = 0; corner < 4; corner++) {
        const int row = corner / 2 ? down.second : down.first;
        const int column = corner % 2 ? across.second : across.first;
        const uint8_t *curve = pf_view_row(args->curves, row * args->columns + column);
        for (int level = 0; level < PF_CLAHE_LEVELS; level++)
            curves[level][corner] = curve[level];
    }
}

static void blend_narrow_block(const pf_clahe_args *args, stretch columns, stretch rows)
{
    for (int y = rows.start; y < rows.end; y++) {
        for (int x = columns.start; x < columns.end; x++)
            pf_view_row(args->target, y)[x] = pf_clahe_pixel(
                args, pf_view_row(args->source, y)[x], tiles_at(columns, x), tiles_at(rows, y));
    }
}

static void blend_block(const pf_clahe_args *args, stretch columns, stretch rows)
{
    static const float lanes[LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    uint8_t curves[PF_CLAHE_LEVELS][4];
    interleave_curves(args, tiles_at(columns, columns.start), tiles_at(rows, rows.start), curves);

    for (int y = rows.start; y < rows.end; y++) {
        const f32x8 down = f32x8_splat(tiles_at(rows, y).weight);
        const uint8_t *source = pf_view_row(args->source, y);
        uint8_t *target = pf_view_row(args->target, y);
        for (int next = columns.start; next < columns.end; next += LANES) {
            const int x = pf_min(next, columns.end - LANES); /* the last one overlaps */
            const uint8_t *entries[LANES];
            PF_UNROLL
            for (int i = 0; i < LANES; i++)
                entries[i] = curves[source[x + i]];
            const i32x8 corners = i32x8_gather(entries, 0);

            const f32x8 xs = f32x8_add(f32x8_splat((float)x), f32x8_load(lanes));
            const f32x8 position =
                f32x8_sub(f32x8_mul(xs, f32x8_splat(columns.per_tile_side)), f32x8_splat(0.5F));
            const f32x8 across = f32x8_sub(position, f32x8_splat(columns.before));
            const f32x8 top = mix(byte_of(corners, 0), byte_of(corners, 1), across);
            const f32x8 bottom = mix(byte_of(corners, 2), byte_of(corners, 3), across);
            i32x8_store_u8(target + x, i32x8_round(mix(top, bottom, down)));
        }
    }
}

void pf_clahe_blend_simd(const void *arguments, int first, int end)
{
    const pf_clahe_args *args = arguments;
    const int width = args->target.width;
    for (int y = first; y < end;) {
        const stretch rows = stretch_from(y, end, args->tile_height, args->rows);
        for (int x = 0; x < width;) {
            const stretch columns = stretch_from(x, width, args->tile_width, args->columns);
            if (columns.end - x >= LANES)
                blend_block(args, columns, rows);
            else
                blend_narrow_block(args, columns, rows);
            x = columns.end;
        }
        y = rows.end;
    }
}
