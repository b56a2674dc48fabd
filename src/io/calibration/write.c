/* Writes a camera as EuRoC's sensor.yaml, with Kalibr's words for the lenses that EuRoC lacks. */
#include "io/calibration/parts.h"
#include "io/outputs.h"
#include "io/text.h"

static const struct {
    const char *projection;
    const char *leading_names;
    const char *distortion;
} lens_words[] = {
    [PF_LENS_PINHOLE] = {"pinhole", "", "radial-tangential"},
    [PF_LENS_EQUIDISTANT] = {"pinhole", "", "equidistant"},
    [PF_LENS_MEI] = {"omni", "xi, ", "radial-tangential"},
    [PF_LENS_DOUBLE_SPHERE] = {"ds", "xi, alpha, ", "none"},
    [PF_LENS_EXTENDED_UNIFIED] = {"eucm", "alpha, beta, ", "none"},
};

static void write_numbers(FILE *file, const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%s", i > 0 ? ", " : "", pf_text_from_double(numbers[i]).text);
}

static void write_pose(FILE *file, const pf_pose *pose)
{
    fputs("T_BS:\n  cols: 4\n  rows: 4\n  data: [", file);
    for (size_t row = 0; row < 3; row++) {
        write_numbers(file, &pose->rotation[3 * row], 3);
        fprintf(file, ", %s,\n         ", pf_text_from_double(pose->translation[row]).text);
    }
    fputs("0.0, 0.0, 0.0, 1.0]\n", file);
}

/* The shortest list that readers accept and that loses nothing. */
static int distortion_count(const pf_camera *camera)
{
    if (camera->lens != PF_LENS_PINHOLE)
        return camera->lens == PF_LENS_EQUIDISTANT || camera->lens == PF_LENS_MEI ? 4 : 0;

    int count = PF_MAX_COEFFICIENTS;
    while (count > camera->coefficient_count && camera->distortion[count - 1] == 0)
        count--;
    while (!pf_is_pinhole_count(count))
        count++;
    return count;
}

static pf_status write_sensor(FILE *file, const void *content, pf_error *error)
{
    (void)error;
    const pf_placed_camera *placed = content;
    const pf_camera *camera = &placed->camera;
    const double intrinsics[4] = {camera->fx, camera->fy, camera->cx, camera->cy};
    const int leading = pf_leading_coefficient_count((pf_lens)camera->lens);

    fputs("sensor_type: camera\n\n# From the camera's frame to the body's.\n", file);
    write_pose(file, &placed->placement.to_rig);
    fprintf(file, "\nresolution: [%d, %d]\n", camera->width, camera->height);
    fprintf(file, "camera_model: %s\nintrinsics: [", lens_words[camera->lens].projection);
    write_numbers(file, camera->distortion, leading);
    fputs(leading > 0 ? ", " : "", file);
    write_numbers(file, intrinsics, 4);
    fprintf(file, "] # %sfx, fy, cx, cy\n", lens_words[camera->lens].leading_names);
    fprintf(file, "distortion_model: %s\n", lens_words[camera->lens].distortion);
    fputs("distortion_coefficients: [", file);
    write_numbers(file, camera->distortion + leading, distortion_count(camera));
    fputs("]\n", file);
    return PF_OK;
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

    /* With the right camera as the body, the left one's pose is the rig's own, unrounded. */
    pf_pose to_body = pf_pose_identity();
    if (is_pair && index == 0) {
        memcpy(to_body.rotation, rig->rotation, sizeof to_body.rotation);
        memcpy(to_body.translation, rig->translation, sizeof to_body.translation);
    }
    const pf_placed_camera placed = {index == 0 ? rig->left : rig->right,
                                     pf_placement_to_rig(to_body)};
    return pf_outputs_write(outputs, path, write_sensor, &placed, error);
}
