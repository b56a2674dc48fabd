#include "tracker.h"

#include <math.h>
#include <stdlib.h>

void output_tracks(pf_graph *graph, pf_value tracks)
{
    pf_output(graph, "tracks", tracks);
    pf_output(graph, "lost", pf_sibling(graph, tracks, "lost"));
}

test_tracker tracker_open(pf_graph *graph, pf_value tracks)
{
    output_tracks(graph, tracks);
    return (test_tracker){.pipeline = compile_once(graph), .value = tracks};
}

test_tracker tracker_open_mono(int width, int height, const pf_track_options *options)
{
    pf_graph *graph = pf_graph_create();
    const pf_value left = pf_input_image(graph, "left", width, height, PF_GRAY8);
    return tracker_open(graph, pf_track(graph, left, options));
}

test_tracker tracker_open_stereo(int width, int height, const pf_rig *rig,
                                 const pf_track_options *options)
{
    pf_graph *graph = pf_graph_create();
    const pf_value left = pf_input_image(graph, "left", width, height, PF_GRAY8);
    const pf_value right = pf_input_image(graph, "right", width, height, PF_GRAY8);
    return tracker_open(graph, pf_track_stereo(graph, left, right, rig, options));
}

test_tracker tracker_open_hinted(const pf_camera *camera, pf_track_options options)
{
    pf_graph *graph = pf_graph_create();
    const pf_value left = pf_input_image(graph, "left", camera->width, camera->height, PF_GRAY8);
    const int capacity = 2 * options.max_features;
    options.rotation = pf_input_list(graph, "rotation", 1, sizeof(pf_rotation));
    options.predictions = pf_input_list(graph, "predictions", capacity, sizeof(pf_prediction));
    options.removals = pf_input_list(graph, "removals", capacity, sizeof(uint64_t));
    return tracker_open(graph, pf_track_mono(graph, left, camera, &options));
}

pf_track_options options_for_tracks(int max_features)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = max_features;
    return options;
}

pf_value track_rectified(pf_graph *graph, const pf_rig *rig, const pf_rectification_options *view,
                         const pf_track_options *options)
{
    pf_error error;
    pf_rectification plan;
    assert_ok(pf_rig_rectify(rig, view, &plan, &error), error);

    pf_value left = pf_input_image(graph, "left", rig->left.width, rig->left.height, PF_GRAY8);
    pf_value right = pf_input_image(graph, "right", rig->right.width, rig->right.height, PF_GRAY8);
    left = pf_rectify(graph, left, &rig->left, plan.left_rotation, &plan.rig.left, NULL);
    right = pf_rectify(graph, right, &rig->right, plan.right_rotation, &plan.rig.right, NULL);
    return pf_track_stereo(graph, left, right, &plan.rig, options);
}

static void forget_tracks(test_tracker *tracker)
{
    free(tracker->tracks.items);
    free(tracker->lost.items);
    free(tracker->previous.items);
    tracker->tracks = tracker->lost = tracker->previous = (track_list){0};
    tracker->next_id = 0;
}

void tracker_close(test_tracker *tracker)
{
    forget_tracks(tracker);
    pf_pipeline_destroy(tracker->pipeline);
}

void tracker_reset(test_tracker *tracker)
{
    forget_tracks(tracker);
    pf_reset(tracker->pipeline);
}

static void assert_inside(float x, float y, const pf_image *image)
{
    if (!(x >= 0 && x <= (float)image->width - 1 && y >= 0 && y <= (float)image->height - 1))
        test_fail("(%g, %g) is valid, but outside %dx%d", x, y, image->width, image->height);
}

static void check_positions(const pf_track_point *track, const pf_image *left,
                            const pf_image *right)
{
    assert_int_equal(track->fate, PF_FOUND);
    assert_inside(track->x, track->y, left);
    assert_int_equal(track->stereo == PF_NOT_TRIED, right == NULL);
    if (right && track->stereo == PF_FOUND)
        assert_inside(track->right_x, track->right_y, right);
    else
        assert_true(isnan(track->right_x) && isnan(track->right_y) && isnan(track->depth));
}

/* Each track of the frame before either lives on or is reported lost, and new ones come last. */
static void check_identities(test_tracker *tracker)
{
    size_t kept = 0;
    for (size_t i = 0; i < tracker->previous.count; i++) {
        const pf_track_point *before = &tracker->previous.items[i];
        if (kept < tracker->tracks.count && tracker->tracks.items[kept].id == before->id) {
            assert_int_equal(tracker->tracks.items[kept].age, before->age + 1);
            kept++;
            continue;
        }
        const pf_track_point *lost = find_track(tracker->lost, before->id);
        if (!lost)
            test_fail("track %llu vanished", (unsigned long long)before->id);
        assert_int_not_equal(lost->fate, PF_FOUND);
        assert_true(lost->x == before->x && lost->y == before->y && lost->age == before->age);
    }
    assert_int_equal(kept + tracker->lost.count, tracker->previous.count);

    for (size_t i = kept; i < tracker->tracks.count; i++) {
        assert_int_equal(tracker->tracks.items[i].id, tracker->next_id);
        assert_int_equal(tracker->tracks.items[i].age, 0);
        tracker->next_id++;
    }
}

static track_list copy_tracks(const pf_frame *frame, const char *name)
{
    const pf_list list = output_list(frame, name);
    return (track_list){copy_items(list, sizeof(pf_track_point)), list.count};
}

static void set_hints(pf_frame *frame, frame_hints hints)
{
    if (hints.rotation)
        pf_frame_set_list(frame, "rotation", hints.rotation, 1, sizeof *hints.rotation);
    if (hints.predictions)
        pf_frame_set_list(frame, "predictions", hints.predictions, hints.prediction_count,
                          sizeof *hints.predictions);
    if (hints.removals)
        pf_frame_set_list(frame, "removals", hints.removals, hints.removal_count,
                          sizeof *hints.removals);
}

void tracker_run(test_tracker *tracker, const pf_image *left, const pf_image *right)
{
    pf_frame *frame = pf_acquire(tracker->pipeline);
    pf_frame_bind_image(frame, "left", left);
    if (right)
        pf_frame_bind_image(frame, "right", right);
    if (tracker->mask)
        pf_frame_bind_image(frame, "mask", tracker->mask);
    set_hints(frame, tracker->hints);
    tracker->hints = (frame_hints){0};
    run_frame(frame);

    free(tracker->previous.items);
    free(tracker->lost.items);
    tracker->previous = tracker->tracks;
    tracker->tracks = copy_tracks(frame, "tracks");
    tracker->lost = copy_tracks(frame, "lost");
    pf_release(frame);

    for (size_t i = 0; i < tracker->tracks.count; i++)
        check_positions(&tracker->tracks.items[i], left, right);
    check_identities(tracker);
}

void tracker_show(test_tracker *tracker, pf_image image)
{
    tracker_run(tracker, &image, NULL);
    image_free(&image);
}

size_t count_survivors(const test_tracker *tracker)
{
    return tracker->previous.count - tracker->lost.count;
}

const pf_track_point *find_track(track_list list, uint64_t id)
{
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].id == id)
            return &list.items[i];
    }
    return NULL;
}

size_t count_fate(track_list list, pf_fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += list.items[i].fate == (int)fate;
    return count;
}

size_t count_stereo(track_list list, pf_fate fate)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += list.items[i].stereo == (int)fate;
    return count;
}
