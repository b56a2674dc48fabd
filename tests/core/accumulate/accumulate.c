#include "accumulate.h"

#include "../clock.h"
#include "accumulate_math.h"

#include <perframe/op.h>

static void accumulate_rows(const void *arguments, int first, int end)
{
    const accumulate_args *args = arguments;
    if (first == 0)
        spin_for_us(args->delay_us);
    for (int y = first; y < end; y++) {
        for (int x = 0; x < args->sum.width; x++)
            accumulate_pixel(args, x, y);
    }
}

#ifdef HAVE_CUDA
extern const unsigned long long pf_accumulate_fatbin[];
static const pf_cuda_module module = {pf_accumulate_fatbin};
#else
static const pf_cuda_module module = {NULL};
#endif

static const pf_kernel kernel = {accumulate_rows, &module, "accumulate_rows"};
static const pf_kernel cpu_kernel = {.cpu = accumulate_rows};

typedef struct accumulate_config {
    const pf_kernel *kernel;
} accumulate_config;

static pf_status describe(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                          pf_error *error)
{
    outputs[0] = pf_value_type(graph, node->inputs[0]);
    if (outputs[0].kind != PF_KIND_IMAGE || outputs[0].format != PF_GRAY8)
        return pf_fail(error, PF_ERROR_ARGUMENT, "the image must be gray");
    return PF_OK;
}

static void lower(pf_builder *builder, const pf_node *node)
{
    const accumulate_options *options = node->options;
    const accumulate_config *config = node->config;
    const pf_buffer sum = pf_buffer_of(builder, node->outputs[0]);
    const pf_buffer old_sum = pf_buffer_previous(builder, sum);
    const int rows = pf_buffer_type(builder, sum).height;
    const pf_step_shape shape = {.cpu_parts = rows, .blocks_x = rows, .threads = 32};

    accumulate_args *args = pf_add_step(builder, "accumulate", config->kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->image, pf_buffer_of(builder, node->inputs[0]));
    pf_step_reads(builder, &args->old_sum, old_sum);
    pf_step_writes(builder, &args->sum, sum);
    pf_step_follows(builder, &args->bias, &options->bias);
    pf_step_follows(builder, &args->delay_us, &options->delay_us);
}

static const pf_option option_table[] = {
    {.name = "bias",
     .type = PF_OPTION_INT,
     .offset = offsetof(accumulate_options, bias),
     .max = 255,
     .live = true,
     .help = "added to every pixel in every frame"},
    {.name = "delay_us",
     .type = PF_OPTION_INT,
     .offset = offsetof(accumulate_options, delay_us),
     .max = 1000000,
     .live = true,
     .help = "how long the stage waits before it works"},
};

static const pf_op accumulate_op = {
    .name = "accumulate",
    .help = "sums frames, modulo 256",
    .inputs = {"image"},
    .outputs = {"sum"},
    .options = option_table,
    .option_count = sizeof option_table / sizeof *option_table,
    .options_size = sizeof(accumulate_options),
    .describe = describe,
    .lower = lower,
};

pf_value accumulate(pf_graph *graph, pf_value image, const accumulate_options *options)
{
    const accumulate_config config = {&kernel};
    return pf_add_node(graph, &accumulate_op, &image, options, &config, sizeof config);
}

pf_value accumulate_on_cpu(pf_graph *graph, pf_value image)
{
    const accumulate_config config = {&cpu_kernel};
    return pf_add_node(graph, &accumulate_op, &image, NULL, &config, sizeof config);
}
