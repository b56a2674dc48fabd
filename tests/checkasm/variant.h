/* The ways in which a graph can run: "none/3" and "avx2/16" are a vector level and a number of
 * threads, and "cuda" is the GPU. */
#ifndef TESTS_CHECKASM_VARIANT_H
#define TESTS_CHECKASM_VARIANT_H

#include "support/test.h"

enum {
    MAX_VARIANTS = 16
};

typedef struct variant {
    char name[16];
    pf_device *device;
    pf_simd simd;
    bool is_gpu;
} variant;

typedef struct variant_list {
    variant items[MAX_VARIANTS];
    int count;
} variant_list;

/* Plain C on one thread. */
const variant *reference_variant(void);

/* Those that this machine has and `pattern` matches. NULL means all those of test_device(). The
 * first call opens them, and may skip or fail. */
const variant_list *open_variants(const char *pattern);
void close_variants(void);

#endif
