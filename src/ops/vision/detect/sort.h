#ifndef PF_OPS_VISION_DETECT_SORT_H
#define PF_OPS_VISION_DETECT_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Sorts in linear time, greatest first. Keys that differ only in their `ignored_bits` lowest
 * bits end in any order. `spare` has room for as many keys. */
void pf_sort_descending(uint64_t *keys, uint64_t *spare, size_t count, int ignored_bits);

#endif
