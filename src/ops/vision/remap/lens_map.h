#ifndef PF_OPS_VISION_LENS_MAP_H
#define PF_OPS_VISION_LENS_MAP_H

#include <perframe/camera.h>
#include <perframe/op.h>

typedef struct pf_camera_pair {
    pf_camera from;
    pf_camera to;
    double rotation[9];
} pf_camera_pair;

/* A table of where `from` sees each of `to`'s pixels: a mesh where that is exact enough, and
 * otherwise every position. */
typedef struct pf_lens_map {
    pf_buffer buffer;
    pf_view host; /* as pf_table gives it */
    bool is_mesh;
} pf_lens_map;

pf_lens_map pf_lower_lens_map(pf_builder *builder, const pf_camera_pair *cameras);

#endif
