#include "track/tuning.h"

#include <perframe/options.h>

#include <stdio.h>
#include <string.h>

#define RANSAC_THRESHOLD 1.0f

void tuning_defaults(tracker_tuning *tuning)
{
    *tuning = (tracker_tuning){0};
    pf_track_defaults(&tuning->tracking, sizeof tuning->tracking);
    pf_clahe_defaults(&tuning->contrast, sizeof tuning->contrast);
}

static double max_of(const pf_op *op, const char *name)
{
    size_t index = 0;
    while (strcmp(pf_op_option_at(op, index)->name, name) != 0)
        index++;
    return pf_op_option_at(op, index)->max;
}

static pf_status parse_grid(const char *text, pf_track_options *options, pf_error *error)
{
    const pf_op *op = pf_op_find("track");
    int length = (int)strcspn(text, "xX");
    char columns[16];
    snprintf(columns, sizeof columns, "%.*s", length, text);
    if (text[length] != '\0' &&
        pf_op_parse_option(op, options, "grid_columns", columns, error) == PF_OK &&
        pf_op_parse_option(op, options, "grid_rows", text + length + 1, error) == PF_OK)
        return PF_OK;
    return pf_fail(error, PF_ERROR_ARGUMENT,
                   "--grid takes columns and rows from 1x1 to %.0fx%.0f, not '%s'",
                   max_of(op, "grid_columns"), max_of(op, "grid_rows"), text);
}

static bool is_default_contrast(const pf_clahe_options *options)
{
    pf_clahe_options defaults;
    pf_clahe_defaults(&defaults, sizeof defaults);
    return options->tile_columns == defaults.tile_columns &&
           options->tile_rows == defaults.tile_rows && options->clip_limit == defaults.clip_limit;
}

pf_status tuning_settle(tracker_tuning *tuning, pf_error *error)
{
    if (!tuning->clahe && !is_default_contrast(&tuning->contrast)) {
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "--clip-limit, --tile-columns and --tile-rows need --clahe");
    }
    if (tuning->ransac && tuning->tracking.ransac_threshold == 0)
        tuning->tracking.ransac_threshold = RANSAC_THRESHOLD;
    return tuning->grid ? parse_grid(tuning->grid, &tuning->tracking, error) : PF_OK;
}
