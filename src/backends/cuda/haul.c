/* Moving large ports before and after a frame's graph, so that they overlap other frames.
 *
 * Each direction has a stream of its own: as graph nodes, or on the frames' streams, the copies
 * were seen to take turns. Copy engines leave the multiprocessors alone, but cannot be slowed. So
 * heavy traffic in both directions takes the kernels of duplex.h instead. */
#include "backends/cuda/executor.h"

#include <math.h>

extern const unsigned long long pf_duplex_fatbin[];

/* The driver takes it as the highest that there is. */
static const int urgent_priority = -100;

/* In smaller frames, the gaps between kernels cost more than keeping step gains. */
static const float least_duplex_bytes = 8 << 20;

/* Copying -------------------------------------------------------------------------------------- */

static CUresult copy_rows(const pf_driver *driver, pf_copy_args copy, CUstream stream)
{
    const bool is_one_run = copy.from.stride == copy.row_size && copy.to.stride == copy.row_size;
    if (is_one_run)
        return driver->copy(pf_device_pointer(copy.to.data), pf_device_pointer(copy.from.data),
                            (size_t)copy.row_size * copy.rows, stream);

    const CUDA_MEMCPY2D rows = {
        .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
        .srcDevice = pf_device_pointer(copy.from.data),
        .srcPitch = copy.from.stride,
        .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
        .dstDevice = pf_device_pointer(copy.to.data),
        .dstPitch = copy.to.stride,
        .WidthInBytes = copy.row_size,
        .Height = copy.rows,
    };
    return driver->copy_rows(&rows, stream);
}

static CUresult copy_by_engine(const pf_driver *driver, const pf_copy_args *copy, CUstream stream)
{
    const CUresult result = copy_rows(driver, *copy, stream);
    if (result != CUDA_SUCCESS || !copy->has_half_rows)
        return result;
    return copy_rows(driver, pf_copy_of_half_rows(*copy), stream);
}

/* In smaller words a kernel is far slower than an engine. */
static bool suits_kernel(const pf_copy_args *copy)
{
    const size_t word_size = 16;
    return pf_copy_is_aligned(*copy, copy->has_half_rows ? 2 * word_size : word_size);
}

static CUresult copy_by_kernel(const pf_executor *executor, const pf_copy_args *copy,
                               pf_step_shape shape, pf_lane lane)
{
    pf_duplex_args duplex = {*copy, executor->hauler.meter, executor->hauler.pace};
    void *args = &duplex;
    return executor->gpu->driver.launch(lane.kernel, shape.blocks_x, 1, 1, shape.threads, 1, 1, 0,
                                        lane.stream, &args, NULL);
}

static bool hauls(const pf_plan_step *step, pf_port_copy direction)
{
    return step->is_bulk && step->port_copy == direction;
}

/* The first step that hauls in a direction, or -1. */
static int first_haul(const pf_plan *plan, pf_port_copy direction)
{
    for (int i = 0; i < plan->step_count; i++) {
        if (hauls(&plan->steps[i], direction))
            return i;
    }
    return -1;
}

/* Later work on `to` waits for what `from` has now. */
static CUresult pass_on(const pf_executor *executor, CUstream from, CUstream to)
{
    const pf_driver *driver = &executor->gpu->driver;
    const CUresult result = driver->event_record(executor->hauler.baton, from);
    return result == CUDA_SUCCESS ? driver->stream_wait_event(to, executor->hauler.baton, 0)
                                  : result;
}

static CUresult haul(const pf_frame *frame, pf_port_copy direction, pf_lane lane)
{
    const pf_plan *plan = &frame->pipeline->plan;
    const pf_executor *executor = pf_executor_of(frame);
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; result == CUDA_SUCCESS && i < plan->step_count; i++) {
        if (!hauls(&plan->steps[i], direction))
            continue;
        const pf_copy_args *copy = pf_frame_args(frame, frame->phase, i);
        if (lane.kernel && suits_kernel(copy))
            result = copy_by_kernel(executor, copy, plan->steps[i].shape, lane);
        else
            result = copy_by_engine(&executor->gpu->driver, copy, lane.stream);
    }
    return result;
}

CUresult pf_haul_in(pf_frame *frame, CUstream stream)
{
    const pf_executor *executor = pf_executor_of(frame);
    const pf_lane lane = executor->hauler.up;
    if (!lane.stream)
        return CUDA_SUCCESS;

    /* The frame's own stream is idle, but the caller's may still be filling the input. */
    CUresult result = CUDA_SUCCESS;
    if (stream != pf_gpu_frame_of(frame)->own_stream)
        result = pass_on(executor, stream, lane.stream);
    if (result == CUDA_SUCCESS)
        result = haul(frame, PF_COPY_IN, lane);
    return result == CUDA_SUCCESS ? pass_on(executor, lane.stream, stream) : result;
}

CUresult pf_haul_out(pf_frame *frame, CUstream stream)
{
    const pf_executor *executor = pf_executor_of(frame);
    const pf_lane lane = executor->hauler.down;
    if (!lane.stream)
        return CUDA_SUCCESS;

    CUresult result = pass_on(executor, stream, lane.stream);
    if (result == CUDA_SUCCESS)
        result = haul(frame, PF_COPY_OUT, lane);
    if (result == CUDA_SUCCESS)
        result = pass_on(executor, lane.stream, stream);
    if (result != CUDA_SUCCESS)
        return result;

    /* With no rows, the copy kernel only stamps; that stamp tells the host that all has arrived. */
    pf_gpu_frame *own = pf_gpu_frame_of(frame);
    __atomic_store_n(&own->receipt->hauled, 0, __ATOMIC_RELEASE);
    pf_copy_args stamp = {.step.start_stamp = &own->receipt->hauled, .row_size = 1};
    void *args = &stamp;
    CUfunction copy_kernel =
        executor->steps[first_haul(&frame->pipeline->plan, PF_COPY_OUT)].function;
    return executor->gpu->driver.launch(copy_kernel, 1, 1, 1, 1, 1, 1, 0, stream, &args, NULL);
}

/* Opening and closing -------------------------------------------------------------------------- */

static float bytes_hauled(const pf_plan *plan, pf_port_copy direction)
{
    float bytes = 0;
    for (const pf_plan_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!hauls(step, direction))
            continue;
        const pf_copy_args *copy = step->args;
        bytes += (float)copy->row_size * (float)copy->rows * (copy->has_half_rows ? 1.5F : 1);
    }
    return bytes;
}

/* A download takes a little less time than an upload, or delays would add up. A small one is not
 * spread over all that time, since its frame would be late for little gain. */
static float pace_of(float bytes_up, float bytes_down)
{
    const float share_of_time = 0.95F;
    const float slowest = 1.5F;
    return fminf(share_of_time * bytes_up / bytes_down, slowest);
}

static CUresult open_lanes(pf_hauler *hauler, const pf_driver *driver, bool goes_up, bool goes_down)
{
    CUresult result = driver->event_create(&hauler->baton, CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS && goes_up)
        result = driver->stream_create_with_priority(&hauler->up.stream, CU_STREAM_NON_BLOCKING,
                                                     urgent_priority);
    if (result == CUDA_SUCCESS && goes_down)
        result = driver->stream_create_with_priority(&hauler->down.stream, CU_STREAM_NON_BLOCKING,
                                                     urgent_priority);
    return result;
}

static CUresult load_duplex_kernels(pf_hauler *hauler, const pf_driver *driver)
{
    CUresult result = driver->module_load(&hauler->module, pf_duplex_fatbin);
    if (result == CUDA_SUCCESS)
        result = driver->module_get_function(&hauler->up.kernel, hauler->module, "pf_upload");
    if (result == CUDA_SUCCESS)
        result = driver->module_get_function(&hauler->down.kernel, hauler->module, "pf_download");
    return result;
}

pf_status pf_hauler_open(pf_pipeline *pipeline, pf_error *error)
{
    pf_executor *executor = pipeline->executor;
    pf_hauler *hauler = &executor->hauler;
    const pf_driver *driver = &executor->gpu->driver;
    const float up = bytes_hauled(&pipeline->plan, PF_COPY_IN);
    const float down = bytes_hauled(&pipeline->plan, PF_COPY_OUT);
    if (up == 0 && down == 0)
        return PF_OK;

    CUresult result = open_lanes(hauler, driver, up > 0, down > 0);
    if (result == CUDA_SUCCESS && up > 0 && down > 0 && up + down >= least_duplex_bytes) {
        hauler->pace = pace_of(up, down);
        hauler->meter =
            pf_device_alloc(pipeline->device, PF_MEMORY_DEVICE, sizeof *hauler->meter, error);
        if (!hauler->meter)
            return error->status;
        result = load_duplex_kernels(hauler, driver);
    }
    return pf_driver_check(driver, result, "preparing the copies of large images", error);
}

void pf_hauler_drain(const pf_executor *executor)
{
    const pf_hauler *hauler = &executor->hauler;
    const pf_driver *driver = &executor->gpu->driver;
    if (hauler->up.stream)
        driver->stream_synchronize(hauler->up.stream);
    if (hauler->down.stream)
        driver->stream_synchronize(hauler->down.stream);
}

void pf_hauler_close(pf_pipeline *pipeline)
{
    const pf_executor *executor = pipeline->executor;
    const pf_hauler *hauler = &executor->hauler;
    const pf_driver *driver = &executor->gpu->driver;
    pf_hauler_drain(executor);
    if (hauler->up.stream)
        driver->stream_destroy(hauler->up.stream);
    if (hauler->down.stream)
        driver->stream_destroy(hauler->down.stream);
    if (hauler->baton)
        driver->event_destroy(hauler->baton);
    if (hauler->module)
        driver->module_unload(hauler->module);
    pf_device_free(pipeline->device, PF_MEMORY_DEVICE, hauler->meter);
}
