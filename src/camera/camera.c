/* Checking cameras and rigs, and the public way to their lenses. */
#include "camera/lens_math.h"
#include "camera/rotation.h"

/* Half of a right angle: far more than any Scheimpflug mount tilts. */
#define MAX_TILT (PF_PI / 4)

static int coefficient_limit(pf_lens lens)
{
    switch (lens) {
    case PF_LENS_PINHOLE:
        return 14;
    case PF_LENS_EQUIDISTANT:
        return 4;
    }
    return 0;
}

static pf_status check_distortion(const pf_camera *camera, pf_error *error)
{
    const int limit = coefficient_limit((pf_lens)camera->lens);
    if (limit == 0)
        return pf_fail(error, PF_ERROR_ARGUMENT, "lens %d is no pf_lens", camera->lens);
    if (camera->coefficient_count < 0 || camera->coefficient_count > limit)
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "coefficient_count is %d, but this lens has 0 to %d coefficients",
                       camera->coefficient_count, limit);

    const int capacity = sizeof camera->distortion / sizeof camera->distortion[0];
    for (int i = 0; i < capacity; i++) {
        const double value = camera->distortion[i];
        if (!isfinite(value))
            return pf_fail(error, PF_ERROR_ARGUMENT, "distortion[%d] is not finite", i);
        if (i >= limit && value != 0)
            return pf_fail(error, PF_ERROR_ARGUMENT,
                           "distortion[%d] is %g, but this lens has only %d coefficients", i, value,
                           limit);
        if (i >= PF_LENS_COEFFICIENTS && fabs(value) > MAX_TILT)
            return pf_fail(error, PF_ERROR_ARGUMENT,
                           "distortion[%d] tilts the sensor by %g radians, more than 45 degrees", i,
                           value);
    }
    return PF_OK;
}

static bool is_side(int32_t length)
{
    return length >= 1 && length <= PF_MAX_IMAGE_SIDE;
}

pf_status pf_camera_check(const pf_camera *camera, pf_error *error)
{
    if (!camera)
        return pf_fail(error, PF_ERROR_ARGUMENT, "the camera is NULL");
    if (!is_side(camera->width) || !is_side(camera->height))
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the image size is %dx%d, but each side must be 1 to %d", camera->width,
                       camera->height, PF_MAX_IMAGE_SIDE);
    if (!(isfinite(camera->fx) && camera->fx > 0 && isfinite(camera->fy) && camera->fy > 0))
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the focal lengths fx = %g and fy = %g must be positive and finite",
                       camera->fx, camera->fy);
    if (!isfinite(camera->cx) || !isfinite(camera->cy))
        return pf_fail(error, PF_ERROR_ARGUMENT, "the principal point (%g, %g) must be finite",
                       camera->cx, camera->cy);
    return check_distortion(camera, error);
}

pf_status pf_rig_check(const pf_rig *rig, pf_error *error)
{
    if (!rig)
        return pf_fail(error, PF_ERROR_ARGUMENT, "the rig is NULL");

    pf_error cause;
    if (pf_camera_check(&rig->left, &cause) != PF_OK)
        return pf_fail(error, cause.status, "left camera: %s", cause.message);
    if (pf_camera_check(&rig->right, &cause) != PF_OK)
        return pf_fail(error, cause.status, "right camera: %s", cause.message);
    if (!pf_rotation_is_valid(rig->rotation))
        return pf_fail(error, PF_ERROR_ARGUMENT, "the rig's rotation is not a rotation matrix");

    const double baseline_squared = pf_vector_dot(rig->translation, rig->translation);
    if (!isfinite(baseline_squared))
        return pf_fail(error, PF_ERROR_ARGUMENT, "the rig's translation is not finite");
    if (baseline_squared == 0)
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the baseline is 0: both cameras are in the same place");
    return PF_OK;
}

bool pf_camera_project(const pf_camera *camera, const double point[3], double pixel[2])
{
    pf_lens_model model;
    pf_lens_prepare(camera, &model);
    return pf_lens_project(&model, point, pixel);
}

bool pf_camera_unproject(const pf_camera *camera, const double pixel[2], double bearing[3])
{
    pf_lens_model model;
    pf_lens_prepare(camera, &model);
    return pf_lens_unproject(&model, pixel, bearing);
}
