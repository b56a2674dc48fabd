#include "checks.h"
#include "draw.h"
#include "story.h"
#include "vision/scene.h"
#include "vision/tracker.h"

/* Mono, or stereo with no rig or one of three. The ports are "left", "mask" and "right". */
static pf_value add_random_tracker(pf_graph *graph, int number, extent size, test_random *random)
{
    static const int caps[] = {1, 2, 33, 100, 100, 300, 300, 1025, 2500};
    const pf_op *op = find_op("track");
    pf_track_options options;
    draw_options(op, &options, sizeof options, random);
    options.detector = number % 3;
    options.max_features = random_item(random, caps);
    options.min_distance = draw_distance(options.min_distance, random);
    options.levels = random_int(random, 1, PF_MAX_LEVELS);
    options.window = window_for_case(number);

    const pf_value left = pf_input_image(graph, "left", size.width, size.height, PF_GRAY8);
    const pf_value mask = pf_input_image(graph, "mask", size.width, size.height, PF_GRAY8);
    if (random_int(random, 0, 2) == 0)
        options.mask = mask;
    story_add_options(op, &options);

    const pf_rig rigs[] = {parallel_rig(size.width, size.height),
                           skewed_rig(size.width, size.height, PF_LENS_PINHOLE),
                           skewed_rig(size.width, size.height, PF_LENS_EQUIDISTANT)};
    const size_t kind = (size_t)number % (COUNT_OF(rigs) + 2);
    story_add(" kind=%zu", kind);
    if (kind == COUNT_OF(rigs) + 1)
        return pf_track(graph, left, &options);
    const pf_value right = pf_input_image(graph, "right", size.width, size.height, PF_GRAY8);
    const pf_rig *rig = kind < COUNT_OF(rigs) ? &rigs[kind] : NULL;
    return pf_track_stereo(graph, left, right, rig, &options);
}

void check_track(trial *self)
{
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    pf_graph *graph = pf_graph_create();
    const pf_value tracks = add_random_tracker(graph, self->number, size, random);
    output_tracks(graph, tracks);

    pf_image world = draw_world(size, random);
    trial_compile(self, graph);
    for (int frame = 0; frame < 4; frame++) {
        pf_image images[3];
        images[0] = draw_view(&world, random);
        images[1] = draw_mask(size, random);
        images[2] = draw_view(&world, random);
        trial_frame(self, (frame_inputs){.images = images});
        if (frame == 1)
            change_live_options(self, find_op("track"), tracks);
        if (random_int(random, 0, 9) == 0)
            trial_reset(self);
        for (size_t i = 0; i < COUNT_OF(images); i++)
            image_free(&images[i]);
    }
    image_free(&world);
}
