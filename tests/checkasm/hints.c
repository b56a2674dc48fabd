#include "hints.h"

#include <math.h>

void add_hint_ports(pf_graph *graph, pf_track_options *options, bool has_camera,
                    test_random *random)
{
    const pf_value rotation = pf_input_list(graph, "rotation", 1, sizeof(pf_rotation));
    const pf_value predictions =
        pf_input_list(graph, "predictions", MAX_HINTS, sizeof(pf_prediction));
    const pf_value removals = pf_input_list(graph, "removals", MAX_HINTS, sizeof(uint64_t));
    if (random_int(random, 0, 1) && has_camera)
        options->rotation = rotation;
    if (random_int(random, 0, 1))
        options->predictions = predictions;
    if (random_int(random, 0, 1))
        options->removals = removals;
}

/* Mostly a slight turn; now and then one that looks away, or a matrix that is no rotation. */
static pf_rotation draw_rotation(test_random *random)
{
    static const double sines[] = {0, 0.002, -0.005, 0.01, -0.02, 0.3, 1};
    static const double spoilers[] = {NAN, INFINITY, -1e300, 1e-320, 0, -1};
    const double sine = random_item(random, sines);
    const double cosine = sqrt(1 - sine * sine);
    pf_rotation yaw = {{cosine, 0, sine, 0, 1, 0, -sine, 0, cosine}};
    if (random_int(random, 0, 3) == 0) {
        const int index = random_int(random, 0, 8);
        yaw.matrix[index] = random_item(random, spoilers);
    }
    return yaw;
}

/* The range is small enough for repeats. Some ids match a track's only in their low half. */
static uint64_t draw_id(int max_features, test_random *random)
{
    static const uint64_t high_bits[] = {0, 0, 0, 0, 0, 0, 1ULL << 32, 1ULL << 63, UINT64_MAX};
    const uint64_t id = (uint64_t)random_int(random, 0, 2 * max_features);
    return id | random_item(random, high_bits);
}

void draw_hints(drawn_hints *hints, int max_features, extent size, test_random *random)
{
    static const int counts[] = {0, 1, 2, 10, 33, 33, MAX_HINTS};
    hints->rotation = draw_rotation(random);
    for (int i = 0; i < MAX_HINTS; i++) {
        pf_point place;
        draw_points(&place, 1, size, random);
        hints->predictions[i] = (pf_prediction){place.x, place.y, draw_id(max_features, random)};
        hints->removals[i] = draw_id(max_features, random);
    }
    hints->lists[0] = LIST_OF(&hints->rotation, random_int(random, 0, 3) != 0);
    hints->lists[1] = LIST_OF(hints->predictions, random_item(random, counts));
    hints->lists[2] = LIST_OF(hints->removals, random_item(random, counts));
}
