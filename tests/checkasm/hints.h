/* What a caller may tell a tracker about a frame: sense and nonsense, at random. */
#ifndef TESTS_CHECKASM_HINTS_H
#define TESTS_CHECKASM_HINTS_H

#include "draw.h"

enum {
    HINT_PORTS = 3,
    MAX_HINTS = 300
};

typedef struct drawn_hints {
    pf_rotation rotation;
    pf_prediction predictions[MAX_HINTS];
    uint64_t removals[MAX_HINTS];
    pf_list lists[HINT_PORTS]; /* of the above, for frame_inputs */
} drawn_hints;

/* Adds all the ports, and hands some of them to the tracker. */
void add_hint_ports(pf_graph *graph, pf_track_options *options, bool has_camera,
                    test_random *random);

/* For a tracker that holds up to `max_features` tracks. */
void draw_hints(drawn_hints *hints, int max_features, extent size, test_random *random);

#endif
