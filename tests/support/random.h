/* Random numbers that are the same on every machine: `test_random random = {seed};` */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t random_bits(test_random *random);

/* Both ends are included. */
int random_int(test_random *random, int low, int high);
double random_real(test_random *random, double low, double high);

void random_bytes(test_random *random, void *data, size_t size);

#define random_item(random, array) \
    ((array)[random_int(random, 0, (int)(sizeof(array) / sizeof((array)[0])) - 1)])

#endif
