/* Frames on the CPU allocate nothing. test_costs.c shows the same for CUDA. */
#include "allocations.h"
#include "fixture.h"
#include "stereo.h"

enum {
    FRAMES = 5
};

TEST(no_frame_allocates_from_the_first_on)
{
    stereo_pair pairs[FRAMES];
    for (int time = 0; time < FRAMES; time++)
        pairs[time] = stereo_pair_at(time);
    const stereo_graph stereo = stereo_describe();
    pf_compile_options options = in_flight(2, PF_WAIT_SPIN);
    options.stage_detail = 1;
    pf_device *cpu = test_cpu();

    const long before_compiling = allocation_count();
    pf_pipeline *pipeline = compile_on(cpu, stereo.graph, options);
    const long before_frames = allocation_count();
    assert_true(before_frames > before_compiling); /* so the count does see the library */

    for (int time = 0; time < FRAMES; time++) {
        if (time == 3)
            pf_reset(pipeline);
        set_option(pipeline, stereo.tracks, "max_steps", 10 + time);
        pf_frame *frame = stereo_frame(pipeline, &pairs[time]);
        if (time % 2)
            pf_frame_bind_image(frame, "left", &pairs[time].left);
        run(frame);
        assert_true(list_output(frame, "tracks").count > 20);
        pf_release(frame);
    }
    assert_int_equal(allocation_count(), before_frames);

    pf_pipeline_destroy(pipeline);
    for (int time = 0; time < FRAMES; time++)
        stereo_pair_free(&pairs[time]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_frame_allocates_from_the_first_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
