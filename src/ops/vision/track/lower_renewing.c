/* Which old tracks live on, and which corners join them. */
#include "ops/vision/track/lowering.h"

#include "ops/vision/detect/detect.h"
#include "ops/vision/track/cull.h"

PF_CUDA_MODULE(track);

static const pf_kernel cull_kernel = {pf_cull_c, &track_module, "pf_cull"};
static const pf_kernel grid_cull_kernel = {.cpu = PF_IF_SIMD(pf_cull_simd)};
static const pf_kernel renew_kernel = {pf_renew_c, &track_module, "pf_renew"};
static const pf_kernel grid_kernel = {pf_grid_c, &track_module, "pf_grid"};

/* Without spacing, a corner would still be found again under its own track. */
static const float least_clear_distance = 2;

/* A grid's weak cells are filled from far down the list. */
enum {
    CORNERS_FOR_A_GRID = 16384
};

static pf_cull_args *add_grid_cull_step(const pf_tracker *tracker, pf_buffer blocked)
{
    pf_builder *builder = tracker->builder;
    const pf_type image = pf_buffer_type(builder, tracker->pyramid);

    /* A link is as large as an RGBA pixel. */
    const pf_type grid = pf_image_type(PF_RGBA8, pf_divide_up(image.width, PF_CULL_GRID_SIDE),
                                       pf_divide_up(image.height, PF_CULL_GRID_SIDE));
    const size_t links_size = tracker->options->max_features * sizeof(int32_t);
    pf_grid_cull_args *args =
        pf_add_step(builder, "cull tracks", &grid_cull_kernel, (pf_step_shape){0}, sizeof *args);
    pf_step_writes(builder, &args->blocked, blocked);
    pf_step_writes(builder, &args->newest, pf_scratch(builder, grid));
    pf_step_writes(builder, &args->earlier, pf_scratch_bytes(builder, links_size));
    return &args->cull;
}

static pf_buffer lower_culling(const pf_tracker *tracker, const pf_detection *detection)
{
    pf_builder *builder = tracker->builder;
    const pf_track_options *options = tracker->options;
    const pf_buffer fates = pf_tracker_array(tracker, sizeof(int32_t));
    const pf_step_shape shape = {
        .blocks_x = pf_divide_up(options->max_features, PF_CULL_THREADS / 32),
        .threads = PF_CULL_THREADS,
    };
    pf_cull_args *args =
        pf_lowers_to_vectors(builder)
            ? add_grid_cull_step(tracker, detection->blocked)
            : pf_add_step(builder, "cull tracks", &cull_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->moved, tracker->moved);
    pf_step_reads(builder, &args->mask, pf_buffer_of(builder, options->mask));
    pf_step_writes(builder, &args->cells, detection->cells);
    pf_step_writes(builder, &args->fates, fates);
    pf_step_follows(builder, &args->crowding, &options->crowding);
    args->clear_distance = fmaxf(options->min_distance, least_clear_distance);

    /* Refining can lead two corners to one place, and then only crowding parts them. */
    args->min_distance = options->subpixel ? args->clear_distance : options->min_distance;
    return fates;
}

static pf_buffer lower_new_corners(const pf_tracker *tracker, const pf_detection *detection,
                                   pf_buffer fates)
{
    pf_builder *builder = tracker->builder;
    const pf_track_options *options = tracker->options;
    const pf_buffer admitted = pf_tracker_list(tracker, sizeof(pf_corner));
    const int cells = options->grid_columns * options->grid_rows;
    if (cells == 1) {
        pf_lower_selection(builder, detection, admitted);
        return admitted;
    }

    const pf_buffer corners =
        pf_scratch(builder, pf_point_list_type(CORNERS_FOR_A_GRID, sizeof(pf_corner)));
    pf_lower_selection(builder, detection, corners);
    const pf_step_shape shape = {.blocks_x = 1, .threads = PF_GRID_THREADS};
    pf_grid_args *args = pf_add_step(builder, "fill grid", &grid_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->moved, tracker->moved);
    pf_step_reads(builder, &args->fates, fates);
    pf_step_reads(builder, &args->corners, corners);
    pf_step_writes(builder, &args->admitted, admitted);
    args->width = pf_buffer_type(builder, tracker->pyramid).width;
    args->height = pf_buffer_type(builder, tracker->pyramid).height;
    args->columns = options->grid_columns;
    args->rows = options->grid_rows;
    args->share = pf_divide_up(options->max_features, cells);
    return admitted;
}

static void lower_renewal(const pf_tracker *tracker, pf_buffer fates, pf_buffer corners)
{
    pf_builder *builder = tracker->builder;
    const pf_step_shape shape = {
        .blocks_x = pf_divide_up(tracker->options->max_features, PF_RENEW_THREADS),
        .blocks_y = 2,
        .threads = PF_RENEW_THREADS,
    };
    pf_renew_args *args = pf_add_step(builder, "renew tracks", &renew_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->old_state, pf_buffer_previous(builder, tracker->state));
    pf_step_reads(builder, &args->old_tracks, pf_old_tracks(tracker));
    pf_step_reads(builder, &args->moved, tracker->moved);
    pf_step_reads(builder, &args->fates, fates);
    pf_step_reads(builder, &args->residuals, tracker->residuals);
    pf_step_reads(builder, &args->corners, corners);
    pf_step_writes(builder, &args->state, tracker->state);
    pf_step_writes(builder, &args->tracks, tracker->tracks);
    pf_step_writes(builder, &args->lost, tracker->lost);
    pf_step_follows(builder, &args->refill, &tracker->options->refill);
    args->camera = tracker->camera;
}

void pf_lower_renewing(const pf_tracker *tracker)
{
    pf_detection detection = PF_DETECTION_OF(tracker->options);
    detection.has_vetoes = true;
    pf_lower_scoring(tracker->builder, &detection, tracker->pyramid);
    const pf_buffer fates = lower_culling(tracker, &detection);
    const pf_buffer corners = lower_new_corners(tracker, &detection, fates);
    if (tracker->options->subpixel)
        pf_lower_subpixel(tracker->builder, tracker->pyramid, corners);
    lower_renewal(tracker, fates, corners);
}
