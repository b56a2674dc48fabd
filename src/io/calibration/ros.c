/* ROS's camera_info: as YAML, as INI, or as the message that `rostopic echo` prints. A pair's rig
 * is implied by how each camera is rectified. */
#include "io/calibration/parts.h"

static pf_field matrix_of(const pf_field *entry)
{
    return pf_field_first_of(entry, PF_KEYS("camera_matrix", "camera matrix", "K", "k"));
}

static pf_field projection_of(const pf_field *entry)
{
    return pf_field_first_of(entry, PF_KEYS("projection_matrix", "projection", "P", "p"));
}

/* An INI file is a list of cameras. */
static pf_field entry_of(const pf_field *root, int index)
{
    return pf_field_item_count(root) > 0 ? pf_field_item(root, index) : *root;
}

static bool recognises(const pf_field *root)
{
    const pf_field entry = entry_of(root, 0);
    if (!matrix_of(&entry).node)
        return false;
    return pf_field_first_of(&entry, PF_KEYS("camera_name", "camera matrix", "binning_x")).node ||
           (projection_of(&entry).node && !pf_field_has(&entry, "T"));
}

static int count_cameras(const pf_field *root)
{
    return pf_field_item_count(root) > 0 ? pf_field_item_count(root) : 1;
}

static void read_camera(const pf_camera_request *request, pf_placed_camera *placed)
{
    const pf_field entry = entry_of(request->root, request->index);
    const pf_field width = pf_field_first_of(&entry, PF_KEYS("image_width", "width"));
    const pf_field height = pf_field_first_of(&entry, PF_KEYS("image_height", "height"));
    const pf_field projection = projection_of(&entry);
    pf_read_sides(request, &width, &height, &placed->camera);
    if (request->options->rectified) {
        pf_read_projection(&projection, placed);
        return;
    }

    const pf_field matrix = matrix_of(&entry);
    const pf_field model = pf_field_child(&entry, "distortion_model");
    const pf_field coefficients =
        pf_field_first_of(&entry, PF_KEYS("distortion_coefficients", "distortion", "D", "d"));
    const pf_field rotation =
        pf_field_first_of(&entry, PF_KEYS("rectification_matrix", "rectification", "R", "r"));
    pf_read_camera_matrix(&matrix, &placed->camera);
    pf_read_distortion(request, &model, &coefficients, &placed->camera);
    if (request->needs_pose)
        placed->placement = pf_read_unrectified_placement(&rotation, &projection);
}

const pf_family_reader pf_ros_reader = {
    .name = "ROS",
    .recognises = recognises,
    .count_cameras = count_cameras,
    .locate_camera = entry_of,
    .read = read_camera,
    .describes_rectified_images = true,
};
