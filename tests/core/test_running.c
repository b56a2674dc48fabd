/* Graphs that compute: live options, state, frames in flight, time limits and planned memory. */
#include "accumulate/accumulate.h"
#include "clock.h"
#include "fixture.h"
#include "stereo.h"

#include <stdlib.h>
#include <string.h>

static const pf_wait_mode wait_modes[] = {PF_WAIT_SPIN, PF_WAIT_BLOCK};

/* "out" is the sum of all "in" so far. */
typedef struct summer {
    pf_pipeline *pipeline;
    pf_value sum;
} summer;

static summer summer_new(int frames, pf_wait_mode wait)
{
    pf_graph *graph = pf_graph_create();
    const pf_value sum = accumulate(graph, gray_input(graph, "in"), NULL);
    pf_output(graph, "out", sum);
    return (summer){compile_with(graph, in_flight(frames, wait)), sum};
}

static pf_frame *submit_level(pf_pipeline *pipeline, int level)
{
    pf_frame *frame = frame_of_level(pipeline, level);
    submit(frame);
    return frame;
}

static void expect_level(pf_frame *frame, int level)
{
    await(frame);
    assert_level(image_output(frame, "out"), level);
    pf_release(frame);
}

/* Two steps that leave an image as it is. */
static pf_value copy_of(pf_graph *graph, pf_value image)
{
    return pf_pyramid_level(graph, pf_pyramid(graph, image, 1), 0);
}

/* Composing ------------------------------------------------------------------------------------ */

TEST(an_outside_operation_runs_between_built_in_ones)
{
    const accumulate_options options = {sizeof options, .bias = 3};
    pf_graph *graph = pf_graph_create();
    const pf_value sum = accumulate(graph, copy_of(graph, gray_input(graph, "in")), &options);
    pf_output(graph, "out", copy_of(graph, sum));
    pf_pipeline *pipeline = compile(graph);

    pf_image expected = image_new(WIDTH, HEIGHT, PF_GRAY8);
    for (int time = 0; time < 4; time++) {
        pf_image noise = image_noise(WIDTH, HEIGHT, PF_GRAY8, time);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            ((uint8_t *)expected.data)[i] += ((uint8_t *)noise.data)[i] + options.bias;
        pf_frame *frame = pf_acquire(pipeline);
        pf_frame_bind_image(frame, "in", &noise);
        run(frame);
        assert_images_equal(image_output(frame, "out"), expected);
        pf_release(frame);
        image_free(&noise);
    }
    image_free(&expected);
    pf_pipeline_destroy(pipeline);
}

TEST(one_value_can_be_two_outputs_and_feed_a_third)
{
    pf_graph *graph = pf_graph_create();
    const pf_value copy = copy_of(graph, gray_input(graph, "in"));
    pf_output(graph, "out", copy);
    pf_output(graph, "again", copy);
    pf_output(graph, "sum", accumulate(graph, copy, NULL));
    pf_pipeline *pipeline = compile(graph);
    for (int time = 1; time <= 3; time++) {
        pf_frame *frame = frame_of_level(pipeline, time);
        run(frame);
        assert_level(image_output(frame, "again"), time);
        assert_level(image_output(frame, "sum"), time * (time + 1) / 2);
        expect_level(frame, time);
    }
    pf_pipeline_destroy(pipeline);
}

TEST(an_output_has_a_history_too)
{
    pf_graph *graph = pf_graph_create();
    const pf_value copy = copy_of(graph, gray_input(graph, "in"));
    pf_output(graph, "out", copy);
    pf_output(graph, "once", pf_previous(graph, copy));
    pf_output(graph, "twice", copy_of(graph, pf_previous(graph, pf_previous(graph, copy))));
    pf_pipeline *pipeline = compile(graph);
    for (int time = 1; time <= 5; time++) {
        pf_frame *frame = frame_of_level(pipeline, time);
        run(frame);
        assert_level(image_output(frame, "once"), time - 1);
        assert_level(image_output(frame, "twice"), time > 2 ? time - 2 : 0);
        expect_level(frame, time);
    }
    pf_pipeline_destroy(pipeline);
}

/* Memory --------------------------------------------------------------------------------------- */

static size_t memory_of_chain(int length, bool has_dead_nodes)
{
    pf_graph *graph = pf_graph_create();
    pf_value image = gray_input(graph, "in");
    for (int i = 0; i < length; i++)
        image = copy_of(graph, image);
    pf_output(graph, "out", image);
    if (has_dead_nodes)
        pf_track(graph, accumulate_on_cpu(graph, pf_previous(graph, image)), NULL);

    pf_compile_options options = in_flight(1, PF_WAIT_SPIN);
    options.stage_detail = 1;
    pf_pipeline *pipeline = compile_with(graph, options);
    assert_non_null(pf_ledger_row_find(pipeline, "pyramid"));
    assert_null(pf_ledger_row_find(pipeline, "accumulate"));
    expect_level(submit_level(pipeline, 77), 77);

    const size_t size = pf_pipeline_memory(pipeline, PF_MEMORY_DEVICE);
    pf_pipeline_destroy(pipeline);
    return size;
}

TEST(a_long_chain_needs_no_more_memory_than_a_short_one)
{
    const size_t short_chain = memory_of_chain(2, false);
    assert_true(short_chain >= (size_t)2 * WIDTH * HEIGHT);
    assert_int_equal(memory_of_chain(40, false), short_chain);
}

TEST(dead_nodes_need_no_kernel_no_row_and_no_memory)
{
    assert_int_equal(memory_of_chain(2, true), memory_of_chain(2, false));
}

TEST(a_value_that_is_needed_late_survives_the_reuse_of_scratch)
{
    pf_graph *graph = pf_graph_create();
    const pf_value early = copy_of(graph, gray_input(graph, "in"));
    const accumulate_options options = {sizeof options, .bias = 1};
    pf_value late = early;
    for (int i = 0; i < 4; i++)
        late = copy_of(graph, accumulate(graph, late, &options));
    pf_output(graph, "late", late);
    pf_output(graph, "out", copy_of(graph, early));

    pf_pipeline *pipeline = compile(graph);
    pf_frame *frame = frame_of_level(pipeline, 10);
    run(frame);
    assert_level(image_output(frame, "late"), 14);
    expect_level(frame, 10);
    pf_pipeline_destroy(pipeline);
}

/* Live options and resets ---------------------------------------------------------------------- */

TEST(an_option_changes_from_the_next_submit_on)
{
    const summer sums = summer_new(1, PF_WAIT_SPIN);
    expect_level(submit_level(sums.pipeline, 1), 1);

    pf_frame *acquired_before = frame_of_level(sums.pipeline, 1);
    set_option(sums.pipeline, sums.sum, "bias", 10);
    submit(acquired_before);
    expect_level(acquired_before, 12);
    expect_level(submit_level(sums.pipeline, 1), 23);

    pf_reset(sums.pipeline);
    expect_level(submit_level(sums.pipeline, 1), 11);
    pf_pipeline_destroy(sums.pipeline);
}

TEST(pipelines_of_one_graph_share_neither_options_nor_state)
{
    pf_graph *graph = pf_graph_create();
    const pf_value sum = accumulate(graph, gray_input(graph, "in"), NULL);
    pf_output(graph, "out", sum);
    pf_pipeline *first = pf_compile(graph, test_device(), NULL, NULL);
    assert_non_null(first);
    set_option(first, sum, "bias", 100);
    pf_pipeline *second = compile(graph);

    expect_level(submit_level(first, 1), 101);
    expect_level(submit_level(second, 1), 1);
    pf_pipeline_destroy(first);
    pf_pipeline_destroy(second);
}

TEST(bad_changes_are_refused_and_change_nothing)
{
    pf_graph *graph = pf_graph_create();
    const pf_value image = gray_input(graph, "in");
    const pf_value pyramid = pf_pyramid(graph, image, 1);
    const pf_value sum = accumulate(graph, pf_pyramid_level(graph, pyramid, 0), NULL);
    pf_output(graph, "out", sum);
    pf_pipeline *pipeline = compile(graph);

    const struct {
        pf_value value;
        const char *option;
        double number;
        const char *message;
    } cases[] = {
        {sum, "bias", 256, "accumulate: bias is 256"},
        {sum, "bias", 1.5, "must be a whole number"},
        {sum, "gain", 1, "accumulate: there is no option \"gain\""},
        {pyramid, "levels", 2, "pyramid: levels cannot change without compiling again"},
        {image, "bias", 1, "no operation here made this value"},
        {{1000}, "bias", 1, "no operation here made this value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pf_error error = {0};
        assert_fails(pf_set(pipeline, cases[i].value, cases[i].option, cases[i].number, &error),
                     error, PF_ERROR_ARGUMENT, cases[i].message);
    }
    expect_level(submit_level(pipeline, 2), 2);
    pf_pipeline_destroy(pipeline);
}

/* Frames in flight ----------------------------------------------------------------------------- */

TEST(frames_in_flight_keep_their_options_and_their_place_around_a_reset)
{
    for (size_t i = 0; i < COUNT_OF(wait_modes); i++) {
        const summer sums = summer_new(4, wait_modes[i]);
        set_option(sums.pipeline, sums.sum, "delay_us", 1000);
        pf_frame *first = submit_level(sums.pipeline, 1);
        set_option(sums.pipeline, sums.sum, "bias", 10);
        pf_frame *second = submit_level(sums.pipeline, 2);
        pf_reset(sums.pipeline);
        pf_frame *third = submit_level(sums.pipeline, 3);
        set_option(sums.pipeline, sums.sum, "bias", 100);
        pf_frame *fourth = submit_level(sums.pipeline, 4);

        expect_level(fourth, 13 + 104);
        expect_level(first, 1);
        expect_level(third, 13);
        expect_level(second, 1 + 12);
        pf_pipeline_destroy(sums.pipeline);
    }
}

TEST(frames_run_in_the_order_of_submitting_and_not_of_acquiring)
{
    const summer sums = summer_new(3, PF_WAIT_SPIN);
    pf_frame *late = frame_of_level(sums.pipeline, 1);
    pf_frame *dropped = frame_of_level(sums.pipeline, 100);

    set_option(sums.pipeline, sums.sum, "delay_us", 2000);
    pf_frame *early = submit_level(sums.pipeline, 10);
    pf_release(dropped);
    set_option(sums.pipeline, sums.sum, "delay_us", 0);
    submit(late);

    expect_level(late, 11);
    expect_level(early, 10);
    pf_pipeline_destroy(sums.pipeline);
}

enum {
    SEQUENCE_LENGTH = 12,
    MOST_IN_FLIGHT = 3,
    MOST_TRACKS = 64,
};

typedef struct track_record {
    uint32_t count;
    unsigned char items[MOST_TRACKS * sizeof(pf_track_point)];
} track_record;

typedef struct sequence_record {
    track_record tracks[SEQUENCE_LENGTH];
    track_record lost[SEQUENCE_LENGTH];
} sequence_record;

static void record_list(track_record *record, pf_list list)
{
    assert_true(list.count * list.stride <= sizeof record->items);
    record->count = list.count;
    memcpy(record->items, list.items, list.count * list.stride);
}

/* Keeps `frames` frames in flight, with a change of option and a reset on the way. */
static sequence_record *track_sequence(const stereo_pair *pairs, int frames, pf_wait_mode wait)
{
    const stereo_graph stereo = stereo_describe();
    pf_pipeline *pipeline = compile_with(stereo.graph, in_flight(frames, wait));
    sequence_record *record = test_alloc(sizeof *record);
    pf_frame *flying[SEQUENCE_LENGTH] = {0};
    int submitted = 0;
    for (int time = 0; time < SEQUENCE_LENGTH; time++) {
        for (; submitted < SEQUENCE_LENGTH && submitted < time + frames; submitted++) {
            if (submitted == 4)
                set_option(pipeline, stereo.tracks, "max_steps", 3);
            if (submitted == 7)
                pf_reset(pipeline);
            flying[submitted] = stereo_frame(pipeline, &pairs[submitted]);
            submit(flying[submitted]);
        }
        await(flying[time]);
        record_list(&record->tracks[time], list_output(flying[time], "tracks"));
        record_list(&record->lost[time], list_output(flying[time], "lost"));
        pf_release(flying[time]);
    }
    pf_pipeline_destroy(pipeline);
    return record;
}

static uint32_t oldest_age(const track_record *record)
{
    pf_track_point oldest;
    assert_true(record->count > 20);
    memcpy(&oldest, record->items, sizeof oldest);
    return oldest.age;
}

TEST(the_tracker_gives_the_same_bytes_with_any_number_of_frames_in_flight)
{
    test_device();
    stereo_pair pairs[SEQUENCE_LENGTH];
    for (int time = 0; time < SEQUENCE_LENGTH; time++)
        pairs[time] = stereo_pair_at(time);
    sequence_record *serial = track_sequence(pairs, 1, PF_WAIT_SPIN);
    assert_int_equal(oldest_age(&serial->tracks[6]), 6);
    assert_int_equal(oldest_age(&serial->tracks[7]), 0);

    for (int frames = 1; frames <= MOST_IN_FLIGHT; frames++) {
        for (size_t i = 0; i < COUNT_OF(wait_modes); i++) {
            sequence_record *overlapped = track_sequence(pairs, frames, wait_modes[i]);
            assert_memory_equal(overlapped, serial, sizeof *serial);
            free(overlapped);
        }
    }
    free(serial);
    for (int time = 0; time < SEQUENCE_LENGTH; time++)
        stereo_pair_free(&pairs[time]);
}

/* Waiting -------------------------------------------------------------------------------------- */

TEST(polling_sees_a_frame_end)
{
    for (size_t i = 0; i < COUNT_OF(wait_modes); i++) {
        const summer sums = summer_new(1, wait_modes[i]);
        pf_frame *frame = submit_level(sums.pipeline, 6);
        pf_error error;
        pf_status status = pf_wait(frame, 0, &error);
        const double give_up = now_us() + 10e6;
        while (status == PF_ERROR_TIMEOUT && now_us() < give_up)
            status = pf_wait(frame, 0, &error);
        assert_ok(status, error);
        expect_level(frame, 6);
        pf_pipeline_destroy(sums.pipeline);
    }
}

TEST(cpu_frames_end_inside_submit_and_know_no_streams)
{
    const summer sums = summer_new(1, PF_WAIT_SPIN);
    set_option(sums.pipeline, sums.sum, "delay_us", 1000);
    pf_frame *frame = frame_of_level(sums.pipeline, 6);
    pf_error error = {0};
    assert_fails(pf_submit_on(frame, NULL, &error), error, PF_ERROR_UNSUPPORTED, "no streams");

    submit(frame);
    assert_ok(pf_wait(frame, 0, &error), error);
    expect_level(frame, 6);
    pf_pipeline_destroy(sums.pipeline);
}

TEST(gpu_waits_time_out_and_can_be_taken_up_again)
{
    for (size_t i = 0; i < COUNT_OF(wait_modes); i++) {
        const summer sums = summer_new(1, wait_modes[i]);
        set_option(sums.pipeline, sums.sum, "delay_us", 150000);
        pf_frame *frame = submit_level(sums.pipeline, 6);

        pf_error error = {0};
        assert_fails(pf_wait(frame, 0, &error), error, PF_ERROR_TIMEOUT, "still running");
        const double start = now_us();
        assert_fails(pf_wait(frame, 0.005, &error), error, PF_ERROR_TIMEOUT, "still running");
        assert_true(now_us() - start >= 5000);

        assert_ok(pf_wait(frame, 10, &error), error);
        expect_level(frame, 6);
        pf_pipeline_destroy(sums.pipeline);
    }
}

TEST(destroying_a_pipeline_waits_for_its_frames)
{
    const summer sums = summer_new(2, PF_WAIT_SPIN);
    void *pinned = device_memory(PF_MEMORY_HOST, (size_t)WIDTH * HEIGHT);
    const pf_image output = {pinned, WIDTH, WIDTH, HEIGHT, PF_GRAY8, 0};
    set_option(sums.pipeline, sums.sum, "delay_us", 5000);
    submit_level(sums.pipeline, 1);
    pf_frame *frame = frame_of_level(sums.pipeline, 2);
    pf_frame_bind_image(frame, "out", &output);
    submit(frame);

    pf_pipeline_destroy(sums.pipeline);
    assert_level(output, 3);
    pf_device_free(test_device(), PF_MEMORY_HOST, pinned);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outside_operation_runs_between_built_in_ones),
        cmocka_unit_test(one_value_can_be_two_outputs_and_feed_a_third),
        cmocka_unit_test(an_output_has_a_history_too),
        cmocka_unit_test(a_long_chain_needs_no_more_memory_than_a_short_one),
        cmocka_unit_test(dead_nodes_need_no_kernel_no_row_and_no_memory),
        cmocka_unit_test(a_value_that_is_needed_late_survives_the_reuse_of_scratch),
        cmocka_unit_test(an_option_changes_from_the_next_submit_on),
        cmocka_unit_test(pipelines_of_one_graph_share_neither_options_nor_state),
        cmocka_unit_test(bad_changes_are_refused_and_change_nothing),
        cmocka_unit_test(frames_in_flight_keep_their_options_and_their_place_around_a_reset),
        cmocka_unit_test(frames_run_in_the_order_of_submitting_and_not_of_acquiring),
        cmocka_unit_test(the_tracker_gives_the_same_bytes_with_any_number_of_frames_in_flight),
        cmocka_unit_test(polling_sees_a_frame_end),
        cmocka_unit_test(destroying_a_pipeline_waits_for_its_frames),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(cpu_frames_end_inside_submit_and_know_no_streams),
    };
    const struct CMUnitTest gpu_tests[] = {
        cmocka_unit_test(gpu_waits_time_out_and_can_be_taken_up_again),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (testing_gpu())
        failures += cmocka_run_group_tests(gpu_tests, NULL, NULL);
    else
        failures += cmocka_run_group_tests(cpu_tests, NULL, NULL);
    return failures;
}
