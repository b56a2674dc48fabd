/* The parts of a camera that many families write alike. Failures go to the fields. */
#ifndef PF_IO_CALIBRATION_PARTS_H
#define PF_IO_CALIBRATION_PARTS_H

#include "io/calibration/family.h"

/* The first of `keys` in the camera's own file, or else in any other. */
pf_field pf_find_in_any_file(const pf_camera_request *request, const char *const *keys);

/* Without the fields, these take the options' size. */
void pf_read_size(const pf_camera_request *request, const pf_field *size, pf_camera *camera);
void pf_read_sides(const pf_camera_request *request, const pf_field *width, const pf_field *height,
                   pf_camera *camera);

#define PF_LENS_NAMES "pinhole, equidistant, mei, double-sphere and extended-unified"

/* Knows every family's names for the lenses, in either case. */
bool pf_lens_named(const char *name, pf_lens *lens);

/* The lens that the options name, or else the field. */
pf_lens pf_read_lens(const pf_camera_request *request, const pf_field *model);

#define PF_MAX_COEFFICIENTS 14

/* How many of a lens's coefficients belong to its projection, and not to its distortion. */
int pf_leading_coefficient_count(pf_lens lens);

/* The lengths at which OpenCV's model has whole groups of terms. */
bool pf_is_pinhole_count(int count);

/* A list of coefficients for `camera->lens`, after any that the camera has already. */
void pf_read_coefficients(const pf_field *list, pf_camera *camera);

/* The same from one field for each. `keys` ends with NULL. */
void pf_read_named_coefficients(const pf_field *parent, const char *const *keys, pf_camera *camera);

/* OpenCV's way: the lens is named by `model`, or if that is absent implied by the list's length. */
void pf_read_distortion(const pf_camera_request *request, const pf_field *model,
                        const pf_field *list, pf_camera *camera);

/* fx, fy, cx and cy, from a 3x3 matrix or from the four fields with these keys. */
void pf_read_camera_matrix(const pf_field *matrix, pf_camera *camera);
void pf_read_named_intrinsics(const pf_field *parent, const char *const keys[4], pf_camera *camera);

/* The rectified camera that a 3x4 projection matrix describes, except for its size. */
void pf_read_projection(const pf_field *matrix, pf_placed_camera *placed);

/* The place of a real camera, from the rotation that rectifies it and the projection after that. */
pf_placement pf_read_unrectified_placement(const pf_field *rotation, const pf_field *projection);

#endif
