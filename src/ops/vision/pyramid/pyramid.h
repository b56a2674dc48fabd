#ifndef PF_OPS_VISION_PYRAMID_H
#define PF_OPS_VISION_PYRAMID_H

#include <perframe/op.h>

pf_type pf_pyramid_type(pf_type image, int levels);
void pf_lower_pyramid(pf_builder *builder, pf_buffer image, pf_buffer pyramid);

enum {
    PF_PYRAMID_PART_ROWS = 32
};

/* Takes a pf_pyramid_args with at most one halving. Its parts are strips of the source's rows. */
void pf_pyramid_simd(const void *arguments, int first, int end);

#endif
