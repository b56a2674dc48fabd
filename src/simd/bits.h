/* Going from bits, which say what passed a vector test, to places. */
#ifndef PF_SIMD_BITS_H
#define PF_SIMD_BITS_H

#include "simd/simd.h"

enum {
    PF_USUAL_BITS = 4 /* set in a word of 64 */
};

/* Clears the lowest set bit, and returns its place. */
PF_VECTOR_INLINE int pf_take_lowest_bit(uint64_t *bits)
{
    const int place = __builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return place;
}

/* Lists the places of the set bits in the 64-bit words that hold `size` bits, and returns how many
 * there are. It writes PF_USUAL_BITS places for a word even if it has fewer, so that there is
 * seldom a branch that the processor cannot predict. */
PF_VECTOR_INLINE int pf_list_bits(const void *words, int size, int16_t *places)
{
    int count = 0;
    for (int origin = 0; origin < size; origin += 64) {
        uint64_t bits;
        memcpy(&bits, (const uint8_t *)words + origin / 8, sizeof bits);
        int16_t *next = places + count;
        count += __builtin_popcountll(bits);
        PF_UNROLL
        for (int i = 0; i < PF_USUAL_BITS; i++) {
            *next++ = (int16_t)(origin + __builtin_ctzll(bits | UINT64_C(1) << 63));
            bits &= bits - 1;
        }
        while (bits)
            *next++ = (int16_t)(origin + pf_take_lowest_bit(&bits));
    }
    return count;
}

#endif
