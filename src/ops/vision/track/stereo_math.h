/* Judging a stereo match by the rig's geometry. */
#ifndef PF_OPS_VISION_TRACK_STEREO_MATH_H
#define PF_OPS_VISION_TRACK_STEREO_MATH_H

#include "ops/vision/flow/flow_math.h"
#include "ops/vision/track/bearing_math.h"

typedef struct pf_stereo_rig {
    /* In a rectified pair a point moves `along` by `unit_disparity` over its depth. Without a
     * calibration, `unit_disparity` is 0. */
    int32_t is_rectified;
    pf_point along;
    float unit_disparity;

    pf_tracker_camera right;
    pf_vector rotation[3]; /* rows */
    pf_vector translation;
} pf_stereo_rig;

typedef struct pf_verdict {
    int fate;
    float depth;
} pf_verdict;

/* The direction from `from` to `to`, or zero if there is none. */
PF_INLINE pf_point pf_direction(pf_point from, pf_point to)
{
    const float length = sqrtf(pf_distance_squared(from, to));
    if (!(length > 0 && length < INFINITY))
        return pf_point_at(0, 0);
    return pf_point_at((to.x - from.x) / length, (to.y - from.y) / length);
}

/* The search starts where the right camera would see a point at infinity, and heads for where it
 * would see one at sixteen baselines. */
PF_INLINE pf_lk_guide pf_stereo_guide(const pf_stereo_rig *rig, const pf_track_point *left)
{
    const pf_vector ray = pf_rotate(rig->rotation, pf_load_vector(left->bearing));
    const float range = 16 * sqrtf(pf_dot(rig->translation, rig->translation));
    const pf_point far = pf_pixel_of(&rig->right.lens, ray);
    const pf_point near =
        pf_pixel_of(&rig->right.lens, pf_add_scaled(rig->translation, ray, range));
    const pf_lk_guide guide = {{far.x - left->x, far.y - left->y}, pf_direction(far, near)};
    return guide;
}

PF_INLINE pf_verdict pf_verdict_of(int fate, float depth)
{
    const pf_verdict verdict = {fate, depth};
    return verdict;
}

PF_INLINE pf_verdict pf_judge_rectified(const pf_stereo_rig *rig, pf_point left, pf_point right,
                                        float tolerance)
{
    const pf_point shift = pf_point_at(right.x - left.x, right.y - left.y);
    const float disparity = shift.x * rig->along.x + shift.y * rig->along.y;
    if (fabsf(shift.x * rig->along.y - shift.y * rig->along.x) > tolerance)
        return pf_verdict_of(PF_LOST_EPIPOLAR, pf_nan());
    if (disparity < -tolerance)
        return pf_verdict_of(PF_LOST_BEHIND, pf_nan());
    if (rig->unit_disparity == 0)
        return pf_verdict_of(PF_FOUND, pf_nan());
    return pf_verdict_of(PF_FOUND, disparity > 0 ? rig->unit_disparity / disparity : INFINITY);
}

/* Distances are in the right image's pixels, where the epipolar line may be a curve. `seen` is the
 * bearing of `right`. */
PF_INLINE pf_verdict pf_judge_match(const pf_stereo_rig *rig, const pf_track_point *left,
                                    pf_point right, pf_vector seen, float tolerance)
{
    if (rig->is_rectified)
        return pf_judge_rectified(rig, pf_point_at(left->x, left->y), right, tolerance);

    const pf_vector left_bearing = pf_load_vector(left->bearing);
    const pf_vector ray = pf_rotate(rig->rotation, left_bearing);
    const pf_vector normal = pf_cross(ray, rig->translation);
    const float normal_squared = pf_dot(normal, normal);

    /* A short piece of the curve, near the match. */
    const pf_vector start = pf_add_scaled(seen, normal, -pf_dot(seen, normal) / normal_squared);
    const pf_vector along = pf_cross(normal, start);
    const float piece = 0x1p-7F / sqrtf(normal_squared);
    const pf_point a = pf_pixel_of(&rig->right.lens, start);
    const pf_point b = pf_pixel_of(&rig->right.lens, pf_add_scaled(start, along, piece));

    const float length_squared = pf_distance_squared(a, b);
    const float aside = (right.x - a.x) * (b.y - a.y) - (right.y - a.y) * (b.x - a.x);
    if (!(aside * aside <= tolerance * tolerance * length_squared))
        return pf_verdict_of(PF_LOST_EPIPOLAR, pf_nan());

    /* The point is where the left ray meets the right one through the curve's nearest pixel. */
    const float ahead = (right.x - a.x) * (b.x - a.x) + (right.y - a.y) * (b.y - a.y);
    const pf_vector nearest = pf_add_scaled(start, along, piece * ahead / length_squared);
    const pf_vector parallax = pf_cross(ray, nearest);
    const float parallax_squared = pf_dot(parallax, parallax);
    const float range = pf_dot(pf_cross(nearest, rig->translation), parallax) / parallax_squared;
    if (range > 0 && range < INFINITY)
        return pf_verdict_of(PF_FOUND, range * left_bearing.z);

    /* Noise puts half of all very distant points just past infinity. */
    if (pf_distance_squared(right, pf_pixel_of(&rig->right.lens, ray)) <= tolerance * tolerance)
        return pf_verdict_of(PF_FOUND, INFINITY);
    return pf_verdict_of(PF_LOST_BEHIND, pf_nan());
}

#endif
