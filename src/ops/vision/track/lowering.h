/* The tracker's lowering, in the order of a frame: follow the old tracks, renew the list, match. */
#ifndef PF_OPS_VISION_TRACK_LOWERING_H
#define PF_OPS_VISION_TRACK_LOWERING_H

#include "ops/vision/track/track_math.h"

#include "ops/vision/flow/flow.h"

typedef struct pf_tracker {
    pf_builder *builder;
    const pf_track_options *options;
    pf_flow_settings flow;
    pf_tracker_camera camera; /* the left one */
    pf_buffer pyramid; /* its first level stands for the image, which is then read only once */
    pf_buffer state;
    pf_buffer tracks;
    pf_buffer lost;

    /* Made by following, for each old track. */
    pf_buffer moved;
    pf_buffer residuals;
} pf_tracker;

void pf_lower_following(pf_tracker *tracker);
void pf_lower_renewing(const pf_tracker *tracker);

/* `rig` may be NULL. */
void pf_lower_matching(const pf_tracker *tracker, pf_buffer right, const pf_rig *rig);

pf_buffer pf_tracker_pyramid(const pf_tracker *tracker, pf_buffer image);

/* Scratch with an item for each track: a list of points, or a bare array. */
static inline pf_buffer pf_tracker_list(const pf_tracker *tracker, size_t item_size)
{
    return pf_scratch(tracker->builder,
                      pf_point_list_type(tracker->options->max_features, item_size));
}

static inline pf_buffer pf_tracker_array(const pf_tracker *tracker, size_t item_size)
{
    return pf_scratch_bytes(tracker->builder, tracker->options->max_features * item_size);
}

static inline pf_buffer pf_old_tracks(const pf_tracker *tracker)
{
    return pf_buffer_previous(tracker->builder, tracker->tracks);
}

/* A thread for each item. */
static inline pf_step_shape pf_item_shape(int items)
{
    return (pf_step_shape){
        .cpu_parts = items,
        .blocks_x = pf_divide_up(items, PF_ITEM_THREADS),
        .threads = PF_ITEM_THREADS,
    };
}

#endif
