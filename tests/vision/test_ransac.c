/* Rejecting the tracks that move unlike the rest. */
#include "scene.h"
#include "tracker.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    TRACKS = 200
};

static const test_rect patch = {190, 70, 90, 90};

static test_tracker open_tracker(const pf_camera *camera, int tracks, float threshold, int seed)
{
    pf_track_options options = options_for_tracks(tracks);
    options.window = 13;
    options.ransac_threshold = threshold;
    options.ransac_seed = seed;
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    return tracker_open(graph, pf_track_mono(graph, image, camera, &options));
}

/* A negative margin grows the patch. */
static bool is_in_patch(pf_point point, int margin)
{
    const double x = point.x - (double)patch.x;
    const double y = point.y - (double)patch.y;
    return x >= margin && x < patch.width - margin && y >= margin && y < patch.height - margin;
}

/* Rolling ground from a camera that has moved sideways, so that nearer parts have moved further.
 * Within the patch, it has also moved down by `drop`. */
static pf_image hills(double travel, double drop)
{
    const pf_image image = image_new(WIDTH, HEIGHT, PF_GRAY8);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double nearness = 1 + 0.7 * sin(x / 40.0) * cos(y / 35.0);
            const double down = is_in_patch((pf_point){(float)x, (float)y}, 0) ? drop : 0;
            *image_at(&image, x, y) =
                (uint8_t)lrint(texture_at(1, x - travel * nearness, y - down));
        }
    }
    return image;
}

static void assert_nothing_rejected(const test_tracker *tracker)
{
    assert_true(count_survivors(tracker) > TRACKS / 2);
    assert_int_equal(count_fate(tracker->lost, PF_LOST_OUTLIER), 0);
}

static void assert_only_the_patch_is_dropped(const pf_camera *camera, int seed)
{
    test_tracker tracker = open_tracker(camera, TRACKS, 0.5F, seed);
    tracker_show(&tracker, hills(0, 0));
    tracker_show(&tracker, hills(5, 4));

    assert_true(count_fate(tracker.lost, PF_LOST_OUTLIER) >= 10);
    for (size_t i = 0; i < count_survivors(&tracker); i++)
        assert_false(is_in_patch(position_of(&tracker.tracks.items[i]), 8));
    for (size_t i = 0; i < tracker.lost.count; i++) {
        const pf_track_point *lost = &tracker.lost.items[i];
        assert_true(lost->fate != PF_LOST_OUTLIER || is_in_patch(position_of(lost), -15));
    }
    tracker_close(&tracker);
}

TEST(a_patch_that_moves_on_its_own_is_dropped_with_or_without_a_camera)
{
    const pf_camera camera = parallel_rig(WIDTH, HEIGHT).left;
    for (int seed = 0; seed < 5; seed++) {
        assert_only_the_patch_is_dropped(&camera, seed);
        assert_only_the_patch_is_dropped(NULL, seed);
    }
}

TEST(the_patch_is_kept_without_ransac_or_within_the_threshold)
{
    static const float thresholds[] = {0, 8};
    for (size_t i = 0; i < COUNT_OF(thresholds); i++) {
        test_tracker tracker = open_tracker(NULL, TRACKS, thresholds[i], 0);
        tracker_show(&tracker, hills(0, 0));
        tracker_show(&tracker, hills(5, 4));
        assert_nothing_rejected(&tracker);
        tracker_close(&tracker);
    }
}

TEST(the_threshold_is_in_pixels_whatever_the_lens_calls_its_focal_length)
{
    /* Near its axis, this lens has a focal length of fx / (1 + xi). */
    pf_camera camera = parallel_rig(WIDTH, HEIGHT).left;
    camera.lens = PF_LENS_MEI;
    camera.coefficient_count = 1;
    camera.distortion[0] = 9;
    camera.fx = camera.fy = 20000;
    assert_only_the_patch_is_dropped(&camera, 0);
}

TEST(too_few_tracks_for_a_verdict_are_all_kept)
{
    test_tracker tracker = open_tracker(NULL, 12, 0.01F, 0);
    tracker_show(&tracker, hills(0, 0));
    tracker_show(&tracker, hills(5, 4));
    assert_true(count_survivors(&tracker) > 8);
    assert_int_equal(count_fate(tracker.lost, PF_LOST_OUTLIER), 0);
    tracker_close(&tracker);
}

/* Standing still, turning on the spot and facing a plane each leave the geometry undetermined. */
TEST(a_still_or_turning_camera_keeps_everything)
{
    static const double angles[] = {0, 0, 0, 0.0002, 0.02, 0.05};
    for (int lens = 0; lens < LENS_COUNT; lens++) {
        const pf_camera camera = skewed_rig(WIDTH, HEIGHT, (pf_lens)lens).left;
        test_tracker tracker = open_tracker(&camera, TRACKS, 1, lens);
        for (size_t frame = 0; frame < COUNT_OF(angles); frame++) {
            tracker_show(&tracker, photograph_turned(&camera, turn_by(angles[frame])));
            if (frame > 0)
                assert_nothing_rejected(&tracker);
        }
        tracker_close(&tracker);
    }
}

TEST(a_camera_that_nears_a_wall_keeps_everything)
{
    const pf_rig rig = skewed_rig(WIDTH, HEIGHT, PF_LENS_PINHOLE);
    test_tracker tracker = open_tracker(&rig.left, TRACKS, 1, 0);
    for (int frame = 0; frame < 4; frame++) {
        pf_image pair[2];
        photograph_wall(&rig, (wall_pose){2 - 0.05 * frame, 0.02 * frame}, pair);
        tracker_show(&tracker, pair[0]);
        image_free(&pair[1]);
        if (frame > 0)
            assert_nothing_rejected(&tracker);
    }
    tracker_close(&tracker);
}

TEST(a_camera_that_passes_hills_keeps_everything)
{
    test_tracker tracker = open_tracker(NULL, TRACKS, 1, 0);
    tracker_show(&tracker, hills(0, 0));
    for (int frame = 1; frame < 4; frame++) {
        tracker_show(&tracker, hills(3 * frame, 0));
        assert_nothing_rejected(&tracker);
    }
    tracker_close(&tracker);
}

/* With a threshold as small as the noise, the verdicts depend on the samples. */
static void play_noisy_verdicts(test_tracker *tracker, pf_track_point result[TRACKS])
{
    for (int frame = 0; frame < 3; frame++)
        tracker_show(tracker, hills(3 * frame, 0));
    memset(result, 0, TRACKS * sizeof *result);
    memcpy(result, tracker->tracks.items, tracker->tracks.count * sizeof *result);
    tracker_reset(tracker);
}

TEST(the_same_seed_gives_the_same_bytes_and_another_does_not)
{
    pf_track_point expected[TRACKS];
    pf_track_point actual[TRACKS];
    test_tracker first = open_tracker(NULL, TRACKS, 0.03F, 7);
    play_noisy_verdicts(&first, expected);
    play_noisy_verdicts(&first, actual);
    assert_memory_equal(actual, expected, sizeof expected);
    tracker_close(&first);

    test_tracker second = open_tracker(NULL, TRACKS, 0.03F, 8);
    play_noisy_verdicts(&second, actual);
    assert_memory_not_equal(actual, expected, sizeof expected);
    set_option(second.pipeline, second.value, "ransac_seed", 7);
    play_noisy_verdicts(&second, actual);
    assert_memory_equal(actual, expected, sizeof expected);
    tracker_close(&second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_patch_that_moves_on_its_own_is_dropped_with_or_without_a_camera),
        cmocka_unit_test(the_patch_is_kept_without_ransac_or_within_the_threshold),
        cmocka_unit_test(the_threshold_is_in_pixels_whatever_the_lens_calls_its_focal_length),
        cmocka_unit_test(too_few_tracks_for_a_verdict_are_all_kept),
        cmocka_unit_test(a_still_or_turning_camera_keeps_everything),
        cmocka_unit_test(a_camera_that_nears_a_wall_keeps_everything),
        cmocka_unit_test(a_camera_that_passes_hills_keeps_everything),
        cmocka_unit_test(the_same_seed_gives_the_same_bytes_and_another_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
