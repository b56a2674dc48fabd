#include "run.h"

#include <math.h>
#include <stdlib.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    LEVELS = 4,
    COLUMNS = 12,
    ROWS = 9,
    GRID_SIZE = COLUMNS * ROWS
};

typedef struct flow_job {
    pf_image from;
    pf_image to;
    int levels;
    pf_flow_options options;
    pf_point points[GRID_SIZE];
    size_t count;
    const pf_point *guesses; /* optional */
    size_t guess_count;
    pf_flow_point results[GRID_SIZE];
} flow_job;

/* A texture that moves, and a grid of points between pixels that keeps `margin`
 * from the edges. */
static flow_job moving_texture(double shift_x, double shift_y, float margin)
{
    flow_job job = {
        .from = image_texture(WIDTH, HEIGHT, 1, 0, 0),
        .to = image_texture(WIDTH, HEIGHT, 1, shift_x, shift_y),
        .levels = LEVELS,
    };
    pf_flow_defaults(&job.options, sizeof job.options);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            pf_point *point = &job.points[job.count++];
            point->x = margin + (WIDTH - 1 - 2 * margin) * (float)column / (COLUMNS - 1);
            point->y = margin + (HEIGHT - 1 - 2 * margin) * (float)row / (ROWS - 1);
        }
    }
    return job;
}

static void free_job(flow_job *job)
{
    image_free(&job->from);
    image_free(&job->to);
}

static pf_graph *flow_graph(const flow_job *job)
{
    pf_graph *graph = pf_graph_create();
    const pf_value from = pf_pyramid(graph, input_like(graph, "from", &job->from), job->levels);
    const pf_value to = pf_pyramid(graph, input_like(graph, "to", &job->to), job->levels);
    const pf_value points = pf_input_points(graph, "points", GRID_SIZE);
    pf_flow_options options = job->options;
    if (job->guesses)
        options.guesses = pf_input_points(graph, "guesses", GRID_SIZE);
    pf_output(graph, "flow", pf_flow(graph, from, to, points, &options));
    return graph;
}

/* Also checks that a point is either inside the image, or lost and NaN. */
static void follow(flow_job *job)
{
    pf_pipeline *pipeline = compile_once(flow_graph(job));
    pf_frame *frame = pf_acquire(pipeline);
    pf_frame_bind_image(frame, "from", &job->from);
    pf_frame_bind_image(frame, "to", &job->to);
    pf_frame_set_list(frame, "points", job->points, job->count, sizeof *job->points);
    if (job->guesses)
        pf_frame_set_list(frame, "guesses", job->guesses, job->guess_count, sizeof *job->guesses);
    run_frame(frame);

    const pf_list list = output_list(frame, "flow");
    assert_int_equal(list.count, job->count);
    for (size_t i = 0; i < list.count; i++) {
        const pf_flow_point result = *(const pf_flow_point *)pf_list_at(list, i);
        if (result.fate == PF_FOUND) {
            assert_true(result.x >= 0 && result.x <= (float)job->to.width - 1);
            assert_true(result.y >= 0 && result.y <= (float)job->to.height - 1);
        } else {
            assert_true(isnan(result.x) && isnan(result.y));
        }
        job->results[i] = result;
    }
    pf_release(frame);
    pf_pipeline_destroy(pipeline);
}

static size_t count_fate(const flow_job *job, pf_fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++)
        count += job->results[i].fate == (int)fate;
    return count;
}

static size_t count_within(const flow_job *job, double shift_x, double shift_y, double tolerance)
{
    size_t count = 0;
    for (size_t i = 0; i < job->count; i++) {
        const double error_x = job->results[i].x - job->points[i].x - shift_x;
        const double error_y = job->results[i].y - job->points[i].y - shift_y;
        count += hypot(error_x, error_y) <= tolerance;
    }
    return count;
}

TEST(a_shift_is_found_to_a_tenth_of_a_pixel)
{
    flow_job job = moving_texture(2.3, -1.6, 20);
    follow(&job);
    assert_int_equal(count_within(&job, 2.3, -1.6, 0.1), GRID_SIZE);
    free_job(&job);
}

TEST(every_window_size_finds_a_shift)
{
    flow_job job = moving_texture(2, -1, 20);
    for (job.options.window = 5; job.options.window <= 31; job.options.window += 2) {
        follow(&job);
        assert_in_range(count_within(&job, 2, -1, 0.05), GRID_SIZE * 9 / 10, GRID_SIZE);
    }
    free_job(&job);
}

TEST(points_in_a_still_image_stay_where_they_are_even_on_its_edge)
{
    flow_job job = moving_texture(0, 0, 0);
    follow(&job);
    assert_int_equal(count_within(&job, 0, 0, 0.001), GRID_SIZE);
    free_job(&job);
}

TEST(a_large_shift_needs_the_pyramid)
{
    flow_job job = moving_texture(24, 11, 45);
    follow(&job);
    assert_in_range(count_within(&job, 24, 11, 0.1), GRID_SIZE * 9 / 10, GRID_SIZE);

    job.levels = 1;
    follow(&job);
    assert_in_range(count_within(&job, 24, 11, 0.1), 0, GRID_SIZE / 4);
    free_job(&job);
}

TEST(guesses_stand_in_for_the_pyramid_in_both_directions)
{
    flow_job job = moving_texture(40, -30, 55);
    job.levels = 1;
    job.options.max_backward_error = 0.5F;
    follow(&job);
    assert_int_equal(count_within(&job, 40, -30, 0.1), 0);

    pf_point guesses[GRID_SIZE];
    for (size_t i = 0; i < job.count; i++)
        guesses[i] = (pf_point){job.points[i].x + 41, job.points[i].y - 31};
    job.guesses = guesses;
    job.guess_count = job.count;
    follow(&job);
    assert_int_equal(count_within(&job, 40, -30, 0.1), GRID_SIZE);
    free_job(&job);
}

/* So a point that one flow has lost stays lost in another that refines it. */
TEST(a_guess_that_is_no_number_loses_its_point_and_a_missing_one_does_not)
{
    flow_job unaided = moving_texture(2.5, 1.25, 30);
    follow(&unaided);

    flow_job job = unaided;
    const pf_point guesses[] = {{NAN, 5}, {5, NAN}, {INFINITY, -INFINITY}};
    job.guesses = guesses;
    job.guess_count = COUNT_OF(guesses);
    follow(&job);
    assert_int_equal(count_fate(&job, PF_FOUND), GRID_SIZE - job.guess_count);
    for (size_t i = job.guess_count; i < job.count; i++)
        assert_memory_equal(&job.results[i], &unaided.results[i], sizeof job.results[i]);
    free_job(&job);
}

TEST(exposure_finds_a_shift_through_a_step_in_gain_and_offset)
{
    static const double steps[][2] = {{0.6, 0}, {1.4, 0}, {1, 50}, {0.7, 70}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        flow_job job = moving_texture(6.3, -3.7, 30);
        image_expose(&job.from, 0.6, 20);
        image_expose(&job.to, 0.6, 20);
        image_expose(&job.to, steps[i][0], steps[i][1]);
        follow(&job);
        assert_true(count_within(&job, 6.3, -3.7, 0.1) < GRID_SIZE / 2);

        job.options.exposure = 1;
        follow(&job);
        assert_true(count_within(&job, 6.3, -3.7, 0.1) >= GRID_SIZE * 95 / 100);
        assert_int_equal(count_within(&job, 6.3, -3.7, 0.2), GRID_SIZE);
        free_job(&job);
    }
}

TEST(levels_no_larger_than_the_window_are_skipped)
{
    /* The fifth level is 20x15. */
    flow_job job = moving_texture(7.5, 3.25, 20);
    job.options.window = 21;
    follow(&job);
    flow_job deeper = job;
    deeper.levels = PF_MAX_LEVELS;
    follow(&deeper);
    assert_memory_equal(deeper.results, job.results, sizeof job.results);
    free_job(&job);
}

TEST(points_that_pan_off_any_edge_are_lost_as_outside)
{
    static const pf_point shifts[] = {{4, 0}, {-4, 0}, {0, 4}, {0, -4}};
    for (size_t i = 0; i < COUNT_OF(shifts); i++) {
        flow_job job = moving_texture(shifts[i].x, shifts[i].y, 1);
        follow(&job);
        for (size_t j = 0; j < job.count; j++) {
            const float x = job.points[j].x + shifts[i].x;
            const float y = job.points[j].y + shifts[i].y;
            if (x < 0 || x > WIDTH - 1 || y < 0 || y > HEIGHT - 1)
                assert_string_equal(pf_fate_name(job.results[j].fate), "outside");
        }
        assert_true(count_fate(&job, PF_FOUND) >= (size_t)(COLUMNS - 2) * (ROWS - 2));
        free_job(&job);
    }
}

TEST(points_that_are_no_numbers_or_not_in_the_image_are_lost_as_invalid)
{
    const float wild[] = {NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 65636, -1, WIDTH};
    flow_job job = moving_texture(1, 1, 20);
    for (size_t i = 0; i < COUNT_OF(wild); i++) {
        job.points[2 * i].x = wild[i];
        job.points[2 * i + 1].y = wild[i];
    }
    follow(&job);
    for (size_t i = 0; i < job.count; i++)
        assert_int_equal(job.results[i].fate, i < 2 * COUNT_OF(wild) ? PF_LOST_INVALID : PF_FOUND);
    free_job(&job);
}

TEST(points_on_a_blank_wall_or_a_straight_edge_are_lost_as_flat)
{
    flow_job job = moving_texture(0, 0, 20);
    image_fill(&job.from, (test_rect){0, 0, WIDTH, HEIGHT}, 50);
    image_fill(&job.from, (test_rect){0, 0, (int)job.points[4].x, HEIGHT}, 200);
    image_copy(&job.to, &job.from);
    follow(&job);
    assert_int_equal(count_fate(&job, PF_LOST_FLAT), GRID_SIZE);
    free_job(&job);
}

TEST(the_backward_check_catches_a_change_of_scene)
{
    flow_job job = moving_texture(0, 0, 60);
    image_free(&job.to);
    job.to = image_texture(WIDTH, HEIGHT, 2, 0, 0);

    job.options.max_backward_error = 0;
    follow(&job);
    const size_t unchecked = count_fate(&job, PF_FOUND);
    assert_int_equal(count_fate(&job, PF_LOST_BACKWARD), 0);
    assert_true(unchecked > GRID_SIZE / 2);

    job.options.max_backward_error = 0.5F;
    follow(&job);
    assert_int_equal(count_fate(&job, PF_FOUND) + count_fate(&job, PF_LOST_BACKWARD), unchecked);
    assert_true(count_fate(&job, PF_FOUND) < unchecked / 4);
    free_job(&job);
}

TEST(no_points_give_no_results)
{
    flow_job job = moving_texture(1, 1, 20);
    job.count = 0;
    follow(&job);
    free_job(&job);
}

TEST(a_point_in_a_thin_image_is_lost_as_flat)
{
    static const test_rect crops[] = {{1, 0, 1, 1}, {2, 0, 1, 99}, {3, 0, 99, 1}};
    flow_job whole = moving_texture(0, 0, 0);
    for (size_t i = 0; i < COUNT_OF(crops); i++) {
        flow_job job = whole;
        job.from = image_crop(&whole.from, crops[i]);
        job.to = image_crop(&whole.to, crops[i]);
        job.count = 1;
        follow(&job);
        assert_int_equal(job.results[0].fate, PF_LOST_FLAT);
    }
    free_job(&whole);
}

TEST(corners_flow_from_the_previous_frame_without_visiting_the_host)
{
    flow_job job = moving_texture(3, 2, 0);
    pf_graph *graph = pf_graph_create();
    const pf_value image = input_like(graph, "image", &job.from);
    const pf_value pyramid = pf_pyramid(graph, image, LEVELS);
    const pf_value corners = pf_detect(graph, image, NULL);
    pf_output(graph, "corners", corners);
    pf_output(
        graph, "flow",
        pf_flow(graph, pf_previous(graph, pyramid), pyramid, pf_previous(graph, corners), NULL));
    pf_pipeline *pipeline = compile_once(graph);

    pf_frame *frame = run_on_image(pipeline, &job.from);
    const pf_list found = output_list(frame, "corners");
    pf_corner *starts = copy_items(found, sizeof *starts);
    assert_int_equal(output_list(frame, "flow").count, 0);
    pf_release(frame);

    frame = run_on_image(pipeline, &job.to);
    const pf_list ends = output_list(frame, "flow");
    assert_int_equal(ends.count, found.count);
    size_t followed = 0;
    for (size_t i = 0; i < ends.count; i++) {
        const pf_flow_point *end = pf_list_at(ends, i);
        followed += hypotf(end->x - starts[i].x - 3, end->y - starts[i].y - 2) < 0.1F;
    }
    assert_true(followed > found.count * 8 / 10);

    pf_release(frame);
    pf_pipeline_destroy(pipeline);
    free(starts);
    free_job(&job);
}

TEST(an_even_window_and_unequal_pyramids_are_refused)
{
    flow_job job = moving_texture(0, 0, 0);
    job.options.window = 20;
    assert_refused(flow_graph(&job), "window");

    job.options.window = 21;
    job.to.width--;
    assert_refused(flow_graph(&job), "319x240");
    free_job(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shift_is_found_to_a_tenth_of_a_pixel),
        cmocka_unit_test(every_window_size_finds_a_shift),
        cmocka_unit_test(points_in_a_still_image_stay_where_they_are_even_on_its_edge),
        cmocka_unit_test(a_large_shift_needs_the_pyramid),
        cmocka_unit_test(guesses_stand_in_for_the_pyramid_in_both_directions),
        cmocka_unit_test(a_guess_that_is_no_number_loses_its_point_and_a_missing_one_does_not),
        cmocka_unit_test(exposure_finds_a_shift_through_a_step_in_gain_and_offset),
        cmocka_unit_test(levels_no_larger_than_the_window_are_skipped),
        cmocka_unit_test(points_that_pan_off_any_edge_are_lost_as_outside),
        cmocka_unit_test(points_that_are_no_numbers_or_not_in_the_image_are_lost_as_invalid),
        cmocka_unit_test(points_on_a_blank_wall_or_a_straight_edge_are_lost_as_flat),
        cmocka_unit_test(the_backward_check_catches_a_change_of_scene),
        cmocka_unit_test(no_points_give_no_results),
        cmocka_unit_test(a_point_in_a_thin_image_is_lost_as_flat),
        cmocka_unit_test(corners_flow_from_the_previous_frame_without_visiting_the_host),
        cmocka_unit_test(an_even_window_and_unequal_pyramids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
