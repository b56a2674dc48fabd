#include "ops/vision/track/track_math.h"

#include "ops/vision/detect/detect.h"
#include "ops/vision/flow/flow.h"
#include "ops/vision/pyramid/pyramid.h"
#include "ops/vision/track/cull.h"

PF_CUDA_MODULE(track);

static const pf_kernel cull_kernel = {pf_cull_c, &track_module, "pf_cull"};
static const pf_kernel grid_cull_kernel = {.cpu = PF_IF_SIMD(pf_cull_simd)};
static const pf_kernel renew_kernel = {pf_renew_c, &track_module, "pf_renew"};
static const pf_kernel aim_kernel = {pf_aim_c, &track_module, "pf_aim"};
static const pf_kernel judge_kernel = {pf_judge_c, &track_module, "pf_judge"};

/* Without spacing, a corner would still be found again under its own track. */
static const float least_clear_distance = 2;

/* What the parts of one tracker's lowering share. */
typedef struct tracker_parts {
    pf_builder *builder;
    const pf_track_options *options;
    pf_flow_settings flow;
    pf_buffer pyramid;
    pf_buffer tracks;
    pf_buffer lost;
} tracker_parts;

static pf_buffer point_list(const tracker_parts *tracker, size_t item_size)
{
    return pf_scratch(tracker->builder,
                      pf_point_list_type(tracker->options->max_features, item_size));
}

static pf_buffer lower_pyramid(const tracker_parts *tracker, pf_buffer image)
{
    const pf_type type = pf_buffer_type(tracker->builder, image);
    const int levels = pf_useful_levels(type, tracker->options->levels, tracker->options->window);
    const pf_buffer pyramid = pf_scratch(tracker->builder, pf_pyramid_type(type, levels));
    pf_lower_pyramid(tracker->builder, image, pyramid);
    return pyramid;
}

/* From frame to frame -------------------------------------------------------------------------- */

static pf_buffer lower_following(const tracker_parts *tracker)
{
    const pf_flow_buffers buffers = {
        .from = pf_buffer_previous(tracker->builder, tracker->pyramid),
        .to = tracker->pyramid,
        .points = pf_buffer_previous(tracker->builder, tracker->tracks),
        .results = point_list(tracker, sizeof(pf_flow_point)),
    };
    pf_lower_flow(tracker->builder, "follow tracks", &tracker->flow, buffers);
    return buffers.results;
}

static pf_cull_args *add_grid_cull_step(const tracker_parts *tracker, pf_buffer blocked)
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

static pf_buffer lower_culling(const tracker_parts *tracker, pf_buffer moved,
                               const pf_detection *detection)
{
    pf_builder *builder = tracker->builder;
    const pf_track_options *options = tracker->options;
    const pf_buffer fates = pf_scratch_bytes(builder, options->max_features * sizeof(int32_t));
    const pf_step_shape shape = {
        .blocks_x = pf_divide_up(options->max_features, PF_CULL_THREADS / 32),
        .threads = PF_CULL_THREADS,
    };
    pf_cull_args *args =
        pf_lowers_to_vectors(builder)
            ? add_grid_cull_step(tracker, detection->blocked)
            : pf_add_step(builder, "cull tracks", &cull_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->moved, moved);
    pf_step_reads(builder, &args->mask, pf_buffer_of(builder, options->mask));
    pf_step_writes(builder, &args->cells, detection->cells);
    pf_step_writes(builder, &args->fates, fates);
    pf_step_follows(builder, &args->crowding, &options->crowding);
    args->min_distance = options->min_distance;
    args->clear_distance = fmaxf(options->min_distance, least_clear_distance);
    return fates;
}

static void lower_renewal(const tracker_parts *tracker, pf_buffer moved, pf_buffer fates,
                          pf_buffer corners)
{
    pf_builder *builder = tracker->builder;
    const pf_buffer state = pf_scratch_bytes(builder, sizeof(pf_tracker_state));
    const pf_step_shape shape = {
        .blocks_x = pf_divide_up(tracker->options->max_features, PF_RENEW_THREADS),
        .threads = PF_RENEW_THREADS,
    };
    pf_renew_args *args = pf_add_step(builder, "renew tracks", &renew_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->old_state, pf_buffer_previous(builder, state));
    pf_step_reads(builder, &args->old_tracks, pf_buffer_previous(builder, tracker->tracks));
    pf_step_reads(builder, &args->moved, moved);
    pf_step_reads(builder, &args->fates, fates);
    pf_step_reads(builder, &args->corners, corners);
    pf_step_writes(builder, &args->state, state);
    pf_step_writes(builder, &args->tracks, tracker->tracks);
    pf_step_writes(builder, &args->lost, tracker->lost);
    pf_step_follows(builder, &args->refill, &tracker->options->refill);
}

static tracker_parts lower_left(pf_builder *builder, const pf_node *node)
{
    const pf_track_options *options = node->options;
    const pf_buffer image = pf_buffer_of(builder, node->inputs[0]);
    tracker_parts tracker = {
        .builder = builder,
        .options = options,
        .flow = PF_FLOW_SETTINGS_OF(options),
        .tracks = pf_buffer_of(builder, node->outputs[0]),
        .lost = pf_buffer_of(builder, node->outputs[1]),
    };
    tracker.pyramid = lower_pyramid(&tracker, image);
    const pf_buffer moved = lower_following(&tracker);

    pf_detection detection = PF_DETECTION_OF(options);
    detection.has_vetoes = true;
    pf_lower_scoring(builder, &detection, image);
    const pf_buffer fates = lower_culling(&tracker, moved, &detection);
    const pf_buffer corners = point_list(&tracker, sizeof(pf_corner));
    pf_lower_selection(builder, &detection, corners);

    lower_renewal(&tracker, moved, fates, corners);
    return tracker;
}

/* From left to right --------------------------------------------------------------------------- */

static pf_vector vector_of(const double values[3])
{
    return (pf_vector){(float)values[0], (float)values[1], (float)values[2]};
}

/* Whether the epipolar lines are straight and parallel, and each passes through its own point. */
static bool is_rectified(const pf_rig *rig)
{
    const pf_camera *left = &rig->left;
    const pf_camera *right = &rig->right;
    bool holds = left->lens == PF_LENS_PINHOLE && right->lens == PF_LENS_PINHOLE &&
                 left->fx == right->fx && left->fy == right->fy && left->cx == right->cx &&
                 left->cy == right->cy && rig->translation[2] == 0;
    for (size_t i = 0; i < PF_COUNT(left->distortion); i++)
        holds &= left->distortion[i] == 0 && right->distortion[i] == 0;
    for (int i = 0; i < 9; i++)
        holds &= rig->rotation[i] == (i % 4 == 0);
    return holds;
}

static pf_stereo_rig prepare_rig(const pf_rig *rig)
{
    pf_stereo_rig prepared = {.is_rectified = !rig || is_rectified(rig), .along = {-1, 0}};
    if (!rig)
        return prepared;

    const pf_point origin = {0, 0};
    const pf_point shift = {(float)(rig->translation[0] * rig->left.fx),
                            (float)(rig->translation[1] * rig->left.fy)};
    prepared.along = pf_direction(origin, shift);
    prepared.unit_disparity = sqrtf(pf_distance_squared(origin, shift));
    pf_lens_prepare(&rig->left, &prepared.left);
    pf_lens_prepare(&rig->right, &prepared.right);
    for (size_t row = 0; row < 3; row++)
        prepared.rotation[row] = vector_of(&rig->rotation[3 * row]);
    prepared.translation = vector_of(rig->translation);
    return prepared;
}

static pf_stereo_args *add_stereo_step(const tracker_parts *tracker, const pf_kernel *kernel,
                                       const char *stage, const pf_stereo_rig *rig)
{
    const int capacity = tracker->options->max_features;
    const pf_step_shape shape = {
        .cpu_parts = capacity,
        .blocks_x = pf_divide_up(capacity, PF_STEREO_THREADS),
        .threads = PF_STEREO_THREADS,
    };
    pf_stereo_args *args = pf_add_step(tracker->builder, stage, kernel, shape, sizeof *args);
    args->rig = *rig;
    return args;
}

static void lower_right(const tracker_parts *tracker, pf_buffer image, const pf_stereo_rig *rig)
{
    pf_builder *builder = tracker->builder;
    pf_flow_buffers buffers = {
        .from = tracker->pyramid,
        .to = lower_pyramid(tracker, image),
        .points = tracker->tracks,
        .results = point_list(tracker, sizeof(pf_flow_point)),
    };
    if (!rig->is_rectified) {
        buffers.guides = point_list(tracker, sizeof(pf_lk_guide));
        pf_stereo_args *aim = add_stereo_step(tracker, &aim_kernel, "aim matches", rig);
        pf_step_reads(builder, &aim->tracks, tracker->tracks);
        pf_step_writes(builder, &aim->matches, buffers.guides);
    }
    pf_flow_args *match = pf_lower_flow(builder, "match right", &tracker->flow, buffers);
    pf_step_follows(builder, &match->settings.band, &tracker->options->max_epipolar_error);
    match->guide.along = rig->along;

    pf_stereo_args *judge = add_stereo_step(tracker, &judge_kernel, "judge matches", rig);
    pf_step_reads(builder, &judge->matches, buffers.results);
    pf_step_writes(builder, &judge->tracks, tracker->tracks);
    pf_step_follows(builder, &judge->max_epipolar_error, &tracker->options->max_epipolar_error);
}

/* The operations ------------------------------------------------------------------------------- */

static pf_status describe_mono(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                               pf_error *error)
{
    const pf_track_options *options = node->options;
    outputs[0] = pf_point_list_type(options->max_features, sizeof(pf_track_point));
    outputs[1] = outputs[0];
    const pf_status status = pf_check_window(options->window, error);
    if (status != PF_OK)
        return status;
    return pf_check_detection(graph, pf_value_type(graph, node->inputs[0]), options->mask, error);
}

static pf_status describe_stereo(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                 pf_error *error)
{
    const pf_rig *rig = node->config;
    const pf_type left = pf_value_type(graph, node->inputs[0]);
    const pf_type right = pf_value_type(graph, node->inputs[1]);
    pf_status status = describe_mono(graph, node, outputs, error);
    if (status == PF_OK)
        status = pf_require_gray_like(right, "the right image", left, error);
    if (status == PF_OK && rig)
        status = pf_rig_check(rig, error);
    if (status == PF_OK && rig)
        status = pf_require_camera_size(left, "the left image", &rig->left, error);
    if (status == PF_OK && rig)
        status = pf_require_camera_size(right, "the right image", &rig->right, error);
    return status;
}

static void lower_mono(pf_builder *builder, const pf_node *node)
{
    lower_left(builder, node);
}

static void lower_stereo(pf_builder *builder, const pf_node *node)
{
    const tracker_parts tracker = lower_left(builder, node);
    const pf_stereo_rig rig = prepare_rig(node->config);
    lower_right(&tracker, pf_buffer_of(builder, node->inputs[1]), &rig);
}

static const pf_option track_options[] = {
    PF_DETECT_OPTIONS(pf_track_options, 1, 16384, "the most tracks at a time"),
    {PF_FIELD(pf_track_options, levels, PF_OPTION_INT), .default_value = 4, .min = 1,
     .max = PF_MAX_LEVELS, .help = "pyramid levels, with the one at full size"},
    PF_FLOW_OPTIONS(pf_track_options, 0.5),
    {PF_FIELD(pf_track_options, refill, PF_OPTION_INT), .default_value = 1, .max = 1, .live = true,
     .help = "1 starts new tracks in every frame, 0 only in the first"},
    {PF_FIELD(pf_track_options, crowding, PF_OPTION_FLOAT), .default_value = 0.5, .max = 1,
     .live = true, .help = "a track within this share of the least distance of an older one ends"},
    {PF_FIELD(pf_track_options, max_epipolar_error, PF_OPTION_FLOAT), .default_value = 1,
     .max = PF_MAX_IMAGE_SIDE, .live = true,
     .help = "how far a stereo match may lie from the epipolar line, in pixels"},
};

const pf_op pf_track_op = {
    .name = "track",
    .help = "follows corners from frame to frame",
    .inputs = {"image"},
    .outputs = {"tracks", "lost"},
    PF_OPTIONS(pf_track_options, track_options),
    .describe = describe_mono,
    .lower = lower_mono,
};

const pf_op pf_track_stereo_op = {
    .name = "track_stereo",
    .help = "follows corners from frame to frame, and matches them in the right image",
    .inputs = {"left", "right"},
    .outputs = {"tracks", "lost"},
    PF_OPTIONS(pf_track_options, track_options),
    .describe = describe_stereo,
    .lower = lower_stereo,
};

void pf_track_defaults(pf_track_options *options, size_t size)
{
    pf_op_defaults(&pf_track_op, options, size);
}

pf_value pf_track(pf_graph *graph, pf_value image, const pf_track_options *options)
{
    return pf_add_node(graph, &pf_track_op, &image, options, NULL, 0);
}

pf_value pf_track_stereo(pf_graph *graph, pf_value left, pf_value right, const pf_rig *rig,
                         const pf_track_options *options)
{
    return pf_add_node(graph, &pf_track_stereo_op, (pf_value[]){left, right}, options, rig,
                       sizeof *rig);
}
