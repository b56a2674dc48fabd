/* OpenCV's FileStorage. It has no fixed keys, so these are the ones that OpenCV's samples and their
 * many copies use. A rig may be spread over files, in any order. */
#include "io/calibration/parts.h"

static const char *const *const matrix_keys[] = {
    PF_KEYS("M1", "K1", "CM1", "cameraMatrix1", "camera_matrix_1", "cameraMatrixL", "K_left",
            "camera_matrix_left", "left_camera_matrix"),
    PF_KEYS("M2", "K2", "CM2", "cameraMatrix2", "camera_matrix_2", "cameraMatrixR", "K_right",
            "camera_matrix_right", "right_camera_matrix"),
};
static const char *const *const distortion_keys[] = {
    PF_KEYS("D1", "distCoeffs1", "distortion_coefficients_1", "distCoeffsL", "D_left",
            "dist_coeffs_left", "distortion_coefficients_left", "left_distortion_coefficients"),
    PF_KEYS("D2", "distCoeffs2", "distortion_coefficients_2", "distCoeffsR", "D_right",
            "dist_coeffs_right", "distortion_coefficients_right", "right_distortion_coefficients"),
};

/* For a file with one camera, which does not say its side. */
static const char *const *const lone_matrix_keys =
    PF_KEYS("camera_matrix", "cameraMatrix", "Camera_Matrix", "CameraMatrix", "K", "M", "mtx");
static const char *const *const lone_distortion_keys =
    PF_KEYS("distortion_coefficients", "distCoeffs", "Distortion_Coefficients", "dist_coeffs",
            "dist_coeff", "DistCoeffs", "D", "dist");

static const char *const *const rotation_keys = PF_KEYS("R", "rotation_matrix", "rotation");
static const char *const *const translation_keys =
    PF_KEYS("T", "translation_vector", "translation");

static bool has_any(const pf_field *root, const char *const *keys)
{
    return pf_field_first_of(root, keys).node;
}

static int count_cameras(const pf_field *root)
{
    const int sided = has_any(root, matrix_keys[0]) + has_any(root, matrix_keys[1]);
    return sided > 0 ? sided : has_any(root, lone_matrix_keys);
}

static bool recognises(const pf_field *root)
{
    return count_cameras(root) > 0 ||
           (has_any(root, rotation_keys) && has_any(root, translation_keys));
}

static void read_size(const pf_camera_request *request, pf_camera *camera)
{
    const pf_field size =
        pf_find_in_any_file(request, PF_KEYS("imageSize", "image_size", "cameraResolution"));
    const pf_field width =
        pf_find_in_any_file(request, PF_KEYS("image_width", "image_Width", "imageWidth", "width"));
    const pf_field height = pf_find_in_any_file(
        request, PF_KEYS("image_height", "image_Height", "imageHeight", "height"));
    if (size.node)
        pf_read_size(request, &size, camera);
    else
        pf_read_sides(request, &width, &height, camera);
}

static void read_distortion(const pf_camera_request *request, const pf_field *coefficients,
                            pf_camera *camera)
{
    const pf_field *root = request->root;
    const pf_field fisheye = pf_field_child(root, "fisheye_model");
    const pf_field xi = pf_field_has(root, "xi")
                            ? pf_field_child(root, "xi")
                            : pf_field_numbered(root, "xi", 1, request->side + 1);
    const pf_field model = pf_field_child(root, "distortion_model");

    if (xi.node && (!request->lens || *request->lens == PF_LENS_MEI)) {
        camera->lens = PF_LENS_MEI;
        camera->coefficient_count = pf_field_numbers(&xi, camera->distortion, 1, 1);
        pf_read_coefficients(coefficients, camera);
    } else if (fisheye.node && !request->lens) {
        camera->lens = pf_field_number(&fisheye) != 0 ? PF_LENS_EQUIDISTANT : PF_LENS_PINHOLE;
        pf_read_coefficients(coefficients, camera);
    } else {
        pf_read_distortion(request, &model, coefficients, camera);
    }
}

static bool states_pose(const pf_camera_request *request)
{
    return pf_find_in_any_file(request, rotation_keys).node ||
           pf_find_in_any_file(request, translation_keys).node;
}

/* R and T lead from the first camera to the second, as stereoCalibrate gives them. */
static pf_placement read_second_placement(const pf_camera_request *request)
{
    const pf_field rotation = pf_find_in_any_file(request, rotation_keys);
    const pf_field translation = pf_find_in_any_file(request, translation_keys);
    if (!rotation.node)
        pf_field_fail(&rotation, "missing, and a stereo pair needs it; add the file with R and T, "
                                 "or take one camera with --cameras 0");

    pf_pose from_first;
    pf_read_rotation(&rotation, from_first.rotation);
    pf_require_for_pair(&translation);
    pf_field_numbers(&translation, from_first.translation, 3, 3);
    return pf_placement_from_rig(from_first);
}

static void read_camera(const pf_camera_request *request, pf_placed_camera *placed)
{
    const int side = request->side;
    if (request->options->rectified) {
        const pf_field projection = pf_find_in_any_file(request, PF_KEYS(side == 0 ? "P1" : "P2"));
        pf_read_projection(&projection, placed);
        read_size(request, &placed->camera);
        return;
    }

    const pf_field *root = request->root;
    const bool is_lone = !has_any(root, matrix_keys[0]) && !has_any(root, matrix_keys[1]);
    const pf_field matrix = is_lone ? pf_field_first_of(root, lone_matrix_keys)
                                    : pf_find_in_any_file(request, matrix_keys[side]);
    const pf_field coefficients = is_lone ? pf_field_first_of(root, lone_distortion_keys)
                                          : pf_find_in_any_file(request, distortion_keys[side]);
    pf_read_camera_matrix(&matrix, &placed->camera);
    read_size(request, &placed->camera);
    read_distortion(request, &coefficients, &placed->camera);
    if (request->needs_pose && side == 1)
        placed->placement = read_second_placement(request);
}

const pf_family_reader pf_opencv_reader = {
    .name = "OpenCV",
    .recognises = recognises,
    .count_cameras = count_cameras,
    .read = read_camera,
    .states_pose = states_pose,
    .describes_rectified_images = true,
    .without_cameras = "M1: missing; add the file with the intrinsics",
};
