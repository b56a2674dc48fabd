/* Projection and unprojection, compiled as C and as CUDA with the same bits.
 *
 * The scalar type is pf_real: see portable_math.h. Each lens maps between directions and the
 * sensor plane, where the focal length is 1 and the principal point is the origin. Comparisons are
 * written so that NaN fails them. */
#ifndef PF_CAMERA_LENS_MATH_H
#define PF_CAMERA_LENS_MATH_H

#include "camera/fold.h"
#include "camera/portable_math.h"

/* Real lenses need about five steps. The rest is for points next to the fold. */
#define PF_LENS_MAX_STEPS 100

/* The relative error that rounding alone can leave in a solution. */
#define PF_LENS_TOLERANCE (16 * PF_REAL_EPSILON)

/* A tilted sensor has a horizon, where pixels from all the way to infinity crowd together. */
#define PF_LENS_MAX_TILT_GAIN 100

#define PF_LENS_COEFFICIENTS 12

/* The lower triangle of a tilted sensor's homography; the upper one is zero. */
typedef struct pf_lens_tilt {
    pf_real xx;
    pf_real yx, yy;
    pf_real wx, wy, ww;
} pf_lens_tilt;

/* MEI, double sphere and extended unified are one projection with some of these held fixed. A
 * direction's point on the unit sphere moves by `xi` along z, and then onto the plane through a
 * blend, by `alpha`, of its depth and its distance. `beta` stretches that distance sideways. */
typedef struct pf_lens_unified {
    pf_real xi;
    pf_real alpha;
    pf_real beta;
} pf_lens_unified;

/* A pf_camera made ready by pf_lens_prepare. */
typedef struct pf_lens_model {
    int32_t lens; /* a pf_lens */
    int32_t is_tilted;
    pf_real fx;
    pf_real fy;
    pf_real cx;
    pf_real cy;
    pf_real fold_squared;            /* see pf_lens_fold_squared */
    pf_real k[PF_LENS_COEFFICIENTS]; /* in a pinhole's order, or an equidistant lens's */
    pf_lens_tilt tilt;
    pf_lens_unified unified;
} pf_lens_model;

typedef struct pf_plane_point {
    pf_real x;
    pf_real y;
} pf_plane_point;

PF_INLINE pf_real pf_plane_norm_squared(pf_plane_point p)
{
    return p.x * p.x + p.y * p.y;
}

PF_INLINE bool pf_plane_is_rounding(pf_plane_point error, pf_plane_point value)
{
    return pf_plane_norm_squared(error) <=
           pf_plane_norm_squared(value) * (PF_LENS_TOLERANCE * PF_LENS_TOLERANCE);
}

/* Between directions and the undistorted plane ------------------------------------------------- */

PF_INLINE bool pf_perspective_flatten(const pf_real point[3], pf_plane_point *p)
{
    p->x = point[0] / point[2];
    p->y = point[1] / point[2];
    return point[2] > 0;
}

PF_INLINE void pf_normalise(pf_plane_point p, pf_real z, pf_real bearing[3])
{
    const pf_real length = pf_real_sqrt(pf_plane_norm_squared(p) + z * z);
    bearing[0] = p.x / length;
    bearing[1] = p.y / length;
    bearing[2] = z / length;
}

PF_INLINE bool pf_unified_flatten(const pf_lens_unified *lens, const pf_real point[3],
                                  pf_plane_point *p)
{
    /* Scaled, so that the squares neither overflow nor vanish. */
    const pf_real sideways = pf_real_max(pf_real_abs(point[0]), pf_real_abs(point[1]));
    const pf_real scale = pf_real_max(sideways, pf_real_abs(point[2]));
    const pf_plane_point side = {point[0] / scale, point[1] / scale};
    const pf_real z = point[2] / scale;

    const pf_real r2 = pf_plane_norm_squared(side);
    const pf_real length = pf_real_sqrt(r2 + z * z);
    const pf_real depth = z + lens->xi * length;
    const pf_real distance = pf_real_sqrt(lens->beta * r2 + depth * depth);
    const pf_real divisor = lens->alpha * distance + (1 - lens->alpha) * depth;
    p->x = side.x / divisor;
    p->y = side.y / divisor;

    /* The signs of each stage's slope along the angle from the axis. */
    const bool shift_rises = length + lens->xi * z > 0;
    const bool blend_rises = lens->alpha * depth + (1 - lens->alpha) * distance > 0;
    return shift_rises && blend_rises && divisor > 0;
}

/* Each stage is undone by a quadratic, whose discriminant reaches 0 at that stage's fold. */
PF_INLINE bool pf_unified_lift(const pf_lens_unified *lens, pf_plane_point p, pf_real bearing[3])
{
    const pf_real alpha = lens->alpha;
    const pf_real r2 = pf_plane_norm_squared(p);
    const pf_real blend_discriminant = 1 - (2 * alpha - 1) * lens->beta * r2;
    if (!(blend_discriminant > 0))
        return false;
    const pf_real depth = (1 - alpha * alpha * lens->beta * r2) /
                          (alpha * pf_real_sqrt(blend_discriminant) + (1 - alpha));

    const pf_real shift_discriminant = depth * depth + (1 - lens->xi * lens->xi) * r2;
    if (!(shift_discriminant > 0))
        return false;
    const pf_real reach =
        (lens->xi * depth + pf_real_sqrt(shift_discriminant)) / (depth * depth + r2);
    if (!(reach > 0))
        return false;

    const pf_plane_point side = {reach * p.x, reach * p.y};
    pf_normalise(side, reach * depth - lens->xi, bearing);
    return true;
}

/* Pinhole -------------------------------------------------------------------------------------- */

PF_INLINE pf_real pf_pinhole_denominator(const pf_real *k, pf_real r2)
{
    return 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
}

PF_INLINE pf_real pf_pinhole_radial(const pf_real *k, pf_real r2)
{
    return (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / pf_pinhole_denominator(k, r2);
}

/* The radial, tangential and thin-prism terms. */
PF_INLINE pf_plane_point pf_pinhole_distort(const pf_real *k, pf_plane_point p)
{
    const pf_real r2 = pf_plane_norm_squared(p);
    const pf_real gain = pf_pinhole_radial(k, r2) + 2 * (k[2] * p.y + k[3] * p.x);
    const pf_plane_point distorted = {p.x * gain + r2 * (k[3] + k[8] + r2 * k[9]),
                                      p.y * gain + r2 * (k[2] + k[10] + r2 * k[11])};
    return distorted;
}

/* The move from `p` that would cancel `miss`, were the distortion linear. */
PF_INLINE pf_plane_point pf_pinhole_newton_step(const pf_real *k, pf_plane_point p,
                                                pf_plane_point miss)
{
    const pf_real r2 = pf_plane_norm_squared(p);
    const pf_real radial = pf_pinhole_radial(k, r2);
    const pf_real gain = radial + 2 * (k[2] * p.y + k[3] * p.x);

    /* Slopes along r2. */
    const pf_real above = k[0] + r2 * (2 * k[1] + r2 * 3 * k[4]);
    const pf_real below = k[5] + r2 * (2 * k[6] + r2 * 3 * k[7]);
    const pf_real radial_slope = (above - radial * below) / pf_pinhole_denominator(k, r2);
    const pf_real x_slope = p.x * radial_slope + k[3] + k[8] + 2 * r2 * k[9];
    const pf_real y_slope = p.y * radial_slope + k[2] + k[10] + 2 * r2 * k[11];

    const pf_real xx = 2 * p.x * (x_slope + k[3]) + gain;
    const pf_real xy = 2 * (p.y * x_slope + p.x * k[2]);
    const pf_real yx = 2 * (p.x * y_slope + p.y * k[3]);
    const pf_real yy = 2 * p.y * (y_slope + k[2]) + gain;
    const pf_real determinant = xx * yy - xy * yx;
    const pf_plane_point step = {(xy * miss.y - yy * miss.x) / determinant,
                                 (yx * miss.x - xx * miss.y) / determinant};
    return step;
}

PF_INLINE pf_plane_point pf_pinhole_miss(const pf_real *k, pf_plane_point p, pf_plane_point target)
{
    const pf_plane_point distorted = pf_pinhole_distort(k, p);
    const pf_plane_point miss = {distorted.x - target.x, distorted.y - target.y};
    return miss;
}

/* Newton's method. A step that crosses the fold or gains nothing is halved, so the answer is never
 * one of the false ones beyond the fold. */
PF_INLINE bool pf_pinhole_undistort(const pf_lens_model *model, pf_plane_point target,
                                    pf_plane_point *undistorted)
{
    const pf_real target_r2 = pf_plane_norm_squared(target);
    if (!pf_real_is_finite(target_r2))
        return false;
    const pf_real exact = target_r2 * (PF_REAL_EPSILON * PF_REAL_EPSILON);

    /* Start inside the fold, and before the high powers take over. */
    pf_plane_point p = target;
    const pf_real start_r2 = pf_real_min(model->fold_squared / 2, 2);
    if (target_r2 > start_r2) {
        const pf_real shrink = pf_real_sqrt(start_r2 / target_r2);
        p.x *= shrink;
        p.y *= shrink;
    }

    pf_plane_point miss = pf_pinhole_miss(model->k, p, target);
    bool is_solved = pf_plane_norm_squared(miss) <= exact;
    pf_real stride = 1;
    for (int i = 0; i < PF_LENS_MAX_STEPS && !is_solved; i++) {
        const pf_plane_point step = pf_pinhole_newton_step(model->k, p, miss);
        const pf_plane_point next = {p.x + stride * step.x, p.y + stride * step.y};
        const pf_plane_point next_miss = pf_pinhole_miss(model->k, next, target);
        if (pf_plane_norm_squared(next) < model->fold_squared &&
            pf_plane_norm_squared(next_miss) < pf_plane_norm_squared(miss)) {
            p = next;
            miss = next_miss;
            stride = 1;
            is_solved = pf_plane_norm_squared(miss) <= exact;
        } else {
            /* Rounding hides the miss where the curve is flat, and the step where it is steep. */
            stride /= 2;
            is_solved = pf_plane_is_rounding(miss, target) || pf_plane_is_rounding(step, p);
        }
    }
    *undistorted = p;
    return is_solved;
}

PF_INLINE bool pf_tilt_apply(const pf_lens_tilt *tilt, pf_plane_point *p)
{
    const pf_real w = tilt->wx * p->x + tilt->wy * p->y + tilt->ww;
    const pf_plane_point tilted = {tilt->xx * p->x / w, (tilt->yx * p->x + tilt->yy * p->y) / w};
    *p = tilted;
    return w * PF_LENS_MAX_TILT_GAIN > 1;
}

PF_INLINE bool pf_tilt_undo(const pf_lens_tilt *tilt, pf_plane_point *p)
{
    const pf_real x = p->x / tilt->xx;
    const pf_real y = (p->y - tilt->yx * x) / tilt->yy;
    const pf_real w = (1 - tilt->wx * x - tilt->wy * y) / tilt->ww;
    p->x = x / w;
    p->y = y / w;
    return w > 0 && w < PF_LENS_MAX_TILT_GAIN;
}

/* The unified lenses come this way too, so that a kernel holds one copy of the distortion. */
PF_INLINE bool pf_pinhole_project(const pf_lens_model *model, const pf_real point[3],
                                  pf_plane_point *sensor)
{
    pf_plane_point p;
    const bool is_seen = model->lens == PF_LENS_PINHOLE
                             ? pf_perspective_flatten(point, &p)
                             : pf_unified_flatten(&model->unified, point, &p);
    if (!(is_seen && pf_plane_norm_squared(p) < model->fold_squared))
        return false;
    *sensor = pf_pinhole_distort(model->k, p);
    return !model->is_tilted || pf_tilt_apply(&model->tilt, sensor);
}

PF_INLINE bool pf_pinhole_unproject(const pf_lens_model *model, pf_plane_point sensor,
                                    pf_real bearing[3])
{
    if (model->is_tilted && !pf_tilt_undo(&model->tilt, &sensor))
        return false;
    pf_plane_point p;
    if (!pf_pinhole_undistort(model, sensor, &p))
        return false;

    if (model->lens != PF_LENS_PINHOLE)
        return pf_unified_lift(&model->unified, p, bearing);
    pf_normalise(p, 1, bearing);
    return true;
}

/* Equidistant ---------------------------------------------------------------------------------- */

PF_INLINE pf_real pf_equidistant_radius(const pf_real *k, pf_real angle)
{
    const pf_real a2 = angle * angle;
    return angle + angle * a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3])));
}

PF_INLINE pf_real pf_equidistant_slope(const pf_real *k, pf_real angle)
{
    const pf_real a2 = angle * angle;
    return 1 + a2 * (3 * k[0] + a2 * (5 * k[1] + a2 * (7 * k[2] + a2 * 9 * k[3])));
}

/* Newton's method inside a shrinking bracket. The curve rises all the way from 0 to `fold`. */
PF_INLINE pf_real pf_equidistant_angle(const pf_real *k, pf_real radius, pf_real fold)
{
    pf_real low = 0;
    pf_real high = fold;
    pf_real angle = radius < fold ? radius : fold / 2;
    for (int i = 0; i < PF_LENS_MAX_STEPS; i++) {
        const pf_real miss = pf_equidistant_radius(k, angle) - radius;
        if (pf_real_abs(miss) <= radius * PF_REAL_EPSILON)
            break;
        if (miss < 0)
            low = angle;
        else
            high = angle;

        const pf_real newton = angle - miss / pf_equidistant_slope(k, angle);
        const pf_real next = newton > low && newton < high ? newton : (low + high) / 2;
        if (newton == angle || next == angle)
            break;
        angle = next;
    }
    return angle;
}

PF_INLINE bool pf_equidistant_project(const pf_lens_model *model, const pf_real point[3],
                                      pf_plane_point *sensor)
{
    /* Scaled, so that the squares neither overflow nor vanish. */
    const pf_real scale = pf_real_max(pf_real_abs(point[0]), pf_real_abs(point[1]));
    if (scale == 0) {
        sensor->x = 0;
        sensor->y = 0;
        return point[2] > 0;
    }
    const pf_plane_point heading = {point[0] / scale, point[1] / scale};
    const pf_real length = pf_real_sqrt(pf_plane_norm_squared(heading));

    const pf_real angle = pf_real_atan2(scale, point[2] / length);
    const pf_real gain = pf_equidistant_radius(model->k, angle) / length;
    sensor->x = heading.x * gain;
    sensor->y = heading.y * gain;
    return angle * angle < model->fold_squared;
}

PF_INLINE bool pf_equidistant_unproject(const pf_lens_model *model, pf_plane_point sensor,
                                        pf_real bearing[3])
{
    const pf_real radius = pf_real_sqrt(pf_plane_norm_squared(sensor));
    const pf_real fold = pf_real_sqrt(model->fold_squared);
    if (!(radius < pf_equidistant_radius(model->k, fold)))
        return false;

    const pf_sine_cosine turn = pf_real_sincos(pf_equidistant_angle(model->k, radius, fold));
    const pf_real gain = radius > 0 ? turn.sine / radius : 1;
    bearing[0] = sensor.x * gain;
    bearing[1] = sensor.y * gain;
    bearing[2] = turn.cosine;
    return true;
}

/* Any lens ------------------------------------------------------------------------------------- */

/* Parts a camera's coefficients into the unified projection's and the distortion's. */
static inline void pf_lens_sort_coefficients(const pf_camera *camera, pf_lens_model *model)
{
    const double *stated = camera->distortion;
    pf_lens_unified unified = {0, 0, 1};
    int first_distortion = 0;
    if (camera->lens == PF_LENS_MEI) {
        unified.xi = (pf_real)stated[0];
        first_distortion = 1;
    } else if (camera->lens == PF_LENS_DOUBLE_SPHERE) {
        unified.xi = (pf_real)stated[0];
        unified.alpha = (pf_real)stated[1];
        first_distortion = 2;
    } else if (camera->lens == PF_LENS_EXTENDED_UNIFIED) {
        unified.alpha = (pf_real)stated[0];
        unified.beta = (pf_real)stated[1];
        first_distortion = 2;
    }
    model->unified = unified;
    for (int i = 0; i < PF_LENS_COEFFICIENTS; i++)
        model->k[i] = (pf_real)stated[first_distortion + i];
}

/* Host only. The search for the fold takes about a microsecond, so prepare once for many points. */
static inline void pf_lens_prepare(const pf_camera *camera, pf_lens_model *model)
{
    model->lens = camera->lens;
    model->fx = (pf_real)camera->fx;
    model->fy = (pf_real)camera->fy;
    model->cx = (pf_real)camera->cx;
    model->cy = (pf_real)camera->cy;
    model->fold_squared = (pf_real)pf_lens_fold_squared(camera);
    pf_lens_sort_coefficients(camera, model);

    const double *tau = &camera->distortion[PF_LENS_COEFFICIENTS];
    const pf_sine_cosine x = pf_real_sincos((pf_real)tau[0]);
    const pf_sine_cosine y = pf_real_sincos((pf_real)tau[1]);
    model->is_tilted = tau[0] != 0 || tau[1] != 0;
    model->tilt.xx = x.cosine;
    model->tilt.yx = -x.sine * y.sine;
    model->tilt.yy = y.cosine;
    model->tilt.wx = y.sine;
    model->tilt.wy = -x.sine * y.cosine;
    model->tilt.ww = x.cosine * y.cosine;
}

/* Both directions leave their result alone when they return false. */
PF_INLINE bool pf_lens_project(const pf_lens_model *model, const pf_real point[3], pf_real pixel[2])
{
    if (!(pf_real_is_finite(point[0]) && pf_real_is_finite(point[1]) &&
          pf_real_is_finite(point[2])))
        return false;

    pf_plane_point sensor = {0, 0};
    const bool is_valid = model->lens == PF_LENS_EQUIDISTANT
                              ? pf_equidistant_project(model, point, &sensor)
                              : pf_pinhole_project(model, point, &sensor);

    const pf_real x = model->fx * sensor.x + model->cx;
    const pf_real y = model->fy * sensor.y + model->cy;
    if (!(is_valid && pf_real_is_finite(x) && pf_real_is_finite(y)))
        return false;
    pixel[0] = x;
    pixel[1] = y;
    return true;
}

PF_INLINE bool pf_lens_unproject(const pf_lens_model *model, const pf_real pixel[2],
                                 pf_real bearing[3])
{
    const pf_plane_point sensor = {(pixel[0] - model->cx) / model->fx,
                                   (pixel[1] - model->cy) / model->fy};
    return model->lens == PF_LENS_EQUIDISTANT ? pf_equidistant_unproject(model, sensor, bearing)
                                              : pf_pinhole_unproject(model, sensor, bearing);
}

#endif
