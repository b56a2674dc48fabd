/* Detection as a part of other operations. */
#ifndef PF_OPS_VISION_DETECT_H
#define PF_OPS_VISION_DETECT_H

#include "ops/vision/vision.h"

extern const char *const pf_detector_names[];

/* The entries for the options that detection shares with its users, in their struct. */
/* clang-format off */
#define PF_DETECT_OPTIONS(options, fewest_features, most_features, features_help) \
    {PF_FIELD(options, detector, PF_OPTION_CHOICE), .default_value = PF_SHI_TOMASI, \
     .choices = pf_detector_names, .help = "how corners are scored"}, \
    {PF_FIELD(options, max_features, PF_OPTION_INT), .default_value = 1000, \
     .min = (fewest_features), .max = (most_features), .help = (features_help)}, \
    {PF_FIELD(options, min_distance, PF_OPTION_FLOAT), .default_value = 10, .max = 512, \
     .help = "the least distance between corners, in pixels; 0 turns spacing off"}, \
    {PF_FIELD(options, quality, PF_OPTION_FLOAT), .default_value = 0.01, .max = 1, .live = true, \
     .help = "Shi-Tomasi and Harris: the least share of the best unmasked score"}, \
    {PF_FIELD(options, harris_k, PF_OPTION_FLOAT), .default_value = 0.04, .max = 0.25, \
     .live = true, .help = "Harris: the weight of the squared trace"}, \
    {PF_FIELD(options, threshold, PF_OPTION_INT), .default_value = 20, .max = 255, .live = true, \
     .help = "FAST: the contrast that a corner must exceed"}, \
    {PF_FIELD(options, subpixel, PF_OPTION_INT), .max = 1, \
     .help = "1 moves each corner to where its edges meet, between pixels"}, \
    {PF_FIELD(options, mask, PF_OPTION_VALUE), .help = "a gray image: no corners where it is 0"}
/* clang-format on */

typedef struct pf_tally_buffers {
    pf_buffer keys;
    pf_buffer key_count;
    pf_buffer row_counts;
} pf_tally_buffers;

typedef struct pf_detection {
    /* The live settings point into the node's options. */
    pf_detector detector;
    bool is_capped;
    float min_distance;
    const float *quality;
    const float *harris_k;
    const int32_t *threshold;
    pf_value mask;

    bool has_vetoes; /* a step between scoring and selection empties cells */

    /* Made by scoring. */
    pf_buffer cells;
    pf_buffer best;
    pf_tally_buffers candidates;

    /* Made for a vector level, in place of cells and candidates. Vetoes go to `blocked`. */
    pf_buffer peaks;
    pf_buffer blocked;
} pf_detection;

#define PF_DETECTION_OF(options)                                                   \
    {                                                                              \
        .detector = (options)->detector, .is_capped = (options)->max_features > 0, \
        .min_distance = (options)->min_distance, .quality = &(options)->quality,   \
        .harris_k = &(options)->harris_k, .threshold = &(options)->threshold,      \
        .mask = (options)->mask,                                                   \
    }

pf_status pf_check_detection(const pf_graph *graph, pf_type image, pf_value mask, pf_error *error);
void pf_lower_scoring(pf_builder *builder, pf_detection *detection, pf_buffer image);
void pf_lower_selection(pf_builder *builder, const pf_detection *detection, pf_buffer corners);

/* Moves the corners in place. */
void pf_lower_subpixel(pf_builder *builder, pf_buffer image, pf_buffer corners);

/* What scoring and selection do for a vector level. */
void pf_lower_peak_scoring(pf_builder *builder, pf_detection *detection, pf_buffer image);
void pf_lower_peak_selection(pf_builder *builder, const pf_detection *detection, pf_buffer corners);

bool pf_needs_spacing(const pf_detection *detection);

#endif
