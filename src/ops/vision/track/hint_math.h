/* What the caller knows about a frame: how the camera turned, where tracks went, and which are to
 * end. Reading notes each hint beside its track; predicting then says where each search starts. */
#ifndef PF_OPS_VISION_TRACK_HINT_MATH_H
#define PF_OPS_VISION_TRACK_HINT_MATH_H

#include "ops/vision/track/track_math.h"

/* All zero when a frame starts. */
typedef struct pf_track_note {
    uint32_t prediction; /* its index plus one */
    uint32_t is_removed;
} pf_track_note;

/* Each of the three lists of hints may be left out. */
typedef struct pf_hint_args {
    pf_step_header step;
    pf_view old_tracks;
    pf_view rotation;
    pf_view predictions;
    pf_view removals;
    pf_view notes;
    pf_view guides;
    pf_tracker_camera camera;
} pf_hint_args;

void pf_read_hints_c(const void *arguments, int first, int end);
void pf_predict_c(const void *arguments, int first, int end);

PF_INLINE int pf_count_if_present(pf_view list)
{
    return list.data ? pf_view_count(list) : 0;
}

PF_INLINE pf_track_note *pf_note_at(pf_view notes, int track)
{
    return (pf_track_note *)notes.data + track;
}

/* NULL for an id that no track has. Tracks are in order of id. */
PF_INLINE pf_track_note *pf_note_of(const pf_hint_args *args, uint64_t id)
{
    const int count = pf_view_count(args->old_tracks);
    int low = 0;
    for (int high = count; low < high;) {
        const int middle = (low + high) / 2;
        if (pf_track_at(args->old_tracks, middle)->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_there = low < count && pf_track_at(args->old_tracks, low)->id == id;
    return is_there ? pf_note_at(args->notes, low) : NULL;
}

/* Hints come in rising order on the CPU, and in any order on the GPU. */
PF_INLINE void pf_raise_note(uint32_t *field, uint32_t value)
{
#ifdef __CUDA_ARCH__
    atomicMax(field, value);
#else
    *field = value;
#endif
}

PF_INLINE int pf_count_hints(const pf_hint_args *args)
{
    return pf_max(pf_count_if_present(args->predictions), pf_count_if_present(args->removals));
}

/* A hint that is no number, as from a filter that has diverged, must not cost the track. */
PF_INLINE void pf_read_hint(const pf_hint_args *args, int index)
{
    if (index < pf_count_if_present(args->predictions)) {
        const pf_prediction *hint = (const pf_prediction *)pf_view_item(args->predictions, index);
        pf_track_note *note = pf_note_of(args, hint->id);
        if (note && isfinite(hint->x) && isfinite(hint->y))
            pf_raise_note(&note->prediction, (uint32_t)index + 1);
    }
    if (index < pf_count_if_present(args->removals)) {
        pf_track_note *note =
            pf_note_of(args, *(const uint64_t *)pf_view_item(args->removals, index));
        if (note)
            pf_raise_note(&note->is_removed, 1);
    }
}

PF_INLINE pf_point pf_expected_position(const pf_hint_args *args, int index)
{
    const uint32_t prediction = args->notes.data ? pf_note_at(args->notes, index)->prediction : 0;
    if (prediction)
        return pf_view_point(args->predictions, (int)prediction - 1);

    const pf_track_point *track = pf_track_at(args->old_tracks, index);
    if (pf_count_if_present(args->rotation) == 0)
        return pf_point_at(track->x, track->y);
    const double *matrix = ((const pf_rotation *)pf_view_item(args->rotation, 0))->matrix;
    const pf_vector rows[3] = {pf_narrow_vector(matrix), pf_narrow_vector(matrix + 3),
                               pf_narrow_vector(matrix + 6)};
    const pf_vector turned = pf_rotate(rows, pf_load_vector(track->bearing));
    if (!isfinite(pf_dot(turned, turned)))
        return pf_point_at(track->x, track->y);
    return pf_pixel_of(&args->camera.lens, turned);
}

PF_INLINE void pf_predict_track(const pf_hint_args *args, int index)
{
    const pf_point last = pf_view_point(args->old_tracks, index);
    const pf_point expected = pf_expected_position(args, index);
    const pf_lk_guide guide = {{expected.x - last.x, expected.y - last.y}, {0, 0}};
    *(pf_lk_guide *)pf_view_item(args->guides, index) = guide;
}

#endif
