/* The true motion of the left camera in a EuRoC recording. */
#ifndef TESTS_VISION_GROUND_TRUTH_H
#define TESTS_VISION_GROUND_TRUTH_H

#include <perframe/vision.h>

/* Takes a point p to rotation * p + translation. */
typedef struct rigid_motion {
    pf_rotation rotation;
    double translation[3];
} rigid_motion;

/* From the camera's frame at one time to its frame at another. Skips when the data is absent. */
rigid_motion true_motion(const char *recording, int64_t from_ns, int64_t to_ns);

/* How far `after` lies from the epipolar line of `before`, in the pixels of the undistorted camera.
 */
double epipolar_distance(const pf_camera *camera, rigid_motion motion, pf_point before,
                         pf_point after);

#endif
