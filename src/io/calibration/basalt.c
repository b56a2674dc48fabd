/* Basalt's JSON: lists with an item for each camera. */
#include "camera/rotation.h"
#include "io/calibration/parts.h"

static pf_field list_of(const pf_field *root, const char *key)
{
    const pf_field content = pf_field_child(root, "value0");
    return pf_field_child(&content, key);
}

static pf_field item_of(const pf_camera_request *request, const char *key)
{
    const pf_field list = list_of(request->root, key);
    return pf_field_item(&list, request->index);
}

static pf_field entry_of(const pf_field *root, int index)
{
    const pf_field list = list_of(root, "intrinsics");
    return pf_field_item(&list, index);
}

static bool recognises(const pf_field *root)
{
    return list_of(root, "intrinsics").node;
}

static int count_cameras(const pf_field *root)
{
    const pf_field list = list_of(root, "intrinsics");
    return pf_field_item_count(&list);
}

static void read_coefficients(const pf_field *values, pf_camera *camera)
{
    switch ((pf_lens)camera->lens) {
    case PF_LENS_PINHOLE:
        if (pf_field_has(values, "k1"))
            pf_read_named_coefficients(
                values, PF_KEYS("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"), camera);
        break;
    case PF_LENS_EQUIDISTANT:
        pf_read_named_coefficients(values, PF_KEYS("k1", "k2", "k3", "k4"), camera);
        break;
    case PF_LENS_MEI:
        pf_read_named_coefficients(values, PF_KEYS("xi", "k1", "k2", "p1", "p2"), camera);
        break;
    case PF_LENS_DOUBLE_SPHERE:
        pf_read_named_coefficients(values, PF_KEYS("xi", "alpha"), camera);
        break;
    case PF_LENS_EXTENDED_UNIFIED:
        pf_read_named_coefficients(values, PF_KEYS("alpha", "beta"), camera);
        break;
    }
}

static void read_lens(const pf_camera_request *request, const pf_field *entry, pf_camera *camera)
{
    const pf_field type = pf_field_child(entry, "camera_type");
    const pf_field values = pf_field_child(entry, "intrinsics");
    pf_read_named_intrinsics(&values, PF_KEYS("fx", "fy", "cx", "cy"), camera);

    /* Basalt's unified model is the extended one, with beta = 1. */
    if (!request->lens && type.node && strcmp(pf_field_word(&type), "ucm") == 0) {
        camera->lens = PF_LENS_EXTENDED_UNIFIED;
        pf_read_named_coefficients(&values, PF_KEYS("alpha"), camera);
        camera->distortion[camera->coefficient_count++] = 1;
        return;
    }
    camera->lens = (int32_t)pf_read_lens(request, &type);
    read_coefficients(&values, camera);
}

static pf_pose read_pose(const pf_field *field)
{
    pf_require_for_pair(field);
    pf_pose pose;
    pose.translation[0] = pf_field_number_at(field, "px");
    pose.translation[1] = pf_field_number_at(field, "py");
    pose.translation[2] = pf_field_number_at(field, "pz");

    double axis[3];
    axis[0] = pf_field_number_at(field, "qx");
    axis[1] = pf_field_number_at(field, "qy");
    axis[2] = pf_field_number_at(field, "qz");
    const double w = pf_field_number_at(field, "qw");
    if (fabs(w * w + pf_vector_dot(axis, axis) - 1) > 1e-3)
        pf_field_fail(field, "qx, qy, qz and qw are not a unit quaternion");
    pf_rotation_from_quaternion(w, axis, pose.rotation);
    return pose;
}

static void read_camera(const pf_camera_request *request, pf_placed_camera *placed)
{
    const pf_field entry = entry_of(request->root, request->index);
    const pf_field size = item_of(request, "resolution");
    const pf_field pose = item_of(request, "T_imu_cam");
    read_lens(request, &entry, &placed->camera);
    pf_read_size(request, &size, &placed->camera);
    if (request->needs_pose)
        placed->placement = pf_placement_to_rig(read_pose(&pose));
}

const pf_family_reader pf_basalt_reader = {
    .name = "Basalt",
    .recognises = recognises,
    .count_cameras = count_cameras,
    .locate_camera = entry_of,
    .read = read_camera,
};
