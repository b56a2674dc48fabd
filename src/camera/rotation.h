/* Rotations as 3x3 matrices, by rows. A result never shares memory with an argument. */
#ifndef PF_CAMERA_ROTATION_H
#define PF_CAMERA_ROTATION_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

static inline double pf_vector_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void pf_vector_cross(const double a[3], const double b[3], double product[3])
{
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline void pf_rotation_apply(const double rotation[9], const double v[3], double turned[3])
{
    for (size_t row = 0; row < 3; row++)
        turned[row] = pf_vector_dot(&rotation[3 * row], v);
}

static inline void pf_rotation_invert(const double rotation[9], double inverse[9])
{
    for (size_t row = 0; row < 3; row++) {
        for (size_t column = 0; column < 3; column++)
            inverse[3 * row + column] = rotation[3 * column + row];
    }
}

static inline void pf_rotation_compose(const double second[9], const double first[9],
                                       double both[9])
{
    double columns[9];
    pf_rotation_invert(first, columns);
    for (size_t row = 0; row < 3; row++)
        pf_rotation_apply(columns, &second[3 * row], &both[3 * row]);
}

/* Loose enough for a matrix that was typed with four decimals. */
static inline bool pf_rotation_is_valid(const double matrix[9])
{
    const double tolerance = 1e-3;
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = i; j < 3; j++) {
            const double expected = i == j ? 1 : 0;
            if (!(fabs(pf_vector_dot(&matrix[3 * i], &matrix[3 * j]) - expected) <= tolerance))
                return false;
        }
    }
    double normal[3];
    pf_vector_cross(&matrix[0], &matrix[3], normal);
    return pf_vector_dot(normal, &matrix[6]) > 0;
}

/* The rotation of the quaternion (w, axis), which may have any length but 0. */
static inline void pf_rotation_from_quaternion(double w, const double axis[3], double rotation[9])
{
    const double x = axis[0];
    const double y = axis[1];
    const double z = axis[2];
    const double scale = 2 / (w * w + pf_vector_dot(axis, axis));
    rotation[0] = 1 - scale * (y * y + z * z);
    rotation[1] = scale * (x * y - w * z);
    rotation[2] = scale * (x * z + w * y);
    rotation[3] = scale * (x * y + w * z);
    rotation[4] = 1 - scale * (x * x + z * z);
    rotation[5] = scale * (y * z - w * x);
    rotation[6] = scale * (x * z - w * y);
    rotation[7] = scale * (y * z + w * x);
    rotation[8] = 1 - scale * (x * x + y * y);
}

#endif
