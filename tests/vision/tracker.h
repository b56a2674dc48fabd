/* A tracker for tests. After every frame it checks the promises that hold for any input, so a case
 * need only check what is special about its own scene. */
#ifndef TESTS_VISION_TRACKER_H
#define TESTS_VISION_TRACKER_H

#include "run.h"

typedef struct track_list {
    pf_track_point *items;
    size_t count;
} track_list;

typedef struct frame_hints {
    const pf_rotation *rotation;
    const pf_prediction *predictions;
    size_t prediction_count;
    const uint64_t *removals;
    size_t removal_count;
} frame_hints;

typedef struct test_tracker {
    pf_pipeline *pipeline;
    pf_value value;
    const pf_image *mask; /* bound to the port "mask" in each frame, unless NULL */
    frame_hints hints;    /* for the next frame only; ports without any are left unset */
    track_list tracks;
    track_list lost;
    track_list previous; /* the tracks of the frame before */
    uint64_t next_id;
} test_tracker;

/* `tracks` is the result of pf_track or pf_track_stereo on the ports "left" and "right". Adds the
 * outputs "tracks" and "lost". */
void output_tracks(pf_graph *graph, pf_value tracks);

/* Adds those outputs, compiles for test_device() and destroys the graph. */
test_tracker tracker_open(pf_graph *graph, pf_value tracks);

/* Shorthands for gray images of one size. */
test_tracker tracker_open_mono(int width, int height, const pf_track_options *options);
test_tracker tracker_open_stereo(int width, int height, const pf_rig *rig,
                                 const pf_track_options *options);

/* A mono tracker with a port for each kind of hint. */
test_tracker tracker_open_hinted(const pf_camera *camera, pf_track_options options);

/* A stereo tracker for the images of `rig`, which it rectifies first. */
pf_value track_rectified(pf_graph *graph, const pf_rig *rig, const pf_rectification_options *view,
                         const pf_track_options *options);

/* The defaults, but for the cap. */
pf_track_options options_for_tracks(int max_features);

void tracker_close(test_tracker *tracker);

/* `right` is NULL for a mono tracker. */
void tracker_run(test_tracker *tracker, const pf_image *left, const pf_image *right);

/* Runs a mono frame and frees its image. */
void tracker_show(test_tracker *tracker, pf_image image);

void tracker_reset(test_tracker *tracker);

static inline pf_point position_of(const pf_track_point *track)
{
    return (pf_point){track->x, track->y};
}

/* NULL when the list has no such track. */
const pf_track_point *find_track(track_list list, uint64_t id);

/* Those that were followed from the frame before. */
size_t count_survivors(const test_tracker *tracker);

size_t count_fate(track_list list, pf_fate fate);
size_t count_stereo(track_list list, pf_fate fate);

#endif
