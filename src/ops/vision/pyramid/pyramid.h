#ifndef PF_OPS_VISION_PYRAMID_H
#define PF_OPS_VISION_PYRAMID_H

#include <perframe/op.h>

pf_type pf_pyramid_type(pf_type image, int levels);
void pf_lower_pyramid(pf_builder *builder, pf_buffer image, pf_buffer pyramid);

#endif
