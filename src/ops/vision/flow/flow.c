#include "ops/vision/flow/flow.h"

PF_CUDA_MODULE(flow);

/* A CUDA kernel keeps the patch in registers, so there is one for each of a few largest sizes. */
static const pf_kernel *kernel_for(const pf_builder *builder, int window)
{
    static const pf_kernel vector = {.cpu = PF_IF_SIMD(pf_flow_simd)};
    static const pf_kernel small = {pf_flow_c, &flow_module, "pf_flow_15"};
    static const pf_kernel usual = {pf_flow_c, &flow_module, "pf_flow_21"};
    static const pf_kernel large = {pf_flow_c, &flow_module, "pf_flow_31"};
    if (pf_lowers_to_vectors(builder))
        return &vector;
    if (window <= 15)
        return &small;
    return window <= 21 ? &usual : &large;
}

pf_status pf_check_window(int window, pf_error *error)
{
    if (window % 2 == 0)
        return pf_fail(error, PF_ERROR_ARGUMENT, "window is %d, but must be odd", window);
    return PF_OK;
}

int pf_useful_levels(pf_type image, int levels, int window)
{
    const int side = pf_min(image.width, image.height);
    while (levels > 1 && pf_divide_up(side, 1 << (levels - 1)) <= window)
        levels--;
    return levels;
}

pf_flow_args *pf_lower_flow(pf_builder *builder, const char *stage,
                            const pf_flow_settings *settings, pf_flow_buffers buffers)
{
    const pf_type pyramid = pf_buffer_type(builder, buffers.from);
    const int capacity = pf_buffer_type(builder, buffers.points).capacity;
    const int most_blocks = 32 * pf_builder_multiprocessors(builder);
    const pf_step_shape shape = {
        .cpu_parts = capacity,
        .blocks_x = pf_min(pf_divide_up(capacity, PF_LK_THREADS / 32), most_blocks),
        .threads = PF_LK_THREADS,
    };
    pf_flow_args *args =
        pf_add_step(builder, stage, kernel_for(builder, settings->window), shape, sizeof *args);
    pf_step_reads(builder, &args->from, buffers.from);
    pf_step_reads(builder, &args->to, buffers.to);
    pf_step_reads(builder, &args->points, buffers.points);
    pf_step_reads(builder, &args->guides, buffers.guides);
    pf_step_reads(builder, &args->guesses, buffers.guesses);
    pf_step_writes(builder, &args->results, buffers.results);

    pf_lk_settings *own = &args->settings;
    own->levels = pf_useful_levels(pyramid, pyramid.levels, settings->window);
    own->window = settings->window;
    pf_step_follows(builder, &own->max_steps, settings->max_steps);
    pf_step_follows(builder, &own->min_step, settings->min_step);
    pf_step_follows(builder, &own->min_texture, settings->min_texture);
    pf_step_follows(builder, &own->max_backward_error, settings->max_backward_error);
    pf_step_follows(builder, &own->exposure, settings->exposure);
    return args;
}

static pf_status describe_flow(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                               pf_error *error)
{
    const pf_flow_options *options = node->options;
    const pf_type from = pf_value_type(graph, node->inputs[0]);
    const pf_type to = pf_value_type(graph, node->inputs[1]);
    const pf_type points = pf_value_type(graph, node->inputs[2]);
    if (from.kind != PF_KIND_PYRAMID || to.kind != PF_KIND_PYRAMID)
        return pf_fail(error, PF_ERROR_ARGUMENT, "\"%s\" is not a pyramid; see pf_pyramid",
                       from.kind != PF_KIND_PYRAMID ? "from" : "to");
    if (from.width != to.width || from.height != to.height || from.levels != to.levels)
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the pyramids differ: %dx%d with %d levels, and %dx%d with %d", from.width,
                       from.height, from.levels, to.width, to.height, to.levels);
    if (!points.has_points)
        return pf_fail(error, PF_ERROR_ARGUMENT, "\"points\" is not a list of points");
    if (options->guesses.id && !pf_value_type(graph, options->guesses).has_points)
        return pf_fail(error, PF_ERROR_ARGUMENT, "\"guesses\" is not a list of points");
    outputs[0] = pf_point_list_type(points.capacity, sizeof(pf_flow_point));
    return pf_check_window(options->window, error);
}

static void lower_flow(pf_builder *builder, const pf_node *node)
{
    const pf_flow_options *options = node->options;
    const pf_flow_settings settings = PF_FLOW_SETTINGS_OF(options);
    const pf_flow_buffers buffers = {
        .from = pf_buffer_of(builder, node->inputs[0]),
        .to = pf_buffer_of(builder, node->inputs[1]),
        .points = pf_buffer_of(builder, node->inputs[2]),
        .guesses = pf_buffer_of(builder, options->guesses),
        .results = pf_buffer_of(builder, node->outputs[0]),
    };
    pf_lower_flow(builder, "flow", &settings, buffers);
}

static const pf_option flow_options[] = {
    PF_FLOW_OPTIONS(pf_flow_options, 0, 0),
    {PF_FIELD(pf_flow_options, guesses, PF_OPTION_VALUE),
     .help = "a list of points: where to look first for each"},
};

const pf_op pf_flow_op = {
    .name = "flow",
    .help = "follows points from one image to another, by pyramidal Lucas-Kanade",
    .inputs = {"from", "to", "points"},
    .outputs = {"points"},
    PF_OPTIONS(pf_flow_options, flow_options),
    .cpu_ns_per_point = 2000,
    .describe = describe_flow,
    .lower = lower_flow,
};

void pf_flow_defaults(pf_flow_options *options, size_t size)
{
    pf_op_defaults(&pf_flow_op, options, size);
}

pf_value pf_flow(pf_graph *graph, pf_value from, pf_value to, pf_value points,
                 const pf_flow_options *options)
{
    return pf_add_node(graph, &pf_flow_op, (pf_value[]){from, to, points}, options, NULL, 0);
}
