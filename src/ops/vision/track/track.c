#include "ops/vision/track/lowering.h"

#include "ops/vision/detect/detect.h"
#include "ops/vision/pyramid/pyramid.h"

/* Describing ----------------------------------------------------------------------------------- */

static pf_status check_hints(const pf_graph *graph, pf_value hints, const char *name,
                             size_t item_size, pf_error *error)
{
    const pf_type type = pf_value_type(graph, hints);
    if (!hints.id || (type.kind == PF_KIND_LIST && (size_t)type.item_size == item_size))
        return PF_OK;
    return pf_fail(error, PF_ERROR_ARGUMENT, "%s must be a list whose items have %zu bytes", name,
                   item_size);
}

/* Also for the left half of a stereo tracker, since a rig starts with its left camera. */
static pf_status describe_mono(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                               pf_error *error)
{
    const pf_track_options *options = node->options;
    const pf_camera *camera = node->config;
    const pf_type image = pf_value_type(graph, node->inputs[0]);
    outputs[0] = pf_point_list_type(options->max_features, sizeof(pf_track_point));
    outputs[1] = outputs[0];
    if (options->rotation.id && !camera)
        return pf_fail(error, PF_ERROR_ARGUMENT, "a rotation needs the camera's calibration");

    pf_status status = pf_check_window(options->window, error);
    if (status == PF_OK)
        status = pf_check_detection(graph, image, options->mask, error);
    if (status == PF_OK && camera)
        status = pf_camera_check(camera, error);
    if (status == PF_OK && camera)
        status = pf_require_camera_size(image, node->inputs[1].id ? "the left image" : "the image",
                                        camera, error);
    if (status == PF_OK)
        status = check_hints(graph, options->rotation, "rotation", sizeof(pf_rotation), error);
    if (status == PF_OK)
        status =
            check_hints(graph, options->predictions, "predictions", sizeof(pf_prediction), error);
    if (status == PF_OK)
        status = check_hints(graph, options->removals, "removals", sizeof(uint64_t), error);
    return status;
}

static pf_status describe_stereo(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                 pf_error *error)
{
    const pf_rig *rig = node->config;
    const pf_type left = pf_value_type(graph, node->inputs[0]);
    const pf_type right = pf_value_type(graph, node->inputs[1]);
    pf_status status = rig ? pf_rig_check(rig, error) : PF_OK;
    if (status == PF_OK)
        status = describe_mono(graph, node, outputs, error);
    if (status == PF_OK)
        status = pf_require_gray_like(right, "the right image", left, error);
    if (status == PF_OK && rig)
        status = pf_require_camera_size(right, "the right image", &rig->right, error);
    return status;
}

/* Lowering ------------------------------------------------------------------------------------- */

pf_buffer pf_tracker_pyramid(const pf_tracker *tracker, pf_buffer image)
{
    const pf_type type = pf_buffer_type(tracker->builder, image);
    const int levels = pf_useful_levels(type, tracker->options->levels, tracker->options->window);
    const pf_buffer pyramid = pf_scratch(tracker->builder, pf_pyramid_type(type, levels));
    pf_lower_pyramid(tracker->builder, image, pyramid);
    return pyramid;
}

static pf_tracker_camera prepare_camera(const pf_camera *camera, pf_type image)
{
    const double side = pf_max(image.width, image.height);
    const pf_camera likely = {
        .width = image.width,
        .height = image.height,
        .fx = side,
        .fy = side,
        .cx = (image.width - 1) / 2.0,
        .cy = (image.height - 1) / 2.0,
    };
    pf_tracker_camera prepared = {.is_known = camera != NULL};
    pf_lens_prepare(camera ? camera : &likely, &prepared.lens);
    return prepared;
}

static pf_tracker lower_left(pf_builder *builder, const pf_node *node)
{
    const pf_track_options *options = node->options;
    const pf_buffer image = pf_buffer_of(builder, node->inputs[0]);
    pf_tracker tracker = {
        .builder = builder,
        .options = options,
        .flow = PF_FLOW_SETTINGS_OF(options),
        .state = pf_scratch_bytes(builder, sizeof(pf_tracker_state)),
        .tracks = pf_buffer_of(builder, node->outputs[0]),
        .lost = pf_buffer_of(builder, node->outputs[1]),
    };
    tracker.camera = prepare_camera(node->config, pf_buffer_type(builder, image));
    tracker.pyramid = pf_tracker_pyramid(&tracker, image);
    pf_lower_following(&tracker);
    pf_lower_renewing(&tracker);
    return tracker;
}

static void lower_mono(pf_builder *builder, const pf_node *node)
{
    lower_left(builder, node);
}

static void lower_stereo(pf_builder *builder, const pf_node *node)
{
    const pf_tracker tracker = lower_left(builder, node);
    pf_lower_matching(&tracker, pf_buffer_of(builder, node->inputs[1]), node->config);
}

/* The operations ------------------------------------------------------------------------------- */

static const pf_option track_options[] = {
    PF_DETECT_OPTIONS(pf_track_options, 1, 16384, "the most tracks at a time"),
    {PF_FIELD(pf_track_options, levels, PF_OPTION_INT), .default_value = 4, .min = 1,
     .max = PF_MAX_LEVELS, .help = "pyramid levels, with the one at full size"},
    PF_FLOW_OPTIONS(pf_track_options, 0.5, 1),
    {PF_FIELD(pf_track_options, refill, PF_OPTION_INT), .default_value = 1, .max = 1, .live = true,
     .help = "1 starts new tracks in every frame, 0 only in the first"},
    {PF_FIELD(pf_track_options, crowding, PF_OPTION_FLOAT), .default_value = 0.5, .max = 1,
     .live = true, .help = "a track within this share of the least distance of an older one ends"},
    {PF_FIELD(pf_track_options, max_epipolar_error, PF_OPTION_FLOAT), .default_value = 1,
     .max = PF_MAX_IMAGE_SIDE, .live = true,
     .help = "how far a stereo match may lie from the epipolar line, in pixels"},
    {PF_FIELD(pf_track_options, grid_columns, PF_OPTION_INT), .default_value = 1, .min = 1,
     .max = PF_MAX_GRID_SIDE, .help = "columns of the grid whose cells share the tracks evenly"},
    {PF_FIELD(pf_track_options, grid_rows, PF_OPTION_INT), .default_value = 1, .min = 1,
     .max = PF_MAX_GRID_SIDE, .help = "rows of that grid"},
    {PF_FIELD(pf_track_options, ransac_threshold, PF_OPTION_FLOAT), .max = 100,
     .help = "how far, in pixels, a track may stray from the others' motion; 0 turns RANSAC off"},
    {PF_FIELD(pf_track_options, ransac_seed, PF_OPTION_INT), .max = INT32_MAX, .live = true,
     .help = "picks RANSAC's samples"},
    {PF_FIELD(pf_track_options, rotation, PF_OPTION_VALUE),
     .help = "a list of one rotation: how the camera turned since the last frame"},
    {PF_FIELD(pf_track_options, predictions, PF_OPTION_VALUE),
     .help = "a list of where tracks are expected, by id"},
    {PF_FIELD(pf_track_options, removals, PF_OPTION_VALUE),
     .help = "a list of the ids of tracks that are to end"},
};

const pf_op pf_track_op = {
    .name = "track",
    .help = "follows corners from frame to frame",
    .inputs = {"image"},
    .outputs = {"tracks", "lost"},
    PF_OPTIONS(pf_track_options, track_options),
    .cpu_ns_per_pixel = 50,
    .describe = describe_mono,
    .lower = lower_mono,
};

const pf_op pf_track_stereo_op = {
    .name = "track_stereo",
    .help = "follows corners from frame to frame, and matches them in the right image",
    .inputs = {"left", "right"},
    .outputs = {"tracks", "lost"},
    PF_OPTIONS(pf_track_options, track_options),
    .cpu_ns_per_pixel = 80,
    .describe = describe_stereo,
    .lower = lower_stereo,
};

void pf_track_defaults(pf_track_options *options, size_t size)
{
    pf_op_defaults(&pf_track_op, options, size);
}

pf_value pf_track(pf_graph *graph, pf_value image, const pf_track_options *options)
{
    return pf_track_mono(graph, image, NULL, options);
}

pf_value pf_track_mono(pf_graph *graph, pf_value image, const pf_camera *camera,
                       const pf_track_options *options)
{
    return pf_add_node(graph, &pf_track_op, &image, options, camera, sizeof *camera);
}

pf_value pf_track_stereo(pf_graph *graph, pf_value left, pf_value right, const pf_rig *rig,
                         const pf_track_options *options)
{
    return pf_add_node(graph, &pf_track_stereo_op, (pf_value[]){left, right}, options, rig,
                       sizeof *rig);
}
