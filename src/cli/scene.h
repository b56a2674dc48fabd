/* The built-in scene: a stereo rig with distorting lenses moves past textured boards at several
 * depths. Every pixel's place in the world is known. Lengths are in metres. */
#ifndef CLI_SCENE_H
#define CLI_SCENE_H

#include <perframe/io.h>

enum {
    SCENE_WIDTH = 752,
    SCENE_HEIGHT = 480,
};

typedef struct vector {
    double x;
    double y;
    double z;
} vector;

/* By a rotation matrix stored by rows, and by its inverse. */
vector rotate(const double rotation[9], vector point);
vector rotate_back(const double rotation[9], vector point);

typedef struct scene scene;

scene *scene_create(pf_error *error);
void scene_destroy(scene *world);

pf_calibration scene_calibration(void);

/* Fills a gray image of the scene's size with what a camera (0 is the left) sees in a frame. */
void scene_render(const scene *world, int frame, int camera, const pf_image *image);

/* The point of the world that the left camera sees in a direction of its own frame. */
vector scene_cast(int frame, vector direction);

/* A point of the world in the left camera's frame. */
vector scene_observe(int frame, vector point);

#endif
