/* Between pixels and directions. Floats, because small GPUs are slow at doubles. */
#ifndef PF_OPS_VISION_TRACK_BEARING_MATH_H
#define PF_OPS_VISION_TRACK_BEARING_MATH_H

#define PF_LENS_FLOAT
#include "camera/lens_math.h"
#include "ops/vision/pixel_math.h"

typedef struct pf_vector {
    float x;
    float y;
    float z;
} pf_vector;

PF_INLINE float pf_dot(pf_vector a, pf_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PF_INLINE pf_vector pf_cross(pf_vector a, pf_vector b)
{
    const pf_vector cross = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    return cross;
}

PF_INLINE pf_vector pf_add_scaled(pf_vector a, pf_vector b, float scale)
{
    const pf_vector sum = {a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
    return sum;
}

PF_INLINE pf_vector pf_rotate(const pf_vector rows[3], pf_vector v)
{
    const pf_vector turned = {pf_dot(rows[0], v), pf_dot(rows[1], v), pf_dot(rows[2], v)};
    return turned;
}

/* These two give NaN where the lens model does not hold, and NaN fails every later test. */
PF_INLINE pf_vector pf_bearing_of(const pf_lens_model *lens, pf_point point)
{
    const float pixel[2] = {point.x, point.y};
    float bearing[3];
    if (!pf_lens_unproject(lens, pixel, bearing))
        bearing[0] = bearing[1] = bearing[2] = pf_nan();
    const pf_vector result = {bearing[0], bearing[1], bearing[2]};
    return result;
}

PF_INLINE pf_point pf_pixel_of(const pf_lens_model *lens, pf_vector direction)
{
    const float point[3] = {direction.x, direction.y, direction.z};
    float pixel[2];
    if (!pf_lens_project(lens, point, pixel))
        return pf_point_at(pf_nan(), pf_nan());
    return pf_point_at(pixel[0], pixel[1]);
}

PF_INLINE pf_vector pf_load_vector(const float values[3])
{
    const pf_vector vector = {values[0], values[1], values[2]};
    return vector;
}

PF_INLINE void pf_store_vector(float values[3], pf_vector vector)
{
    values[0] = vector.x;
    values[1] = vector.y;
    values[2] = vector.z;
}

PF_INLINE pf_vector pf_narrow_vector(const double values[3])
{
    const pf_vector vector = {(float)values[0], (float)values[1], (float)values[2]};
    return vector;
}

/* Without a calibration, the lens is a pinhole of a likely focal length. */
typedef struct pf_tracker_camera {
    int32_t is_known;
    pf_lens_model lens;
} pf_tracker_camera;

/* The bearing that a track reports. */
PF_INLINE pf_vector pf_known_bearing(const pf_tracker_camera *camera, pf_point point)
{
    const pf_vector unknown = {pf_nan(), pf_nan(), pf_nan()};
    return camera->is_known ? pf_bearing_of(&camera->lens, point) : unknown;
}

#endif
