#include "io/calibration/pose.h"

#include "camera/rotation.h"

pf_pose pf_pose_identity(void)
{
    return (pf_pose){.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};
}

pf_pose pf_pose_compose(const pf_pose *second, const pf_pose *first)
{
    pf_pose both;
    pf_rotation_compose(second->rotation, first->rotation, both.rotation);
    pf_rotation_apply(second->rotation, first->translation, both.translation);
    for (int i = 0; i < 3; i++)
        both.translation[i] += second->translation[i];
    return both;
}

static pf_pose invert(const pf_pose *pose)
{
    pf_pose inverse;
    pf_rotation_invert(pose->rotation, inverse.rotation);
    pf_rotation_apply(inverse.rotation, pose->translation, inverse.translation);
    for (int i = 0; i < 3; i++)
        inverse.translation[i] = -inverse.translation[i];
    return inverse;
}

pf_placement pf_placement_to_rig(pf_pose to_rig)
{
    return (pf_placement){.to_rig = to_rig, .from_rig = invert(&to_rig)};
}

pf_placement pf_placement_from_rig(pf_pose from_rig)
{
    return (pf_placement){.to_rig = invert(&from_rig), .from_rig = from_rig};
}

void pf_require_for_pair(const pf_field *field)
{
    if (!field->node)
        pf_field_fail(field, "missing, and a stereo pair needs it");
}

pf_pose pf_read_pose(const pf_field *field)
{
    pf_require_for_pair(field);
    double matrix[16];
    const int count = pf_field_count_numbers(field) == 12 ? 12 : 16;
    pf_field_numbers(field, matrix, count, count);
    if (count == 16 && (matrix[12] != 0 || matrix[13] != 0 || matrix[14] != 0 || matrix[15] != 1))
        pf_field_fail(field, "the last row must be 0, 0, 0, 1; the matrix is written by rows");

    pf_pose pose;
    for (size_t row = 0; row < 3; row++) {
        memcpy(&pose.rotation[3 * row], &matrix[4 * row], 3 * sizeof(double));
        pose.translation[row] = matrix[4 * row + 3];
    }
    if (!pf_rotation_is_valid(pose.rotation))
        pf_field_fail(field, "the upper left 3x3 is not a rotation matrix");
    return pose;
}

static void rotation_from_vector(const double vector[3], double rotation[9])
{
    const double angle = sqrt(pf_vector_dot(vector, vector));
    const double scale = angle > 0 ? sin(angle / 2) / angle : 0;
    const double axis[3] = {vector[0] * scale, vector[1] * scale, vector[2] * scale};
    pf_rotation_from_quaternion(cos(angle / 2), axis, rotation);
}

void pf_read_rotation(const pf_field *field, double rotation[9])
{
    pf_require_for_pair(field);
    double numbers[9];
    const int count = pf_field_numbers(field, numbers, 3, 9);
    if (count == 3)
        rotation_from_vector(numbers, rotation);
    else
        memcpy(rotation, numbers, sizeof numbers);
    if ((count != 3 && count != 9) || !pf_rotation_is_valid(rotation))
        pf_field_fail(field, "is neither a rotation matrix nor a rotation vector");
}
