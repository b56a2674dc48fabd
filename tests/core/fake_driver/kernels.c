/* Emulates modules, and the kernels that belong to the back end. Every other kernel only
 * stamps its start, so what an operation would write stays zero. */
#include "kernels.h"

#include "../clock.h"
#include "backends/cuda/duplex.h"
#include "backends/cuda/finish.h"
#include "objects.h"

#include <string.h>

/* A GPU's clock has nothing to do with the host's. */
static pf_stamp gpu_clock(void)
{
    return (pf_stamp)(now_us() * 1000) + 1700000000000000000ULL;
}

bool fake_kernels_run(void)
{
    return !fake_driver.settings.kernels_fault && !fake_driver.settings.kernels_hang;
}

static void stamp_step(const void *args)
{
    const pf_step_header *header = args;
    *header->start_stamp = gpu_clock();
    if (header->end_stamps)
        header->end_stamps[0] = gpu_clock();
}

static void copy_rows(pf_view from, pf_view to, size_t row_size, int rows)
{
    for (int y = 0; y < rows; y++) {
        if (!gpu_reaches(pf_view_row(from, y), row_size) ||
            !gpu_reaches(pf_view_row(to, y), row_size)) {
            fake_misuse("a kernel was given memory that a GPU cannot reach");
            return;
        }
        memcpy(pf_view_row(to, y), pf_view_row(from, y), row_size);
    }
}

/* In whole words of 16 bytes, like the real kernel. */
static void copy_list(pf_view from, pf_view to)
{
    copy_rows(from, to, (pf_list_bytes_in_use(from) + 15) / 16 * 16, 1);
}

static void copy_port(const pf_copy_args *args)
{
    if (args->row_size)
        copy_rows(args->from, args->to, args->row_size, args->rows);
    else
        copy_list(args->from, args->to);
    if (args->has_half_rows) {
        const pf_copy_args half = pf_copy_of_half_rows(*args);
        copy_rows(half.from, half.to, half.row_size, half.rows);
    }
}

static void copy(const void *args)
{
    stamp_step(args);
    copy_port(args);
}

static void copy_in_duplex(const void *arguments)
{
    const pf_duplex_args *args = arguments;
    if (!gpu_reaches(args->meter, sizeof *args->meter) || !(args->pace > 0))
        fake_misuse("a duplex copy has no meter or no pace");
    copy_port(&args->copy);
}

static pf_receipt *lagging_receipt;

void fake_sign_lagging_receipt(void)
{
    if (lagging_receipt)
        lagging_receipt->done = lagging_receipt->ready;
    lagging_receipt = NULL;
}

static void finish(const void *arguments)
{
    const pf_finish_args *args = arguments;
    pf_receipt *receipt = args->receipt;
    receipt->finish_started = gpu_clock();
    for (int i = 0; i < args->step_count; i++) {
        const bool is_unended =
            i >= args->first_unended && i < args->first_unended + args->unended_count;
        pf_receipt_steps(receipt)[i] =
            (pf_stamp_span){args->stamps[i].start, is_unended ? 0 : args->stamps[i].ends[0]};
    }

    receipt->delivery_started = args->stage_detail ? gpu_clock() : receipt->finish_started;
    for (int i = 0; i < args->list_count; i++)
        copy_list(args->lists[i].from, args->lists[i].to);

    const pf_stamp launches = ++*args->launches;
    const pf_stamp signature = launches << 32 | (uint32_t)gpu_clock();
    if (args->signs_early)
        receipt->ready = signature;
    if (args->signs_early && fake_driver.settings.stamps_lag)
        lagging_receipt = receipt;
    else
        receipt->done = signature;
    memset(args->counters, 0, args->counters_size);
}

CUresult fake_launch_kernel(CUfunction function, unsigned blocks_x, unsigned blocks_y,
                            unsigned blocks_z, unsigned threads_x, unsigned threads_y,
                            unsigned threads_z, unsigned shared_bytes, CUstream stream, void **args,
                            void **extra)
{
    const CUresult result = stream_check(stream);
    if (result == CUDA_SUCCESS && fake_kernels_run())
        ((const fake_kernel *)function)->run(args[0]);
    return result;
}

/* Modules -------------------------------------------------------------------------------------- */

static fake_kernel other_kernel = {sizeof(pf_step_header), stamp_step, 0};

CUresult fake_module_load(CUmodule *module, const void *image)
{
    other_kernel.shared_bytes = 48 * 1024;
    *module = object_new(OBJECT_MODULE, 1);
    return CUDA_SUCCESS;
}

CUresult fake_module_unload(CUmodule module)
{
    return object_destroy(OBJECT_MODULE, module);
}

CUresult fake_module_function(CUfunction *function, CUmodule module, const char *name)
{
    static fake_kernel copy_kernel = {sizeof(pf_copy_args), copy, 0};
    static fake_kernel duplex_kernel = {sizeof(pf_duplex_args), copy_in_duplex, 0};
    static fake_kernel finish_kernel = {sizeof(pf_finish_args), finish, 0};
    if (strcmp(name, "pf_copy") == 0)
        *function = (CUfunction)&copy_kernel;
    else if (strcmp(name, "pf_upload") == 0 || strcmp(name, "pf_download") == 0)
        *function = (CUfunction)&duplex_kernel;
    else if (strcmp(name, "pf_finish") == 0)
        *function = (CUfunction)&finish_kernel;
    else
        *function = (CUfunction)&other_kernel;
    return object_check(OBJECT_MODULE, module);
}

/* Code for Hopper, which takes the back end down its newest paths. */
CUresult fake_function_attribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    *value = attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION ? 90 : 0;
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        *value = ((const fake_kernel *)function)->shared_bytes;
    return CUDA_SUCCESS;
}

CUresult fake_function_set_attribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return fake_misuse("this function attribute is not emulated");
    if (value > FAKE_SHARED_MEMORY)
        return CUDA_ERROR_INVALID_VALUE;
    ((fake_kernel *)function)->shared_bytes = value;
    return CUDA_SUCCESS;
}
