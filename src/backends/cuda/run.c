/* Launching a frame and waiting for it. */
#include "backends/cuda/executor.h"
#include "os/os.h"

enum {
    SPINS_PER_CLOCK_READ = 64,
    HEALTH_CHECK_NS = 2000000, /* a kernel that faults never signs the receipt */
    START_WATCH_NS = 20000,
    NAP_NS = 50000,
};

static pf_stamp read_stamp(const pf_stamp *stamp)
{
    return __atomic_load_n(stamp, __ATOMIC_ACQUIRE);
}

static bool is_signed(const pf_gpu_frame *own, const pf_stamp *place)
{
    return (uint32_t)(read_stamp(place) >> 32) == own->launches;
}

static bool is_done(const pf_frame *frame)
{
    const pf_gpu_frame *own = pf_gpu_frame_of(frame);
    if (pf_executor_of(frame)->signs_early)
        return is_signed(own, &own->receipt->ready);
    return is_signed(own, &own->receipt->done) &&
           (!pf_hauls_out(frame) || read_stamp(&own->receipt->hauled) != 0);
}

/* Submitting ----------------------------------------------------------------------------------- */

/* A lone frame that moves to another stream must wait for its own last run there, which goes on
 * clearing counters for a moment after the host has seen it done. So must one whose copies of
 * resources lie outside the graph, and therefore outside the turns that frames take. */
static CUresult follow_last_launch(const pf_driver *driver, pf_gpu_frame *own, CUstream stream)
{
    CUresult result = CUDA_SUCCESS;
    if (!own->done_is_recorded)
        result = driver->event_record(own->done, own->own_stream);
    if (result == CUDA_SUCCESS)
        result = driver->stream_wait_event(stream, own->done, 0);
    return result;
}

static CUresult clear_kept_buffers(const pf_frame *frame, CUstream stream)
{
    const pf_pipeline *pipeline = frame->pipeline;
    const pf_executor *executor = pipeline->executor;
    const pf_driver *driver = &executor->gpu->driver;
    CUresult result = CUDA_SUCCESS;
    if (pipeline->options.frames_in_flight > 1)
        result = driver->stream_wait_event(stream, executor->phase_done[1 - frame->phase], 0);

    for (int i = 0; result == CUDA_SUCCESS && i < pipeline->plan.buffer_count; i++) {
        const pf_plan_buffer *buffer = &pipeline->plan.buffers[i];
        if (buffer->role != PF_ROLE_PREVIOUS)
            continue;
        const void *block = pipeline->blocks[pf_frame_block(frame, frame->phase, buffer)];
        result = driver->fill(pf_device_pointer(block), 0, buffer->size, stream);
    }
    return result;
}

static CUresult enqueue_frame(pf_frame *frame, const pf_launch *launch, CUstream stream)
{
    const pf_compile_options *options = &frame->pipeline->options;
    const pf_driver *driver = &pf_executor_of(frame)->gpu->driver;
    pf_gpu_frame *own = pf_gpu_frame_of(frame);

    /* Equal handles prove nothing: the caller's may be a new stream at an old one's address. */
    const bool changes_stream = launch->on_callers_stream || own->was_on_callers_stream;
    const bool takes_turns =
        options->frames_in_flight > 1 && !frame->has_resources && !own->had_resources;
    CUresult result = pf_patch_launch_graph(frame, frame->phase);
    if (result == CUDA_SUCCESS && !takes_turns && changes_stream)
        result = follow_last_launch(driver, own, stream);
    if (result == CUDA_SUCCESS && launch->resets)
        result = clear_kept_buffers(frame, stream);
    if (result == CUDA_SUCCESS)
        result = pf_haul_in(frame, stream);
    if (result != CUDA_SUCCESS)
        return result;

    own->earlier_start = read_stamp(&own->receipt->first_step_started);
    own->saw_start = 0;
    own->was_watching = false;
    CUgraphExec executable = own->graphs[frame->phase].executable;
    result = frame->has_resources ? pf_launch_with_resources(frame, executable, stream)
                                  : driver->executable_launch(executable, stream);
    if (result == CUDA_SUCCESS)
        result = pf_haul_out(frame, stream);
    if (result != CUDA_SUCCESS)
        return result;
    own->launches++;
    own->had_resources = frame->has_resources;
    own->was_on_callers_stream = launch->on_callers_stream;

    /* The caller may destroy their stream, so from here on an event stands for it. */
    own->done_is_recorded = launch->on_callers_stream || options->wait == PF_WAIT_BLOCK;
    return own->done_is_recorded ? driver->event_record(own->done, stream) : CUDA_SUCCESS;
}

/* After a failure the caller may free their buffers, so no part of the frame may run on. */
static CUresult launch_frame(pf_frame *frame, const pf_launch *launch)
{
    const pf_executor *executor = pf_executor_of(frame);
    CUstream stream =
        launch->on_callers_stream ? launch->stream : pf_gpu_frame_of(frame)->own_stream;
    const CUresult result = enqueue_frame(frame, launch, stream);
    if (result != CUDA_SUCCESS) {
        executor->gpu->driver.stream_synchronize(stream);
        pf_hauler_drain(executor);
    }
    return result;
}

static CUresult ask_about_capture(const pf_driver *driver, CUstream stream, bool *is_captured)
{
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = driver->stream_is_capturing(stream, &capture);
    *is_captured =
        result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT || capture != CU_STREAM_CAPTURE_STATUS_NONE;
    return result;
}

pf_status pf_cuda_submit(pf_frame *frame, const pf_launch *launch, pf_error *error)
{
    const pf_gpu *gpu = pf_executor_of(frame)->gpu;
    pf_gpu_visit visit;
    CUresult result = pf_gpu_enter(gpu, &visit);
    if (result == CUDA_SUCCESS) {
        bool refuses = false;
        if (launch->on_callers_stream)
            result = ask_about_capture(&gpu->driver, launch->stream, &refuses);
        if (result == CUDA_SUCCESS && !refuses)
            result = launch_frame(frame, launch);
        pf_gpu_leave(gpu, visit);
        if (refuses)
            return pf_fail(error, PF_ERROR_ARGUMENT,
                           "the stream is being captured, and a frame cannot be part of a graph");
    }
    return pf_driver_check(&gpu->driver, result, "launching the frame", error);
}

/* Waiting -------------------------------------------------------------------------------------- */

/* Asks the driver about the launch, or with `sleeps` waits in it. */
static pf_status consult_driver(const pf_frame *frame, bool sleeps, pf_error *error)
{
    const pf_gpu *gpu = pf_executor_of(frame)->gpu;
    const pf_gpu_frame *own = pf_gpu_frame_of(frame);
    pf_gpu_visit visit;
    CUresult result = pf_gpu_enter(gpu, &visit);
    if (result == CUDA_SUCCESS) {
        if (sleeps)
            result = gpu->driver.event_synchronize(own->done);
        else if (own->done_is_recorded)
            result = gpu->driver.event_query(own->done);
        else
            result = gpu->driver.stream_query(own->own_stream);
        pf_gpu_leave(gpu, visit);
    }
    if (result == CUDA_SUCCESS && !is_done(frame))
        return pf_fail(error, PF_ERROR_DEVICE, "the GPU went idle without finishing the frame");
    if (result == CUDA_ERROR_NOT_READY)
        return PF_OK;
    return pf_driver_check(&gpu->driver, result, "running the frame", error);
}

static pf_status poll_receipt(pf_frame *frame, int64_t deadline_ns, bool naps, pf_error *error)
{
    pf_gpu_frame *own = pf_gpu_frame_of(frame);
    int64_t next_check = 0;
    while (!is_done(frame)) {
        const int64_t now = pf_os_now_ns();
        if (next_check == 0)
            next_check = now + HEALTH_CHECK_NS;
        if (now >= next_check || now >= deadline_ns) {
            const pf_status status = consult_driver(frame, false, error);
            if (status != PF_OK || is_done(frame))
                return status;
            if (now >= deadline_ns)
                return pf_fail(error, PF_ERROR_TIMEOUT, "the frame is still running");
            next_check = now + HEALTH_CHECK_NS;
        }

        if (naps)
            pf_os_sleep_ns(NAP_NS);
        for (int i = 0; !naps && i < SPINS_PER_CLOCK_READ && !is_done(frame); i++)
            pf_os_relax();
        own->was_watching |= !naps && is_done(frame);
    }
    return PF_OK;
}

/* A sleeper learns of the end late, so it is the start that ties the two clocks together. */
static void watch_for_start(pf_gpu_frame *own, int64_t deadline_ns)
{
    const int64_t began = pf_os_now_ns();
    int64_t now = began;
    while (!own->saw_start && now < began + START_WATCH_NS && now < deadline_ns) {
        const bool has_started =
            read_stamp(&own->receipt->first_step_started) != own->earlier_start;
        own->was_watching = has_started && now != began;
        now = pf_os_now_ns();
        if (has_started)
            own->saw_start = now;
    }
}

pf_status pf_cuda_wait(pf_frame *frame, int64_t deadline_ns, pf_error *error)
{
    pf_gpu_frame *own = pf_gpu_frame_of(frame);
    const bool blocks = frame->pipeline->options.wait == PF_WAIT_BLOCK;
    if (blocks)
        watch_for_start(own, deadline_ns);

    /* The driver's wait takes no time limit. */
    const pf_status status = blocks && deadline_ns == PF_NO_DEADLINE
                                 ? consult_driver(frame, true, error)
                                 : poll_receipt(frame, deadline_ns, blocks, error);
    own->saw_done = pf_os_now_ns();
    return status;
}

/* They follow an early signature by about a microsecond, unless the GPU is lost in between. The
 * next frame reports that. */
void pf_cuda_await_stamps(const pf_frame *frame)
{
    const pf_gpu_frame *own = pf_gpu_frame_of(frame);
    int64_t next_check = pf_os_now_ns() + HEALTH_CHECK_NS;
    while (!is_signed(own, &own->receipt->done)) {
        pf_os_relax();
        if (pf_os_now_ns() < next_check)
            continue;
        if (consult_driver(frame, false, NULL) != PF_OK)
            return;
        next_check += HEALTH_CHECK_NS;
    }
}
