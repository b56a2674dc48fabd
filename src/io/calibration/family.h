/* What each family of calibration files provides. Add one to the table in calibration.c. */
#ifndef PF_IO_CALIBRATION_FAMILY_H
#define PF_IO_CALIBRATION_FAMILY_H

#include "io/calibration/yaml_file.h"

#include <perframe/io.h>

typedef struct pf_calibration_file {
    const char *path;
    const char *text;
    pf_yaml_field root; /* has no node if the text is not YAML */
    const pf_calibration_options *options;
} pf_calibration_file;

/* A camera, and its place in a frame that the files of one rig share. */
typedef struct pf_placed_camera {
    const char *path;
    pf_camera camera;
    const char *missing_pose; /* the field that would have placed it, or NULL if it is placed */
    double rotation[9];       /* from the camera's frame to the shared one */
    double translation[3];
} pf_placed_camera;

typedef struct pf_camera_set {
    pf_placed_camera cameras[2];
    int count;
} pf_camera_set;

/* Checks the camera, and that the set has room for it. */
pf_status pf_camera_set_add(pf_camera_set *set, const pf_placed_camera *placed, pf_error *error);

typedef struct pf_calibration_family {
    bool (*recognises)(const pf_calibration_file *file);
    pf_status (*read)(const pf_calibration_file *file, pf_camera_set *set, pf_error *error);
} pf_calibration_family;

extern const pf_calibration_family pf_sensor_yaml_family;

/* A pf_file_writer for a pf_placed_camera. */
pf_status pf_sensor_yaml_write(FILE *file, const void *content, pf_error *error);

#endif
