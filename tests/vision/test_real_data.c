/* Accuracy on real images. The figures to meet are OpenCV 4.13's, from goodFeaturesToTrack (1000
 * corners, quality 0.01, distance 10) and calcOpticalFlowPyrLK (21x21, 4 levels) with a
 * forward-backward check of 0.5 px, without the points that end outside the image. */
#include "clip.h"
#include "tracker.h"

#include <math.h>
#include <perframe/io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FEATURES = 1000
};

/* How much worse than OpenCV a figure may be. */
static const double allowance = 0.03;

static void assert_no_more(const char *what, double value, double opencv)
{
    print_message("%s: %.4g (OpenCV %.4g)\n", what, value, opencv);
    assert_true(value <= opencv * (1 + allowance));
}

static void assert_no_fewer(const char *what, size_t count, int opencv)
{
    print_message("%s: %zu (OpenCV %d)\n", what, count, opencv);
    assert_true((double)count >= opencv * (1 - allowance));
}

static pf_track_options opencv_options(void)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.detector = PF_SHI_TOMASI;
    options.max_features = MAX_FEATURES;
    options.quality = 0.01F;
    options.min_distance = 10;
    options.levels = 4;
    options.window = 21;
    options.max_backward_error = 0.5F;
    options.max_epipolar_error = 1;
    options.refill = 0;
    options.crowding = 0;
    return options;
}

/* Middlebury ----------------------------------------------------------------------------------- */

/* Gray as OpenCV's imread makes it from a colour PNG, which truncates where cvtColor rounds. The
 * figures were taken on these very pixels. */
static pf_image read_gray(const char *relative)
{
    pf_error error;
    pf_image colour;
    assert_ok(pf_image_read(test_data(relative).text, PF_RGB8, &colour, &error), error);
    const pf_image gray = image_new(colour.width, colour.height, PF_GRAY8);
    for (int y = 0; y < gray.height; y++) {
        for (int x = 0; x < gray.width; x++) {
            const uint8_t *rgb = image_at(&colour, x, y);
            const int sum = 9797 * rgb[0] + 19234 * rgb[1] + 3737 * rgb[2];
            *image_at(&gray, x, y) = (uint8_t)(sum >> 15);
        }
    }
    pf_image_free(&colour);
    return gray;
}

/* A .flo file is a tag, the width, the height, then a pair of floats for each pixel. */
static pf_image read_flow(const char *relative)
{
    const test_path path = test_data(relative);
    FILE *file = fopen(path.text, "rb");
    int32_t header[3];
    if (!file || fread(header, sizeof header, 1, file) != 1 || memcmp(header, "PIEH", 4) != 0)
        test_fail("%s is no .flo file", path.text);
    const pf_image flow = image_new(header[1], header[2], PF_XY32F);
    assert_int_equal(fread(flow.data, flow.stride, (size_t)flow.height, file), flow.height);
    fclose(file);
    return flow;
}

TEST(flow_on_rubber_whale_is_as_good_as_opencv)
{
    pf_image truth = read_flow("vision/middlebury_flow/RubberWhale/flow10.flo");
    pf_image first = read_gray("vision/middlebury_flow/RubberWhale/frame10.png");
    pf_image second = read_gray("vision/middlebury_flow/RubberWhale/frame11.png");
    const pf_track_options options = opencv_options();
    test_tracker tracker = tracker_open_mono(first.width, first.height, &options);
    tracker_run(&tracker, &first, NULL);
    tracker_run(&tracker, &second, NULL);

    double errors[MAX_FEATURES];
    size_t count = 0;
    for (size_t i = 0; i < tracker.tracks.count; i++) {
        const pf_track_point *end = &tracker.tracks.items[i];
        const pf_track_point *start = find_track(tracker.previous, end->id);
        const pf_point *flow = (const pf_point *)image_at(&truth, (int)start->x, (int)start->y);
        const bool is_known = fabsf(flow->x) < 1e9F && fabsf(flow->y) < 1e9F;
        if (is_known)
            errors[count++] = hypotf(end->x - start->x - flow->x, end->y - start->y - flow->y);
    }
    assert_no_fewer("RubberWhale, points kept", count, 802);
    assert_no_more("RubberWhale, median error in px", median(errors, count), 0.053);

    tracker_close(&tracker);
    image_free(&first);
    image_free(&second);
    image_free(&truth);
}

TEST(stereo_on_cones_is_as_good_as_opencv)
{
    pf_image truth = read_gray("vision/middlebury_stereo/cones/disp2.png");
    pf_image left = read_gray("vision/middlebury_stereo/cones/im2.png");
    pf_image right = read_gray("vision/middlebury_stereo/cones/im6.png");
    const pf_track_options options = opencv_options();
    test_tracker tracker = tracker_open_stereo(left.width, left.height, NULL, &options);
    tracker_run(&tracker, &left, &right);

    double errors[MAX_FEATURES];
    size_t count = 0;
    size_t outliers = 0;
    for (size_t i = 0; i < tracker.tracks.count; i++) {
        const pf_track_point *track = &tracker.tracks.items[i];
        const double disparity = *image_at(&truth, (int)track->x, (int)track->y) / 4.0;
        if (track->stereo != PF_FOUND || disparity == 0)
            continue;
        const double error = fabs(track->x - track->right_x - disparity);
        errors[count++] = error;
        outliers += error > 1;
    }
    assert_no_fewer("Cones, matches", count, 457);
    assert_no_more("Cones, median error in px", median(errors, count), 0.18);
    assert_no_more("Cones, % over 1 px", 100.0 * (double)outliers / (double)count, 12);

    tracker_close(&tracker);
    image_free(&left);
    image_free(&right);
    image_free(&truth);
}

/* EuRoC ---------------------------------------------------------------------------------------- */

static void assert_carries_tracks(const char *relative, int opencv_started, int opencv_carried)
{
    stereo_clip clip = read_clip(relative);
    const pf_camera *camera = &clip.rig.left;
    const pf_track_options options = opencv_options();
    test_tracker tracker = tracker_open_mono(camera->width, camera->height, &options);
    for (int frame = 0; frame < clip.frame_count; frame++)
        tracker_run(&tracker, &clip.pairs[2 * frame], NULL);

    print_message("%s, tracks started: %zu (OpenCV %d)\n", relative, (size_t)tracker.next_id,
                  opencv_started);
    assert_near((double)tracker.next_id, opencv_started, opencv_started * allowance);
    assert_no_fewer("carried to the last frame", tracker.tracks.count, opencv_carried);
    tracker_close(&tracker);
    free_clip(&clip);
}

TEST(as_many_tracks_as_opencv_last_through_mh_01)
{
    assert_carries_tracks("vision/euroc_MH_01_easy", 957, 781);
}

TEST(as_many_tracks_as_opencv_last_through_mh_05)
{
    assert_carries_tracks("vision/euroc_MH_05_difficult", 329, 177);
}

/* With a loose epipolar check, which would otherwise flatter the figure. */
static double median_row_error(const char *name, const stereo_clip *clip, float focal_length,
                               size_t least_matches)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = MAX_FEATURES;
    options.max_epipolar_error = 10;
    pf_rectification_options view;
    pf_rectification_defaults(&view, sizeof view);
    view.focal_length = focal_length;
    pf_graph *graph = pf_graph_create();
    test_tracker tracker = tracker_open(graph, track_rectified(graph, &clip->rig, &view, &options));

    double errors[MAX_CLIP_FRAMES * MAX_FEATURES];
    size_t count = 0;
    for (int frame = 0; frame < clip->frame_count; frame++) {
        tracker_run(&tracker, &clip->pairs[2 * frame], &clip->pairs[2 * frame + 1]);
        assert_in_range(count_stereo(tracker.tracks, PF_FOUND), least_matches, MAX_FEATURES);
        for (size_t i = 0; i < tracker.tracks.count; i++) {
            const pf_track_point *track = &tracker.tracks.items[i];
            if (track->stereo == PF_FOUND)
                errors[count++] = fabsf(track->right_y - track->y);
        }
    }
    tracker_close(&tracker);

    const double error = median(errors, count);
    print_message("%s, median vertical error of %zu matches: %.3f px\n", name, count, error);
    return error;
}

TEST(rectified_matches_in_mh_01_share_a_row)
{
    stereo_clip clip = read_clip("vision/euroc_MH_01_easy");
    assert_true(median_row_error("MH_01", &clip, 0, 300) <= 0.25);
    free_clip(&clip);
}

TEST(rectified_matches_in_a_fisheye_pair_share_a_row)
{
    const test_path left = test_data("vision/fisheye/mynteye/left_sensor_fisheye.yaml");
    const test_path right = test_data("vision/fisheye/mynteye/right_sensor_fisheye.yaml");
    const char *const paths[] = {left.text, right.text};
    pf_error error;
    pf_calibration calibration;
    assert_ok(pf_calibration_read(paths, 2, NULL, &calibration, &error), error);

    stereo_clip clip = {.rig = calibration.rig, .frame_count = 1};
    clip.pairs[0] = read_gray("vision/fisheye/mynteye/left_fisheye_img_0.png");
    clip.pairs[1] = read_gray("vision/fisheye/mynteye/right_fisheye_img_0.png");
    assert_true(median_row_error("MYNT EYE", &clip, 0, 50) <= 1);
    assert_true(median_row_error("MYNT EYE at focal length 307", &clip, 307, 400) <= 0.25);
    free_clip(&clip);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flow_on_rubber_whale_is_as_good_as_opencv),
        cmocka_unit_test(stereo_on_cones_is_as_good_as_opencv),
        cmocka_unit_test(as_many_tracks_as_opencv_last_through_mh_01),
        cmocka_unit_test(as_many_tracks_as_opencv_last_through_mh_05),
        cmocka_unit_test(rectified_matches_in_mh_01_share_a_row),
        cmocka_unit_test(rectified_matches_in_a_fisheye_pair_share_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
