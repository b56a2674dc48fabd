/* Where a lens model stops being one to one. */
#ifndef PF_CAMERA_FOLD_H
#define PF_CAMERA_FOLD_H

#include <perframe/camera.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The square of the argument at the first maximum or pole of the radial curve: the argument is the
 * undistorted radius, or for the equidistant lens the angle from the axis. A curve that never turns
 * gives the end of the model's range. The unified lenses' spheres have limits of their own. */
double pf_lens_fold_squared(const pf_camera *camera);

#ifdef __cplusplus
}
#endif

#endif
