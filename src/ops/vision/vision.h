/* What the vision operations' descriptors share. */
#ifndef PF_OPS_VISION_H
#define PF_OPS_VISION_H

#include "ops/op_support.h"

#include <perframe/vision.h>

extern const pf_op pf_remap_op;
extern const pf_op pf_rectify_op;
extern const pf_op pf_narrow_op;
extern const pf_op pf_clahe_op;
extern const pf_op pf_pyramid_op;
extern const pf_op pf_pyramid_level_op;
extern const pf_op pf_detect_op;
extern const pf_op pf_flow_op;
extern const pf_op pf_track_op;
extern const pf_op pf_track_stereo_op;

pf_status pf_require_gray(pf_type type, const char *role, pf_error *error);

/* A gray image of the same size as `model`. */
pf_status pf_require_gray_like(pf_type type, const char *role, pf_type model, pf_error *error);

pf_status pf_require_camera_size(pf_type image, const char *role, const pf_camera *camera,
                                 pf_error *error);

#endif
