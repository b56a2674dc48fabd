#include "ops/vision/detect/detect.h"

#include "ops/vision/detect/detect_math.h"
#include "ops/vision/detect/subpixel_math.h"

PF_CUDA_MODULE(score);
PF_CUDA_MODULE(select);
PF_CUDA_MODULE(subpixel);

static const pf_kernel score_kernels[] = {
    [PF_SHI_TOMASI] = {pf_score_tensor_c, &score_module, "pf_score_shi_tomasi"},
    [PF_HARRIS] = {pf_score_tensor_c, &score_module, "pf_score_harris"},
    [PF_FAST] = {pf_score_fast_c, &score_module, "pf_score_fast"},
};
static const pf_kernel space_kernel = {pf_space_c, &select_module, "pf_space"};
static const pf_kernel ranked_kernel = {pf_list_ranked_c, &select_module, "pf_list_ranked"};
static const pf_kernel raster_kernel = {pf_list_raster_c, &select_module, "pf_list_raster"};
static const pf_kernel subpixel_kernel = {pf_subpixel_c, &subpixel_module, "pf_subpixel"};

const char *const pf_detector_names[] = {"shi-tomasi", "harris", "fast", NULL};

/* A cell is as large as an RGBA pixel. */
static pf_type cells_type(pf_type image)
{
    return pf_image_type(PF_RGBA8, pf_divide_up(image.width, 2), pf_divide_up(image.height, 2));
}

bool pf_needs_spacing(const pf_detection *detection)
{
    return detection->detector != PF_FAST || detection->min_distance > 0 || detection->has_vetoes;
}

static pf_tally_buffers make_tally(pf_builder *builder, pf_type cells, bool as_keys)
{
    pf_tally_buffers tally = {0};
    if (as_keys) {
        tally.keys = pf_scratch_bytes(builder, sizeof(pf_key) * cells.width * cells.height);
        tally.key_count = pf_counters(builder, sizeof(uint32_t));
    } else {
        tally.row_counts = pf_counters(builder, sizeof(uint32_t) * 2 * cells.height);
    }
    return tally;
}

/* Also for a step that only takes from it, since the CPU sorts the keys in place. */
static void step_writes_tally(pf_builder *builder, pf_tally *field, pf_tally_buffers tally)
{
    pf_step_writes(builder, &field->keys, tally.keys);
    pf_step_writes(builder, &field->key_count, tally.key_count);
    pf_step_writes(builder, &field->row_counts, tally.row_counts);
}

void pf_lower_scoring(pf_builder *builder, pf_detection *detection, pf_buffer image)
{
    if (pf_lowers_to_vectors(builder)) {
        pf_lower_peak_scoring(builder, detection, image);
        return;
    }
    const pf_type type = pf_buffer_type(builder, image);
    const bool is_fast = detection->detector == PF_FAST;
    detection->cells = pf_scratch(builder, cells_type(type));
    detection->candidates =
        make_tally(builder, cells_type(type), detection->is_capped || pf_needs_spacing(detection));
    if (!is_fast)
        detection->best = pf_counters(builder, sizeof(uint32_t));

    const pf_step_shape shape = {
        .blocks_x = pf_divide_up(type.width, is_fast ? PF_FAST_TILE_WIDTH : PF_TENSOR_TILE_WIDTH),
        .blocks_y =
            pf_divide_up(type.height, is_fast ? PF_FAST_TILE_HEIGHT : PF_TENSOR_TILE_HEIGHT),
        .threads = is_fast ? PF_FAST_THREADS : PF_TENSOR_THREADS,
    };
    pf_score_args *args = pf_add_step(builder, "score corners", &score_kernels[detection->detector],
                                      shape, sizeof *args);
    pf_step_streams(builder, &args->image, image);
    pf_step_reads(builder, &args->mask, pf_buffer_of(builder, detection->mask));
    pf_step_writes(builder, &args->cells, detection->cells);
    pf_step_writes(builder, &args->best, detection->best);
    step_writes_tally(builder, &args->candidates, detection->candidates);
    pf_step_follows(builder, &args->threshold, detection->threshold);
    pf_step_follows(builder, &args->quality, detection->quality);
    pf_step_follows(builder, &args->harris_k, detection->harris_k);
    args->detector = detection->detector;
}

static pf_tally_buffers lower_spacing(pf_builder *builder, const pf_detection *detection)
{
    const pf_tally_buffers kept =
        make_tally(builder, pf_buffer_type(builder, detection->cells), detection->is_capped);

    /* As many warps as can run at once, so that a candidate's rivals are being decided too. */
    const pf_step_shape shape = {
        .blocks_x = 4 * pf_builder_multiprocessors(builder),
        .threads = PF_SPACE_THREADS,
    };
    pf_space_args *args = pf_add_step(builder, "space corners", &space_kernel, shape, sizeof *args);
    pf_step_writes(builder, &args->cells, detection->cells);
    pf_step_reads(builder, &args->best, detection->best);
    step_writes_tally(builder, &args->candidates, detection->candidates);
    step_writes_tally(builder, &args->kept, kept);
    pf_step_follows(builder, &args->quality, detection->quality);
    args->min_distance = detection->min_distance;
    args->has_vetoes = detection->has_vetoes;
    return kept;
}

void pf_lower_selection(pf_builder *builder, const pf_detection *detection, pf_buffer corners)
{
    if (pf_lowers_to_vectors(builder)) {
        pf_lower_peak_selection(builder, detection, corners);
        return;
    }
    const pf_tally_buffers kept =
        pf_needs_spacing(detection) ? lower_spacing(builder, detection) : detection->candidates;

    const pf_step_shape ranked = {
        .blocks_x = 2 * pf_builder_multiprocessors(builder),
        .threads = PF_RANK_THREADS,
    };
    const pf_step_shape raster = {
        .blocks_x = pf_buffer_type(builder, detection->cells).height,
        .threads = PF_RASTER_THREADS,
    };
    pf_list_args *args =
        detection->is_capped
            ? pf_add_step(builder, "list corners", &ranked_kernel, ranked, sizeof *args)
            : pf_add_step(builder, "list corners", &raster_kernel, raster, sizeof *args);
    pf_step_reads(builder, &args->cells, detection->cells);
    step_writes_tally(builder, &args->kept, kept);
    pf_step_writes(builder, &args->corners, corners);
}

void pf_lower_subpixel(pf_builder *builder, pf_buffer image, pf_buffer corners)
{
    const int capacity = pf_buffer_type(builder, corners).capacity;
    const pf_step_shape shape = {
        .cpu_parts = capacity,
        .blocks_x = pf_min(pf_divide_up(capacity, PF_SUBPIXEL_THREADS / 32),
                           8 * pf_builder_multiprocessors(builder)),
        .threads = PF_SUBPIXEL_THREADS,
    };
    pf_subpixel_args *args =
        pf_add_step(builder, "refine corners", &subpixel_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->image, image);
    pf_step_writes(builder, &args->corners, corners);
}

pf_status pf_check_detection(const pf_graph *graph, pf_type image, pf_value mask, pf_error *error)
{
    const pf_status status = pf_require_gray(image, "the image", error);
    if (status != PF_OK || !mask.id)
        return status;
    return pf_require_gray_like(pf_value_type(graph, mask), "the mask", image, error);
}

static pf_status describe_detect(const pf_graph *graph, const pf_node *node, pf_type *outputs,
                                 pf_error *error)
{
    const pf_detect_options *options = node->options;
    const pf_type image = pf_value_type(graph, node->inputs[0]);
    const pf_type cells = cells_type(image);
    const int capacity = options->max_features ? options->max_features : cells.width * cells.height;
    outputs[0] = pf_point_list_type(capacity, sizeof(pf_corner));
    return pf_check_detection(graph, image, options->mask, error);
}

static void lower_detect(pf_builder *builder, const pf_node *node)
{
    const pf_detect_options *options = node->options;
    pf_detection detection = PF_DETECTION_OF(options);
    const pf_buffer image = pf_buffer_of(builder, node->inputs[0]);
    const pf_buffer corners = pf_buffer_of(builder, node->outputs[0]);
    pf_lower_scoring(builder, &detection, image);
    pf_lower_selection(builder, &detection, corners);
    if (options->subpixel)
        pf_lower_subpixel(builder, image, corners);
}

static const pf_option detect_options[] = {
    PF_DETECT_OPTIONS(pf_detect_options, 0, 1000000, "the most corners to keep; 0 keeps all"),
};

const pf_op pf_detect_op = {
    .name = "detect",
    .help = "finds corners in a gray image",
    .inputs = {"image"},
    .outputs = {"corners"},
    PF_OPTIONS(pf_detect_options, detect_options),
    .cpu_ns_per_pixel = 4,
    .describe = describe_detect,
    .lower = lower_detect,
};

void pf_detect_defaults(pf_detect_options *options, size_t size)
{
    pf_op_defaults(&pf_detect_op, options, size);
}

pf_value pf_detect(pf_graph *graph, pf_value image, const pf_detect_options *options)
{
    return pf_add_node(graph, &pf_detect_op, &image, options, NULL, 0);
}
