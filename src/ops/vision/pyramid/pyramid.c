#include "ops/vision/pyramid/pyramid.h"

#include "ops/vision/pyramid/pyramid_math.h"
#include "ops/vision/vision.h"

PF_CUDA_MODULE(pyramid);

static const pf_kernel pyramid_kernel = {pf_pyramid_c, &pyramid_module, "pf_pyramid_tiles"};
static const pf_kernel vector_kernel = {.cpu = PF_IF_SIMD(pf_pyramid_simd)};

/* Both operations have one option, which their functions take as an argument. */
typedef struct level_options {
    uint32_t size;
    union {
        int32_t levels;
        int32_t level;
    };
} level_options;

static pf_type level_type(pf_type pyramid, int level)
{
    return pf_image_type(PF_GRAY8, pf_divide_up(pyramid.width, 1 << level),
                         pf_divide_up(pyramid.height, 1 << level));
}

static pf_pyramid_args *add_pyramid_step(pf_builder *builder, pf_buffer source, int source_level,
                                         pf_buffer target)
{
    const pf_type level = level_type(pf_buffer_type(builder, source), source_level);
    const bool is_vector = pf_lowers_to_vectors(builder);
    const pf_step_shape shape = {
        .cpu_parts = is_vector ? pf_divide_up(level.height, PF_PYRAMID_PART_ROWS) : 1,
        .blocks_x = pf_divide_up(level.width, PF_PYRAMID_TILE_WIDTH),
        .blocks_y = pf_divide_up(level.height, PF_PYRAMID_TILE_HEIGHT),
        .threads = PF_PYRAMID_THREADS,
    };
    const pf_kernel *kernel = is_vector ? &vector_kernel : &pyramid_kernel;
    pf_pyramid_args *args = pf_add_step(builder, "pyramid", kernel, shape, sizeof *args);
    pf_step_streams(builder, &args->source, source);
    pf_step_writes(builder, &args->target, target);
    args->source_level = source_level;
    return args;
}

/* Pyramid -------------------------------------------------------------------------------------- */

pf_type pf_pyramid_type(pf_type image, int levels)
{
    image.kind = PF_KIND_PYRAMID;
    image.levels = levels;
    return image;
}

void pf_lower_pyramid(pf_builder *builder, pf_buffer image, pf_buffer pyramid)
{
    const int last = pf_buffer_type(builder, pyramid).levels - 1;
    const int halvings = pf_lowers_to_vectors(builder) ? 1 : PF_PYRAMID_MAX_HALVINGS;
    for (int level = 0; level == 0 || level < last; level += halvings) {
        pf_pyramid_args *args = add_pyramid_step(builder, level ? pyramid : image, level, pyramid);
        args->target_level = level;
        args->halvings = pf_min(last - level, halvings);
        args->copies_source = level == 0;
    }
}

static pf_status describe_pyramid(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                  pf_error *error)
{
    const level_options *options = node->options;
    const pf_type image = pf_value_type(graph, node->inputs[0]);
    outputs[0] = pf_pyramid_type(image, options->levels);
    return pf_require_gray(image, "the image", error);
}

static void lower_pyramid(pf_builder *builder, const pf_node *node)
{
    pf_lower_pyramid(builder, pf_buffer_of(builder, node->inputs[0]),
                     pf_buffer_of(builder, node->outputs[0]));
}

static const pf_option pyramid_options[] = {
    {PF_FIELD(level_options, levels, PF_OPTION_INT), .default_value = 4, .min = 1,
     .max = PF_MAX_LEVELS, .help = "how many images, with the one at full size"},
};

const pf_op pf_pyramid_op = {
    .name = "pyramid",
    .help = "halves a gray image again and again",
    .inputs = {"image"},
    .outputs = {"pyramid"},
    PF_OPTIONS(level_options, pyramid_options),
    .cpu_ns_per_pixel = 0.5F,
    .describe = describe_pyramid,
    .lower = lower_pyramid,
};

pf_value pf_pyramid(pf_graph *graph, pf_value image, int levels)
{
    const level_options options = {.size = sizeof options, .levels = levels};
    return pf_add_node(graph, &pf_pyramid_op, &image, &options, NULL, 0);
}

/* One level ------------------------------------------------------------------------------------ */

static pf_status describe_level(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                pf_error *error)
{
    const level_options *options = node->options;
    const pf_type pyramid = pf_value_type(graph, node->inputs[0]);
    if (pyramid.kind != PF_KIND_PYRAMID)
        return pf_fail(error, PF_ERROR_ARGUMENT, "the input is not a pyramid");
    if (options->level >= pyramid.levels)
        return pf_fail(error, PF_ERROR_ARGUMENT, "level is %d, but the pyramid's last is %d",
                       options->level, pyramid.levels - 1);
    outputs[0] = level_type(pyramid, options->level);
    return PF_OK;
}

static void lower_level(pf_builder *builder, const pf_node *node)
{
    const level_options *options = node->options;
    pf_pyramid_args *args =
        add_pyramid_step(builder, pf_buffer_of(builder, node->inputs[0]), options->level,
                         pf_buffer_of(builder, node->outputs[0]));
    args->copies_source = true;
}

static const pf_option one_level_options[] = {
    {PF_FIELD(level_options, level, PF_OPTION_INT), .max = PF_MAX_LEVELS - 1,
     .help = "which image; 0 is the one at full size"},
};

const pf_op pf_pyramid_level_op = {
    .name = "pyramid_level",
    .help = "takes one image out of a pyramid",
    .inputs = {"pyramid"},
    .outputs = {"image"},
    PF_OPTIONS(level_options, one_level_options),
    .cpu_ns_per_pixel = 0.1F,
    .describe = describe_level,
    .lower = lower_level,
};

pf_value pf_pyramid_level(pf_graph *graph, pf_value pyramid, int level)
{
    const level_options options = {.size = sizeof options, .level = level};
    return pf_add_node(graph, &pf_pyramid_level_op, &pyramid, &options, NULL, 0);
}
