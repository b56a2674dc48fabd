#include "checks.h"
#include "draw.h"
#include "story.h"

enum {
    CAPACITY = 200
};

/* Mostly near the truth, and otherwise anywhere or nowhere. */
static void draw_guesses(pf_point *guesses, const pf_point *points, int count, extent size,
                         test_random *random)
{
    draw_points(guesses, CAPACITY, size, random);
    for (int i = 0; i < count; i++) {
        if (random_int(random, 0, 3) == 0)
            continue;
        guesses[i].x = points[i].x + (float)random_real(random, -6, 6);
        guesses[i].y = points[i].y + (float)random_real(random, -2, 2);
    }
}

void check_flow(trial *self)
{
    const pf_op *op = find_op("flow");
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    const int levels = random_int(random, 1, PF_MAX_LEVELS);
    pf_flow_options options;
    draw_options(op, &options, sizeof options, random);
    options.window = window_for_case(self->number);

    pf_graph *graph = pf_graph_create();
    const pf_value from = pf_input_image(graph, "from", size.width, size.height, PF_GRAY8);
    const pf_value to = pf_input_image(graph, "to", size.width, size.height, PF_GRAY8);
    const pf_value starts = pf_input_points(graph, "points", CAPACITY);
    if (random_int(random, 0, 1))
        options.guesses = pf_input_points(graph, "guesses", CAPACITY);
    story_add(" levels=%d", levels);
    story_add_options(op, &options);
    const pf_value ends = pf_flow(graph, pf_pyramid(graph, from, levels),
                                  pf_pyramid(graph, to, levels), starts, &options);
    pf_output(graph, "flow", ends);

    pf_image world = draw_world(size, random);
    trial_compile(self, graph);
    for (int frame = 0; frame < 2; frame++) {
        const int count = frame == 0 ? CAPACITY : random_int(random, 0, CAPACITY / 4);
        pf_point points[CAPACITY];
        draw_points(points, count, size, random);
        pf_point guesses[CAPACITY];
        draw_guesses(guesses, points, count, size, random);
        const int guess_count = random_int(random, 0, 1) ? count : random_int(random, 0, CAPACITY);
        const pf_list lists[] = {LIST_OF(points, count), LIST_OF(guesses, guess_count)};

        pf_image images[2];
        images[0] = draw_view(&world, random);
        images[1] = draw_view(&world, random);
        assert_int_equal(trial_frame(self, (frame_inputs){images, lists}), count);
        change_live_options(self, op, ends);
        image_free(&images[0]);
        image_free(&images[1]);
    }
    image_free(&world);
}
