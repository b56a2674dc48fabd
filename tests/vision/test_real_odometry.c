/* The tracker on raw EuRoC frames, against their ground truth and through changes of exposure. */
#include "clip.h"
#include "ground_truth.h"
#include "tracker.h"

static const char mh_01[] = "vision/euroc_MH_01_easy";
static const char mh_05[] = "vision/euroc_MH_05_difficult";

static test_tracker open_without_refill(const stereo_clip *clip)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.refill = 0;
    return tracker_open_hinted(&clip->rig.left, options);
}

static void show_frame(test_tracker *tracker, const stereo_clip *clip, int frame)
{
    tracker_run(tracker, &clip->pairs[2 * frame], NULL);
}

static rigid_motion mh_05_motion(const stereo_clip *clip, int from, int to)
{
    return true_motion(mh_05, clip->timestamps_ns[from], clip->timestamps_ns[to]);
}

static size_t count_near_epipolar_lines(const test_tracker *tracker, const pf_camera *camera,
                                        rigid_motion motion, double tolerance)
{
    size_t count = 0;
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        const pf_track_point *after = &tracker->tracks.items[i];
        const pf_track_point *before = find_track(tracker->previous, after->id);
        count +=
            epipolar_distance(camera, motion, position_of(before), position_of(after)) <= tolerance;
    }
    return count;
}

TEST(tracks_in_mh_05_keep_to_the_true_epipolar_lines)
{
    stereo_clip clip = read_clip(mh_05);
    test_tracker tracker = open_without_refill(&clip);
    show_frame(&tracker, &clip, 0);
    size_t steps = 0;
    size_t true_steps = 0;
    for (int frame = 1; frame < clip.frame_count; frame++) {
        show_frame(&tracker, &clip, frame);
        const rigid_motion motion = mh_05_motion(&clip, frame - 1, frame);
        steps += tracker.tracks.count;
        true_steps += count_near_epipolar_lines(&tracker, &clip.rig.left, motion, 1);
    }
    const size_t survivors = tracker.tracks.count;
    tracker_close(&tracker);
    free_clip(&clip);

    const double share = (double)true_steps / (double)steps;
    print_message("MH_05: %.1f%% of %zu steps within 1 px; %zu tracks survive\n", 100 * share,
                  steps, survivors);
    assert_true(share >= 0.95);
    assert_true(survivors >= 172);
}

static size_t count_kept_over_eight_frames(const stereo_clip *clip, const pf_rotation *rotation)
{
    test_tracker tracker = open_without_refill(clip);
    show_frame(&tracker, clip, 0);
    tracker.hints.rotation = rotation;
    show_frame(&tracker, clip, 8);
    const size_t kept = tracker.tracks.count;
    tracker_close(&tracker);
    return kept;
}

TEST(the_true_rotation_carries_tracks_over_eight_frames_of_mh_05)
{
    stereo_clip clip = read_clip(mh_05);
    const rigid_motion motion = mh_05_motion(&clip, 0, 8);
    const size_t unaided = count_kept_over_eight_frames(&clip, NULL);
    const size_t aided = count_kept_over_eight_frames(&clip, &motion.rotation);
    free_clip(&clip);

    print_message("MH_05, frame 0 to 8: %zu tracks with the rotation, %zu without\n", aided,
                  unaided);
    assert_true(aided >= 85);
}

/* Of the tracks that go from frame 2 to frame 3, those that a gain leaves within 0.5 px. */
static double share_unmoved_by_gain(double gain)
{
    stereo_clip clip = read_clip(mh_01);
    test_tracker plain = open_without_refill(&clip);
    test_tracker stepped = open_without_refill(&clip);
    show_frame(&plain, &clip, 2);
    show_frame(&plain, &clip, 3);
    image_expose(&clip.pairs[2 * 3], gain, 0);
    show_frame(&stepped, &clip, 2);
    show_frame(&stepped, &clip, 3);

    size_t unmoved = 0;
    for (size_t i = 0; i < plain.tracks.count; i++) {
        const pf_track_point *expected = &plain.tracks.items[i];
        const pf_track_point *track = find_track(stepped.tracks, expected->id);
        unmoved += track && point_distance(position_of(track), position_of(expected)) <= 0.5;
    }
    const double share = (double)unmoved / (double)plain.tracks.count;
    print_message("MH_01, gain %.1f: %.1f%% of %zu tracks within 0.5 px\n", gain, 100 * share,
                  plain.tracks.count);
    tracker_close(&plain);
    tracker_close(&stepped);
    free_clip(&clip);
    return share;
}

TEST(tracks_in_mh_01_survive_a_darker_exposure)
{
    assert_true(share_unmoved_by_gain(0.7) >= 0.9);
}

TEST(tracks_in_mh_01_survive_a_brighter_exposure)
{
    assert_true(share_unmoved_by_gain(1.3) >= 0.8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tracks_in_mh_05_keep_to_the_true_epipolar_lines),
        cmocka_unit_test(the_true_rotation_carries_tracks_over_eight_frames_of_mh_05),
        cmocka_unit_test(tracks_in_mh_01_survive_a_darker_exposure),
        cmocka_unit_test(tracks_in_mh_01_survive_a_brighter_exposure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
