/* Choosing a rectified camera's focal length and principal point. */
#ifndef PF_CAMERA_FRAMING_H
#define PF_CAMERA_FRAMING_H

#include <perframe/camera.h>

typedef struct pf_turned_camera {
    const pf_camera *camera;
    const double *rotation; /* from the camera's frame to the rectified one */
} pf_turned_camera;

/* Finds the widest sensible view of `width` by `height` pixels that each of one or two cameras
 * fills completely. False if they have no view in common. */
bool pf_widest_view(const pf_turned_camera *cameras, int count, int width, int height,
                    pf_camera *rectified);

#endif
