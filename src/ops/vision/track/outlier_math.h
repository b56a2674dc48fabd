/* Ending tracks that were followed, but are unwanted or move unlike the rest.
 *
 * Screening drops the removed, and pairs each track's bearings in the two frames. RANSAC then tries
 * a fixed number of samples at once, each giving a matrix E with after' E before = 0, and the best
 * one rejects. Working on bearings, it holds for any lens. */
#ifndef PF_OPS_VISION_TRACK_OUTLIER_MATH_H
#define PF_OPS_VISION_TRACK_OUTLIER_MATH_H

#include "ops/vision/track/hint_math.h"

enum {
    PF_RANSAC_TRIALS = 128, /* one is free of outliers 999 times in 1000, if 30% of tracks are */
    PF_RANSAC_SAMPLE = 8,
    PF_RANSAC_FEWEST = 2 * PF_RANSAC_SAMPLE, /* fewer tracks fit anything, and all are kept */
    PF_RANSAC_DRAWS = 16,                    /* for each track of a sample, to find a living one */
    PF_RANSAC_FULL_MARK = 1024,
    PF_RANSAC_THREADS = 256,
};

/* `before.x` is NaN for a track that takes no part. */
typedef struct pf_bearing_pair {
    pf_vector before;
    pf_vector after;
} pf_bearing_pair;

typedef struct pf_epipolar_model {
    pf_vector rows[3];
} pf_epipolar_model;

typedef struct pf_outlier_args {
    pf_step_header step;
    pf_view old_state;
    pf_view old_tracks;
    pf_view notes; /* optional */
    pf_view moved;
    pf_view pairs; /* without RANSAC this and the next two are left out */
    pf_view models;
    pf_view ballots; /* for each trial, its marks above the complement of its number; or 0 */
    pf_tracker_camera camera;
    float tolerance; /* in radians */
    int32_t seed;
} pf_outlier_args;

/* The parts of the second are the trials. */
void pf_screen_c(const void *arguments, int first, int end);
void pf_ransac_c(const void *arguments, int first, int end);
void pf_reject_c(const void *arguments, int first, int end);

PF_INLINE pf_bearing_pair *pf_pair_at(const pf_outlier_args *args, int index)
{
    return (pf_bearing_pair *)args->pairs.data + index;
}

PF_INLINE void pf_end_track(const pf_outlier_args *args, int index, int fate)
{
    const pf_flow_point lost = {pf_nan(), pf_nan(), fate};
    *(pf_flow_point *)pf_view_item(args->moved, index) = lost;
}

PF_INLINE void pf_screen_track(const pf_outlier_args *args, int index)
{
    if (args->notes.data && pf_note_at(args->notes, index)->is_removed)
        pf_end_track(args, index, PF_LOST_REMOVED);
    if (!args->pairs.data)
        return;

    const pf_point ends[2] = {pf_view_point(args->old_tracks, index),
                              pf_view_point(args->moved, index)};
    pf_bearing_pair pair = {pf_bearing_of(&args->camera.lens, ends[0]),
                            pf_bearing_of(&args->camera.lens, ends[1])};
    if (isnan(pair.after.x))
        pair.before.x = pf_nan();
    *pf_pair_at(args, index) = pair;
}

/* One trial ------------------------------------------------------------------------------------ */

PF_INLINE uint32_t pf_scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

/* The `member`th track of a trial's sample, for a list that is not empty. */
PF_INLINE pf_bearing_pair pf_draw_pair(const pf_outlier_args *args, int trial, int member)
{
    const uint64_t frame = ((const pf_tracker_state *)args->old_state.data)->frames;
    const uint32_t stream = pf_scramble(pf_scramble((uint32_t)args->seed) + (uint32_t)frame);
    const uint32_t first = (uint32_t)(trial * PF_RANSAC_SAMPLE + member) * PF_RANSAC_DRAWS;
    const uint32_t count = (uint32_t)pf_view_count(args->moved);
    pf_bearing_pair pair;
    int draws = 0;
    do {
        pair = *pf_pair_at(args, (int)(pf_scramble(stream + first + draws) % count));
    } while (isnan(pair.before.x) && ++draws < PF_RANSAC_DRAWS);
    return pair;
}

PF_INLINE float pf_model_dot(const pf_epipolar_model *a, const pf_epipolar_model *b)
{
    return pf_dot(a->rows[0], b->rows[0]) + pf_dot(a->rows[1], b->rows[1]) +
           pf_dot(a->rows[2], b->rows[2]);
}

/* Takes from `model` its part along `unit`. */
PF_INLINE void pf_project_out(pf_epipolar_model *model, const pf_epipolar_model *unit)
{
    const float part = pf_model_dot(model, unit);
    for (int i = 0; i < 3; i++)
        model->rows[i] = pf_add_scaled(model->rows[i], unit->rows[i], -part);
}

/* Each pair says that E is orthogonal to after * before'. Projecting all of those out of any matrix
 * leaves a solution. That needs no pivoting, and copes with pairs that say nothing new, as when the
 * camera stands still. */
PF_INLINE pf_epipolar_model pf_fit_model(const pf_bearing_pair sample[PF_RANSAC_SAMPLE])
{
    const pf_vector zero = {0, 0, 0};
    pf_epipolar_model model = {{{0.3F, -0.9F, 0.5F}, {0.8F, 0.1F, -0.7F}, {-0.4F, 0.6F, 0.2F}}};
    pf_epipolar_model units[PF_RANSAC_SAMPLE];
    PF_UNROLL_ON_GPU
    for (int i = 0; i < PF_RANSAC_SAMPLE; i++) {
        const pf_bearing_pair pair = sample[i];
        pf_epipolar_model own = {{pf_add_scaled(zero, pair.before, pair.after.x),
                                  pf_add_scaled(zero, pair.before, pair.after.y),
                                  pf_add_scaled(zero, pair.before, pair.after.z)}};
        PF_UNROLL_ON_GPU
        for (int earlier = 0; earlier < i; earlier++)
            pf_project_out(&own, &units[earlier]);

        const float length = sqrtf(pf_model_dot(&own, &own));
        for (int row = 0; row < 3; row++)
            units[i].rows[row] =
                length > 1e-5F ? pf_add_scaled(zero, own.rows[row], 1 / length) : zero;
        pf_project_out(&model, &units[i]);
    }

    /* Once more, for what rounding left. */
    PF_UNROLL_ON_GPU
    for (int i = 0; i < PF_RANSAC_SAMPLE; i++)
        pf_project_out(&model, &units[i]);
    return model;
}

/* Full marks on the epipolar lines, falling to 0 at the tolerance. 0 for NaN too. */
PF_INLINE int pf_mark_pair(const pf_epipolar_model *model, pf_bearing_pair pair, float tolerance)
{
    const pf_vector zero = {0, 0, 0};
    const pf_vector forward = pf_rotate(model->rows, pair.before);
    pf_vector backward = pf_add_scaled(zero, model->rows[0], pair.after.x);
    backward = pf_add_scaled(backward, model->rows[1], pair.after.y);
    backward = pf_add_scaled(backward, model->rows[2], pair.after.z);

    const float miss = pf_dot(forward, pair.after);
    const float scale = 0.5F * (pf_dot(forward, forward) + pf_dot(backward, backward));
    const float share = miss * miss / (scale * tolerance * tolerance);
    return share < 1 ? PF_RANSAC_FULL_MARK - (int)(share * PF_RANSAC_FULL_MARK) : 0;
}

PF_INLINE void pf_cast_ballot(const pf_outlier_args *args, int trial,
                              const pf_epipolar_model *model, int marks, int voters)
{
    const uint32_t ballot = (uint32_t)marks * PF_RANSAC_TRIALS + (PF_RANSAC_TRIALS - 1 - trial);
    ((pf_epipolar_model *)args->models.data)[trial] = *model;
    ((uint32_t *)args->ballots.data)[trial] = marks > 0 && voters >= PF_RANSAC_FEWEST ? ballot : 0;
}

/* `best` is the greatest of the ballots. */
PF_INLINE void pf_reject_if_outlier(const pf_outlier_args *args, uint32_t best, int index)
{
    const pf_epipolar_model *models = (const pf_epipolar_model *)args->models.data;
    const pf_epipolar_model *model = &models[PF_RANSAC_TRIALS - 1 - best % PF_RANSAC_TRIALS];
    const pf_bearing_pair pair = *pf_pair_at(args, index);
    if (best > 0 && !isnan(pair.before.x) && pf_mark_pair(model, pair, args->tolerance) == 0)
        pf_end_track(args, index, PF_LOST_OUTLIER);
}

#endif
