/* Where cameras are, relative to each other. */
#ifndef PF_IO_CALIBRATION_POSE_H
#define PF_IO_CALIBRATION_POSE_H

#include "io/calibration/field.h"

/* Takes a point p to rotation * p + translation. */
typedef struct pf_pose {
    double rotation[9];
    double translation[3];
} pf_pose;

pf_pose pf_pose_identity(void);
pf_pose pf_pose_compose(const pf_pose *second, const pf_pose *first);

/* A camera's place in a frame that its rig shares. Files state either direction, and their
 * rotations are rounded, so inverting twice would not give their numbers back. */
typedef struct pf_placement {
    pf_pose to_rig;
    pf_pose from_rig;
} pf_placement;

pf_placement pf_placement_to_rig(pf_pose to_rig);
pf_placement pf_placement_from_rig(pf_pose from_rig);

/* Fails if a field that only a pair needs is absent. */
void pf_require_for_pair(const pf_field *field);

/* A 4x4 matrix, or its upper three rows. */
pf_pose pf_read_pose(const pf_field *field);

/* A 3x3 matrix, or a rotation vector. */
void pf_read_rotation(const pf_field *field, double rotation[9]);

#endif
