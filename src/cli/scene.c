#include "scene.h"

#include "images.h"
#include "numbers.h"
#include "rectifier.h"

#include <math.h>
#include <stdlib.h>

#define FOCAL_LENGTH 460.0
#define BASELINE 0.11
#define NOISE_SIGMA 1.0

/* The rig swings from side to side, so any number of frames stays in view of the boards. */
#define FRAMES_PER_SWING 60

/* A rectangle that faces the rig's resting place. */
typedef struct board {
    vector centre;
    double half_width;
    double half_height;
    double darkest; /* the range of its grey levels */
    double brightest;
} board;

/* Nearest first. The last is a wall that fills the view. */
static const board boards[] = {
    {{-0.72, 0.42, 1.8}, 0.42, 0.30, 110, 250}, {{1.00, 0.45, 2.6}, 0.55, 0.55, 95, 240},
    {{-1.25, -0.80, 3.6}, 0.85, 0.60, 80, 225}, {{1.35, -1.25, 5.0}, 1.35, 0.85, 65, 210},
    {{0.00, 0.00, 8.0}, 13.0, 8.50, 10, 135},
};

enum {
    BOARD_COUNT = sizeof boards / sizeof *boards
};

/* Where the ray through a pixel meets the plane z = 1 of its camera. */
typedef struct ray {
    double x;
    double y;
} ray;

struct scene {
    pf_image textures[BOARD_COUNT];
    ray rays[2][SCENE_HEIGHT][SCENE_WIDTH];
};

typedef struct pose {
    double rotation[9]; /* from the world to the camera */
    vector centre;
} pose;

/* Geometry ------------------------------------------------------------------------------------- */

vector rotate(const double rotation[9], vector point)
{
    return (vector){
        rotation[0] * point.x + rotation[1] * point.y + rotation[2] * point.z,
        rotation[3] * point.x + rotation[4] * point.y + rotation[5] * point.z,
        rotation[6] * point.x + rotation[7] * point.y + rotation[8] * point.z,
    };
}

vector rotate_back(const double rotation[9], vector point)
{
    return (vector){
        rotation[0] * point.x + rotation[3] * point.y + rotation[6] * point.z,
        rotation[1] * point.x + rotation[4] * point.y + rotation[7] * point.z,
        rotation[2] * point.x + rotation[5] * point.y + rotation[8] * point.z,
    };
}

static vector advance(vector from, vector direction, double steps)
{
    return (vector){
        from.x + steps * direction.x,
        from.y + steps * direction.y,
        from.z + steps * direction.z,
    };
}

/* A turn by small angles about the three axes. Cayley's formula needs no sine, whose last bit
 * differs between machines. */
static void set_rotation(double rotation[9], vector angles)
{
    double x = angles.x / 2;
    double y = angles.y / 2;
    double z = angles.z / 2;
    double scale = 2 / (1 + x * x + y * y + z * z);
    const double terms[3][3] = {
        {-y * y - z * z, x * y - z, x * z + y},
        {x * y + z, -x * x - z * z, y * z - x},
        {x * z - y, y * z + x, -x * x - y * y},
    };
    for (int i = 0; i < 9; i++)
        rotation[i] = (i % 4 == 0) + scale * terms[i / 3][i % 3];
}

/* Parabolic arcs between -1 and 1 that stand in for a sine; `phase` counts half periods. */
static double swing(double phase)
{
    double half_periods = floor(phase);
    double part = phase - half_periods;
    double arc = 4 * part * (1 - part);
    return fmod(half_periods, 2) == 0 ? arc : -arc;
}

static pose left_pose(int frame)
{
    double phase = (double)frame / FRAMES_PER_SWING - 0.4;
    pose result = {.centre = {0.30 * swing(phase), 0.06 * swing(2 * phase), 0.1 * swing(phase)}};
    set_rotation(result.rotation, (vector){0.01 * swing(2 * phase), 0.01 * swing(phase), 0});
    return result;
}

pf_calibration scene_calibration(void)
{
    pf_camera left = {
        .lens = PF_LENS_PINHOLE,
        .width = SCENE_WIDTH,
        .height = SCENE_HEIGHT,
        .coefficient_count = 4,
        .fx = FOCAL_LENGTH,
        .fy = FOCAL_LENGTH,
        .cx = 371.5,
        .cy = 243.0,
        .distortion = {-0.25, 0.07, 2e-4, -1e-4},
    };
    pf_camera right = left;
    right.cx = 379.0;
    right.cy = 236.5;

    pf_calibration calibration = {
        .camera_count = 2,
        .rig = {.left = left, .right = right, .translation = {-BASELINE, 0.001, -0.001}},
    };
    set_rotation(calibration.rig.rotation, (vector){0.012, -0.006, 0.004});
    return calibration;
}

/* Boards --------------------------------------------------------------------------------------- */

/* A texel is about as large as a pixel, so that no board aliases. */
static double texels_per_metre(const board *surface)
{
    return FOCAL_LENGTH / surface->centre.z;
}

static vector meet(const board *surface, vector origin, vector direction)
{
    return advance(origin, direction, (surface->centre.z - origin.z) / direction.z);
}

/* How far a point in the board's plane lies inside its edge, in texels. */
static double inset(const board *surface, vector point)
{
    double across = surface->half_width - fabs(point.x - surface->centre.x);
    double down = surface->half_height - fabs(point.y - surface->centre.y);
    return (across < down ? across : down) * texels_per_metre(surface);
}

static void paint_tile(const pf_image *texture, const board *surface, uint64_t *seed)
{
    int width = (int)random_between(seed, 6, 30);
    int height = (int)random_between(seed, 6, 30);
    int left = (int)random_between(seed, -width, texture->width);
    int top = (int)random_between(seed, -height, texture->height);
    uint8_t level = round_to_level(random_between(seed, surface->darkest, surface->brightest));

    for (int y = top > 0 ? top : 0; y < top + height && y < texture->height; y++) {
        for (int x = left > 0 ? left : 0; x < left + width && x < texture->width; x++)
            image_row(texture, y)[x] = level;
    }
}

/* Averages each 2x2 block in place, as a lens softens edges. */
static void soften(const pf_image *texture)
{
    for (int y = 0; y < texture->height; y++) {
        for (int x = 0; x < texture->width; x++)
            image_row(texture, y)[x] = round_to_level(image_sample(texture, x + 0.5, y + 0.5));
    }
}

/* Overlapping tiles give corners of every contrast, and no repeating pattern to mismatch. */
static pf_status paint_texture(pf_image *texture, const board *surface, uint64_t seed,
                               pf_error *error)
{
    int width = (int)(2 * surface->half_width * texels_per_metre(surface)) + 1;
    int height = (int)(2 * surface->half_height * texels_per_metre(surface)) + 1;
    pf_status status = image_create(texture, width, height, PF_GRAY8, error);
    if (status != PF_OK)
        return status;

    for (int i = 0; i < width * height / 30; i++)
        paint_tile(texture, surface, &seed);
    soften(texture);
    return PF_OK;
}

/* The grey level along a ray. A board's edge covers what lies behind it in part. */
static double shade(const scene *world, vector origin, vector direction)
{
    double level = 0;
    double uncovered = 1;
    for (int i = 0; i < BOARD_COUNT && uncovered > 0; i++) {
        const board *surface = &boards[i];
        vector point = meet(surface, origin, direction);
        double cover = inset(surface, point) + 0.5;
        if (cover <= 0)
            continue;

        double scale = texels_per_metre(surface);
        double u = (point.x - surface->centre.x + surface->half_width) * scale;
        double v = (point.y - surface->centre.y + surface->half_height) * scale;
        double share = cover < 1 ? cover * uncovered : uncovered;
        level += share * image_sample(&world->textures[i], u, v);
        uncovered -= share;
    }
    return level;
}

/* The scene ------------------------------------------------------------------------------------ */

static void trace_rays(const pf_camera *camera, ray rays[SCENE_HEIGHT][SCENE_WIDTH])
{
    for (int y = 0; y < SCENE_HEIGHT; y++) {
        for (int x = 0; x < SCENE_WIDTH; x++) {
            double bearing[3];
            if (pf_camera_unproject(camera, (double[]){x, y}, bearing))
                rays[y][x] = (ray){bearing[0] / bearing[2], bearing[1] / bearing[2]};
        }
    }
}

scene *scene_create(pf_error *error)
{
    scene *world = calloc(1, sizeof *world);
    if (!world) {
        pf_fail(error, PF_ERROR_MEMORY, "out of memory for the built-in scene");
        return NULL;
    }
    for (int i = 0; i < BOARD_COUNT; i++) {
        if (paint_texture(&world->textures[i], &boards[i], (uint64_t)i, error) != PF_OK) {
            scene_destroy(world);
            return NULL;
        }
    }
    pf_calibration calibration = scene_calibration();
    for (int camera = 0; camera < 2; camera++)
        trace_rays(camera_of(&calibration, camera), world->rays[camera]);
    return world;
}

void scene_destroy(scene *world)
{
    if (!world)
        return;
    for (int i = 0; i < BOARD_COUNT; i++)
        image_destroy(&world->textures[i]);
    free(world);
}

void scene_render(const scene *world, int frame, int camera, const pf_image *image)
{
    pf_rig rig = scene_calibration().rig;
    pose left = left_pose(frame);
    vector origin = left.centre;
    if (camera == 1) {
        vector offset = {rig.translation[0], rig.translation[1], rig.translation[2]};
        origin = advance(origin, rotate_back(left.rotation, rotate_back(rig.rotation, offset)), -1);
    }

    uint64_t seed = 2 * (uint64_t)frame + (uint64_t)camera;
    for (int y = 0; y < SCENE_HEIGHT; y++) {
        for (int x = 0; x < SCENE_WIDTH; x++) {
            ray through = world->rays[camera][y][x];
            vector direction = {through.x, through.y, 1};
            if (camera == 1)
                direction = rotate_back(rig.rotation, direction);
            double level = shade(world, origin, rotate_back(left.rotation, direction));
            image_row(image, y)[x] = round_to_level(level + NOISE_SIGMA * random_normal(&seed));
        }
    }
}

vector scene_cast(int frame, vector direction)
{
    pose left = left_pose(frame);
    direction = rotate_back(left.rotation, direction);
    for (int i = 0; i < BOARD_COUNT - 1; i++) {
        vector point = meet(&boards[i], left.centre, direction);
        if (inset(&boards[i], point) >= 0)
            return point;
    }
    return meet(&boards[BOARD_COUNT - 1], left.centre, direction);
}

vector scene_observe(int frame, vector point)
{
    pose left = left_pose(frame);
    return rotate(left.rotation, advance(point, left.centre, -1));
}
