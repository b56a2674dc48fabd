/* Trigonometry from the four operations alone, because libm's differs between processors and from
 * the GPU's. Results are good to a few units in the last place.
 *
 * pf_real is double, or float if PF_LENS_FLOAT is defined before the first include. Constants are
 * integers or wrapped in PF_REAL, so that float code never passes through double. */
#ifndef PF_CAMERA_PORTABLE_MATH_H
#define PF_CAMERA_PORTABLE_MATH_H

#include <perframe/step.h>

#include <float.h>
#include <math.h>

#ifdef PF_LENS_FLOAT
typedef float pf_real;
#define PF_REAL_MAX FLT_MAX
#define PF_REAL_EPSILON FLT_EPSILON
#define PF_PI_REMAINDER (-8.742278e-8F) /* pi - PF_PI */
#define PF_ATAN_TERMS 6
#define PF_SINE_TERMS 5
#else
typedef double pf_real;
#define PF_REAL_MAX DBL_MAX
#define PF_REAL_EPSILON DBL_EPSILON
#define PF_PI_REMAINDER 1.2246467991473532e-16
#define PF_ATAN_TERMS 14
#define PF_SINE_TERMS 9
#endif

#define PF_REAL(constant) ((pf_real)(constant))
#define PF_PI PF_REAL(3.14159265358979323846)

/* IEEE 754 fixes the square root's rounding, so the system's is safe. */
PF_INLINE pf_real pf_real_sqrt(pf_real x)
{
#ifdef PF_LENS_FLOAT
    return sqrtf(x);
#else
    return sqrt(x);
#endif
}

PF_INLINE pf_real pf_real_abs(pf_real x)
{
    return x < 0 ? -x : x;
}

PF_INLINE pf_real pf_real_min(pf_real a, pf_real b)
{
    return a < b ? a : b;
}

PF_INLINE pf_real pf_real_max(pf_real a, pf_real b)
{
    return a > b ? a : b;
}

PF_INLINE bool pf_real_is_finite(pf_real x)
{
    return pf_real_abs(x) <= PF_REAL_MAX;
}

/* For 0 <= x <= 1. Turning back by 30 degrees leaves at most 15, where the series is short. */
PF_INLINE pf_real pf_real_atan_unit(pf_real x)
{
    const pf_real tan_15 = PF_REAL(0.26794919243112270647);
    const pf_real tan_30 = PF_REAL(0.57735026918962576451);
    const bool turned = x > tan_15;
    const pf_real t = turned ? (x - tan_30) / (1 + x * tan_30) : x;

    const pf_real t2 = t * t;
    pf_real tail = 0;
    for (int n = PF_ATAN_TERMS; n > 0; n--)
        tail = t2 * (1 / (pf_real)(2 * n + 1) - tail);
    const pf_real angle = t - t * tail;
    return turned ? angle + PF_REAL(0.52359877559829887308) : angle;
}

/* For finite arguments; 0 at the origin. */
PF_INLINE pf_real pf_real_atan2(pf_real y, pf_real x)
{
    const pf_real rise = pf_real_abs(y);
    const pf_real run = pf_real_abs(x);
    if (rise == 0 && run == 0)
        return 0;

    pf_real angle = pf_real_atan_unit(pf_real_min(rise, run) / pf_real_max(rise, run));
    if (rise > run)
        angle = PF_PI / 2 - angle;
    if (x < 0)
        angle = PF_PI - angle;
    return y < 0 ? -angle : angle;
}

typedef struct pf_sine_cosine {
    pf_real sine;
    pf_real cosine;
} pf_sine_cosine;

/* For -pi <= angle <= pi, which two reflections bring within 45 degrees. */
PF_INLINE pf_sine_cosine pf_real_sincos(pf_real angle)
{
    pf_real t = pf_real_abs(angle);
    const bool obtuse = t > PF_PI / 2;
    if (obtuse)
        t = (PF_PI - t) + PF_PI_REMAINDER;
    const bool steep = t > PF_PI / 4;
    if (steep)
        t = (PF_PI / 2 - t) + PF_PI_REMAINDER / 2;

    const pf_real t2 = t * t;
    pf_real sinc = 1;
    pf_real cosine = 1;
    for (int n = 2 * PF_SINE_TERMS; n > 0; n -= 2) {
        sinc = 1 - t2 * (1 / (pf_real)(n * (n + 1))) * sinc;
        cosine = 1 - t2 * (1 / (pf_real)(n * (n - 1))) * cosine;
    }
    const pf_real sine = t * sinc;

    const pf_real rise = steep ? cosine : sine;
    const pf_real run = steep ? sine : cosine;
    const pf_sine_cosine result = {angle < 0 ? -rise : rise, obtuse ? -run : run};
    return result;
}

#endif
