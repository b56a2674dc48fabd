#include "ops/vision/track/residual_math.h"
#include "simd/simd.h"

enum {
    LANES = 16
};

/* Walks down 16 columns of a window. */
typedef struct strip {
    const uint8_t *pixels;
    size_t stride;
    int across;
    int down;
    i16x16 upper;
} strip;

PF_VECTOR_INLINE i16x16 blend(i16x16 first, i16x16 second, int sixteenths)
{
    return i16x16_add(i16x16_mul(first, i16x16_splat((int16_t)(PF_LK_PATCH_ONE - sixteenths))),
                      i16x16_mul(second, i16x16_splat((int16_t)sixteenths)));
}

PF_VECTOR_INLINE i16x16 blend_across(const strip *walker)
{
    return blend(i16x16_load_u8(walker->pixels), i16x16_load_u8(walker->pixels + 1),
                 walker->across);
}

PF_VECTOR_INLINE strip strip_at(pf_view image, pf_window_origin origin, int column)
{
    strip walker = {
        .pixels = pf_view_row(image, origin.y >> PF_LK_PATCH_BITS) +
                  (origin.x >> PF_LK_PATCH_BITS) + column,
        .stride = image.stride,
        .across = origin.x & (PF_LK_PATCH_ONE - 1),
        .down = origin.y & (PF_LK_PATCH_ONE - 1),
    };
    walker.upper = blend_across(&walker);
    return walker;
}

/* pf_lk_patch_level for the next row. */
PF_VECTOR_INLINE i16x16 next_levels(strip *walker)
{
    const i16x16 upper = walker->upper;
    walker->pixels += walker->stride;
    walker->upper = blend_across(walker);
    return i16x16_round_shift_unsigned(blend(upper, walker->upper, walker->down),
                                       2 * PF_LK_PATCH_BITS - PF_LK_LEVEL_BITS);
}

static bool strips_fit(pf_view image, pf_window_origin origin, int window)
{
    return origin.x >= 0 && origin.y >= 0 &&
           (origin.x >> PF_LK_PATCH_BITS) + pf_divide_up(window, LANES) * LANES < image.width &&
           (origin.y >> PF_LK_PATCH_BITS) + window < image.height;
}

static int sum_differences(const pf_residual_args *args, pf_window_origin before,
                           pf_window_origin after)
{
    static const int16_t ones_then_zeros[2 * LANES] = {1, 1, 1, 1, 1, 1, 1, 1,
                                                       1, 1, 1, 1, 1, 1, 1, 1};
    i32x8 sums = i32x8_splat(0);
    for (int column = 0; column < args->window; column += LANES) {
        const i16x16 counts =
            i16x16_load(ones_then_zeros + pf_max(column + LANES - args->window, 0));
        strip first = strip_at(args->images[0], before, column);
        strip second = strip_at(args->images[1], after, column);
        for (int row = 0; row < args->window; row++) {
            const i16x16 a = next_levels(&first);
            const i16x16 b = next_levels(&second);
            sums = i32x8_accumulate(sums, i16x16_sub(i16x16_max(a, b), i16x16_min(a, b)), counts);
        }
    }
    return (int)i32x8_wide_total(sums);
}

void pf_residual_simd(const void *arguments, int first, int end)
{
    const pf_residual_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->points[1])); i++) {
        if (!pf_was_found(args, i))
            continue;
        const pf_window_origin before = pf_window_of(args, 0, i);
        const pf_window_origin after = pf_window_of(args, 1, i);
        if (strips_fit(args->images[0], before, args->window) &&
            strips_fit(args->images[1], after, args->window))
            pf_store_residual(args, i, sum_differences(args, before, after));
        else
            pf_residual_c(args, i, i + 1);
    }
}
