#include "numbers.h"

#include <math.h>
#include <stdlib.h>

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t random_bits(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15;
    uint64_t bits = *state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

double random_between(uint64_t *state, double low, double high)
{
    return low + (high - low) * (double)(random_bits(state) >> 11) * 0x1p-53;
}

/* A sum of eight uniform bytes is normal enough for sensor noise, and unlike Box and Muller's
 * method needs no function that differs between C libraries. */
double random_normal(uint64_t *state)
{
    uint64_t bits = random_bits(state);
    unsigned sum = 0;
    for (int shift = 0; shift < 64; shift += 8)
        sum += (bits >> shift) & 0xff;
    return (sum - 8 * 127.5) / sqrt(8 * (256.0 * 256.0 - 1) / 12);
}

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first;
    double b = *(const double *)second;
    return (a > b) - (a < b);
}

double percentile(double *values, size_t count, double share)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    size_t rank = (size_t)ceil(share * (double)count);
    return values[rank > 0 ? rank - 1 : 0];
}
