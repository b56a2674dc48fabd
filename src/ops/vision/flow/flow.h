/* Optical flow as a part of other operations. */
#ifndef PF_OPS_VISION_FLOW_H
#define PF_OPS_VISION_FLOW_H

#include "ops/vision/flow/flow_math.h"
#include "ops/vision/vision.h"

/* The entries for the options that flow shares with its users, in their struct. */
/* clang-format off */
#define PF_FLOW_OPTIONS(options, backward_default, exposure_default) \
    {PF_FIELD(options, window, PF_OPTION_INT), .default_value = 21, .min = 5, \
     .max = PF_LK_MAX_WINDOW, .help = "the side of the window in pixels; odd"}, \
    {PF_FIELD(options, max_steps, PF_OPTION_INT), .default_value = 30, .min = 1, .max = 100, \
     .live = true, .help = "the most steps on each level"}, \
    {PF_FIELD(options, min_step, PF_OPTION_FLOAT), .default_value = 0.01, .max = 10, \
     .live = true, .help = "a step shorter than this many pixels ends a level"}, \
    {PF_FIELD(options, min_texture, PF_OPTION_FLOAT), .default_value = 1e-4, .max = 16, \
     .live = true, .help = "the least eigenvalue of a window, on OpenCV's scale"}, \
    {PF_FIELD(options, max_backward_error, PF_OPTION_FLOAT), .default_value = (backward_default), \
     .max = 1000, .live = true, \
     .help = "how near, in pixels, following a point back must end; 0 turns the check off"}, \
    {PF_FIELD(options, exposure, PF_OPTION_INT), .default_value = (exposure_default), .max = 1, \
     .live = true, .help = "1 lets each window change in gain and offset, as with auto-exposure"}
/* clang-format on */

/* The live settings point into the node's options. */
typedef struct pf_flow_settings {
    int window;
    const int32_t *max_steps;
    const float *min_step;
    const float *min_texture;
    const float *max_backward_error;
    const int32_t *exposure;
} pf_flow_settings;

#define PF_FLOW_SETTINGS_OF(options)                                                             \
    {                                                                                            \
        (options)->window, &(options)->max_steps, &(options)->min_step, &(options)->min_texture, \
            &(options)->max_backward_error, &(options)->exposure                                 \
    }

typedef struct pf_flow_buffers {
    pf_buffer from;
    pf_buffer to;
    pf_buffer points;
    pf_buffer guides;  /* optional */
    pf_buffer guesses; /* optional */
    pf_buffer results;
} pf_flow_buffers;

pf_status pf_check_window(int window, pf_error *error);

/* How many of an image's first `levels` levels are worth searching with this window. */
int pf_useful_levels(pf_type image, int levels, int window);

/* Returns the step's arguments, in which the caller may set a guide. */
pf_flow_args *pf_lower_flow(pf_builder *builder, const char *stage,
                            const pf_flow_settings *settings, pf_flow_buffers buffers);

#endif
