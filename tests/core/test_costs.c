/* What a frame of the stereo tracker asks of the driver and the allocator, call by call. As a CUDA
 * test this counts calls to the real driver, and otherwise to the fake. */
#include "allocations.h"
#include "clock.h"
#include "driver_loader.h"
#include "fixture.h"
#include "stereo.h"

#include <string.h>

enum {
    /* A spinning wait that lasts this long asks the driver whether a kernel has faulted. */
    HEALTH_CHECK_US = 2000
};

typedef struct bench {
    fake_state *driver;
    stereo_graph stereo;
    stereo_pair pair;
    pf_pipeline *pipeline;
    pf_wait_mode wait;
} bench;

typedef struct cost {
    int calls[CALL_KINDS];
    long host_allocations;
    double wall_us;
} cost;

static bench bench_new(pf_compile_options options)
{
    bench made = {
        .driver = testing_gpu() ? use_counted_real_driver() : use_fake_driver(),
        .wait = options.wait,
    };
    allocations_ignore_driver(&made.driver->is_in_call);
    pf_device *device = test_cuda();
    made.stereo = stereo_describe();
    made.pair = stereo_pair_at(0);

    /* Compiling shows that both counts see the library. */
    const long allocations = allocation_count();
    made.pipeline = compile_on(device, made.stereo.graph, options);
    assert_true(allocation_count() > allocations);
    assert_true(made.driver->calls[CALL_ALLOCATE] > 0);
    return made;
}

static void bench_free(bench *used)
{
    pf_pipeline_destroy(used->pipeline);
    stereo_pair_free(&used->pair);
    assert_int_equal(used->driver->misuses, 0);
}

/* From pf_acquire to pf_release. `left` is bound in place of the frame's own buffer, if given. */
static cost cost_of_frame(const bench *used, const pf_image *left)
{
    memset(used->driver->calls, 0, sizeof used->driver->calls);
    const long allocations = allocation_count();
    const double start = now_us();

    pf_frame *frame = stereo_frame(used->pipeline, &used->pair);
    if (left)
        pf_frame_bind_image(frame, "left", left);
    run(frame);
    const uint32_t tracks = list_output(frame, "tracks").count;
    pf_release(frame);

    cost spent = {.host_allocations = allocation_count() - allocations,
                  .wall_us = now_us() - start};
    memcpy(spent.calls, used->driver->calls, sizeof spent.calls);
    assert_true(testing_gpu() ? tracks > 20 : tracks == 0);
    return spent;
}

/* What holds for every frame: no allocation, one launch, one wait. */
static void assert_lean(const bench *used, cost spent)
{
    assert_int_equal(spent.host_allocations, 0);
    assert_int_equal(spent.calls[CALL_ALLOCATE], 0);
    assert_int_equal(spent.calls[CALL_RELEASE], 0);
    assert_int_equal(spent.calls[CALL_LAUNCH], 1);

    /* Blocking waits for an event. Spinning reads memory, and needs no driver. */
    const bool blocks = used->wait == PF_WAIT_BLOCK;
    assert_int_equal(spent.calls[CALL_WAIT], blocks);
    assert_int_equal(spent.calls[CALL_RECORD], blocks);
    assert_true(spent.calls[CALL_POLL] <= (blocks ? 0 : spent.wall_us / HEALTH_CHECK_US));
}

static void expect_frame(const bench *used, int patches)
{
    const cost spent = cost_of_frame(used, NULL);
    assert_lean(used, spent);
    assert_int_equal(spent.calls[CALL_PATCH], patches);
    assert_int_equal(spent.calls[CALL_COPY], 0);
    assert_int_equal(spent.calls[CALL_OTHER], 0);
}

/* The frame after a reset also clears what is kept between frames. */
static void expect_reset_frame(const bench *used)
{
    const cost spent = cost_of_frame(used, NULL);
    assert_lean(used, spent);
    assert_int_equal(spent.calls[CALL_PATCH], 0);
}

TEST(every_frame_is_no_allocation_one_launch_and_one_wait)
{
    for (pf_wait_mode wait = PF_WAIT_SPIN; wait <= PF_WAIT_BLOCK; wait++) {
        for (int frames = 1; frames <= 3; frames++) {
            pf_compile_options options = in_flight(frames, wait);
            options.stage_detail = frames == 2;
            bench used = bench_new(options);
            for (int time = 0; time < 8; time++)
                expect_frame(&used, 0);

            pf_reset(used.pipeline);
            expect_reset_frame(&used);
            expect_frame(&used, 0);
            bench_free(&used);
        }
    }
}

/* Frames alternate between two graphs, and each takes a change when its turn comes. */
static void expect_patches(const bench *used, int patches)
{
    expect_frame(used, patches);
    expect_frame(used, patches);
    expect_frame(used, 0);
}

TEST(a_change_patches_only_the_nodes_that_use_the_option)
{
    bench used = bench_new(in_flight(1, PF_WAIT_SPIN));
    expect_frame(&used, 0);

    set_option(used.pipeline, used.stereo.rectified_left, "border", 9);
    expect_patches(&used, 1);

    /* Flow runs twice: from frame to frame, and from left to right. */
    set_option(used.pipeline, used.stereo.tracks, "max_steps", 9);
    expect_patches(&used, 2);

    set_option(used.pipeline, used.stereo.tracks, "max_steps", 9);
    expect_patches(&used, 0);
    bench_free(&used);
}

TEST(a_binding_patches_one_node_and_a_staged_one_none)
{
    bench used = bench_new(in_flight(1, PF_WAIT_SPIN));
    expect_frame(&used, 0);
    const cost staged = cost_of_frame(&used, &used.pair.left);
    assert_lean(&used, staged);
    assert_int_equal(staged.calls[CALL_PATCH], 0);

    pf_image pinned = used.pair.left;
    pinned.data = pf_device_alloc(test_cuda(), PF_MEMORY_HOST, pinned.stride * pinned.height, NULL);
    assert_non_null(pinned.data);
    image_copy(&pinned, &used.pair.left);
    for (int time = 0; time < 4; time++) {
        const cost bound = cost_of_frame(&used, &pinned);
        assert_lean(&used, bound);
        assert_int_equal(bound.calls[CALL_PATCH], time < 2);
        assert_int_equal(bound.calls[CALL_COPY], 0);
    }
    bench_free(&used);
    pf_device_free(test_cuda(), PF_MEMORY_HOST, pinned.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_is_no_allocation_one_launch_and_one_wait),
        cmocka_unit_test(a_change_patches_only_the_nodes_that_use_the_option),
        cmocka_unit_test(a_binding_patches_one_node_and_a_staged_one_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
