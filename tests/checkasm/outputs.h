/* One frame's outputs: taken from the reference, and demanded of a variant. */
#ifndef TESTS_CHECKASM_OUTPUTS_H
#define TESTS_CHECKASM_OUTPUTS_H

#include "support/random.h"
#include "support/test.h"

enum {
    MAX_PORTS = 16
};

typedef struct frame_inputs {
    const pf_image *images; /* for the image ports, in the order in which they were added */
    const pf_list *lists;   /* the same for the list ports */
} frame_inputs;

#define LIST_OF(array, length) ((pf_list){(array), sizeof *(array), (uint32_t)(length), 0})

/* Copies, by port. */
typedef struct frame_outputs {
    pf_image images[MAX_PORTS];
    pf_list lists[MAX_PORTS];
    size_t item_count; /* of all the lists */
} frame_outputs;

/* Acquires a frame and copies the inputs into its own buffers. */
pf_frame *filled_frame(pf_pipeline *pipeline, frame_inputs inputs);

frame_outputs outputs_record(pf_pipeline *pipeline, frame_inputs inputs);
void outputs_free(frame_outputs *outputs);

/* Carries on from `hash`. */
uint64_t outputs_hash(const frame_outputs *outputs, uint64_t hash);

/* Runs a frame in a random mix of the pipeline's own buffers and a caller's. */
void assert_same_outputs(pf_pipeline *pipeline, frame_inputs inputs, const frame_outputs *expected,
                         test_random *random);

#endif
