/* The EuRoC layout: mav0/camN/ holds data.csv, the images in data/, and sensor.yaml. */
#ifndef PF_IO_SEQUENCE_EUROC_H
#define PF_IO_SEQUENCE_EUROC_H

#include "io/sequence/image_list.h"

#include <limits.h>

typedef struct pf_euroc_camera {
    char index[PATH_MAX];
    char images[PATH_MAX];
    char calibration[PATH_MAX];
    bool is_in_dataset; /* false if its own folder was named */
} pf_euroc_camera;

/* Looks for camera `number` in a dataset or its mav0. A camera's own folder is found as it is,
 * whatever the number. */
bool pf_euroc_find(const char *folder, int number, pf_euroc_camera *camera);

pf_status pf_euroc_list(const pf_euroc_camera *camera, pf_image_list *list, pf_error *error);

#endif
