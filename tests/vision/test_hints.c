/* What a caller can tell the tracker about a frame: a rotation, predictions and removals. */
#include "scene.h"
#include "tracker.h"

#include <math.h>
#include <string.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    TRACKS = 100
};

/* About 45 pixels, which two levels cannot find unaided. */
static const double jump = 0.15;

static pf_camera camera_with(pf_lens lens)
{
    return skewed_rig(WIDTH, HEIGHT, lens).left;
}

/* It has seen one frame, looking straight ahead. */
static test_tracker start_tracker(const pf_camera *camera)
{
    pf_track_options options = options_for_tracks(TRACKS);
    options.levels = 2;
    options.refill = 0;
    test_tracker tracker = tracker_open_hinted(camera, options);
    tracker_show(&tracker, photograph_turned(camera, turn_by(0)));
    assert_int_equal(tracker.tracks.count, TRACKS);
    return tracker;
}

static bool is_well_inside(pf_point point)
{
    const float margin = 12;
    return point.x > margin && point.x < WIDTH - 1 - margin && point.y > margin &&
           point.y < HEIGHT - 1 - margin;
}

/* Shows the jump. Returns the share of the tracks that stayed in view that were followed truly. */
static double share_following_jump(test_tracker *tracker, const pf_camera *camera)
{
    tracker_show(tracker, photograph_turned(camera, turn_by(jump)));
    int in_view = 0;
    int followed = 0;
    for (size_t i = 0; i < tracker->previous.count; i++) {
        const pf_track_point *before = &tracker->previous.items[i];
        const pf_point truth = turned_pixel(camera, turn_by(jump), position_of(before));
        if (!is_well_inside(position_of(before)) || !is_well_inside(truth))
            continue;
        const pf_track_point *after = find_track(tracker->tracks, before->id);
        in_view++;
        followed += after && point_distance(position_of(after), truth) < 0.5;
    }
    assert_true(in_view > TRACKS / 2);
    return (double)followed / in_view;
}

/* For each of the tracks, and a little off. */
static void predict_turn(pf_prediction *predictions, track_list tracks, const pf_camera *camera,
                         double angle)
{
    for (size_t i = 0; i < tracks.count; i++) {
        const pf_point truth = turned_pixel(camera, turn_by(angle), position_of(&tracks.items[i]));
        predictions[i] = (pf_prediction){truth.x + 2, truth.y - 1, tracks.items[i].id};
    }
}

static void assert_same_tracks(const test_tracker *actual, const test_tracker *expected)
{
    assert_true(expected->tracks.count > TRACKS / 2);
    assert_int_equal(actual->tracks.count, expected->tracks.count);
    assert_memory_equal(actual->tracks.items, expected->tracks.items,
                        expected->tracks.count * sizeof(pf_track_point));
}

TEST(a_jump_is_lost_unaided)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    test_tracker tracker = start_tracker(&camera);
    assert_true(share_following_jump(&tracker, &camera) < 0.1);
    tracker_close(&tracker);
}

TEST(a_rough_rotation_rescues_a_jump_for_every_lens)
{
    const pf_rotation rough = turn_by(0.95 * jump);
    for (int lens = 0; lens < LENS_COUNT; lens++) {
        const pf_camera camera = camera_with((pf_lens)lens);
        test_tracker tracker = start_tracker(&camera);
        tracker.hints.rotation = &rough;
        assert_near(share_following_jump(&tracker, &camera), 1, 0.05);
        tracker_close(&tracker);
    }
}

TEST(predictions_rescue_a_jump_and_overrule_a_rotation)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const pf_rotation wrong = turn_by(-jump);
    test_tracker tracker = start_tracker(&camera);
    pf_prediction predictions[TRACKS];
    predict_turn(predictions, tracker.tracks, &camera, jump);
    tracker.hints =
        (frame_hints){.rotation = &wrong, .predictions = predictions, .prediction_count = TRACKS};
    assert_near(share_following_jump(&tracker, &camera), 1, 0.05);
    tracker_close(&tracker);
}

TEST(tracks_without_a_prediction_go_by_the_rotation)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const pf_rotation turn = turn_by(jump);
    test_tracker tracker = start_tracker(&camera);
    pf_prediction predictions[TRACKS];
    predict_turn(predictions, tracker.tracks, &camera, jump);
    tracker.hints = (frame_hints){
        .rotation = &turn, .predictions = predictions, .prediction_count = TRACKS / 4};
    assert_near(share_following_jump(&tracker, &camera), 1, 0.05);
    tracker_close(&tracker);
}

TEST(the_last_prediction_for_an_id_counts)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    test_tracker tracker = start_tracker(&camera);
    pf_prediction predictions[2 * TRACKS];
    predict_turn(predictions, tracker.tracks, &camera, -jump);
    predict_turn(predictions + TRACKS, tracker.tracks, &camera, jump);
    tracker.hints =
        (frame_hints){.predictions = predictions, .prediction_count = COUNT_OF(predictions)};
    assert_near(share_following_jump(&tracker, &camera), 1, 0.05);
    tracker_close(&tracker);
}

TEST(hints_do_not_carry_over_to_later_frames)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const pf_rotation turn = turn_by(jump);
    test_tracker tracker = start_tracker(&camera);
    pf_prediction predictions[TRACKS];
    predict_turn(predictions, tracker.tracks, &camera, jump);
    const uint64_t unborn = TRACKS;
    tracker.hints = (frame_hints){&turn, predictions, TRACKS / 2, &unborn, 1};
    set_option(tracker.pipeline, tracker.value, "refill", 1);
    set_option(tracker.pipeline, tracker.value, "crowding", 0);
    tracker_show(&tracker, photograph_turned(&camera, turn));
    assert_non_null(find_track(tracker.tracks, unborn));

    /* Often enough for each of the pipeline's frames to come round again. */
    for (int frame = 0; frame < 5; frame++) {
        tracker_show(&tracker, photograph_turned(&camera, turn));
        assert_int_equal(tracker.lost.count, 0);
        for (size_t i = 0; i < tracker.tracks.count; i++)
            assert_near(tracker.tracks.items[i].velocity_x, 0, 0.05);
    }
    tracker_close(&tracker);
}

TEST(unknown_ids_and_hints_that_are_no_numbers_change_nothing)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const pf_rotation broken = {{NAN, 0, 0, 0, 1, 0, 0, 0, 1}};
    const pf_prediction predictions[] = {
        {5, 5, TRACKS}, {5, 5, 1ULL << 32}, {NAN, 5, 1}, {INFINITY, 5, 2}};
    const uint64_t removals[] = {TRACKS, 1ULL << 32, UINT64_MAX};
    test_tracker plain = start_tracker(&camera);
    test_tracker hinted = start_tracker(&camera);
    hinted.hints =
        (frame_hints){&broken, predictions, COUNT_OF(predictions), removals, COUNT_OF(removals)};
    tracker_show(&plain, photograph_turned(&camera, turn_by(0.01)));
    tracker_show(&hinted, photograph_turned(&camera, turn_by(0.01)));
    assert_same_tracks(&hinted, &plain);
    tracker_close(&plain);
    tracker_close(&hinted);
}

TEST(a_hint_that_leads_off_the_image_ends_its_track)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const pf_prediction far_away[] = {{-500, 100, 7}, {NAN, 100, 7}}; /* the second is ignored */
    const pf_rotation about_face = {{-1, 0, 0, 0, 1, 0, 0, 0, -1}};
    test_tracker tracker = start_tracker(&camera);
    tracker.hints = (frame_hints){.predictions = far_away, .prediction_count = COUNT_OF(far_away)};
    tracker_show(&tracker, photograph_turned(&camera, turn_by(0)));
    assert_int_equal(count_fate(tracker.lost, PF_LOST_OUTSIDE), 1);
    assert_non_null(find_track(tracker.lost, far_away[0].id));

    tracker.hints.rotation = &about_face;
    tracker_show(&tracker, photograph_turned(&camera, turn_by(0)));
    assert_int_equal(count_fate(tracker.lost, PF_LOST_OUTSIDE), TRACKS - 1);
    tracker_close(&tracker);
}

TEST(removed_tracks_end_and_leave_room_for_new_ones)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    const uint64_t removals[] = {TRACKS - 1, 0, 41, 41};
    test_tracker tracker = start_tracker(&camera);
    set_option(tracker.pipeline, tracker.value, "refill", 1);
    tracker.hints = (frame_hints){.removals = removals, .removal_count = COUNT_OF(removals)};
    tracker_show(&tracker, photograph_turned(&camera, turn_by(0)));

    assert_int_equal(tracker.lost.count, 3);
    assert_int_equal(count_fate(tracker.lost, PF_LOST_REMOVED), 3);
    for (size_t i = 0; i < COUNT_OF(removals); i++)
        assert_non_null(find_track(tracker.lost, removals[i]));
    assert_int_equal(tracker.tracks.count, TRACKS);
    tracker_close(&tracker);
}

static void assert_hint_refused(const char *name, size_t item_size, const pf_camera *camera,
                                const char *cause)
{
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    const pf_value hints = item_size ? pf_input_list(graph, "hints", 1, item_size) : image;
    pf_track_options options = options_for_tracks(TRACKS);
    if (strcmp(name, "rotation") == 0)
        options.rotation = hints;
    else if (strcmp(name, "predictions") == 0)
        options.predictions = hints;
    else
        options.removals = hints;
    output_tracks(graph, pf_track_mono(graph, image, camera, &options));
    assert_refused(graph, cause);
}

TEST(hints_of_the_wrong_kind_are_refused)
{
    const pf_camera camera = camera_with(PF_LENS_PINHOLE);
    assert_hint_refused("rotation", sizeof(pf_rotation), NULL, "calibration");
    assert_hint_refused("rotation", 9 * sizeof(float), &camera, "rotation must be a list");
    assert_hint_refused("predictions", sizeof(pf_point), &camera, "predictions must be a list");
    assert_hint_refused("removals", 0, &camera, "removals must be a list");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_is_lost_unaided),
        cmocka_unit_test(a_rough_rotation_rescues_a_jump_for_every_lens),
        cmocka_unit_test(predictions_rescue_a_jump_and_overrule_a_rotation),
        cmocka_unit_test(tracks_without_a_prediction_go_by_the_rotation),
        cmocka_unit_test(the_last_prediction_for_an_id_counts),
        cmocka_unit_test(hints_do_not_carry_over_to_later_frames),
        cmocka_unit_test(unknown_ids_and_hints_that_are_no_numbers_change_nothing),
        cmocka_unit_test(a_hint_that_leads_off_the_image_ends_its_track),
        cmocka_unit_test(removed_tracks_end_and_leave_room_for_new_ones),
        cmocka_unit_test(hints_of_the_wrong_kind_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
