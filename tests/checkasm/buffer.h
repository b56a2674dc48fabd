/* A caller's buffers at their most awkward: at odd addresses and strides, against a guard page at
 * one end or the other, and full of bytes that must come through unchanged around the pixels. */
#ifndef TESTS_CHECKASM_BUFFER_H
#define TESTS_CHECKASM_BUFFER_H

#include "support/guard.h"
#include "support/random.h"
#include "support/test.h"

typedef struct caller_buffer {
    const pf_port *port; /* NULL when there is no buffer */
    pf_device *device;
    guarded_buffer host;
    guard_side side;
    uint8_t *device_copy; /* what is bound, for a port on the device */
    size_t size;
    size_t offset;  /* of the first pixel */
    pf_image image; /* the part of `host` that holds pixels */
} caller_buffer;

caller_buffer buffer_for_port(pf_device *device, const pf_port *port, test_random *random);
void buffer_free(caller_buffer *buffer);

/* An input is filled before it is bound, and an output fetched before it is read. */
void buffer_set_list(const caller_buffer *buffer, pf_list list);
void buffer_bind(const caller_buffer *buffer, pf_frame *frame);
void buffer_fetch(const caller_buffer *buffer);
pf_list buffer_list(const caller_buffer *buffer);

/* Overwrites the pixels. */
void assert_only_pixels_written(const caller_buffer *buffer);

#endif
