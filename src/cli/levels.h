/* Which levels of a deep image become black and white. */
#ifndef CLI_LEVELS_H
#define CLI_LEVELS_H

#include <perframe/vision.h>

#include <jansson.h>
#include <stdio.h>

/* Starts zeroed, which leaves white to be chosen. */
typedef struct level_range {
    int black;
    int white;
    const char *origin; /* of white; NULL until it is chosen, and for 8-bit images */
} level_range;

/* The entries of a command's table of flags. */
// clang-format off
#define LEVEL_FLAGS(range)                                                                         \
    {"black", .value = "N", .integer = &(range)->black, .max = UINT16_MAX - 1,                     \
     .help = "the level of a 16-bit image that becomes 0 (default 0)"},                            \
    {"white", .value = "N", .integer = &(range)->white, .min = 1, .max = UINT16_MAX,               \
     .help = "the level that becomes 255 (default: from the file, or the first frame's range)"}
// clang-format on

/* One range serves both cameras of a pair, or matching them would fail. */
pf_status levels_check_pair(const int32_t max_levels[2], pf_error *error);

/* Completes the range from the first frame's `count` images and their header's `max_level`. */
pf_status levels_choose(level_range *range, const pf_image *images, int count, int max_level,
                        pf_error *error);

/* Adds the image as an input, and narrows it to 8 bits if it is deeper. */
pf_value levels_describe_input(pf_graph *graph, const char *name, const pf_image *image,
                               const level_range *range);

/* Nothing, and null, for 8-bit images. */
void levels_print(FILE *stream, const level_range *range);
json_t *levels_report(const level_range *range);

#endif
