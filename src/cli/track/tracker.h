/* The tracker's graph and its frames, which `track`, `demo` and `bench` share. */
#ifndef CLI_TRACK_TRACKER_H
#define CLI_TRACK_TRACKER_H

#include "arguments.h"
#include "rectifier.h"

#include <perframe/frame.h>

typedef struct tracker_setup {
    int camera_count;
    const pf_image *shapes;            /* each camera's size */
    const rectifier *rectifier;        /* NULL tracks the images as they are */
    const pf_calibration *calibration; /* of the raw images; may be NULL */
    const pf_image *mask;              /* may be NULL */
    bool shows_views;                  /* brings rectified images back to the host, for drawing */
    pf_track_options options;
} tracker_setup;

/* The inputs are camera_names, gray; the outputs are "tracks" and "lost". */
void tracker_describe(pf_graph *graph, const tracker_setup *setup);

typedef struct tracker {
    pf_pipeline *pipeline;
    int camera_count;

    /* Pinned, and filled before a frame is acquired: decoding a file takes longer than tracking
     * it on a GPU, and would drown the ledger's other rows. */
    pf_image inputs[2];

    /* Results, from tracker_run to tracker_release. */
    pf_frame *frame;
    pf_list tracks;
    pf_list lost;
    pf_image views[2]; /* the images that were tracked, given `shows_views` */
} tracker;

/* tracker_close releases a tracker even after a failure, and accepts a zeroed one. */
pf_status tracker_open(tracker *front_end, const tracker_setup *setup, const common_options *common,
                       bool stage_detail, pf_error *error);
void tracker_close(tracker *front_end);

pf_status tracker_run(tracker *front_end, pf_error *error);
void tracker_release(tracker *front_end);

#endif
