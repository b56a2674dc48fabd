/* The ledger, checked by planting delays. A busy machine only ever adds time, so the row that
 * should grow is judged by its median, and those that should not by their best frame. */
#include "accumulate/accumulate.h"
#include "clock.h"
#include "fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    DELAY_US = 2000,
    FRAMES = 11,
    MOST_ROWS = 16,
};

typedef struct delays {
    int before_submit;
    int before_wait;
    int in_stage;
} delays;

/* A pipeline, and each of its rows in each frame. */
typedef struct trial {
    pf_pipeline *pipeline;
    double row_us[MOST_ROWS][FRAMES];
    double wall_us[FRAMES];
} trial;

static int compare_numbers(const void *a, const void *b)
{
    const double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static double median(double samples[FRAMES])
{
    qsort(samples, FRAMES, sizeof *samples, compare_numbers);
    return samples[FRAMES / 2];
}

static double least(const double samples[FRAMES])
{
    double found = samples[0];
    for (int i = 1; i < FRAMES; i++)
        found = fmin(found, samples[i]);
    return found;
}

/* Its stages are "pyramid" and then "accumulate". */
static pf_pipeline *compile_stages(pf_compile_options options, int delay_us)
{
    pf_graph *graph = pf_graph_create();
    const pf_value pyramid = pf_pyramid(graph, gray_input(graph, "in"), 2);
    const pf_value sum = accumulate(graph, pf_pyramid_level(graph, pyramid, 1), NULL);
    pf_output(graph, "out", sum);
    pf_pipeline *pipeline = compile_with(graph, options);
    set_option(pipeline, sum, "delay_us", delay_us);
    assert_true(pf_ledger_of(pipeline)->row_count <= MOST_ROWS);
    return pipeline;
}

/* Also checks what holds for every frame: no row is negative, and they add up. */
static void note_frame(trial *measured, int time)
{
    double total = 0;
    const pf_ledger_row *row;
    for (size_t i = 0; (row = pf_ledger_row_at(measured->pipeline, i)); i++) {
        assert_true(row->last_us >= 0);
        measured->row_us[i][time] = row->last_us;
        total += row->last_us;
    }
    measured->wall_us[time] = pf_ledger_of(measured->pipeline)->last_wall_us;
    assert_near(total, measured->wall_us[time], 0.001);
}

static trial run_trial(pf_wait_mode wait, bool stage_detail, delays planted)
{
    pf_compile_options options = in_flight(1, wait);
    options.stage_detail = stage_detail;
    trial measured = {.pipeline = compile_stages(options, planted.in_stage)};
    for (int time = 0; time < FRAMES; time++) {
        const double before_acquire = now_us();
        pf_frame *frame = pf_acquire(measured.pipeline);
        const double after_acquire = now_us();
        spin_for_us(planted.before_submit);
        submit(frame);
        spin_for_us(planted.before_wait);
        const double before_wait = now_us();
        await(frame);
        const double after_wait = now_us();
        pf_release(frame);

        note_frame(&measured, time);
        assert_true(measured.wall_us[time] >= before_wait - after_acquire);
        assert_true(measured.wall_us[time] <= after_wait - before_acquire);
    }
    return measured;
}

/* The delay is in this row and in no other. */
static void assert_booked(trial *measured, const char *name)
{
    assert_non_null(pf_ledger_row_find(measured->pipeline, name));
    const pf_ledger_row *row;
    for (size_t i = 0; (row = pf_ledger_row_at(measured->pipeline, i)); i++) {
        double *samples = measured->row_us[i];
        const bool is_planted = strcmp(row->name, name) == 0;
        if (is_planted && median(samples) < 0.9 * DELAY_US)
            test_fail("\"%s\" has only %.1f us", name, median(samples));
        if (!is_planted && least(samples) > 0.25 * DELAY_US)
            test_fail("\"%s\" has %.1f us that belong to \"%s\"", row->name, least(samples), name);
    }
}

static void check_delay(delays planted, const char *coarse_row, const char *detailed_row)
{
    for (pf_wait_mode wait = PF_WAIT_SPIN; wait <= PF_WAIT_BLOCK; wait++) {
        for (int detail = 0; detail <= 1; detail++) {
            trial measured = run_trial(wait, detail, planted);
            assert_booked(&measured, detail ? detailed_row : coarse_row);
            pf_pipeline_destroy(measured.pipeline);
        }
    }
}

TEST(a_delay_before_submitting_is_the_hosts)
{
    check_delay((delays){.before_submit = DELAY_US}, "host", "host");
}

TEST(a_delay_between_submitting_and_waiting_is_the_hosts)
{
    check_delay((delays){.before_wait = DELAY_US}, "host", "host");
}

TEST(a_delay_in_a_stage_is_that_stages)
{
    check_delay((delays){.in_stage = DELAY_US}, "kernels", "accumulate");
}

TEST(gpu_work_outranks_what_the_host_does_meanwhile)
{
    check_delay((delays){.before_wait = DELAY_US / 2, .in_stage = DELAY_US}, "kernels",
                "accumulate");
}

TEST(gpu_time_behind_an_earlier_frame_is_queueing)
{
    pf_pipeline *pipeline = compile_stages(in_flight(2, PF_WAIT_SPIN), DELAY_US);
    double queue_us[FRAMES];
    double kernels_us[FRAMES];
    for (int time = 0; time < FRAMES; time++) {
        pf_frame *first = pf_acquire(pipeline);
        pf_frame *second = pf_acquire(pipeline);
        submit(first);
        run(second);
        pf_release(first);
        pf_release(second);
        queue_us[time] = last_us(pipeline, "queue");
        kernels_us[time] = last_us(pipeline, "kernels");
    }
    assert_near(median(queue_us), DELAY_US, 0.25 * DELAY_US);
    assert_near(median(kernels_us), DELAY_US, 0.25 * DELAY_US);
    pf_pipeline_destroy(pipeline);
}

TEST(little_of_even_a_tiny_frame_is_unaccounted)
{
    for (pf_wait_mode wait = PF_WAIT_SPIN; wait <= PF_WAIT_BLOCK; wait++) {
        for (int detail = 0; detail <= 1; detail++) {
            trial measured = run_trial(wait, detail, (delays){0});
            const size_t last = pf_ledger_of(measured.pipeline)->row_count - 1;
            assert_int_equal(pf_ledger_row_at(measured.pipeline, last)->kind, PF_ROW_UNACCOUNTED);
            assert_near(median(measured.row_us[last]), 0, fmax(3, 0.05 * median(measured.wall_us)));
            pf_pipeline_destroy(measured.pipeline);
        }
    }
}

TEST(stages_have_rows_only_in_detail)
{
    for (int detail = 0; detail <= 1; detail++) {
        pf_compile_options options = in_flight(1, PF_WAIT_SPIN);
        options.stage_detail = detail;
        pf_pipeline *pipeline = compile_stages(options, 0);
        assert_int_equal(pf_ledger_row_find(pipeline, "kernels") != NULL, !detail);
        assert_int_equal(pf_ledger_row_find(pipeline, "pyramid") != NULL, detail);
        assert_int_equal(pf_ledger_row_find(pipeline, "accumulate") != NULL, detail);
        assert_int_equal(pf_ledger_row_find(pipeline, "ledger") != NULL, detail);
        assert_int_equal(pf_ledger_of(pipeline)->frames, 0);
        pf_pipeline_destroy(pipeline);
    }
}

static double mean(const double samples[FRAMES])
{
    double sum = 0;
    for (int i = 0; i < FRAMES; i++)
        sum += samples[i];
    return sum / FRAMES;
}

TEST(means_cover_the_frames_since_the_last_clearing)
{
    const trial measured = run_trial(PF_WAIT_SPIN, false, (delays){0});
    const pf_ledger *ledger = pf_ledger_of(measured.pipeline);
    pf_release(pf_acquire(measured.pipeline)); /* never submitted, so never booked */
    assert_int_equal(ledger->frames, FRAMES);
    assert_near(ledger->mean_wall_us, mean(measured.wall_us), 0.001);
    for (size_t i = 0; i < ledger->row_count; i++)
        assert_near(pf_ledger_row_at(measured.pipeline, i)->mean_us, mean(measured.row_us[i]),
                    0.001);

    pf_ledger_clear(measured.pipeline);
    pf_frame *frame = pf_acquire(measured.pipeline);
    run(frame);
    pf_release(frame);
    assert_int_equal(ledger->frames, 1);
    assert_near(ledger->mean_wall_us, ledger->last_wall_us, 0);
    pf_pipeline_destroy(measured.pipeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_delay_before_submitting_is_the_hosts),
        cmocka_unit_test(a_delay_between_submitting_and_waiting_is_the_hosts),
        cmocka_unit_test(a_delay_in_a_stage_is_that_stages),
        cmocka_unit_test(little_of_even_a_tiny_frame_is_unaccounted),
        cmocka_unit_test(stages_have_rows_only_in_detail),
        cmocka_unit_test(means_cover_the_frames_since_the_last_clearing),
    };
    const struct CMUnitTest gpu_tests[] = {
        cmocka_unit_test(gpu_work_outranks_what_the_host_does_meanwhile),
        cmocka_unit_test(gpu_time_behind_an_earlier_frame_is_queueing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (testing_gpu())
        failures += cmocka_run_group_tests(gpu_tests, NULL, NULL);
    return failures;
}
