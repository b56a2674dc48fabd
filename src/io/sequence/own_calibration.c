#include "io/sequence/own_calibration.h"

#include "io/files.h"

static bool brings_calibration(const pf_recording *camera)
{
    return camera->is_from_dataset && pf_path_exists(camera->dataset.calibration);
}

static pf_status check_size(const pf_recording *recording, const pf_camera *camera, pf_error *error)
{
    const pf_image *shape = &recording->shape;
    if (camera->width == shape->width && camera->height == shape->height)
        return PF_OK;
    return pf_fail(error, PF_ERROR_INPUT, "%s: the image is %dx%d, but %s is for %dx%d",
                   pf_recording_name(recording, 0), shape->width, shape->height,
                   recording->dataset.calibration, camera->width, camera->height);
}

static pf_status read_and_check(const pf_recording *cameras, int count, bool is_rectified,
                                pf_calibration *calibration, pf_error *error)
{
    pf_calibration_options options;
    pf_calibration_defaults(&options, sizeof options);
    options.width = cameras[0].shape.width;
    options.height = cameras[0].shape.height;
    options.rectified = is_rectified;

    const bool is_one_file = cameras[0].dataset.number_in_file >= 0;
    const char *paths[2] = {NULL, NULL};
    for (int i = 0; i < count; i++) {
        paths[i] = cameras[i].dataset.calibration;
        if (is_one_file)
            options.chosen[options.chosen_count++] = cameras[i].dataset.number_in_file;
    }
    const size_t path_count = is_one_file ? 1 : (size_t)count;
    pf_status status = pf_calibration_read(paths, path_count, &options, calibration, error);
    if (status == PF_OK)
        status = check_size(&cameras[0], &calibration->rig.left, error);
    if (status == PF_OK && count == 2)
        status = check_size(&cameras[1], &calibration->rig.right, error);
    return status;
}

/* Going on without a calibration would take raw images for rectified ones. */
static pf_status check_pair(const pf_recording cameras[2], pf_error *error)
{
    for (int i = 0; i < 2; i++) {
        if (!brings_calibration(&cameras[i]))
            return pf_fail(error, PF_ERROR_INPUT,
                           "%s: its camera has no sensor.yaml, although the other one has %s",
                           pf_recording_name(&cameras[i], 0), cameras[1 - i].dataset.calibration);
    }

    const pf_dataset_camera *left = &cameras[0].dataset;
    const pf_dataset_camera *right = &cameras[1].dataset;
    const bool are_alone = left->number_in_file < 0 && right->number_in_file < 0;
    if (!are_alone && !pf_path_is_same_file(left->calibration, right->calibration))
        return pf_fail(error, PF_ERROR_INPUT, "%s and %s do not describe one rig",
                       left->calibration, right->calibration);
    return PF_OK;
}

pf_status pf_read_own_calibration(const pf_recording *cameras, int count,
                                  pf_calibration *calibration, pf_error *error)
{
    if (!brings_calibration(&cameras[0]) && !brings_calibration(&cameras[count - 1]))
        return PF_OK;
    if (count == 2 && check_pair(cameras, error) != PF_OK)
        return PF_ERROR_INPUT;

    /* KITTI's "sync" drives are rectified and its "extract" drives are not. Folders get renamed,
     * but the two differ in size. */
    const pf_layout layout = cameras[0].dataset.layout;
    const pf_status status =
        read_and_check(cameras, count, layout != PF_LAYOUT_EUROC, calibration, error);
    pf_error ignored;
    if (status != PF_OK && layout == PF_LAYOUT_KITTI_RAW &&
        read_and_check(cameras, count, false, calibration, &ignored) == PF_OK)
        return PF_OK;
    return status;
}
