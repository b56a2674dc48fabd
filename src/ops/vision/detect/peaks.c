/* Lowers detection to the steps of peaks.h. */
#include "ops/vision/detect/peaks.h"

#include "ops/vision/detect/detect.h"

static const pf_kernel fast_kernel = {.cpu = PF_IF_SIMD(pf_score_fast_simd)};
static const pf_kernel tensor_kernel = {.cpu = PF_IF_SIMD(pf_score_tensor_simd)};
static const pf_kernel space_kernel = {.cpu = PF_IF_SIMD(pf_space_simd)};
static const pf_kernel ranked_kernel = {.cpu = PF_IF_SIMD(pf_list_ranked_simd)};
static const pf_kernel raster_kernel = {.cpu = PF_IF_SIMD(pf_list_raster_simd)};

void pf_lower_peak_scoring(pf_builder *builder, pf_detection *detection, pf_buffer image)
{
    const pf_type type = pf_buffer_type(builder, image);
    const int most_peaks = pf_divide_up(type.width, 2);
    const int row_size = (int)(sizeof(pf_peak_row) + most_peaks * sizeof(pf_peak));
    detection->peaks = pf_scratch(builder, pf_image_type(PF_GRAY8, row_size, type.height));
    if (pf_needs_spacing(detection)) {
        const int bytes = pf_divide_up(type.width, 8) + PF_BLOCKED_PADDING;
        detection->blocked = pf_scratch(builder, pf_image_type(PF_GRAY8, bytes, type.height));
    }
    const bool is_fast = detection->detector == PF_FAST;
    if (!is_fast)
        detection->best = pf_counters(builder, sizeof(uint32_t));

    const pf_step_shape shape = {.cpu_parts = pf_divide_up(type.height, PF_PEAK_PART_ROWS)};
    pf_peak_args *args = pf_add_step(builder, "score corners",
                                     is_fast ? &fast_kernel : &tensor_kernel, shape, sizeof *args);
    pf_step_reads(builder, &args->image, image);
    pf_step_reads(builder, &args->mask, pf_buffer_of(builder, detection->mask));
    pf_step_writes(builder, &args->peaks, detection->peaks);
    pf_step_writes(builder, &args->best, detection->best);
    pf_step_writes(builder, &args->blocked, detection->blocked);
    pf_step_follows(builder, &args->threshold, detection->threshold);
    pf_step_follows(builder, &args->quality, detection->quality);
    pf_step_follows(builder, &args->harris_k, detection->harris_k);
    args->detector = detection->detector;
}

typedef struct entry_buffers {
    pf_buffer entries;
    pf_buffer spare;
    pf_buffer count;
} entry_buffers;

/* Two rows have no more peaks than one has room for. */
static entry_buffers make_entries(pf_builder *builder, pf_type peaks)
{
    const size_t most = peaks.width / sizeof(pf_peak) * pf_divide_up(peaks.height, 2);
    return (entry_buffers){
        .entries = pf_scratch_bytes(builder, most * sizeof(uint64_t)),
        .spare = pf_scratch_bytes(builder, most * sizeof(uint64_t)),
        .count = pf_counters(builder, sizeof(uint32_t)),
    };
}

static pf_choice_args *add_choice_step(pf_builder *builder, const char *stage,
                                       const pf_kernel *kernel, entry_buffers buffers)
{
    pf_choice_args *args = pf_add_step(builder, stage, kernel, (pf_step_shape){0}, sizeof *args);
    pf_step_writes(builder, &args->entries, buffers.entries);
    pf_step_writes(builder, &args->spare, buffers.spare);
    pf_step_writes(builder, &args->count, buffers.count);
    return args;
}

void pf_lower_peak_selection(pf_builder *builder, const pf_detection *detection, pf_buffer corners)
{
    const bool is_spaced = pf_needs_spacing(detection);
    entry_buffers buffers = {0};
    if (is_spaced || detection->is_capped)
        buffers = make_entries(builder, pf_buffer_type(builder, detection->peaks));

    if (is_spaced) {
        pf_choice_args *space = add_choice_step(builder, "space corners", &space_kernel, buffers);
        pf_step_reads(builder, &space->peaks, detection->peaks);
        pf_step_reads(builder, &space->best, detection->best);
        pf_step_writes(builder, &space->blocked, detection->blocked);
        pf_step_follows(builder, &space->quality, detection->quality);
        space->min_distance = detection->min_distance;
    }

    const pf_kernel *kernel = detection->is_capped ? &ranked_kernel : &raster_kernel;
    pf_choice_args *list = add_choice_step(builder, "list corners", kernel, buffers);
    if (!is_spaced)
        pf_step_reads(builder, &list->peaks, detection->peaks);
    pf_step_writes(builder, &list->corners, corners);
}
