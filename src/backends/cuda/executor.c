/* Making and unmaking what a pipeline needs on the GPU. */
#include "backends/cuda/executor.h"

#include "core/copy.h"
#include "core/util.h"

#include <stdio.h>

extern const unsigned long long pf_transfer_fatbin[];
static const pf_cuda_module transfer_module = {pf_transfer_fatbin};

const pf_kernel pf_cuda_copy_kernel = {.cuda_module = &transfer_module, .cuda_name = "pf_copy"};
static const pf_kernel finish_kernel = {.cuda_module = &transfer_module, .cuda_name = "pf_finish"};

/* Kernels -------------------------------------------------------------------------------------- */

static CUresult load_module(pf_executor *executor, const void *image, CUmodule *module)
{
    for (int i = 0; i < executor->module_count; i++) {
        if (executor->modules[i].image == image) {
            *module = executor->modules[i].module;
            return CUDA_SUCCESS;
        }
    }
    const CUresult result = executor->gpu->driver.module_load(module, image);
    if (result == CUDA_SUCCESS)
        executor->modules[executor->module_count++] = (pf_loaded_module){image, *module};
    return result;
}

/* There is no machine code for the GPU, and no PTX that the driver can or may compile. */
static bool means_no_code(CUresult result)
{
    return result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
           result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND ||
           result == CUDA_ERROR_JIT_COMPILATION_DISABLED;
}

static pf_status load_kernel(pf_executor *executor, const pf_kernel *kernel, pf_gpu_step *step,
                             pf_error *error)
{
    const pf_driver *driver = &executor->gpu->driver;
    CUmodule module;
    int architecture = 0;
    CUresult result = load_module(executor, kernel->cuda_module->image, &module);
    if (result == CUDA_SUCCESS)
        result = driver->module_get_function(&step->function, module, kernel->cuda_name);
    if (result == CUDA_SUCCESS)
        result = driver->function_get_attribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
                                                step->function);

    /* What counts is what the code was compiled for, which may be older than the GPU. */
    step->can_start_early = architecture >= 90;

    char doing[128];
    snprintf(doing, sizeof doing, "loading the kernel %.100s", kernel->cuda_name);
    const pf_status status = pf_driver_check(driver, result, doing, error);
    if (!means_no_code(result))
        return status;
    return pf_fail(error, PF_ERROR_UNSUPPORTED,
                   "this build has no code that the GPU and its driver can run; build it with "
                   "the driver's own CUDA version, and the GPU in PERFRAME_CUDA_ARCHITECTURES");
}

/* More than 48 kB has to be asked for, and the limit is the kernel's, which steps may share. */
static pf_status allow_shared_memory(const pf_driver *driver, const pf_plan_step *step,
                                     CUfunction function, pf_error *error)
{
    const CUfunction_attribute limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    const int wanted = step->shape.shared_bytes;
    int allowed = 0;
    CUresult result = driver->function_get_attribute(&allowed, limit, function);
    if (result == CUDA_SUCCESS && wanted > allowed)
        result = driver->function_set_attribute(function, limit, wanted);
    if (result == CUDA_ERROR_INVALID_VALUE)
        return pf_fail(error, PF_ERROR_UNSUPPORTED,
                       "the GPU cannot give the stage \"%s\" %d bytes of shared memory",
                       step->stage, wanted);
    return pf_driver_check(driver, result, "reserving shared memory", error);
}

/* The nearest stamping steps pass from parent to child and back, through a library's calls. */
static void find_neighbours(const pf_plan *plan, pf_gpu_step *steps)
{
    for (int i = 0; i < plan->step_count; i++) {
        steps[i].step_before = -1;
        steps[i].step_after = plan->step_count;
        for (int k = 0; k < plan->steps[i].parent_count; k++) {
            const int parent = plan->steps[i].parents[k];
            const int before = steps[parent].function ? parent : steps[parent].step_before;
            steps[i].step_before = pf_max(steps[i].step_before, before);
        }
    }
    for (int i = plan->step_count - 1; i >= 0; i--) {
        const int after = steps[i].function ? i : steps[i].step_after;
        for (int k = 0; k < plan->steps[i].parent_count; k++) {
            pf_gpu_step *parent = &steps[plan->steps[i].parents[k]];
            parent->step_after = pf_min(parent->step_after, after);
            parent->is_followed |= !steps[i].is_delivered;
        }
    }
}

static pf_status load_kernels(pf_executor *executor, const pf_plan *plan, pf_error *error)
{
    int deliveries = 0;
    for (int i = 0; i < plan->step_count; i++) {
        const pf_plan_step *step = &plan->steps[i];
        pf_gpu_step *loaded = &executor->steps[i];
        if (step->kernel == &pf_fft_kernel)
            continue;
        pf_status status = load_kernel(executor, step->kernel, loaded, error);
        if (status == PF_OK && step->shape.shared_bytes > 0)
            status = allow_shared_memory(&executor->gpu->driver, step, loaded->function, error);
        if (status != PF_OK)
            return status;
        if (step->port_copy == PF_COPY_OUT && ((const pf_copy_args *)step->args)->row_size == 0)
            loaded->is_delivered = deliveries++ < PF_FINISH_MAX_LISTS;
    }
    find_neighbours(plan, executor->steps);
    return load_kernel(executor, &finish_kernel, &executor->steps[plan->step_count], error);
}

/* Frames --------------------------------------------------------------------------------------- */

/* Ordinary frames stamp a kernel's end only where it marks a row's: after a transfer. */
static void aim_stamps(pf_frame *frame, int phase)
{
    const pf_pipeline *pipeline = frame->pipeline;
    pf_gpu_frame *own = pf_gpu_frame_of(frame);
    for (int i = 0; i < pipeline->plan.step_count; i++) {
        pf_step_header *header = pf_frame_args(frame, phase, i);
        header->start_stamp = &own->stamps[i].start;
        if (pipeline->options.stage_detail || pipeline->plan.steps[i].port_copy != PF_COPY_NONE)
            header->end_stamps = own->stamps[i].ends;
        if (i == 0 && pipeline->options.wait == PF_WAIT_BLOCK)
            header->start_stamp = &own->receipt->first_step_started;
    }
}

static pf_status prepare_frame(pf_frame *frame, pf_error *error)
{
    pf_device *device = frame->pipeline->device;
    const size_t steps = frame->pipeline->plan.step_count;
    pf_gpu_frame *own = pf_gpu_frame_of(frame);
    own->receipt = pf_device_alloc(device, PF_MEMORY_HOST,
                                   sizeof(pf_receipt) + steps * sizeof(pf_stamp_span), error);
    if (own->receipt)
        own->stamps = pf_device_alloc(device, PF_MEMORY_DEVICE,
                                      steps * sizeof(pf_step_stamps) + sizeof(uint32_t), error);
    if (!own->stamps)
        return error->status;

    const pf_driver *driver = &pf_executor_of(frame)->gpu->driver;
    CUresult result = driver->stream_create(&own->own_stream, CU_STREAM_NON_BLOCKING);
    if (result == CUDA_SUCCESS)
        result = driver->event_create(&own->done, CU_EVENT_DISABLE_TIMING | CU_EVENT_BLOCKING_SYNC);

    pf_status status = pf_driver_check(driver, result, "creating the frame's stream", error);
    for (int phase = 0; status == PF_OK && phase < PF_PHASES; phase++) {
        own->graphs[phase].nodes = pf_new_array(steps + 1, sizeof(CUgraphNode));
        if (!own->graphs[phase].nodes)
            return pf_out_of_memory(error);
        aim_stamps(frame, phase);
        status = pf_build_launch_graph(frame, phase, error);
    }
    return status;
}

static bool has_host_output(const pf_plan *plan)
{
    for (int i = 0; i < plan->port_count; i++) {
        if (!plan->ports[i].info.is_input && plan->ports[i].info.memory == PF_MEMORY_HOST)
            return true;
    }
    return false;
}

static pf_status prepare_all(pf_pipeline *pipeline, pf_error *error)
{
    pf_executor *executor = pipeline->executor;
    const pf_driver *driver = &executor->gpu->driver;
    const int frames = pipeline->options.frames_in_flight;
    executor->signs_early = !pipeline->options.stage_detail && !has_host_output(&pipeline->plan);
    pf_status status = load_kernels(executor, &pipeline->plan, error);
    if (status == PF_OK)
        status = pf_cufft_open(&executor->cufft, pipeline, error);
    if (status == PF_OK)
        status = pf_hauler_open(pipeline, error);
    for (int phase = 0; status == PF_OK && frames > 1 && phase < PF_PHASES; phase++) {
        const CUresult result =
            driver->event_create(&executor->phase_done[phase], CU_EVENT_DISABLE_TIMING);
        status = pf_driver_check(driver, result, "creating an event", error);
    }
    for (int i = 0; status == PF_OK && i < frames; i++)
        status = prepare_frame(&pipeline->frames[i], error);
    return status;
}

pf_status pf_cuda_prepare(pf_pipeline *pipeline, pf_error *error)
{
    pf_executor *executor = pipeline->executor = calloc(1, sizeof *executor);
    if (!executor)
        return pf_out_of_memory(error);
    const size_t kernels = pipeline->plan.step_count + 1;
    executor->gpu = pipeline->device->state;
    executor->modules = pf_new_array(kernels, sizeof *executor->modules);
    executor->steps = pf_new_array(kernels, sizeof *executor->steps);
    executor->frames = pf_new_array(pipeline->options.frames_in_flight, sizeof *executor->frames);
    executor->mapped = pf_new_array(pipeline->plan.port_count, sizeof(CUgraphicsResource));
    if (!executor->modules || !executor->steps || !executor->frames || !executor->mapped)
        return pf_out_of_memory(error);

    pf_gpu_visit visit;
    const CUresult entered = pf_gpu_enter(executor->gpu, &visit);
    if (entered != CUDA_SUCCESS)
        return pf_driver_check(&executor->gpu->driver, entered, "compiling", error);
    const pf_status status = prepare_all(pipeline, error);
    pf_gpu_leave(executor->gpu, visit);
    return status;
}

static void drain_frame(const pf_driver *driver, const pf_gpu_frame *own)
{
    if (own->done_is_recorded)
        driver->event_synchronize(own->done);
    if (own->own_stream)
        driver->stream_synchronize(own->own_stream);
}

static void dispose_frame(pf_device *device, const pf_driver *driver, pf_gpu_frame *own)
{
    for (pf_launch_graph *launch = own->graphs; launch < own->graphs + PF_PHASES; launch++) {
        if (launch->executable)
            driver->executable_destroy(launch->executable);
        if (launch->graph)
            driver->graph_destroy(launch->graph);
        free(launch->nodes);
    }
    if (own->done)
        driver->event_destroy(own->done);
    if (own->own_stream)
        driver->stream_destroy(own->own_stream);
    pf_device_free(device, PF_MEMORY_DEVICE, own->stamps);
    pf_device_free(device, PF_MEMORY_HOST, own->receipt);
}

void pf_cuda_dispose(pf_pipeline *pipeline)
{
    pf_executor *executor = pipeline->executor;
    const pf_driver *driver = &executor->gpu->driver;
    const int frames = executor->frames ? pipeline->options.frames_in_flight : 0;
    pf_gpu_visit visit;
    const bool has_entered = pf_gpu_enter(executor->gpu, &visit) == CUDA_SUCCESS;

    for (int i = 0; i < frames; i++)
        drain_frame(driver, &executor->frames[i]);
    pf_hauler_close(pipeline);
    for (int i = 0; i < frames; i++)
        dispose_frame(pipeline->device, driver, &executor->frames[i]);
    for (int phase = 0; phase < PF_PHASES; phase++) {
        if (executor->phase_done[phase])
            driver->event_destroy(executor->phase_done[phase]);
    }
    pf_cufft_close(executor->cufft, pipeline->device);
    for (int i = 0; i < executor->module_count; i++)
        driver->module_unload(executor->modules[i].module);

    if (has_entered)
        pf_gpu_leave(executor->gpu, visit);
    free(executor->modules);
    free(executor->steps);
    free(executor->frames);
    free(executor->mapped);
    free(executor);
}
