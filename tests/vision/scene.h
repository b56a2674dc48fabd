/* Made-up stereo rigs, and their pictures of a textured wall, for which all the truth is known. */
#ifndef TESTS_VISION_SCENE_H
#define TESTS_VISION_SCENE_H

#include <perframe/vision.h>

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

/* About the y axis, then a little about z. Positive angles move the picture to the right. */
pf_rotation turn_by(double angle);

/* The picture of a camera that has turned on the spot, and where a pixel has then gone. */
pf_image photograph_turned(const pf_camera *camera, pf_rotation turn);
pf_point turned_pixel(const pf_camera *camera, pf_rotation turn, pf_point pixel);

/* Where the right camera sees the point of the wall that the left one sees at `left`. */
pf_point true_match(const pf_rig *rig, wall_pose wall, pf_point left);

#endif
