/* Choosing a device where there is a GPU, real or fake. */
#include "accumulate/accumulate.h"
#include "fixture.h"

static pf_device *open_auto(void)
{
    test_cuda();
    pf_error error;
    pf_device *device = pf_device_open("auto", &error);
    if (!device)
        test_fail("%s", error.message);
    return device;
}

static pf_graph *copy_graph(int width)
{
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "out", pf_input_image(graph, "in", width, 64, PF_GRAY8));
    return graph;
}

static pf_graph *cpu_only_graph(void)
{
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "out", accumulate_on_cpu(graph, gray_input(graph, "in")));
    return graph;
}

/* Compiles a graph whose first frame copies "in" to "out", and runs it. */
static void assert_chosen(pf_device *device, pf_graph *graph, const char *name, const char *reason)
{
    pf_pipeline *pipeline = compile_on(device, graph, in_flight(1, PF_WAIT_SPIN));
    assert_string_equal(pf_device_name(pf_pipeline_device(pipeline)), name);
    assert_string_equal(pf_pipeline_device_reason(pipeline), reason);
    pf_frame *frame = frame_of_level(pipeline, 5);
    run(frame);
    assert_level(image_output(frame, "out"), 5);
    pf_pipeline_destroy(pipeline);
}

static void assert_unsupported(pf_device *device, pf_graph *graph)
{
    pf_error error = {0};
    assert_null(pf_compile(graph, device, NULL, &error));
    assert_error(error, PF_ERROR_UNSUPPORTED, "cuda:0 has no kernel for the stage \"accumulate\"");
    pf_graph_destroy(graph);
}

TEST(auto_chooses_for_each_graph_and_says_why)
{
    pf_device *device = open_auto();
    assert_string_equal(pf_device_name(device), "cuda:0");
    assert_chosen(device, cpu_only_graph(), "cpu",
                  "cuda:0 has no kernel for the stage \"accumulate\"");
    assert_chosen(device, copy_graph(4096), "cuda:0", "the first device that has every operation");
    assert_chosen(device, copy_graph(64), "cpu",
                  "frames this small are done before a GPU would start");
    pf_device_close(device);
}

TEST(auto_weighs_the_work_and_not_only_the_pixels)
{
    pf_device *device = open_auto();
    for (int tracks = 0; tracks <= 1; tracks++) {
        pf_graph *graph = pf_graph_create();
        const pf_value image = pf_input_image(graph, "in", 64, 64, PF_GRAY8);
        pf_output(graph, "out",
                  tracks ? pf_track(graph, image, NULL)
                         : pf_pyramid_level(graph, pf_pyramid(graph, image, 2), 1));
        pf_pipeline *pipeline = compile_on(device, graph, in_flight(1, PF_WAIT_SPIN));
        assert_string_equal(pf_device_name(pf_pipeline_device(pipeline)),
                            tracks ? "cuda:0" : "cpu");
        pf_pipeline_destroy(pipeline);
    }
    pf_device_close(device);
}

TEST(auto_does_not_move_a_port_that_is_placed_on_the_gpu)
{
    pf_device *device = open_auto();
    pf_graph *graph = cpu_only_graph();
    pf_place(graph, "in", PF_MEMORY_DEVICE);
    assert_unsupported(device, graph);
    pf_device_close(device);
}

TEST(a_named_device_is_used_or_refuses)
{
    pf_device *device = test_cuda();
    assert_chosen(device, passthrough_graph(PF_GRAY8, PF_MEMORY_HOST), "cuda:0",
                  "asked for by name");
    assert_unsupported(device, cpu_only_graph());

    pf_error error = {0};
    assert_null(pf_device_open("cuda:999", &error));
    assert_error(error, PF_ERROR_NO_DEVICE, "there is no device cuda:999");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_chooses_for_each_graph_and_says_why),
        cmocka_unit_test(auto_weighs_the_work_and_not_only_the_pixels),
        cmocka_unit_test(auto_does_not_move_a_port_that_is_placed_on_the_gpu),
        cmocka_unit_test(a_named_device_is_used_or_refuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
