/* Recognising each file's family, and joining the cameras into a rig. */
#include "camera/rotation.h"
#include "io/calibration/family.h"
#include "io/outputs.h"
#include "io/text.h"

static const pf_calibration_family *const families[] = {
    &pf_sensor_yaml_family,
};

void pf_calibration_defaults(pf_calibration_options *options, size_t size)
{
    memset(options, 0, size);
    options->size = (uint32_t)size;
}

pf_status pf_camera_set_add(pf_camera_set *set, const pf_placed_camera *placed, pf_error *error)
{
    if (set->count == 2)
        return pf_fail(error, PF_ERROR_INPUT, "%s: a third camera, but a rig has at most two",
                       placed->path);
    pf_error cause;
    if (pf_camera_check(&placed->camera, &cause) != PF_OK)
        return pf_fail(error, PF_ERROR_INPUT, "%s: %s", placed->path, cause.message);
    set->cameras[set->count++] = *placed;
    return PF_OK;
}

static pf_status read_by_family(const pf_calibration_file *file, pf_camera_set *set,
                                pf_error *error)
{
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        if (families[i]->recognises(file))
            return families[i]->read(file, set, error);
    }

    /* Most families are YAML, so a slip in its syntax is the likeliest cause. */
    const pf_error *syntax = &file->root.file->error;
    if (syntax->status != PF_OK)
        return pf_fail(error, syntax->status, "%s", syntax->message);
    return pf_fail(error, PF_ERROR_INPUT,
                   "%s: not a known kind of calibration; expected a EuRoC or Kimera sensor.yaml, "
                   "with `intrinsics` and `resolution`",
                   file->path);
}

static pf_status read_file(const char *path, const pf_calibration_options *options,
                           pf_camera_set *set, pf_error *error)
{
    char *text;
    pf_status status = pf_text_read(path, &text, error);
    if (status != PF_OK)
        return status;

    pf_yaml_file yaml;
    pf_yaml_parse(&yaml, path, text);
    const pf_calibration_file file = {path, text, pf_yaml_root(&yaml), options};
    status = read_by_family(&file, set, error);
    pf_yaml_free(&yaml);
    free(text);
    return status;
}

static pf_status join_pair(const pf_placed_camera *left, const pf_placed_camera *right, pf_rig *rig,
                           pf_error *error)
{
    const pf_placed_camera *unplaced = left->missing_pose ? left : right;
    if (unplaced->missing_pose)
        return pf_fail(error, PF_ERROR_INPUT, "%s: %s: missing, and a stereo pair needs it",
                       unplaced->path, unplaced->missing_pose);

    double to_right[9];
    double offset[3];
    pf_rotation_invert(right->rotation, to_right);
    for (int i = 0; i < 3; i++)
        offset[i] = left->translation[i] - right->translation[i];
    pf_rotation_compose(to_right, left->rotation, rig->rotation);
    pf_rotation_apply(to_right, offset, rig->translation);
    rig->right = right->camera;

    pf_error cause;
    if (pf_rig_check(rig, &cause) != PF_OK)
        return pf_fail(error, PF_ERROR_INPUT, "%s and %s: %s", left->path, right->path,
                       cause.message);
    return PF_OK;
}

pf_status pf_calibration_read(const char *const *paths, size_t count,
                              const pf_calibration_options *options, pf_calibration *calibration,
                              pf_error *error)
{
    if (count == 0)
        return pf_fail(error, PF_ERROR_ARGUMENT, "no calibration file was given");
    if (options && options->size < sizeof *options)
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the options' size is %u; fill them with pf_calibration_defaults",
                       options->size);
    pf_calibration_options defaults;
    pf_calibration_defaults(&defaults, sizeof defaults);

    pf_camera_set set = {0};
    pf_status status = PF_OK;
    for (size_t i = 0; i < count && status == PF_OK; i++)
        status = read_file(paths[i], options ? options : &defaults, &set, error);

    pf_calibration result = {.camera_count = set.count, .rig.left = set.cameras[0].camera};
    if (status == PF_OK && set.count == 2)
        status = join_pair(&set.cameras[0], &set.cameras[1], &result.rig, error);
    if (status == PF_OK)
        *calibration = result;
    return status;
}

pf_status pf_calibration_write(pf_outputs *outputs, const char *path,
                               const pf_calibration *calibration, int index, pf_error *error)
{
    if (index < 0 || index > 1 || index >= calibration->camera_count)
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s: there is no camera %d among %d", path, index,
                       calibration->camera_count);

    const pf_rig *rig = &calibration->rig;
    const bool is_pair = calibration->camera_count == 2;
    pf_error cause;
    if ((is_pair ? pf_rig_check(rig, &cause) : pf_camera_check(&rig->left, &cause)) != PF_OK)
        return pf_fail(error, cause.status, "%s: %s", path, cause.message);

    /* With the right camera as the body, the left one's pose is the rig's own numbers, unrounded.
     */
    pf_placed_camera placed = {
        .camera = index == 0 ? rig->left : rig->right,
        .rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1},
    };
    if (is_pair && index == 0) {
        memcpy(placed.rotation, rig->rotation, sizeof placed.rotation);
        memcpy(placed.translation, rig->translation, sizeof placed.translation);
    }
    return pf_outputs_write(outputs, path, pf_sensor_yaml_write, &placed, error);
}
