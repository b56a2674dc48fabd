/* The way that an integrated GPU takes, forced on any GPU. */
#include "fixture.h"

enum {
    SIDE = 200
};

static pf_device *open_with(pf_transfer_mode transfer)
{
    test_cuda();
    pf_device_options options;
    pf_device_defaults(&options, sizeof options);
    options.transfer = transfer;
    pf_error error;
    pf_device *device = pf_device_open_with("cuda", &options, &error);
    if (!device)
        test_fail("%s", error.message);
    return device;
}

static pf_graph *halving_graph(void)
{
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "in", SIDE, SIDE, PF_GRAY8);
    pf_output(graph, "out", pf_pyramid_level(graph, pf_pyramid(graph, image, 2), 1));
    return graph;
}

/* CLAHE reads its input twice. */
static pf_graph *clahe_graph(void)
{
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "in", SIDE, SIDE, PF_GRAY8);
    pf_output(graph, "out", pf_clahe(graph, image, NULL));
    return graph;
}

static pf_frame *run_on(pf_pipeline *pipeline, const pf_image *image)
{
    pf_frame *frame = pf_acquire(pipeline);
    fill_input(frame, "in", image);
    run(frame);
    return frame;
}

static void assert_copies(pf_graph *make_graph(void), pf_transfer_mode transfer, bool in, bool out)
{
    pf_device *device = open_with(transfer);
    pf_pipeline *pipeline = compile_on(device, make_graph(), in_flight(1, PF_WAIT_SPIN));
    pf_pipeline *reference = compile_on(test_cpu(), make_graph(), in_flight(1, PF_WAIT_SPIN));
    pf_image image = image_texture(SIDE, SIDE, 1, 0, 0);

    pf_frame *frame = run_on(pipeline, &image);
    assert_images_equal(image_output(frame, "out"), image_output(run_on(reference, &image), "out"));
    pf_release(frame);
    assert_int_equal(last_us(pipeline, "copy in") > 0, in);
    assert_int_equal(last_us(pipeline, "copy out") > 0, out);

    image_free(&image);
    pf_pipeline_destroy(reference);
    pf_pipeline_destroy(pipeline);
    pf_device_close(device);
}

TEST(images_that_are_touched_once_are_not_copied)
{
    assert_copies(halving_graph, PF_TRANSFER_MAPPED, false, false);
    assert_copies(halving_graph, PF_TRANSFER_COPIED, true, true);
}

TEST(an_image_that_is_read_again_and_again_is_copied_first)
{
    assert_copies(clahe_graph, PF_TRANSFER_MAPPED, true, false);
}

TEST(the_tracker_reads_its_image_in_place)
{
    pf_device *device = open_with(PF_TRANSFER_MAPPED);
    pf_graph *graph = pf_graph_create();
    const pf_value input = pf_input_image(graph, "in", SIDE, SIDE, PF_GRAY8);
    pf_output(graph, "tracks", pf_track(graph, input, NULL));
    pf_pipeline *pipeline = compile_on(device, graph, in_flight(1, PF_WAIT_SPIN));
    pf_image image = image_texture(SIDE, SIDE, 1, 0, 0);

    pf_frame *frame = run_on(pipeline, &image);
    assert_true(list_output(frame, "tracks").count > 0);
    pf_release(frame);
    assert_near(last_us(pipeline, "copy in"), 0, 0);

    image_free(&image);
    pf_pipeline_destroy(pipeline);
    pf_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_that_are_touched_once_are_not_copied),
        cmocka_unit_test(an_image_that_is_read_again_and_again_is_copied_first),
        cmocka_unit_test(the_tracker_reads_its_image_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
