/* Left-right matching in the tracker, on scenes whose geometry is known. */
#include "scene.h"
#include "tracker.h"

#include <math.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    TRACKS = 150
};

/* Near the edge, a window holds mirrored pixels that the other camera does not see. */
static const float edge_margin = 12;

static const wall_pose the_wall = {.depth = 2};

static pf_track_options few_tracks(void)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = TRACKS;
    return options;
}

static test_tracker open_tracker(const pf_rig *rig)
{
    const pf_track_options options = few_tracks();
    return tracker_open_stereo(WIDTH, HEIGHT, rig, &options);
}

static void show_wall(test_tracker *tracker, const pf_rig *rig, wall_pose wall)
{
    pf_image pair[2];
    photograph_wall(rig, wall, pair);
    tracker_run(tracker, &pair[0], &pair[1]);
    image_free(&pair[0]);
    image_free(&pair[1]);
}

/* Shows a texture, and the same texture moved to the right camera. */
static void show_shifted(test_tracker *tracker, double shift_x, double shift_y)
{
    pf_image left = image_texture(WIDTH, HEIGHT, 1, 0, 0);
    pf_image right = image_texture(WIDTH, HEIGHT, 1, shift_x, shift_y);
    tracker_run(tracker, &left, &right);
    image_free(&left);
    image_free(&right);
}

static bool is_well_inside(pf_point point)
{
    return point.x > edge_margin && point.x < WIDTH - 1 - edge_margin && point.y > edge_margin &&
           point.y < HEIGHT - 1 - edge_margin;
}

static void assert_matches_and_depths_are_true(const pf_rig *rig)
{
    test_tracker tracker = open_tracker(rig);
    for (int frame = 0; frame < 3; frame++) {
        const wall_pose moved = {.depth = 2 + 0.05 * frame, .shift = 0.02 * frame};
        show_wall(&tracker, rig, moved);

        size_t checked = 0;
        for (size_t i = 0; i < tracker.tracks.count; i++) {
            const pf_track_point *track = &tracker.tracks.items[i];
            const pf_point left = {track->x, track->y};
            const pf_point right = true_match(rig, moved, left);
            if (!is_well_inside(left) || !is_well_inside(right))
                continue;
            assert_string_equal(pf_fate_name(track->stereo), "found");
            assert_near(track->right_x, right.x, 0.25);
            assert_near(track->right_y, right.y, 0.25);
            assert_near(track->depth, moved.depth, 0.025 * moved.depth);
            checked++;
        }
        assert_true(checked > TRACKS / 2);
    }
    tracker_close(&tracker);
}

TEST(matches_and_depths_are_true_on_a_rectified_rig)
{
    const pf_rig rig = parallel_rig(WIDTH, HEIGHT);
    assert_matches_and_depths_are_true(&rig);
}

TEST(matches_and_depths_are_true_on_a_stacked_rig)
{
    pf_rig rig = parallel_rig(WIDTH, HEIGHT);
    rig.translation[0] = 0;
    rig.translation[1] = -RIG_BASELINE;
    assert_matches_and_depths_are_true(&rig);
}

TEST(matches_and_depths_are_true_on_an_unrectified_rig)
{
    const pf_rig rig = skewed_rig(WIDTH, HEIGHT, PF_LENS_PINHOLE);
    assert_matches_and_depths_are_true(&rig);
}

TEST(matches_and_depths_are_true_on_an_unrectified_fisheye_rig)
{
    const pf_rig rig = skewed_rig(WIDTH, HEIGHT, PF_LENS_EQUIDISTANT);
    assert_matches_and_depths_are_true(&rig);
}

TEST(rectifying_first_puts_matches_on_one_row)
{
    const pf_rig rig = skewed_rig(WIDTH, HEIGHT, PF_LENS_PINHOLE);
    const pf_track_options options = few_tracks();
    pf_graph *graph = pf_graph_create();
    test_tracker tracker = tracker_open(graph, track_rectified(graph, &rig, NULL, &options));
    show_wall(&tracker, &rig, the_wall);

    double row_errors[TRACKS];
    double depths[TRACKS];
    size_t count = 0;
    for (size_t i = 0; i < tracker.tracks.count; i++) {
        const pf_track_point *track = &tracker.tracks.items[i];
        if (track->stereo != PF_FOUND)
            continue;
        row_errors[count] = fabsf(track->right_y - track->y);
        depths[count++] = track->depth;
    }
    assert_true(count > TRACKS * 8 / 10);
    assert_near(median(row_errors, count), 0, 0.05);
    assert_near(median(depths, count), the_wall.depth, 0.02);
    tracker_close(&tracker);
}

TEST(without_a_rig_there_are_matches_but_no_depths)
{
    test_tracker tracker = open_tracker(NULL);
    show_shifted(&tracker, -9.4, 0);
    assert_true(count_stereo(tracker.tracks, PF_FOUND) > TRACKS * 8 / 10);
    for (size_t i = 0; i < tracker.tracks.count; i++) {
        const pf_track_point *track = &tracker.tracks.items[i];
        assert_true(isnan(track->depth));
        if (is_well_inside((pf_point){track->x - 9.4F, track->y}) && track->x < WIDTH - edge_margin)
            assert_near(track->x - track->right_x, 9.4, 0.1);
    }
    tracker_close(&tracker);
}

TEST(a_match_off_its_row_fails_the_epipolar_check_and_the_track_lives_on)
{
    const pf_rig rig = parallel_rig(WIDTH, HEIGHT);
    const pf_rig *rigs[] = {NULL, &rig};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        test_tracker tracker = open_tracker(rigs[i]);
        set_option(tracker.pipeline, tracker.value, "max_epipolar_error", 2);
        show_shifted(&tracker, -8, 3);
        assert_int_equal(count_stereo(tracker.tracks, PF_FOUND), 0);
        assert_true(count_stereo(tracker.tracks, PF_LOST_EPIPOLAR) > TRACKS * 8 / 10);

        set_option(tracker.pipeline, tracker.value, "max_epipolar_error", 4);
        show_shifted(&tracker, -8, 3);
        assert_int_equal(tracker.lost.count, 0);
        assert_true(count_stereo(tracker.tracks, PF_FOUND) > TRACKS * 8 / 10);
        tracker_close(&tracker);
    }
}

TEST(a_wrong_calibration_fails_the_epipolar_check)
{
    const pf_rig real = skewed_rig(WIDTH, HEIGHT, PF_LENS_PINHOLE);
    pf_rig stated = real;
    stated.right.cy += 4;
    test_tracker tracker = open_tracker(&stated);
    set_option(tracker.pipeline, tracker.value, "max_epipolar_error", 2);
    show_wall(&tracker, &real, the_wall);
    assert_int_equal(count_stereo(tracker.tracks, PF_FOUND), 0);
    assert_true(count_stereo(tracker.tracks, PF_LOST_EPIPOLAR) > TRACKS * 7 / 10);
    tracker_close(&tracker);
}

TEST(swapped_cameras_put_every_match_behind_them)
{
    const pf_rig rig = parallel_rig(WIDTH, HEIGHT);
    test_tracker tracker = open_tracker(&rig);
    show_shifted(&tracker, 8, 0);
    assert_int_equal(count_stereo(tracker.tracks, PF_FOUND), 0);
    assert_true(count_stereo(tracker.tracks, PF_LOST_BEHIND) > TRACKS * 8 / 10);
    tracker_close(&tracker);
}

TEST(a_dead_right_camera_leaves_the_tracks_as_a_mono_tracker_has_them)
{
    const pf_track_options options = few_tracks();
    test_tracker mono = tracker_open_mono(WIDTH, HEIGHT, &options);
    test_tracker stereo = open_tracker(NULL);
    pf_image black = image_flat(WIDTH, HEIGHT, 0);
    for (int frame = 0; frame < 3; frame++) {
        pf_image left = image_texture(WIDTH, HEIGHT, 1, 5.5 * frame, 0);
        tracker_run(&mono, &left, NULL);
        tracker_run(&stereo, &left, &black);
        assert_int_equal(count_stereo(stereo.tracks, PF_FOUND), 0);
        assert_int_equal(stereo.tracks.count, TRACKS);
        for (size_t i = 0; i < TRACKS; i++)
            assert_memory_equal(&stereo.tracks.items[i], &mono.tracks.items[i],
                                offsetof(pf_track_point, stereo));
        image_free(&left);
    }
    image_free(&black);
    tracker_close(&stereo);
    tracker_close(&mono);
}

TEST(a_1080p_front_end_plans_at_most_64_megabytes)
{
    const pf_rig rig = skewed_rig(1920, 1080, PF_LENS_PINHOLE);
    pf_graph *graph = pf_graph_create();
    test_tracker tracker = tracker_open(graph, track_rectified(graph, &rig, NULL, NULL));

    /* The CPU has one kind of memory, however it is booked. */
    size_t bytes = pf_pipeline_memory(tracker.pipeline, PF_MEMORY_DEVICE);
    if (test_device() == test_cpu())
        bytes += pf_pipeline_memory(tracker.pipeline, PF_MEMORY_HOST);
    print_message("planned %.1f MB\n", (double)bytes / 1e6);
    assert_in_range(bytes, 2 * 1920 * 1080, 64 * 1000 * 1000);
    tracker_close(&tracker);
}

static pf_graph *stereo_graph(int right_width, const pf_rig *rig)
{
    pf_graph *graph = pf_graph_create();
    const pf_value left = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    const pf_value right = pf_input_image(graph, "right", right_width, HEIGHT, PF_GRAY8);
    output_tracks(graph, pf_track_stereo(graph, left, right, rig, NULL));
    return graph;
}

TEST(sizes_that_disagree_are_refused)
{
    const pf_rig rig = parallel_rig(752, 480);
    assert_refused(stereo_graph(WIDTH, &rig), "752x480");
    assert_refused(stereo_graph(300, NULL), "300x240");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_and_depths_are_true_on_a_rectified_rig),
        cmocka_unit_test(matches_and_depths_are_true_on_a_stacked_rig),
        cmocka_unit_test(matches_and_depths_are_true_on_an_unrectified_rig),
        cmocka_unit_test(matches_and_depths_are_true_on_an_unrectified_fisheye_rig),
        cmocka_unit_test(rectifying_first_puts_matches_on_one_row),
        cmocka_unit_test(without_a_rig_there_are_matches_but_no_depths),
        cmocka_unit_test(a_match_off_its_row_fails_the_epipolar_check_and_the_track_lives_on),
        cmocka_unit_test(a_wrong_calibration_fails_the_epipolar_check),
        cmocka_unit_test(swapped_cameras_put_every_match_behind_them),
        cmocka_unit_test(a_dead_right_camera_leaves_the_tracks_as_a_mono_tracker_has_them),
        cmocka_unit_test(a_1080p_front_end_plans_at_most_64_megabytes),
        cmocka_unit_test(sizes_that_disagree_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
