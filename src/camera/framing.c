/* The view is a rectangle in the rectified plane z = 1. It fits if its border projects into every
 * source image. Projecting is defined wherever the view is, whereas the usual way, unprojecting the
 * source's border, fails on a lens that folds or sees past 180 degrees. */
#include "camera/framing.h"

#include "camera/lens_math.h"
#include "camera/rotation.h"

/* A fisheye's widest view would spend nearly all its pixels on the rim. So the centre keeps at
 * least this much of the source's resolution, which shows a 160-degree lens's middle 120. */
#define MIN_CENTRE_RESOLUTION 0.75

/* In pixels. Lets a view that is exactly the source image fit despite rounding. */
#define EDGE_TOLERANCE 1e-7

enum {
    COARSE_SAMPLES = 32, /* along each edge, while the view still moves */
    COARSE_HALVINGS = 30,
    FINE_HALVINGS = 40,
    CENTRING_ROUNDS = 4,
};

typedef struct source {
    const pf_camera *camera;
    pf_lens_model lens;
    double from_rectified[9];
} source;

typedef struct scene {
    source sources[2];
    int source_count;
    double half_size[2]; /* of the view, in pixels */
    int samples[2];      /* how many pieces its edges along x and along y are cut into */
    int halvings;
} scene;

typedef struct view {
    double centre[2];
    double pitch; /* the size of a pixel: 1 / focal length */
} view;

static bool source_sees(const source *from, const double direction[3])
{
    double point[3];
    double pixel[2];
    pf_rotation_apply(from->from_rectified, direction, point);
    return pf_lens_project(&from->lens, point, pixel) && pixel[0] >= -EDGE_TOLERANCE &&
           pixel[1] >= -EDGE_TOLERANCE && pixel[0] <= from->camera->width - 1 + EDGE_TOLERANCE &&
           pixel[1] <= from->camera->height - 1 + EDGE_TOLERANCE;
}

/* `u` and `v` run from -1 to 1 across the view. */
static bool all_see(const scene *world, view at, double u, double v)
{
    const double direction[3] = {at.centre[0] + u * world->half_size[0] * at.pitch,
                                 at.centre[1] + v * world->half_size[1] * at.pitch, 1};
    for (int i = 0; i < world->source_count; i++) {
        if (!source_sees(&world->sources[i], direction))
            return false;
    }
    return true;
}

static bool fits(const scene *world, view at)
{
    for (int i = 0; i <= world->samples[0]; i++) {
        const double u = 2.0 * i / world->samples[0] - 1;
        if (!all_see(world, at, u, -1) || !all_see(world, at, u, 1))
            return false;
    }
    for (int i = 0; i <= world->samples[1]; i++) {
        const double v = 2.0 * i / world->samples[1] - 1;
        if (!all_see(world, at, -1, v) || !all_see(world, at, 1, v))
            return false;
    }
    return true;
}

static view midway(view a, view b)
{
    return (view){{(a.centre[0] + b.centre[0]) / 2, (a.centre[1] + b.centre[1]) / 2},
                  (a.pitch + b.pitch) / 2};
}

/* The last view that fits on the way from `start`, which does, to `goal`. */
static view approach(const scene *world, view start, view goal)
{
    if (fits(world, goal))
        return goal;
    for (int i = 0; i < world->halvings; i++) {
        const view middle = midway(start, goal);
        if (fits(world, middle))
            start = middle;
        else
            goal = middle;
    }
    return start;
}

static view widen(const scene *world, view at, double max_pitch)
{
    view point = at;
    point.pitch = 0;
    at.pitch = max_pitch;
    return approach(world, point, at);
}

/* Slides the view to the middle of the room that it has along one axis. */
static view centre_along(const scene *world, view at, int axis)
{
    const double reach = world->half_size[axis] * at.pitch;
    view before = at;
    view after = at;
    before.centre[axis] -= reach;
    after.centre[axis] += reach;
    return midway(approach(world, at, before), approach(world, at, after));
}

/* Where the middles of the source images lie in the rectified plane, on average. */
static bool mean_middle(const scene *world, const pf_turned_camera *cameras, double centre[2])
{
    centre[0] = 0;
    centre[1] = 0;
    for (int i = 0; i < world->source_count; i++) {
        const pf_camera *camera = cameras[i].camera;
        const double middle[2] = {(camera->width - 1) / 2.0, (camera->height - 1) / 2.0};
        double bearing[3];
        double direction[3];
        if (!pf_lens_unproject(&world->sources[i].lens, middle, bearing))
            return false;
        pf_rotation_apply(cameras[i].rotation, bearing, direction);
        if (direction[2] <= 0)
            return false;
        centre[0] += direction[0] / direction[2] / world->source_count;
        centre[1] += direction[1] / direction[2] / world->source_count;
    }
    return true;
}

static double sensible_pitch(const scene *world, int width, int height)
{
    double pitch = 0;
    for (int i = 0; i < world->source_count; i++) {
        const pf_camera *camera = world->sources[i].camera;
        /* A unified lens has fx / (1 + xi) pixels to the radian at its centre. */
        const double shrink = 1 + world->sources[i].lens.unified.xi;
        const double resized_fx = camera->fx / shrink * width / camera->width;
        const double resized_fy = camera->fy / shrink * height / camera->height;
        pitch = fmax(pitch, 1 / (MIN_CENTRE_RESOLUTION * fmax(resized_fx, resized_fy)));
    }
    return pitch;
}

bool pf_widest_view(const pf_turned_camera *cameras, int count, int width, int height,
                    pf_camera *rectified)
{
    scene world = {
        .source_count = count,
        .half_size = {(width - 1) / 2.0, (height - 1) / 2.0},
        .samples = {COARSE_SAMPLES, COARSE_SAMPLES},
        .halvings = COARSE_HALVINGS,
    };
    for (int i = 0; i < count; i++) {
        world.sources[i].camera = cameras[i].camera;
        pf_lens_prepare(cameras[i].camera, &world.sources[i].lens);
        pf_rotation_invert(cameras[i].rotation, world.sources[i].from_rectified);
    }

    view best = {.pitch = 0};
    if (!mean_middle(&world, cameras, best.centre) || !fits(&world, best))
        return false;

    /* Each round frees the view from the edge that stopped it. */
    const double max_pitch = sensible_pitch(&world, width, height);
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        best = widen(&world, best, max_pitch);
        if (best.pitch == max_pitch)
            break;
        best = centre_along(&world, best, 0);
        best = centre_along(&world, best, 1);
    }

    /* The last widening checks every pixel of the border. */
    world.samples[0] = width > 1 ? width - 1 : 1;
    world.samples[1] = height > 1 ? height - 1 : 1;
    world.halvings = FINE_HALVINGS;
    best = widen(&world, best, max_pitch);
    if (best.pitch == 0)
        return false;

    *rectified = (pf_camera){
        .lens = PF_LENS_PINHOLE,
        .width = width,
        .height = height,
        .fx = 1 / best.pitch,
        .fy = 1 / best.pitch,
        .cx = world.half_size[0] - best.centre[0] / best.pitch,
        .cy = world.half_size[1] - best.centre[1] / best.pitch,
    };
    return true;
}
