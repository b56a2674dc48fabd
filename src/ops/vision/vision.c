#include "ops/vision/vision.h"

const char *pf_fate_name(int fate)
{
    static const char *const names[] = {
        [PF_FOUND] = "found",
        [PF_LOST_INVALID] = "invalid",
        [PF_LOST_OUTSIDE] = "outside",
        [PF_LOST_FLAT] = "flat",
        [PF_LOST_BACKWARD] = "backward",
        [PF_LOST_MASKED] = "masked",
        [PF_LOST_CROWDED] = "crowded",
        [PF_LOST_EPIPOLAR] = "epipolar",
        [PF_LOST_BEHIND] = "behind",
        [PF_NOT_TRIED] = "not-tried",
        [PF_LOST_REMOVED] = "removed",
        [PF_LOST_OUTLIER] = "outlier",
    };
    return fate >= 0 && (size_t)fate < PF_COUNT(names) ? names[fate] : "unknown";
}

pf_status pf_require_gray(pf_type type, const char *role, pf_error *error)
{
    if (type.kind != PF_KIND_IMAGE)
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s is not an image", role);
    if (type.format != PF_GRAY8)
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s is %s, but must be gray8", role,
                       pf_format_name(type.format));
    return PF_OK;
}

pf_status pf_require_gray_like(pf_type type, const char *role, pf_type model, pf_error *error)
{
    const pf_status status = pf_require_gray(type, role, error);
    if (status == PF_OK && (type.width != model.width || type.height != model.height))
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s is %dx%d, but must be %dx%d", role, type.width,
                       type.height, model.width, model.height);
    return status;
}

pf_status pf_require_camera_size(pf_type image, const char *role, const pf_camera *camera,
                                 pf_error *error)
{
    if (image.width == camera->width && image.height == camera->height)
        return PF_OK;
    return pf_fail(error, PF_ERROR_ARGUMENT, "%s is %dx%d, but its calibration is for %dx%d", role,
                   image.width, image.height, camera->width, camera->height);
}
