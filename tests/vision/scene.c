#include "scene.h"

#include "support/synthetic.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

pf_rig parallel_rig(int width, int height)
{
    const double focal_length = 0.9 * (width > height ? width : height);
    const pf_camera camera = {
        .lens = PF_LENS_PINHOLE,
        .width = width,
        .height = height,
        .fx = focal_length,
        .fy = focal_length,
        .cx = (width - 1) / 2.0,
        .cy = (height - 1) / 2.0,
    };
    return (pf_rig){camera, camera, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {-RIG_BASELINE, 0, 0}};
}

static void add_distortion(pf_camera *camera, pf_lens lens)
{
    static const struct {
        int count;
        double coefficients[5];
    } models[] = {
        [PF_LENS_PINHOLE] = {4, {-0.28, 0.07, 2e-4, -3e-4}},
        [PF_LENS_EQUIDISTANT] = {4, {-0.02, 0.01, -4e-3, 1e-3}},
        [PF_LENS_MEI] = {5, {0.4, -0.1, 0.05, 2e-4, -3e-4}},
        [PF_LENS_DOUBLE_SPHERE] = {2, {-0.2, 0.57}},
        [PF_LENS_EXTENDED_UNIFIED] = {2, {0.62, 1.04}},
    };
    camera->lens = lens;
    camera->coefficient_count = models[lens].count;
    memcpy(camera->distortion, models[lens].coefficients, sizeof models[lens].coefficients);
}

pf_rig skewed_rig(int width, int height, pf_lens lens)
{
    pf_rig rig = parallel_rig(width, height);
    add_distortion(&rig.left, lens);
    add_distortion(&rig.right, lens);
    rig.right.fx *= 1.005;
    rig.right.fy *= 0.995;
    rig.right.cx += 0.005 * width;
    rig.right.cy -= 0.005 * height;
    rig.translation[1] = 0.004;
    rig.translation[2] = -0.003;

    /* A pitch of 0.015, then a roll of 0.01. libm's cos and sin may differ between processors. */
    const double sp = 0.015;
    const double cp = sqrt(1 - sp * sp);
    const double sr = 0.01;
    const double cr = sqrt(1 - sr * sr);
    const double rotation[3][3] = {{cr, -sr * cp, sr * sp}, {sr, cr * cp, -cr * sp}, {0, sp, cp}};
    memcpy(rig.rotation, rotation, sizeof rotation);
    return rig;
}

static void unrotate(const double rotation[9], const double vector[3], double result[3])
{
    for (int i = 0; i < 3; i++)
        result[i] =
            rotation[i] * vector[0] + rotation[3 + i] * vector[1] + rotation[6 + i] * vector[2];
}

/* The camera sees a point p of the left camera's frame at rotation * p + translation. */
static pf_image photograph(const pf_camera *camera, const double rotation[9],
                           const double translation[3], wall_pose wall)
{
    const double pattern_pixels_per_unit = 160;
    double behind[3]; /* minus the camera's position */
    unrotate(rotation, translation, behind);

    const pf_image image = image_new(camera->width, camera->height, PF_GRAY8);
    for (int y = 0; y < image.height; y++) {
        for (int x = 0; x < image.width; x++) {
            double bearing[3];
            double ray[3];
            assert_true(pf_camera_unproject(camera, (double[]){x, y}, bearing));
            unrotate(rotation, bearing, ray);
            const double reach = (wall.depth + behind[2]) / ray[2];
            const double u = (reach * ray[0] - behind[0] - wall.shift) * pattern_pixels_per_unit;
            const double v = (reach * ray[1] - behind[1]) * pattern_pixels_per_unit;
            *image_at(&image, x, y) = (uint8_t)lrint(texture_at(1, u, v));
        }
    }
    return image;
}

void photograph_wall(const pf_rig *rig, wall_pose wall, pf_image pair[2])
{
    static const double identity[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    static const double origin[3] = {0, 0, 0};
    pair[0] = photograph(&rig->left, identity, origin, wall);
    pair[1] = photograph(&rig->right, rig->rotation, rig->translation, wall);
}

pf_point true_match(const pf_rig *rig, wall_pose wall, pf_point left)
{
    double bearing[3];
    assert_true(pf_camera_unproject(&rig->left, (double[]){left.x, left.y}, bearing));

    double point[3];
    for (int i = 0; i < 3; i++) {
        const double *row = &rig->rotation[3 * i];
        const double turned = row[0] * bearing[0] + row[1] * bearing[1] + row[2] * bearing[2];
        point[i] = turned * wall.depth / bearing[2] + rig->translation[i];
    }

    double pixel[2];
    assert_true(pf_camera_project(&rig->right, point, pixel));
    return (pf_point){(float)pixel[0], (float)pixel[1]};
}

pf_rotation turn_by(double angle)
{
    const double sy = sin(angle);
    const double cy = cos(angle);
    const double sz = sin(angle / 8);
    const double cz = cos(angle / 8);
    return (pf_rotation){{cz * cy, -sz, cz * sy, sz * cy, cz, sz * sy, -sy, 0, cy}};
}

pf_image photograph_turned(const pf_camera *camera, pf_rotation turn)
{
    return photograph(camera, turn.matrix, (double[3]){0}, (wall_pose){.depth = 2});
}

pf_point turned_pixel(const pf_camera *camera, pf_rotation turn, pf_point pixel)
{
    pf_rig both = {.left = *camera, .right = *camera};
    memcpy(both.rotation, turn.matrix, sizeof turn.matrix);
    return true_match(&both, (wall_pose){.depth = 2}, pixel);
}
