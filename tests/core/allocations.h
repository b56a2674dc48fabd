/* Counts the program's calls to malloc and its relatives, in the library and in libc alike. */
#ifndef TESTS_CORE_ALLOCATIONS_H
#define TESTS_CORE_ALLOCATIONS_H

#include <stdbool.h>

/* So far, on all threads; under a sanitizer, on the main one. */
long allocation_count(void);

/* What a GPU's driver allocates is its own affair. From here on only this thread counts, and only
 * while `*is_in_driver` is false. */
void allocations_ignore_driver(const bool *is_in_driver);

#endif
