#include "ops/vision/clahe/clahe_math.h"
#include "ops/vision/vision.h"

PF_CUDA_MODULE(clahe);

static const pf_kernel curves_kernel = {pf_clahe_curves_c, &clahe_module, "pf_clahe_curves"};
static const pf_kernel blend_kernel = {pf_clahe_blend_c, &clahe_module, "pf_clahe_blend"};
static const pf_kernel vector_blend_kernel = {.cpu = PF_IF_SIMD(pf_clahe_blend_simd)};

static pf_status describe_clahe(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                pf_error *error)
{
    outputs[0] = pf_value_type(graph, node->inputs[0]);
    return pf_require_gray(outputs[0], "the image", error);
}

static pf_clahe_args *add_clahe_step(pf_builder *builder, const pf_node *node,
                                     const pf_kernel *kernel, pf_step_shape shape)
{
    const pf_clahe_options *options = node->options;
    const pf_buffer source = pf_buffer_of(builder, node->inputs[0]);
    const pf_type image = pf_buffer_type(builder, source);
    pf_clahe_args *args = pf_add_step(builder, "clahe", kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->source, source);
    args->columns = options->tile_columns;
    args->rows = options->tile_rows;

    /* Where either side does not divide evenly, OpenCV's tiles grow in both directions. */
    const bool is_uneven = image.width % args->columns != 0 || image.height % args->rows != 0;
    args->tile_width = image.width / args->columns + is_uneven;
    args->tile_height = image.height / args->rows + is_uneven;
    return args;
}

static void lower_clahe(pf_builder *builder, const pf_node *node)
{
    const pf_clahe_options *options = node->options;
    const int tiles = options->tile_columns * options->tile_rows;
    const pf_buffer curves = pf_scratch(builder, pf_image_type(PF_GRAY8, PF_CLAHE_LEVELS, tiles));
    const pf_step_shape by_tile = {
        .cpu_parts = tiles,
        .blocks_x = options->tile_columns,
        .blocks_y = options->tile_rows,
        .threads = PF_CLAHE_CURVE_THREADS,
    };
    pf_clahe_args *args = add_clahe_step(builder, node, &curves_kernel, by_tile);
    pf_step_writes(builder, &args->curves, curves);
    pf_step_follows(builder, &args->clip_limit, &options->clip_limit);

    const pf_buffer target = pf_buffer_of(builder, node->outputs[0]);
    const pf_type image = pf_buffer_type(builder, target);
    const pf_step_shape by_pixel = {
        .cpu_parts = image.height,
        .blocks_x = pf_divide_up(image.width, PF_CLAHE_BLEND_WIDTH),
        .blocks_y = pf_divide_up(image.height, PF_CLAHE_BLEND_HEIGHT),
        .threads = PF_CLAHE_BLEND_THREADS,
    };
    const pf_kernel *kernel = pf_lowers_to_vectors(builder) ? &vector_blend_kernel : &blend_kernel;
    args = add_clahe_step(builder, node, kernel, by_pixel);
    pf_step_reads(builder, &args->curves, curves);
    pf_step_writes(builder, &args->target, target);
}

static const pf_option clahe_options[] = {
    {PF_FIELD(pf_clahe_options, tile_columns, PF_OPTION_INT), .default_value = 8, .min = 1,
     .max = 64, .help = "CLAHE: tiles across the image"},
    {PF_FIELD(pf_clahe_options, tile_rows, PF_OPTION_INT), .default_value = 8, .min = 1, .max = 64,
     .help = "CLAHE: tiles down the image"},
    {PF_FIELD(pf_clahe_options, clip_limit, PF_OPTION_FLOAT), .default_value = 3, .max = 256,
     .live = true, .help = "CLAHE: about the most that contrast is multiplied by; 0 for no limit"},
};

const pf_op pf_clahe_op = {
    .name = "clahe",
    .help = "evens out the contrast of a gray image, tile by tile",
    .inputs = {"image"},
    .outputs = {"image"},
    PF_OPTIONS(pf_clahe_options, clahe_options),
    .cpu_ns_per_pixel = 30,
    .describe = describe_clahe,
    .lower = lower_clahe,
};

void pf_clahe_defaults(pf_clahe_options *options, size_t size)
{
    pf_op_defaults(&pf_clahe_op, options, size);
}

pf_value pf_clahe(pf_graph *graph, pf_value image, const pf_clahe_options *options)
{
    return pf_add_node(graph, &pf_clahe_op, &image, options, NULL, 0);
}
