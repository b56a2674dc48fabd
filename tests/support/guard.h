/* Buffers that touch an inaccessible page, so that a stray read or write faults at once. */
#ifndef TESTS_SUPPORT_GUARD_H
#define TESTS_SUPPORT_GUARD_H

#include <stddef.h>
#include <stdint.h>

typedef enum guard_side {
    GUARD_BEFORE, /* data[-1] faults */
    GUARD_AFTER,  /* data[size] faults */
} guard_side;

typedef struct guarded_buffer {
    uint8_t *data;
    void *mapping;
    size_t mapping_size;
} guarded_buffer;

/* The bytes start as zeros. */
guarded_buffer guarded_alloc(size_t size, guard_side side);
void guarded_free(guarded_buffer *buffer);

#endif
