/* The tracker's own steps, around those of pyramids, corners and flow.
 *
 * After the old tracks have been followed, culling decides their fates and clears the candidate
 * corners around those that live. Renewal lists the living, the lost and the new. In stereo, the
 * matches that flow finds in the right image are then judged. */
#ifndef PF_OPS_VISION_TRACK_MATH_H
#define PF_OPS_VISION_TRACK_MATH_H

#include "ops/vision/detect/detect_math.h"
#include "ops/vision/track/stereo_math.h"

enum {
    PF_CULL_THREADS = 128,
    PF_RENEW_THREADS = 128,
    PF_GRID_THREADS = 256,
    PF_ITEM_THREADS = 64, /* for steps with a thread for each item */
    PF_MAX_GRID_SIDE = 32,
};

typedef struct pf_cull_args {
    pf_step_header step;
    pf_view moved; /* a pf_flow_point for each old track */
    pf_view mask;
    pf_view cells;
    pf_view fates; /* an int32_t for each old track */
    float clear_distance;
    float min_distance;
    float crowding;
} pf_cull_args;

/* Takes corners, strongest first, while their cells of the grid have room. */
typedef struct pf_grid_args {
    pf_step_header step;
    pf_view moved;
    pf_view fates;
    pf_view corners;
    pf_view admitted;
    int32_t width;
    int32_t height;
    int32_t columns;
    int32_t rows;
    int32_t share; /* of each cell */
} pf_grid_args;

typedef struct pf_tracker_state {
    uint64_t next_id;
    uint64_t frames;
} pf_tracker_state;

typedef struct pf_renew_args {
    pf_step_header step;
    pf_view old_state;
    pf_view old_tracks;
    pf_view moved;
    pf_view fates;
    pf_view residuals;
    pf_view corners;
    pf_view state;
    pf_view tracks;
    pf_view lost;
    pf_tracker_camera camera;
    int32_t refill;
} pf_renew_args;

/* For aiming, which writes `matches` as guides, and for judging, which reads them as flow. */
typedef struct pf_stereo_args {
    pf_step_header step;
    pf_view tracks;
    pf_view matches;
    pf_stereo_rig rig;
    float max_epipolar_error;
} pf_stereo_args;

void pf_cull_c(const void *arguments, int first, int end);
void pf_grid_c(const void *arguments, int first, int end);
void pf_renew_c(const void *arguments, int first, int end);
void pf_aim_c(const void *arguments, int first, int end);
void pf_judge_c(const void *arguments, int first, int end);

PF_INLINE pf_track_point *pf_track_at(pf_view tracks, int index)
{
    return (pf_track_point *)pf_view_item(tracks, index);
}

/* Culling -------------------------------------------------------------------------------------- */

PF_INLINE int pf_fate_alone(const pf_cull_args *args, int index)
{
    const pf_flow_point moved = *(const pf_flow_point *)pf_view_item(args->moved, index);
    if (moved.fate == PF_FOUND && pf_is_masked(args->mask, pf_round(moved.x), pf_round(moved.y)))
        return PF_LOST_MASKED;
    return moved.fate;
}

/* An older track crowds a younger one even if it is culled itself, so each is decided alone. One
 * that flow lost is at NaN, and crowds none. */
PF_INLINE bool pf_is_crowded_by(const pf_cull_args *args, pf_point own, int older)
{
    const float distance = args->min_distance * args->crowding;
    return pf_distance_squared(own, pf_view_point(args->moved, older)) < distance * distance;
}

/* The grid ------------------------------------------------------------------------------------- */

PF_INLINE int pf_grid_cell(const pf_grid_args *args, pf_point point)
{
    const int column = pf_round(point.x) * args->columns / args->width;
    return pf_round(point.y) * args->rows / args->height * args->columns + column;
}

PF_INLINE void pf_admit_corner(const pf_grid_args *args, int index, int place)
{
    if (place < args->admitted.width)
        *(pf_corner *)pf_view_item(args->admitted, place) =
            *(const pf_corner *)pf_view_item(args->corners, index);
}

/* Renewal -------------------------------------------------------------------------------------- */

PF_INLINE pf_track_point pf_new_track(const pf_renew_args *args, pf_point at, uint64_t id)
{
    const pf_vector unknown = {pf_nan(), pf_nan(), pf_nan()};
    pf_track_point track = {0};
    track.x = at.x;
    track.y = at.y;
    track.id = id;
    track.fate = PF_FOUND;
    track.stereo = PF_NOT_TRIED;
    track.right_x = track.right_y = track.depth = pf_nan();
    pf_store_vector(track.bearing, pf_known_bearing(&args->camera, at));
    pf_store_vector(track.right_bearing, unknown);
    return track;
}

/* Lists an old track among the living or the lost, given how many before it live. */
PF_INLINE void pf_carry_over(const pf_renew_args *args, int index, int fate, int living_before)
{
    pf_track_point old = *pf_track_at(args->old_tracks, index);
    if (fate != PF_FOUND) {
        old.fate = fate;
        *pf_track_at(args->lost, index - living_before) = old;
        return;
    }
    pf_track_point track = pf_new_track(args, pf_view_point(args->moved, index), old.id);
    track.age = old.age + (old.age < UINT32_MAX);
    track.velocity_x = track.x - old.x;
    track.velocity_y = track.y - old.y;
    track.residual = ((const float *)args->residuals.data)[index];
    *pf_track_at(args->tracks, living_before) = track;
}

typedef struct pf_renewal {
    pf_tracker_state old_state;
    int old_count;
    int living;
    int offered; /* corners, before the cap */
    int born;
} pf_renewal;

PF_INLINE pf_renewal pf_begin_renewal(const pf_renew_args *args)
{
    const pf_tracker_state state = *(const pf_tracker_state *)args->old_state.data;
    const bool refills = args->refill || state.frames == 0;
    const int offered = refills ? (int)pf_view_header(args->corners)->found : 0;
    const pf_renewal renewal = {state, pf_view_count(args->old_tracks), 0, offered, 0};
    return renewal;
}

PF_INLINE int pf_count_births(const pf_renew_args *args, const pf_renewal *renewal)
{
    return pf_min(renewal->offered, args->tracks.width - renewal->living);
}

PF_INLINE void pf_start_track(const pf_renew_args *args, const pf_renewal *renewal, int corner)
{
    *pf_track_at(args->tracks, renewal->living + corner) = pf_new_track(
        args, pf_view_point(args->corners, corner), renewal->old_state.next_id + corner);
}

PF_INLINE void pf_end_renewal(const pf_renew_args *args, const pf_renewal *renewal)
{
    const pf_tracker_state state = {renewal->old_state.next_id + renewal->born,
                                    renewal->old_state.frames + 1};
    const int lost = renewal->old_count - renewal->living;
    *(pf_tracker_state *)args->state.data = state;
    pf_view_set_count(args->lost, lost, lost);
    pf_view_set_count(args->tracks, renewal->living + renewal->born,
                      renewal->living + renewal->offered);
}

/* Stereo --------------------------------------------------------------------------------------- */

PF_INLINE void pf_aim_track(const pf_stereo_args *args, int index)
{
    *(pf_lk_guide *)pf_view_item(args->matches, index) =
        pf_stereo_guide(&args->rig, pf_track_at(args->tracks, index));
}

PF_INLINE void pf_judge_track(const pf_stereo_args *args, int index)
{
    pf_track_point *track = pf_track_at(args->tracks, index);
    const pf_flow_point match = *(const pf_flow_point *)pf_view_item(args->matches, index);
    track->stereo = match.fate;
    if (match.fate != PF_FOUND)
        return;

    const pf_point right = pf_point_at(match.x, match.y);
    const pf_vector seen = pf_known_bearing(&args->rig.right, right);
    const pf_verdict verdict =
        pf_judge_match(&args->rig, track, right, seen, args->max_epipolar_error);
    track->stereo = verdict.fate;
    if (verdict.fate == PF_FOUND) {
        track->right_x = right.x;
        track->right_y = right.y;
        track->depth = verdict.depth;
        pf_store_vector(track->right_bearing, seen);
    }
}

#endif
