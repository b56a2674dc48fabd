/* A radix sort on the top two digits of the keys' range, which nearly always tell them apart. Keys
 * that share both are then sorted in the same way. */
#include "ops/vision/detect/sort.h"

#include "core/util.h"

enum {
    FEW_KEYS = 24,
    MOST_DIGIT_BITS = 11,
};

/* A key's prefix is `(greatest - key) >> shift`, and has two digits. */
typedef struct prefix_rule {
    uint64_t greatest;
    int shift;
    int digit_bits;
} prefix_rule;

static uint32_t prefix_of(prefix_rule rule, uint64_t key)
{
    return (uint32_t)((rule.greatest - key) >> rule.shift);
}

static int bit_length(uint64_t value)
{
    return 64 - __builtin_clzll(value | 1);
}

static prefix_rule rule_for(const uint64_t *keys, size_t count, int ignored_bits)
{
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = keys[i] < least ? keys[i] : least;
        greatest = keys[i] > greatest ? keys[i] : greatest;
    }
    greatest |= (UINT64_C(1) << ignored_bits) - 1;
    const int digit_bits = pf_min(bit_length(count), MOST_DIGIT_BITS);
    const int shift = pf_max(bit_length(greatest - least) - 2 * digit_bits, ignored_bits);
    return (prefix_rule){greatest, shift, digit_bits};
}

/* Not inlined, so that its tables are not on the stack once for each level of recursion. */
__attribute__((noinline)) static void sort_by_prefix(uint64_t *keys, uint64_t *spare, size_t count,
                                                     prefix_rule rule)
{
    const uint32_t digits = 1U << rule.digit_bits;
    uint32_t low_places[1 << MOST_DIGIT_BITS];
    uint32_t high_places[1 << MOST_DIGIT_BITS];
    memset(low_places, 0, digits * sizeof low_places[0]);
    memset(high_places, 0, digits * sizeof high_places[0]);
    for (size_t i = 0; i < count; i++) {
        const uint32_t prefix = prefix_of(rule, keys[i]);
        low_places[prefix & (digits - 1)]++;
        high_places[prefix >> rule.digit_bits]++;
    }

    uint32_t low_total = 0;
    uint32_t high_total = 0;
    for (uint32_t digit = 0; digit < digits; digit++) {
        const uint32_t low_count = low_places[digit];
        const uint32_t high_count = high_places[digit];
        low_places[digit] = low_total;
        high_places[digit] = high_total;
        low_total += low_count;
        high_total += high_count;
    }

    for (size_t i = 0; i < count; i++)
        spare[low_places[prefix_of(rule, keys[i]) & (digits - 1)]++] = keys[i];
    for (size_t i = 0; i < count; i++)
        keys[high_places[prefix_of(rule, spare[i]) >> rule.digit_bits]++] = spare[i];
}

static void insertion_sort(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        size_t place = i;
        for (; place > 0 && keys[place - 1] < key; place--)
            keys[place] = keys[place - 1];
        keys[place] = key;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): each level settles at least ten of the 64 bits */
void pf_sort_descending(uint64_t *keys, uint64_t *spare, size_t count, int ignored_bits)
{
    if (count <= FEW_KEYS) {
        insertion_sort(keys, count);
        return;
    }
    const prefix_rule rule = rule_for(keys, count, ignored_bits);
    sort_by_prefix(keys, spare, count, rule);
    if (rule.shift == ignored_bits)
        return;

    for (size_t first = 0, end = 1; first < count; first = end++) {
        const uint32_t prefix = prefix_of(rule, keys[first]);
        while (end < count && prefix_of(rule, keys[end]) == prefix)
            end++;
        if (end - first > 1)
            pf_sort_descending(keys + first, spare, end - first, ignored_bits);
    }
}
