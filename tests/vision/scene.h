/* Made-up stereo rigs, and their pictures of a textured wall, for which all the truth is known. */
#ifndef TESTS_VISION_SCENE_H
#define TESTS_VISION_SCENE_H

#include <perframe/camera.h>

#define RIG_BASELINE 0.1

enum {
    LENS_COUNT = PF_LENS_EXTENDED_UNIFIED + 1
};

/* Two equal pinhole cameras side by side. */
pf_rig parallel_rig(int width, int height);

/* Two unequal cameras with strong distortion, turned a little against each other. */
pf_rig skewed_rig(int width, int height, pf_lens lens);

typedef struct wall_pose {
    double depth; /* it is the plane z = depth in the left camera's frame */
    double shift; /* of its pattern, along x */
} wall_pose;

/* Fills `pair` with the left image and the right, for image_free. */
void photograph_wall(const pf_rig *rig, wall_pose wall, pf_image pair[2]);

/* Where the right camera sees the point of the wall that the left one sees at `left`. */
pf_point true_match(const pf_rig *rig, wall_pose wall, pf_point left);

#endif
