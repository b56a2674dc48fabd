/* From the last frame to this one: hints, flow, outliers and residuals. */
#include "ops/vision/track/lowering.h"

#include "ops/vision/track/outlier_math.h"
#include "ops/vision/track/residual_math.h"

PF_CUDA_MODULE(track);
PF_CUDA_MODULE(outlier);
PF_CUDA_MODULE(residual);

static const pf_kernel read_hints_kernel = {pf_read_hints_c, &track_module, "pf_read_hints"};
static const pf_kernel predict_kernel = {pf_predict_c, &track_module, "pf_predict"};
static const pf_kernel screen_kernel = {pf_screen_c, &outlier_module, "pf_screen"};
static const pf_kernel ransac_kernel = {pf_ransac_c, &outlier_module, "pf_ransac"};
static const pf_kernel reject_kernel = {pf_reject_c, &outlier_module, "pf_reject"};
static const pf_kernel residual_kernel = {pf_residual_c, &residual_module, "pf_residual"};
static const pf_kernel vector_residual_kernel = {.cpu = PF_IF_SIMD(pf_residual_simd)};

/* Hints ---------------------------------------------------------------------------------------- */

/* Returns the notes, or none if no hint names a track. */
static pf_buffer lower_notes(const pf_tracker *tracker)
{
    pf_builder *builder = tracker->builder;
    const pf_buffer predictions = pf_buffer_of(builder, tracker->options->predictions);
    const pf_buffer removals = pf_buffer_of(builder, tracker->options->removals);
    const int most_hints = pf_max(pf_buffer_type(builder, predictions).capacity,
                                  pf_buffer_type(builder, removals).capacity);
    if (most_hints == 0)
        return (pf_buffer){0};

    const pf_buffer notes =
        pf_counters(builder, tracker->options->max_features * sizeof(pf_track_note));
    pf_step_shape shape = pf_item_shape(most_hints);
    shape.cpu_parts = 1;
    pf_hint_args *args =
        pf_add_step(builder, "read hints", &read_hints_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->old_tracks, pf_old_tracks(tracker));
    pf_step_reads(builder, &args->predictions, predictions);
    pf_step_reads(builder, &args->removals, removals);
    pf_step_writes(builder, &args->notes, notes);
    return notes;
}

/* Returns the guides, or none if nothing predicts. */
static pf_buffer lower_guides(const pf_tracker *tracker, pf_buffer notes)
{
    pf_builder *builder = tracker->builder;
    const pf_track_options *options = tracker->options;
    if (!options->rotation.id && !options->predictions.id)
        return (pf_buffer){0};

    const pf_buffer guides = pf_tracker_list(tracker, sizeof(pf_lk_guide));
    pf_hint_args *args = pf_add_step(builder, "read hints", &predict_kernel,
                                     pf_item_shape(options->max_features), sizeof *args);
    pf_step_reads(builder, &args->old_tracks, pf_old_tracks(tracker));
    pf_step_reads(builder, &args->rotation, pf_buffer_of(builder, options->rotation));
    pf_step_reads(builder, &args->predictions, pf_buffer_of(builder, options->predictions));
    pf_step_reads(builder, &args->notes, notes);
    pf_step_writes(builder, &args->guides, guides);
    args->camera = tracker->camera;
    return guides;
}

/* Outliers ------------------------------------------------------------------------------------- */

/* At the image's centre. For some lens models that is far from fx. */
static float pixels_per_radian(const pf_lens_model *lens)
{
    const float angle = 0.01F;
    const pf_point centre = pf_pixel_of(lens, (pf_vector){0, 0, 1});
    const pf_point beside = pf_pixel_of(lens, (pf_vector){angle, 0, 1});
    return sqrtf(pf_distance_squared(centre, beside)) / angle;
}

static pf_outlier_args *add_outlier_step(const pf_tracker *tracker, const pf_kernel *kernel,
                                         pf_step_shape shape)
{
    pf_outlier_args *args =
        pf_add_step(tracker->builder, "screen tracks", kernel, shape, sizeof *args);
    pf_step_writes(tracker->builder, &args->moved, tracker->moved);
    args->camera = tracker->camera;
    args->tolerance = tracker->options->ransac_threshold / pixels_per_radian(&tracker->camera.lens);
    return args;
}

static void lower_ransac(const pf_tracker *tracker, pf_buffer pairs)
{
    pf_builder *builder = tracker->builder;
    const pf_buffer models =
        pf_scratch_bytes(builder, PF_RANSAC_TRIALS * sizeof(pf_epipolar_model));
    const pf_buffer ballots = pf_counters(builder, PF_RANSAC_TRIALS * sizeof(uint32_t));
    const pf_step_shape by_trial = {
        .cpu_parts = PF_RANSAC_TRIALS,
        .blocks_x = PF_RANSAC_TRIALS,
        .threads = PF_RANSAC_THREADS,
    };
    pf_outlier_args *args = add_outlier_step(tracker, &ransac_kernel, by_trial);
    pf_step_reads(builder, &args->old_state, pf_buffer_previous(builder, tracker->state));
    pf_step_reads(builder, &args->pairs, pairs);
    pf_step_writes(builder, &args->models, models);
    pf_step_writes(builder, &args->ballots, ballots);
    pf_step_follows(builder, &args->seed, &tracker->options->ransac_seed);

    args = add_outlier_step(tracker, &reject_kernel, pf_item_shape(tracker->options->max_features));
    pf_step_reads(builder, &args->pairs, pairs);
    pf_step_reads(builder, &args->models, models);
    pf_step_reads(builder, &args->ballots, ballots);
}

static void lower_screening(const pf_tracker *tracker, pf_buffer notes)
{
    pf_builder *builder = tracker->builder;
    const pf_track_options *options = tracker->options;
    const bool has_ransac = options->ransac_threshold > 0;
    if (!has_ransac && !options->removals.id)
        return;

    pf_outlier_args *args =
        add_outlier_step(tracker, &screen_kernel, pf_item_shape(options->max_features));
    pf_step_reads(builder, &args->old_tracks, pf_old_tracks(tracker));
    pf_step_reads(builder, &args->notes, notes);
    if (has_ransac) {
        const pf_buffer pairs = pf_tracker_array(tracker, sizeof(pf_bearing_pair));
        pf_step_writes(builder, &args->pairs, pairs);
        lower_ransac(tracker, pairs);
    }
}

/* Following ------------------------------------------------------------------------------------ */

static void lower_residuals(const pf_tracker *tracker)
{
    pf_builder *builder = tracker->builder;
    const int capacity = tracker->options->max_features;
    const pf_step_shape shape = {
        .cpu_parts = capacity,
        .blocks_x = pf_divide_up(capacity, PF_RESIDUAL_THREADS / 32),
        .threads = PF_RESIDUAL_THREADS,
    };
    const pf_kernel *kernel =
        pf_lowers_to_vectors(builder) ? &vector_residual_kernel : &residual_kernel;
    pf_residual_args *args = pf_add_step(builder, "residuals", kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->images[0], pf_buffer_previous(builder, tracker->pyramid));
    pf_step_reads(builder, &args->images[1], tracker->pyramid);
    pf_step_reads(builder, &args->points[0], pf_old_tracks(tracker));
    pf_step_reads(builder, &args->points[1], tracker->moved);
    pf_step_writes(builder, &args->residuals, tracker->residuals);
    args->window = tracker->options->window;
}

void pf_lower_following(pf_tracker *tracker)
{
    tracker->moved = pf_tracker_list(tracker, sizeof(pf_flow_point));
    tracker->residuals = pf_tracker_array(tracker, sizeof(float));
    const pf_buffer notes = lower_notes(tracker);

    pf_flow_buffers buffers = {.to = tracker->pyramid, .results = tracker->moved};
    buffers.from = pf_buffer_previous(tracker->builder, tracker->pyramid);
    buffers.points = pf_old_tracks(tracker);
    buffers.guides = lower_guides(tracker, notes);
    pf_lower_flow(tracker->builder, "follow tracks", &tracker->flow, buffers);

    lower_screening(tracker, notes);
    lower_residuals(tracker);
}
