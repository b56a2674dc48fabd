#ifndef PF_OPS_VISION_NARROW_MATH_H
#define PF_OPS_VISION_NARROW_MATH_H

#include "ops/vision/pixel_math.h"

enum {
    PF_NARROW_THREADS = 256
};

typedef struct pf_narrow_args {
    pf_step_header step;
    pf_view source;
    pf_view target;
    int32_t black;
    int32_t white;
} pf_narrow_args;

/* Their parts are the rows. */
void pf_narrow_c(const void *arguments, int first, int end);
void pf_narrow_simd(const void *arguments, int first, int end);

/* Both levels are live, so white may for a frame be no higher than black. */
PF_INLINE float pf_narrow_gain(const pf_narrow_args *args)
{
    return 255.0F / (float)pf_max(args->white - args->black, 1);
}

PF_INLINE uint8_t pf_narrow_level(int level, int black, float gain)
{
    return (uint8_t)pf_round(pf_clamp_float((float)(level - black) * gain, 0, 255));
}

#endif
