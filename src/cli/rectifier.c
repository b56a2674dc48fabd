#include "rectifier.h"

#include <string.h>

const char *const camera_names[2] = {"left", "right"};

const pf_camera *camera_of(const pf_calibration *calibration, int camera)
{
    return camera == 0 ? &calibration->rig.left : &calibration->rig.right;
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
