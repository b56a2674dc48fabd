#include "checks.h"
#include "draw.h"
#include "hints.h"
#include "story.h"
#include "vision/scene.h"
#include "vision/tracker.h"

/* Defaults that turn something off give draw_options little to go by. */
static void draw_grid_and_ransac(pf_track_options *options, test_random *random)
{
    static const float thresholds[] = {0.01F, 0.1F, 0.5F, 1, 3};
    if (random_int(random, 0, 2) == 0) {
        options->grid_columns = random_int(random, 1, 9);
        options->grid_rows = random_int(random, 1, 7);
    }
    if (random_int(random, 0, 1)) {
        options->ransac_threshold = random_item(random, thresholds);
        options->ransac_seed = random_int(random, 0, 1 << 30);
    }
}

/* Mono or stereo, with no calibration, a parallel one, or one of any lens. The image ports are
 * "left", "mask" and "right". */
static pf_value add_tracker(trial *self, pf_graph *graph, extent size, pf_track_options *options)
{
    test_random *random = &self->random;
    const int kind = self->number % (LENS_COUNT + 2);
    const bool is_stereo = random_int(random, 0, 2) != 0;
    const bool has_rig = kind <= LENS_COUNT;
    const pf_rig rig = kind < LENS_COUNT ? skewed_rig(size.width, size.height, (pf_lens)kind)
                                         : parallel_rig(size.width, size.height);

    const pf_value left = pf_input_image(graph, "left", size.width, size.height, PF_GRAY8);
    const pf_value mask = pf_input_image(graph, "mask", size.width, size.height, PF_GRAY8);
    if (random_int(random, 0, 2) == 0)
        options->mask = mask;
    add_hint_ports(graph, options, has_rig, random);
    story_add(" kind=%d stereo=%d", kind, is_stereo);
    story_add_options(find_op("track"), options);

    if (!is_stereo)
        return pf_track_mono(graph, left, has_rig ? &rig.left : NULL, options);
    const pf_value right = pf_input_image(graph, "right", size.width, size.height, PF_GRAY8);
    return pf_track_stereo(graph, left, right, has_rig ? &rig : NULL, options);
}

static void check_tracker(trial *self, const pf_image *world, extent size, pf_track_options options)
{
    test_random *random = &self->random;
    pf_graph *graph = pf_graph_create();
    const pf_value tracks = add_tracker(self, graph, size, &options);
    output_tracks(graph, tracks);

    trial_compile(self, graph);
    for (int frame = 0; frame < 4; frame++) {
        pf_image images[3];
        images[0] = draw_view(world, random);
        images[1] = draw_mask(size, random);
        images[2] = draw_view(world, random);
        drawn_hints hints;
        draw_hints(&hints, options.max_features, size, random);
        trial_frame(self, (frame_inputs){images, hints.lists});
        if (frame == 1)
            change_live_options(self, find_op("track"), tracks);
        if (random_int(random, 0, 9) == 0)
            trial_reset(self);
        for (size_t i = 0; i < COUNT_OF(images); i++)
            image_free(&images[i]);
    }
}

void check_track(trial *self)
{
    static const int caps[] = {1, 2, 33, 100, 100, 300, 300, 1025, 2500};
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    pf_track_options options;
    draw_options(find_op("track"), &options, sizeof options, random);
    options.detector = self->number % 3;
    options.max_features = random_item(random, caps);
    options.min_distance = draw_distance(options.min_distance, random);
    options.levels = random_int(random, 1, PF_MAX_LEVELS);
    options.window = window_for_case(self->number + self->number / 14);
    draw_grid_and_ransac(&options, random);

    pf_image world = draw_world(size, random);
    check_tracker(self, &world, size, options);
    image_free(&world);
}

/* Wild options leave few tracks alive. These keep many, for RANSAC and the hints to act on. */
void check_odometry(trial *self)
{
    test_random *random = &self->random;
    extent size;
    size.width = random_int(random, 120, 260);
    size.height = random_int(random, 100, 180);
    story_add(" %dx%d", size.width, size.height);

    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = random_int(random, 6, 150);
    options.min_distance = 6;
    options.window = 11;
    options.subpixel = random_int(random, 0, 1);
    options.exposure = random_int(random, 0, 1);
    options.ransac_threshold = 0.3F;
    draw_grid_and_ransac(&options, random);

    pf_image world = draw_textured_world(size, random);
    check_tracker(self, &world, size, options);
    image_free(&world);
}
