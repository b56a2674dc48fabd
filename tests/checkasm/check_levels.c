#include "checks.h"
#include "draw.h"
#include "story.h"
#include "vision/run.h"

void check_narrow(trial *self)
{
    static const int ranges[] = {1, 2, 255, 256, 1023, 4095, 12345, 32768, UINT16_MAX};
    const pf_op *op = find_op("narrow");
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    const int range = random_item(random, ranges);
    pf_narrow_options options;
    pf_narrow_defaults(&options, sizeof options);
    options.black = random_int(random, 0, UINT16_MAX - range);
    options.white = options.black + range;
    story_add_options(op, &options);

    /* Noise alone would hardly ever fall into a short range. */
    pf_image image = image_noise(size.width, size.height, PF_GRAY16, random_bits(random));
    uint16_t *levels = image.data;
    for (int i = 0; i < size.width * size.height; i++) {
        if (random_int(random, 0, 1))
            levels[i] = (uint16_t)random_int(random, options.black, options.white);
    }

    pf_graph *graph = pf_graph_create();
    const pf_value result = pf_narrow(graph, input_like(graph, "image", &image), &options);
    pf_output(graph, "result", result);

    /* A live change may leave white at or below black. */
    trial_compile(self, graph);
    trial_frame(self, (frame_inputs){.images = &image});
    trial_set(self, result, "white", random_int(random, 1, UINT16_MAX));
    change_live_options(self, op, result);
    trial_frame(self, (frame_inputs){.images = &image});
    image_free(&image);
}

void check_clahe(trial *self)
{
    const pf_op *op = find_op("clahe");
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    pf_clahe_options options;
    draw_options(op, &options, sizeof options, random);
    story_add_options(op, &options);

    pf_graph *graph = pf_graph_create();
    const pf_value input = pf_input_image(graph, "image", size.width, size.height, PF_GRAY8);
    const pf_value result = pf_clahe(graph, input, &options);
    pf_output(graph, "result", result);

    trial_compile(self, graph);
    for (int frame = 0; frame < 2; frame++) {
        pf_image image = draw_gray(size, random);
        if (random_int(random, 0, 2) == 0)
            image_expose(&image, random_real(random, 0, 0.2), 100);
        trial_frame(self, (frame_inputs){.images = &image});
        change_live_options(self, op, result);
        image_free(&image);
    }
}
