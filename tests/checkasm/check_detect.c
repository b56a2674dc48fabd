#include "checks.h"
#include "draw.h"
#include "story.h"

static void check_detector(trial *self, pf_detector detector)
{
    static const int caps[] = {0, 0, 0, 1, 2, 33, 100, 1000, 1025, 20000};
    const pf_op *op = find_op("detect");
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);

    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "image", size.width, size.height, PF_GRAY8);
    pf_detect_options options;
    draw_options(op, &options, sizeof options, random);
    options.detector = detector;
    options.max_features = random_item(random, caps);
    options.min_distance = draw_distance(options.min_distance, random);
    if (random_int(random, 0, 2) == 0)
        options.mask = pf_input_image(graph, "mask", size.width, size.height, PF_GRAY8);
    story_add_options(op, &options);
    const pf_value corners = pf_detect(graph, image, &options);
    pf_output(graph, "corners", corners);

    /* The second frame shows up whatever the first left behind. */
    trial_compile(self, graph);
    for (int frame = 0; frame < 2; frame++) {
        pf_image images[2];
        images[0] = draw_gray(size, random);
        images[1] = draw_mask(size, random);
        trial_frame(self, (frame_inputs){.images = images});
        change_live_options(self, op, corners);
        image_free(&images[0]);
        image_free(&images[1]);
    }
}

void check_shi_tomasi(trial *self)
{
    check_detector(self, PF_SHI_TOMASI);
}

void check_harris(trial *self)
{
    check_detector(self, PF_HARRIS);
}

void check_fast(trial *self)
{
    check_detector(self, PF_FAST);
}
