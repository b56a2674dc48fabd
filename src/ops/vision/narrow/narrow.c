#include "ops/vision/narrow/narrow_math.h"
#include "ops/vision/vision.h"

PF_CUDA_MODULE(narrow);

static const pf_kernel narrow_kernel = {pf_narrow_c, &narrow_module, "pf_narrow_rows"};
static const pf_kernel vector_kernel = {.cpu = PF_IF_SIMD(pf_narrow_simd)};

static pf_status describe_narrow(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                 pf_error *error)
{
    const pf_narrow_options *options = node->options;
    const pf_type image = pf_value_type(graph, node->inputs[0]);
    if (image.kind != PF_KIND_IMAGE || image.format != PF_GRAY16)
        return pf_fail(error, PF_ERROR_ARGUMENT, "the input must be a gray16 image");
    if (options->white <= options->black)
        return pf_fail(error, PF_ERROR_ARGUMENT, "white is %d, but must be above black, %d",
                       options->white, options->black);
    outputs[0] = pf_image_type(PF_GRAY8, image.width, image.height);
    return PF_OK;
}

static void lower_narrow(pf_builder *builder, const pf_node *node)
{
    const pf_narrow_options *options = node->options;
    const pf_buffer target = pf_buffer_of(builder, node->outputs[0]);
    const pf_type type = pf_buffer_type(builder, target);
    const pf_step_shape shape = {
        .cpu_parts = type.height,
        .blocks_x = pf_divide_up(type.width, 4 * PF_NARROW_THREADS),
        .blocks_y = type.height,
        .threads = PF_NARROW_THREADS,
    };
    const pf_kernel *kernel = pf_lowers_to_vectors(builder) ? &vector_kernel : &narrow_kernel;
    pf_narrow_args *args = pf_add_step(builder, "narrow", kernel, shape, sizeof *args);
    pf_step_streams(builder, &args->source, pf_buffer_of(builder, node->inputs[0]));
    pf_step_writes(builder, &args->target, target);
    pf_step_follows(builder, &args->black, &options->black);
    pf_step_follows(builder, &args->white, &options->white);
}

static const pf_option narrow_options[] = {
    {PF_FIELD(pf_narrow_options, black, PF_OPTION_INT), .max = UINT16_MAX - 1, .live = true,
     .help = "the 16-bit level that becomes 0"},
    {PF_FIELD(pf_narrow_options, white, PF_OPTION_INT), .default_value = UINT16_MAX, .min = 1,
     .max = UINT16_MAX, .live = true, .help = "the 16-bit level that becomes 255"},
};

const pf_op pf_narrow_op = {
    .name = "narrow",
    .help = "takes a 16-bit gray image to 8 bits",
    .inputs = {"image"},
    .outputs = {"image"},
    PF_OPTIONS(pf_narrow_options, narrow_options),
    .cpu_ns_per_pixel = 0.5F,
    .describe = describe_narrow,
    .lower = lower_narrow,
};

void pf_narrow_defaults(pf_narrow_options *options, size_t size)
{
    pf_op_defaults(&pf_narrow_op, options, size);
}

pf_value pf_narrow(pf_graph *graph, pf_value image, const pf_narrow_options *options)
{
    return pf_add_node(graph, &pf_narrow_op, &image, options, NULL, 0);
}
