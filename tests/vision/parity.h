/* Checking that a graph gives the same bytes on test_device() as on the reference.
 *
 * The reference for a GPU is the CPU, and for the CPU it is one thread. It uses the pipeline's own
 * buffers. The device under test gets a random mix of those and of the caller's, in host or device
 * memory, at odd addresses and strides; the bytes around the caller's must come through unchanged.
 */
#ifndef TESTS_VISION_PARITY_H
#define TESTS_VISION_PARITY_H

#include "run.h"
#include "support/random.h"

typedef struct parity_pair {
    pf_pipeline *reference;
    pf_pipeline *subject;
    test_random *random;
} parity_pair;

/* Add to the description of the case in hand, which is shown if it fails. */
void parity_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void parity_note_options(const pf_op *op, const void *options);

/* The cmocka teardown that shows it. */
int parity_teardown(void **state);
#define PARITY_TEST(name) cmocka_unit_test_teardown(name, parity_teardown)

/* Destroys the graph. */
parity_pair parity_begin(pf_graph *graph, test_random *random);
void parity_end(parity_pair *parity);

typedef struct parity_inputs {
    const pf_image *images; /* for the image ports, in the order in which they were added */
    const pf_point *points;
    size_t point_count;
} parity_inputs;

/* Runs one frame on both, compares every output, and returns the number of list items compared. */
size_t parity_frame(parity_pair *parity, parity_inputs inputs);

void parity_set(parity_pair *parity, pf_value value, const char *option, double number);
void parity_reset(parity_pair *parity);

/* Plays the frames through a stereo tracker's graph 100 times on a GPU, and twice on the CPU. Every
 * run must equal the reference's. `pairs` is left, right, left, right... Destroys the graph. */
void assert_tracker_repeats(pf_graph *graph, const pf_image *pairs, int frame_count);

#endif
