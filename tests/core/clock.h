#ifndef TESTS_CORE_CLOCK_H
#define TESTS_CORE_CLOCK_H

#include <time.h>

static inline double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static inline void spin_for_us(double length)
{
    const double end = now_us() + length;
    while (now_us() < end) {
    }
}

#endif
