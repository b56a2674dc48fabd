/* The rectifying stereo tracker, as the fullest frame that the core has to run. */
#ifndef TESTS_CORE_STEREO_H
#define TESTS_CORE_STEREO_H

#include <perframe/perframe.h>

/* Its inputs are "left" and "right", and its outputs "tracks" and "lost". */
typedef struct stereo_graph {
    pf_graph *graph;
    pf_value rectified_left;
    pf_value tracks;
} stereo_graph;

stereo_graph stereo_describe(void);

typedef struct stereo_pair {
    pf_image left;
    pf_image right;
} stereo_pair;

/* A textured wall that slides past, so that tracks end and start in every few frames. */
stereo_pair stereo_pair_at(int time);
void stereo_pair_free(stereo_pair *pair);

/* A new frame that holds the pair. */
pf_frame *stereo_frame(pf_pipeline *pipeline, const stereo_pair *pair);

#endif
