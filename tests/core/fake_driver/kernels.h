/* The kernels that the emulation runs. A CUfunction points to one of these. */
#ifndef TESTS_CORE_FAKE_KERNELS_H
#define TESTS_CORE_FAKE_KERNELS_H

#include <stddef.h>

typedef struct fake_kernel {
    size_t args_size; /* as much of the arguments as `run` reads */
    void (*run)(const void *args);
} fake_kernel;

#endif
