#include "ops/vision/narrow/narrow_math.h"
#include "simd/simd.h"

enum {
    LANES = 16
};

PF_VECTOR_INLINE i32x8 narrow_low_halves(i32x8 pairs, int black, float gain)
{
    const i32x8 levels = i32x8_sub(i32x8_and(pairs, i32x8_splat(0xffff)), i32x8_splat(black));
    const f32x8 scaled = f32x8_mul(f32x8_convert(levels), f32x8_splat(gain));
    return i32x8_round(f32x8_clamp(scaled, f32x8_splat(0), f32x8_splat(255)));
}

void pf_narrow_simd(const void *arguments, int first, int end)
{
    const pf_narrow_args args = *(const pf_narrow_args *)arguments;
    if (args.target.width < LANES) {
        pf_narrow_c(arguments, first, end);
        return;
    }

    const float gain = pf_narrow_gain(&args);
    for (int y = first; y < end; y++) {
        const uint16_t *source = (const uint16_t *)pf_view_row(args.source, y);
        for (int next = 0; next < args.target.width; next += LANES) {
            const int x = pf_min(next, args.target.width - LANES); /* the last one overlaps */
            int32_t words[LANES / 2];
            memcpy(words, source + x, sizeof words);
            const i32x8 pairs = i32x8_load(words);
            const i32x8 even = narrow_low_halves(pairs, args.black, gain);
            const i32x8 odd = narrow_low_halves(i32x8_shift_right(pairs, 16), args.black, gain);
            i16x16_store_u8(pf_view_row(args.target, y) + x,
                            i16x16_as_pairs(i32x8_or(even, i32x8_shift_left(odd, 16))));
        }
    }
}
