#include "camera/fold.h"

#include "camera/portable_math.h"

enum {
    MAX_DEGREE = 6
};

/* 0.006 degrees short of the image plane, and small enough that its sixth power is a float. */
#define MAX_PINHOLE_RADIUS 1e4

typedef struct polynomial {
    double terms[MAX_DEGREE + 1]; /* from the constant up */
    int degree;
} polynomial;

static bool is_positive(const polynomial *p, double x)
{
    double sum = 0;
    for (int i = p->degree; i >= 0; i--)
        sum = sum * x + p->terms[i];
    return sum > 0;
}

/* The last number before the one change of sign between `low` and `high`. */
static double bisect(const polynomial *p, double low, double high)
{
    const bool starts_positive = is_positive(p, low);
    for (;;) {
        const double middle = (low + high) / 2;
        if (middle <= low || middle >= high)
            return low;
        if (is_positive(p, middle) == starts_positive)
            low = middle;
        else
            high = middle;
    }
}

static polynomial derivative(const polynomial *p)
{
    polynomial slope = {.degree = p->degree - 1};
    for (int i = 1; i <= p->degree; i++)
        slope.terms[i - 1] = i * p->terms[i];
    return slope;
}

/* Changes of sign, in rising order. */
typedef struct root_list {
    double at[MAX_DEGREE];
    int count;
} root_list;

/* `turns` are the roots of the derivative: between them, `p` is monotonic. */
static root_list roots_between(const polynomial *p, const root_list *turns, double end)
{
    root_list roots = {.count = 0};
    double low = 0;
    for (int i = 0; i <= turns->count; i++) {
        const double high = i < turns->count ? turns->at[i] : end;
        if (is_positive(p, low) != is_positive(p, high))
            roots.at[roots.count++] = bisect(p, low, high);
        low = high;
    }
    return roots;
}

/* The first change of sign between 0 and `end`, or else `end`. Working up from the highest
 * derivative misses no dip, however narrow. Sampling would. */
static double first_root(polynomial p, double end)
{
    while (p.degree > 0 && p.terms[p.degree] == 0)
        p.degree--;
    polynomial derivatives[MAX_DEGREE] = {p};
    for (int order = 1; order < p.degree; order++)
        derivatives[order] = derivative(&derivatives[order - 1]);

    root_list roots = {.count = 0};
    for (int order = p.degree - 1; order >= 0; order--)
        roots = roots_between(&derivatives[order], &roots, end);
    return roots.count > 0 ? roots.at[0] : end;
}

/* With s = r^2, the curve r N(s) / D(s) has the slope ((N + 2 s N') D - 2 s N D') / D^2. */
static double pinhole_fold(const double *k)
{
    const polynomial above = {{1, k[0], k[1], k[4]}, 3};
    const polynomial below = {{1, k[5], k[6], k[7]}, 3};
    polynomial slope = {.degree = above.degree + below.degree};
    for (int i = 0; i <= above.degree; i++) {
        for (int j = 0; j <= below.degree; j++)
            slope.terms[i + j] += (1 + 2 * i - 2 * j) * above.terms[i] * below.terms[j];
    }
    const double pole = first_root(below, MAX_PINHOLE_RADIUS * MAX_PINHOLE_RADIUS);
    return first_root(slope, pole);
}

static double equidistant_fold(const double *k)
{
    const polynomial slope = {{1, 3 * k[0], 5 * k[1], 7 * k[2], 9 * k[3]}, 4};
    return first_root(slope, PF_PI * PF_PI);
}

double pf_lens_fold_squared(const pf_camera *camera)
{
    switch ((pf_lens)camera->lens) {
    case PF_LENS_PINHOLE:
        return pinhole_fold(camera->distortion);
    case PF_LENS_EQUIDISTANT:
        return equidistant_fold(camera->distortion);
    case PF_LENS_MEI:
        return pinhole_fold((const double[8]){camera->distortion[1], camera->distortion[2]});
    case PF_LENS_DOUBLE_SPHERE:
    case PF_LENS_EXTENDED_UNIFIED:
        return MAX_PINHOLE_RADIUS * MAX_PINHOLE_RADIUS;
    }
    return 0;
}
