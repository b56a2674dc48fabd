#include "rectifier.h"

#include <string.h>

const char *const camera_names[2] = {"left", "right"};

const pf_camera *camera_of(const pf_calibration *calibration, int camera)
{
    return camera == 0 ? &calibration->rig.left : &calibration->rig.right;
}

pf_status calibration_fit(pf_calibration *calibration, const pf_image *images, int count,
                          pf_error *error)
{
    if (calibration->camera_count < count) {
        return pf_fail(error, PF_ERROR_INPUT,
                       "the images are stereo, but the calibration has one camera; "
                       "give the right camera's file with a second --calib");
    }
    calibration->camera_count = count;

    for (int i = 0; i < count; i++) {
        const pf_camera *camera = camera_of(calibration, i);
        if (images[i].width != camera->width || images[i].height != camera->height) {
            return pf_fail(
                error, PF_ERROR_INPUT, "the %s image is %dx%d, but its calibration is for %dx%d",
                camera_names[i], images[i].width, images[i].height, camera->width, camera->height);
        }
    }
    return PF_OK;
}

pf_status rectifier_plan(rectifier *plan, const pf_calibration *raw,
                         const pf_rectification_options *options, pf_error *error)
{
    *plan = (rectifier){
        .raw = *raw,
        .rectified.camera_count = raw->camera_count,
        .rotations[0] = {1, 0, 0, 0, 1, 0, 0, 0, 1},
    };
    if (raw->camera_count == 1)
        return pf_camera_rectify(&raw->rig.left, options, &plan->rectified.rig.left, error);

    pf_rectification stereo;
    pf_status status = pf_rig_rectify(&raw->rig, options, &stereo, error);
    if (status != PF_OK)
        return status;
    plan->rectified.rig = stereo.rig;
    memcpy(plan->rotations[0], stereo.left_rotation, sizeof stereo.left_rotation);
    memcpy(plan->rotations[1], stereo.right_rotation, sizeof stereo.right_rotation);
    return PF_OK;
}

pf_value rectifier_apply(const rectifier *plan, pf_graph *graph, int camera, pf_value image,
                         const pf_remap_options *options)
{
    return pf_rectify(graph, image, camera_of(&plan->raw, camera), plan->rotations[camera],
                      camera_of(&plan->rectified, camera), options);
}
