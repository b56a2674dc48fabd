/* The mono tracker. tracker_run checks ids, ages and the list of lost tracks in every frame. */
#include "tracker.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    SEED = 1
};

static pf_track_options options_for(int max_features, float min_distance)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = max_features;
    options.min_distance = min_distance;
    return options;
}

static test_tracker open_tracker(pf_track_options options)
{
    return tracker_open_mono(WIDTH, HEIGHT, &options);
}

static pf_image panned(double shift_x, double shift_y)
{
    return image_texture(WIDTH, HEIGHT, SEED, shift_x, shift_y);
}

/* The texture shrunk towards the top-left corner. */
static pf_image shrunk(double scale)
{
    const pf_image image = image_new(WIDTH, HEIGHT, PF_GRAY8);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            *image_at(&image, x, y) = (uint8_t)lrint(texture_at(SEED, x / scale, y / scale));
    }
    return image;
}

static bool is_well_inside(const pf_track_point *track, float margin)
{
    return track->x > margin && track->x < WIDTH - 1 - margin && track->y > margin &&
           track->y < HEIGHT - 1 - margin;
}

static double distance_to_older(track_list list, const pf_track_point *track)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < list.count && list.items[i].id < track->id; i++)
        nearest = fmin(nearest, hypotf(list.items[i].x - track->x, list.items[i].y - track->y));
    return nearest;
}

static size_t count_new(track_list list)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += list.items[i].age == 0;
    return count;
}

TEST(the_first_frame_starts_a_track_at_each_corner)
{
    pf_image image = panned(0, 0);
    for (pf_detector detector = PF_SHI_TOMASI; detector <= PF_FAST; detector++) {
        pf_track_options options = options_for(80, 12);
        options.detector = detector;
        test_tracker tracker = open_tracker(options);
        tracker_run(&tracker, &image, NULL);

        pf_detect_options detecting;
        pf_detect_defaults(&detecting, sizeof detecting);
        detecting.detector = detector;
        detecting.max_features = options.max_features;
        detecting.min_distance = options.min_distance;
        pf_graph *graph = pf_graph_create();
        const pf_value input = input_like(graph, "image", &image);
        pf_output(graph, "corners", pf_detect(graph, input, &detecting));
        pf_pipeline *pipeline = compile_once(graph);
        pf_frame *frame = run_on_image(pipeline, &image);

        const pf_list corners = output_list(frame, "corners");
        assert_int_equal(corners.count, 80);
        assert_int_equal(tracker.tracks.count, 80);
        for (size_t i = 0; i < corners.count; i++)
            assert_memory_equal(&tracker.tracks.items[i], pf_list_at(corners, i), sizeof(pf_point));
        pf_release(frame);
        pf_pipeline_destroy(pipeline);
        tracker_close(&tracker);
    }
    image_free(&image);
}

TEST(a_track_keeps_its_id_and_its_point_of_the_scene)
{
    enum {
        FRAMES = 8
    };
    const double step_x = 1.7;
    const double step_y = -0.9;
    test_tracker tracker = open_tracker(options_for(100, 12));
    tracker_show(&tracker, panned(0, 0));
    pf_track_point first[100];
    assert_int_equal(tracker.tracks.count, COUNT_OF(first));
    memcpy(first, tracker.tracks.items, sizeof first);

    for (int frame = 1; frame <= FRAMES; frame++)
        tracker_show(&tracker, panned(frame * step_x, frame * step_y));

    for (size_t i = 0; i < COUNT_OF(first); i++) {
        if (!is_well_inside(&first[i], 30))
            continue;
        const pf_track_point *track = find_track(tracker.tracks, first[i].id);
        assert_non_null(track);
        assert_int_equal(track->age, FRAMES);
        assert_near(track->x, first[i].x + FRAMES * step_x, 0.25);
        assert_near(track->y, first[i].y + FRAMES * step_y, 0.25);
    }
    tracker_close(&tracker);
}

TEST(new_tracks_fill_the_room_and_keep_their_distance)
{
    test_tracker tracker = open_tracker(options_for(120, 14));
    size_t replaced = 0;
    for (int frame = 0; frame < 8; frame++) {
        tracker_show(&tracker, panned(frame * 7.3, frame * 2.6));
        assert_int_equal(tracker.tracks.count, 120);
        for (size_t i = 0; i < tracker.tracks.count; i++) {
            const pf_track_point *track = &tracker.tracks.items[i];
            if (track->age == 0)
                assert_true(distance_to_older(tracker.tracks, track) >= 14 - 1e-4);
        }
        replaced += tracker.lost.count;
    }
    assert_true(replaced > 15);
    tracker_close(&tracker);
}

TEST(a_stronger_corner_does_not_displace_an_old_track)
{
    test_tracker tracker = open_tracker(options_for(1, 10));
    pf_image image = image_flat(WIDTH, HEIGHT, 0);
    image_fill(&image, (test_rect){50, 50, 4, 4}, 120);
    tracker_run(&tracker, &image, NULL);

    image_fill(&image, (test_rect){250, 200, 4, 4}, 255);
    tracker_show(&tracker, image);
    assert_int_equal(tracker.tracks.count, 1);
    assert_int_equal(tracker.tracks.items[0].id, 0);
    tracker_close(&tracker);
}

TEST(refill_can_be_turned_off_and_on)
{
    pf_track_options options = options_for(120, 10);
    options.refill = 0;
    test_tracker tracker = open_tracker(options);
    tracker_show(&tracker, panned(0, 0));
    assert_int_equal(count_new(tracker.tracks), 120);

    for (int frame = 1; frame <= 3; frame++) {
        tracker_show(&tracker, panned(8 * frame, 0));
        assert_int_equal(count_new(tracker.tracks), 0);
    }
    assert_in_range(tracker.tracks.count, 80, 119);

    set_option(tracker.pipeline, tracker.value, "refill", 1);
    tracker_show(&tracker, panned(24, 0));
    assert_int_equal(tracker.tracks.count, 120);
    tracker_close(&tracker);
}

TEST(without_refill_losing_every_track_starts_no_new_ones)
{
    pf_track_options options = options_for(50, 10);
    options.refill = 0;
    test_tracker tracker = open_tracker(options);
    tracker_show(&tracker, panned(0, 0));
    tracker_show(&tracker, image_flat(WIDTH, HEIGHT, 128));
    assert_int_equal(tracker.tracks.count, 0);
    tracker_show(&tracker, panned(0, 0));
    assert_int_equal(tracker.tracks.count, 0);

    tracker_reset(&tracker);
    tracker_show(&tracker, panned(0, 0));
    assert_int_equal(tracker.tracks.count, 50);
    tracker_close(&tracker);
}

TEST(a_reset_forgets_everything)
{
    test_tracker used = open_tracker(options_for(100, 10));
    for (int frame = 0; frame < 3; frame++)
        tracker_show(&used, panned(6 * frame, 0));
    tracker_reset(&used);

    test_tracker fresh = open_tracker(options_for(100, 10));
    for (int frame = 3; frame < 5; frame++) {
        tracker_show(&used, panned(6 * frame, 0));
        tracker_show(&fresh, panned(6 * frame, 0));
        assert_int_equal(used.tracks.count, 100);
        assert_memory_equal(used.tracks.items, fresh.tracks.items, 100 * sizeof(pf_track_point));
    }
    tracker_close(&fresh);
    tracker_close(&used);
}

TEST(tracks_that_pan_off_the_edge_are_lost_as_outside)
{
    const float step = 6;
    test_tracker tracker = open_tracker(options_for(1000, 8));
    size_t left_the_image = 0;
    for (int frame = 0; frame < 6; frame++) {
        tracker_show(&tracker, panned(-step * (float)frame, 0));
        for (size_t i = 0; i < tracker.previous.count; i++) {
            const pf_track_point *before = &tracker.previous.items[i];
            if (before->x - step > -2)
                continue;
            const pf_track_point *lost = find_track(tracker.lost, before->id);
            assert_non_null(lost);
            assert_string_equal(pf_fate_name(lost->fate), "outside");
            left_the_image++;
        }
    }
    assert_true(left_the_image > 10);
    tracker_close(&tracker);
}

TEST(tracks_with_too_little_texture_are_lost_as_flat)
{
    test_tracker tracker = open_tracker(options_for(50, 10));
    tracker_show(&tracker, panned(0, 0));
    set_option(tracker.pipeline, tracker.value, "min_texture", 1);
    tracker_show(&tracker, panned(0, 0));
    assert_int_equal(count_fate(tracker.lost, PF_LOST_FLAT), 50);
    tracker_close(&tracker);
}

TEST(tracks_on_a_part_that_changes_are_lost_by_the_backward_check)
{
    const test_rect part = {100, 60, 120, 120};
    test_tracker tracker = open_tracker(options_for(300, 8));
    pf_image image = panned(0, 0);
    tracker_run(&tracker, &image, NULL);

    pf_image other = image_texture(part.width, part.height, SEED + 1, 0, 0);
    const pf_image covered = image_crop(&image, part);
    image_copy(&covered, &other);
    tracker_show(&tracker, image);

    size_t hidden = 0;
    size_t caught = 0;
    for (size_t i = 0; i < tracker.previous.count; i++) {
        const pf_track_point *before = &tracker.previous.items[i];
        if (fabsf(before->x - 160) > 50 || fabsf(before->y - 120) > 50)
            continue;
        const pf_track_point *lost = find_track(tracker.lost, before->id);
        hidden++;
        caught += lost && lost->fate == PF_LOST_BACKWARD;
    }
    assert_true(hidden > 20);
    assert_in_range(caught, hidden / 2, hidden);
    image_free(&other);
    tracker_close(&tracker);
}

TEST(no_track_starts_or_lives_under_a_mask_that_moves)
{
    pf_image mask = image_flat(WIDTH, HEIGHT, 255);
    pf_graph *graph = pf_graph_create();
    pf_track_options options = options_for(200, 10);
    options.mask = input_like(graph, "mask", &mask);
    const pf_value image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    test_tracker tracker = tracker_open(graph, pf_track(graph, image, &options));
    tracker.mask = &mask;

    for (int edge = 40; edge <= 160; edge += 40) {
        image_fill(&mask, (test_rect){0, 0, edge, HEIGHT}, 0);
        tracker_show(&tracker, panned(0, 0));
        assert_true(tracker.tracks.count > 100);
        for (size_t i = 0; i < tracker.tracks.count; i++)
            assert_true(tracker.tracks.items[i].x >= (float)edge - 0.5F);

        assert_int_equal(tracker.lost.count > 0, edge > 40);
        assert_int_equal(count_fate(tracker.lost, PF_LOST_MASKED), tracker.lost.count);
        for (size_t i = 0; i < tracker.lost.count; i++)
            assert_true(tracker.lost.items[i].x < (float)edge - 0.5F);
    }
    tracker_close(&tracker);
    image_free(&mask);
}

/* Backs away from the scene, and returns how many tracks were lost for crowding. */
static size_t crowd(float crowding)
{
    const double step = 0.98;
    pf_track_options options = options_for(1000, 10);
    options.refill = 0;
    test_tracker tracker = open_tracker(options);
    set_option(tracker.pipeline, tracker.value, "crowding", crowding);
    const double limit = crowding * options.min_distance;

    size_t crowded = 0;
    for (int frame = 0; frame < 9; frame++) {
        tracker_show(&tracker, shrunk(pow(step, frame)));
        for (size_t i = 0; i < tracker.tracks.count; i++)
            assert_true(distance_to_older(tracker.tracks, &tracker.tracks.items[i]) > limit - 1e-4);
        for (size_t i = 0; i < tracker.lost.count; i++) {
            const pf_track_point *lost = &tracker.lost.items[i];
            if (lost->fate != PF_LOST_CROWDED)
                continue;
            assert_true(distance_to_older(tracker.previous, lost) < limit / step + 1);
            crowded++;
        }
    }
    tracker_close(&tracker);
    return crowded;
}

TEST(of_two_tracks_that_converge_the_younger_is_lost_as_crowded)
{
    assert_true(crowd(0.9F) > 20);
    assert_int_equal(crowd(0), 0);
}

TEST(thin_images_have_no_tracks)
{
    static const test_rect shapes[] = {{0, 0, 1, 1}, {0, 0, 1, 99}, {0, 0, 99, 1}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        test_tracker tracker = tracker_open_mono(shapes[i].width, shapes[i].height, NULL);
        for (uint64_t frame = 0; frame < 2; frame++) {
            tracker_show(&tracker, image_noise(shapes[i].width, shapes[i].height, PF_GRAY8, frame));
            assert_int_equal(tracker.tracks.count, 0);
        }
        tracker_close(&tracker);
    }
}

enum {
    THREAD_FRAMES = 12,
    THREAD_TRACKS = 100
};

typedef struct thread_job {
    int window;
    const pf_image *frames;
    pf_track_point results[THREAD_FRAMES][THREAD_TRACKS];
} thread_job;

static void *run_job(void *argument)
{
    thread_job *job = argument;
    pf_track_options options = options_for(THREAD_TRACKS, 10);
    options.window = job->window;
    test_tracker tracker = open_tracker(options);
    for (int frame = 0; frame < THREAD_FRAMES; frame++) {
        tracker_run(&tracker, &job->frames[frame], NULL);
        memcpy(job->results[frame], tracker.tracks.items,
               tracker.tracks.count * sizeof(pf_track_point));
    }
    tracker_close(&tracker);
    return NULL;
}

TEST(two_trackers_on_two_threads_each_equal_their_serial_run)
{
    pf_image frames[THREAD_FRAMES];
    for (int frame = 0; frame < THREAD_FRAMES; frame++)
        frames[frame] = panned(2.3 * frame, 1.1 * frame);
    thread_job serial[] = {{.window = 9, .frames = frames}, {.window = 31, .frames = frames}};
    thread_job parallel[] = {serial[0], serial[1]};

    /* These runs also open the device, so a skip happens on this thread. */
    run_job(&serial[0]);
    run_job(&serial[1]);
    assert_memory_not_equal(serial[0].results, serial[1].results, sizeof serial[0].results);

    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_job, &parallel[i]), 0);
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < 2; i++)
        assert_memory_equal(parallel[i].results, serial[i].results, sizeof serial[i].results);

    for (int frame = 0; frame < THREAD_FRAMES; frame++)
        image_free(&frames[frame]);
}

TEST(an_option_that_shapes_the_pipeline_cannot_be_set)
{
    test_tracker tracker = open_tracker(options_for(50, 10));
    pf_error error;
    const pf_status status = pf_set(tracker.pipeline, tracker.value, "window", 9, &error);
    assert_int_equal(status, PF_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "window"));
    tracker_close(&tracker);
}

TEST(a_tracker_without_a_cap_is_refused)
{
    const pf_track_options options = options_for(0, 10);
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    output_tracks(graph, pf_track(graph, image, &options));
    assert_refused(graph, "max_features");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_frame_starts_a_track_at_each_corner),
        cmocka_unit_test(a_track_keeps_its_id_and_its_point_of_the_scene),
        cmocka_unit_test(new_tracks_fill_the_room_and_keep_their_distance),
        cmocka_unit_test(a_stronger_corner_does_not_displace_an_old_track),
        cmocka_unit_test(refill_can_be_turned_off_and_on),
        cmocka_unit_test(without_refill_losing_every_track_starts_no_new_ones),
        cmocka_unit_test(a_reset_forgets_everything),
        cmocka_unit_test(tracks_that_pan_off_the_edge_are_lost_as_outside),
        cmocka_unit_test(tracks_with_too_little_texture_are_lost_as_flat),
        cmocka_unit_test(tracks_on_a_part_that_changes_are_lost_by_the_backward_check),
        cmocka_unit_test(no_track_starts_or_lives_under_a_mask_that_moves),
        cmocka_unit_test(of_two_tracks_that_converge_the_younger_is_lost_as_crowded),
        cmocka_unit_test(thin_images_have_no_tracks),
        cmocka_unit_test(two_trackers_on_two_threads_each_equal_their_serial_run),
        cmocka_unit_test(an_option_that_shapes_the_pipeline_cannot_be_set),
        cmocka_unit_test(a_tracker_without_a_cap_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
