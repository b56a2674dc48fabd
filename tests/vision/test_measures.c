/* What a track says about itself besides its position: bearings, velocity and residual. */
#include "scene.h"
#include "tracker.h"

#include <math.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    TRACKS = 100
};

static test_tracker open_tracker(void)
{
    const pf_track_options options = options_for_tracks(TRACKS);
    return tracker_open_mono(WIDTH, HEIGHT, &options);
}

static void assert_bearing_of(const pf_camera *camera, float x, float y, const float bearing[3])
{
    double expected[3];
    assert_true(pf_camera_unproject(camera, (double[]){x, y}, expected));
    for (int i = 0; i < 3; i++)
        assert_near(bearing[i], expected[i], 0.001 / camera->fx);
}

static void assert_no_bearing(const float bearing[3])
{
    assert_true(isnan(bearing[0]) && isnan(bearing[1]) && isnan(bearing[2]));
}

static void assert_bearings_are_true(const pf_rig *rig, track_list tracks)
{
    assert_true(count_stereo(tracks, PF_FOUND) > TRACKS / 2);
    for (size_t i = 0; i < tracks.count; i++) {
        const pf_track_point *track = &tracks.items[i];
        assert_bearing_of(&rig->left, track->x, track->y, track->bearing);
        if (track->stereo == PF_FOUND)
            assert_bearing_of(&rig->right, track->right_x, track->right_y, track->right_bearing);
        else
            assert_no_bearing(track->right_bearing);
    }
}

TEST(bearings_are_the_unprojected_pixels_for_every_lens)
{
    const pf_track_options options = options_for_tracks(TRACKS);
    for (int lens = 0; lens < LENS_COUNT; lens++) {
        const pf_rig rig = skewed_rig(WIDTH, HEIGHT, (pf_lens)lens);
        test_tracker tracker = tracker_open_stereo(WIDTH, HEIGHT, &rig, &options);
        for (int frame = 0; frame < 2; frame++) {
            pf_image pair[2];
            photograph_wall(&rig, (wall_pose){.depth = 2, .shift = 0.03 * frame}, pair);
            tracker_run(&tracker, &pair[0], &pair[1]);
            assert_bearings_are_true(&rig, tracker.tracks);
            image_free(&pair[0]);
            image_free(&pair[1]);
        }
        tracker_close(&tracker);
    }
}

TEST(bearings_look_behind_a_wide_fisheye_and_are_missing_where_its_model_ends)
{
    pf_camera camera = parallel_rig(WIDTH, HEIGHT).left;
    camera.lens = PF_LENS_EQUIDISTANT;
    camera.fx = camera.fy = 70;
    camera.coefficient_count = 1;
    camera.distortion[0] = -0.04;
    test_tracker tracker = tracker_open_hinted(&camera, options_for_tracks(3 * TRACKS));
    tracker_show(&tracker, image_texture(WIDTH, HEIGHT, 1, 0, 0));

    size_t behind = 0;
    size_t missing = 0;
    for (size_t i = 0; i < tracker.tracks.count; i++) {
        const pf_track_point *track = &tracker.tracks.items[i];
        double expected[3];
        if (pf_camera_unproject(&camera, (double[]){track->x, track->y}, expected)) {
            assert_bearing_of(&camera, track->x, track->y, track->bearing);
            behind += track->bearing[2] < 0;
        } else {
            assert_no_bearing(track->bearing);
            missing++;
        }
        assert_no_bearing(track->right_bearing);
    }
    assert_true(behind > 10 && missing > 10);
    tracker_close(&tracker);
}

TEST(without_a_camera_there_are_no_bearings)
{
    test_tracker tracker = open_tracker();
    tracker_show(&tracker, image_texture(WIDTH, HEIGHT, 1, 0, 0));
    assert_int_equal(tracker.tracks.count, TRACKS);
    for (size_t i = 0; i < tracker.tracks.count; i++)
        assert_no_bearing(tracker.tracks.items[i].bearing);
    tracker_close(&tracker);
}

TEST(a_velocity_is_the_last_step_and_zero_for_a_new_track)
{
    test_tracker tracker = open_tracker();
    for (int frame = 0; frame < 4; frame++) {
        const double shift = 1.3 * frame * frame;
        tracker_show(&tracker, image_texture(WIDTH, HEIGHT, 1, shift, -shift / 2));
        assert_int_equal(count_survivors(&tracker) > TRACKS / 2, frame > 0);

        for (size_t i = 0; i < tracker.tracks.count; i++) {
            const pf_track_point *track = &tracker.tracks.items[i];
            const pf_track_point *before =
                track->age ? find_track(tracker.previous, track->id) : track;
            assert_true(track->velocity_x == track->x - before->x);
            assert_true(track->velocity_y == track->y - before->y);
        }
    }
    tracker_close(&tracker);
}

/* With room for the levels to change. */
static pf_image soft_texture(double shift, int brightening)
{
    const pf_image image = image_texture(WIDTH, HEIGHT, 1, shift, 0);
    image_expose(&image, 0.75, 0);
    image_expose(&image, 1, 20 + brightening);
    return image;
}

/* Of the tracks that were followed into `second`. Frees that image. */
static double median_residual(pf_image second)
{
    test_tracker tracker = open_tracker();
    tracker_show(&tracker, soft_texture(0, 0));
    tracker_show(&tracker, second);

    double residuals[TRACKS];
    const size_t count = count_survivors(&tracker);
    assert_true(count > TRACKS / 2);
    for (size_t i = 0; i < count; i++)
        residuals[i] = tracker.tracks.items[i].residual;
    for (size_t i = count; i < tracker.tracks.count; i++)
        assert_true(tracker.tracks.items[i].residual == 0);
    tracker_close(&tracker);
    return median(residuals, count);
}

TEST(a_residual_is_the_mean_difference_in_levels)
{
    assert_near(median_residual(soft_texture(0, 0)), 0, 0);
    assert_near(median_residual(soft_texture(3, 0)), 0, 0.05);
    assert_near(median_residual(soft_texture(3, 9)), 9, 0.05);

    /* Differences of both signs do not cancel. */
    const pf_image speckled = soft_texture(3, 0);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            *image_at(&speckled, x, y) += (x + y) % 2 ? 4 : -4;
    }
    assert_near(median_residual(speckled), 4, 0.25);
}

TEST(a_camera_that_is_unusable_or_of_another_size_is_refused)
{
    pf_camera camera = parallel_rig(WIDTH, HEIGHT).left;
    pf_graph *graph = pf_graph_create();
    pf_value image = pf_input_image(graph, "left", WIDTH / 2, HEIGHT, PF_GRAY8);
    output_tracks(graph, pf_track_mono(graph, image, &camera, NULL));
    assert_refused(graph, "160x240");

    camera.fx = NAN;
    graph = pf_graph_create();
    image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    output_tracks(graph, pf_track_mono(graph, image, &camera, NULL));
    assert_refused(graph, "fx");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bearings_are_the_unprojected_pixels_for_every_lens),
        cmocka_unit_test(bearings_look_behind_a_wide_fisheye_and_are_missing_where_its_model_ends),
        cmocka_unit_test(without_a_camera_there_are_no_bearings),
        cmocka_unit_test(a_velocity_is_the_last_step_and_zero_for_a_new_track),
        cmocka_unit_test(a_residual_is_the_mean_difference_in_levels),
        cmocka_unit_test(a_camera_that_is_unusable_or_of_another_size_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
