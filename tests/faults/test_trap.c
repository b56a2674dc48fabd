/* A kernel traps on a real GPU. That loses the process its context for good, so each variant has a
 * process of its own, and this one never opens the GPU before they have ended. */
#include "core/fixture.h"
#include "trap.h"

#include <perframe/op.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DELAY_US = 20000,
    PATIENCE_SECONDS = 30,
    NO_GPU = 77,
};

extern const unsigned long long pf_trap_fatbin[];

static pf_status describe(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                          pf_error *error)
{
    (void)error;
    outputs[0] = pf_value_type(graph, node->inputs[0]);
    return PF_OK;
}

static void lower(pf_builder *builder, const pf_node *node)
{
    static const pf_cuda_module module = {pf_trap_fatbin};
    static const pf_kernel kernel = {.cuda_module = &module, .cuda_name = "trap_if_lit"};
    const pf_step_shape shape = {.blocks_x = 1, .threads = 1};
    trap_args *args = pf_add_step(builder, "trap", &kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->image, pf_buffer_of(builder, node->inputs[0]));
    pf_step_writes(builder, &args->result, pf_buffer_of(builder, node->outputs[0]));
    args->delay_us = DELAY_US;
}

static pf_graph *trapping_graph(int side)
{
    static const pf_op op = {.name = "trap",
                             .inputs = {"image"},
                             .outputs = {"result"},
                             .describe = describe,
                             .lower = lower};
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "in", side, side, PF_GRAY8);
    pf_output(graph, "out", pf_add_node(graph, &op, &image, NULL, NULL, 0));
    return graph;
}

typedef struct variant {
    pf_wait_mode wait;
    int side;       /* 1024 takes the copy engines, and 2048 the duplex kernels */
    double seconds; /* 0 releases the frames without a wait */
} variant;

static void lose_context(pf_device *device, variant chosen)
{
    const pf_compile_options options = in_flight(2, chosen.wait);
    pf_pipeline *pipeline = compile_on(device, trapping_graph(chosen.side), options);
    pf_pipeline *other = compile_on(device, passthrough_graph(PF_GRAY8, PF_MEMORY_HOST), options);
    pf_frame *frames[] = {frame_of_level(pipeline, 1), frame_of_level(pipeline, 0)};
    submit(frames[0]);
    pf_error error = {0};
    const pf_status second = pf_submit(frames[1], &error);
    assert_true(second == PF_OK || second == PF_ERROR_DEVICE);

    if (chosen.seconds != 0)
        assert_fails(pf_wait(frames[1], chosen.seconds, &error), error, PF_ERROR_DEVICE,
                     "CUDA failed");
    pf_release(frames[0]);
    pf_release(frames[1]);
    assert_fails(pf_submit(pf_acquire(pipeline), &error), error, PF_ERROR_DEVICE, "CUDA failed");
    print_message("%s\n", error.message);
    assert_fails(pf_submit(pf_acquire(other), &error), error, PF_ERROR_DEVICE, "CUDA failed");
    assert_null(pf_device_alloc(device, PF_MEMORY_DEVICE, 1, &error));
    assert_error(error, PF_ERROR_DEVICE, "CUDA failed");
    pf_pipeline_destroy(pipeline);
    pf_pipeline_destroy(other);
}

static _Noreturn void be_child(variant chosen)
{
    alarm(PATIENCE_SECONDS);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    pf_device *device = pf_device_open("cuda", NULL);
    if (!device)
        _exit(NO_GPU);
    lose_context(device, chosen);
    pf_device_close(device);
    _exit(0);
}

TEST(a_trap_is_an_error_in_every_call_and_never_a_hang)
{
    static const variant variants[] = {
        {PF_WAIT_SPIN, 16, PF_FOREVER},
        {PF_WAIT_BLOCK, 1024, PF_FOREVER},
        {PF_WAIT_BLOCK, 16, PATIENCE_SECONDS},
        {PF_WAIT_SPIN, 2048, 0},
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0)
            be_child(variants[i]);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        if (WIFEXITED(status) && WEXITSTATUS(status) == NO_GPU)
            test_cuda(); /* skips or fails, as in any other test */
        assert_int_equal(status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trap_is_an_error_in_every_call_and_never_a_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
