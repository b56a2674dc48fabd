/* The CUDA back end's state, and the functions that its files share. */
#ifndef PF_BACKENDS_CUDA_EXECUTOR_H
#define PF_BACKENDS_CUDA_EXECUTOR_H

#include "backends/cuda/cufft.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/duplex.h"
#include "backends/cuda/finish.h"
#include "core/pipeline.h"

typedef struct pf_gpu {
    pf_driver driver;
    CUdevice handle;
    CUcontext context;
    CUstream service_stream; /* for copies and clearing outside frames */
} pf_gpu;

/* One frame's work in one phase. */
typedef struct pf_launch_graph {
    CUgraph graph; /* kept, because patching names its nodes */
    CUgraphExec executable;
    CUgraphNode *nodes; /* for each step, and then the finish; NULL for a delivered list */
} pf_launch_graph;

typedef struct pf_gpu_frame {
    pf_launch_graph graphs[PF_PHASES];
    CUstream own_stream;
    CUevent done;
    pf_receipt *receipt;
    pf_step_stamps *stamps; /* for each step, and after them the count of launches */

    /* Of the latest launch. */
    uint32_t launches;
    bool was_on_callers_stream;
    bool had_resources;
    bool done_is_recorded;
    pf_stamp earlier_start; /* the receipt's first_step_started before it */
    int64_t saw_start;      /* when the host saw that change, or 0 */
    int64_t saw_done;
    bool was_watching; /* one of the two was seen as it happened */
} pf_gpu_frame;

typedef struct pf_loaded_module {
    const void *image;
    CUmodule module;
} pf_loaded_module;

typedef struct pf_gpu_step {
    CUfunction function;  /* NULL for a library's call */
    bool is_delivered;    /* a list's download, which the finish kernel does */
    bool can_start_early; /* its code waits for earlier steps by itself */

    bool is_followed; /* by another step's node */

    /* A library's kernels stamp nothing, so its call is timed by the stamping steps around it. */
    int step_before; /* or -1 */
    int step_after;  /* or the finish */
} pf_gpu_step;

enum {
    PF_LEAST_HAUL_SIZE = 1 << 20
};

/* One direction of the bus. */
typedef struct pf_lane {
    CUstream stream;   /* NULL where nothing goes its way */
    CUfunction kernel; /* NULL where a copy engine does the work */
} pf_lane;

/* What moves bulk ports. */
typedef struct pf_hauler {
    pf_lane up;
    pf_lane down;
    CUevent baton;

    /* For the kernels. */
    CUmodule module;
    pf_upload_meter *meter;
    float pace;
} pf_hauler;

typedef struct pf_executor {
    pf_gpu *gpu;
    pf_loaded_module *modules;
    int module_count;
    pf_gpu_step *steps; /* for each step, and then the finish */
    pf_gpu_frame *frames;
    pf_cufft *cufft;
    pf_hauler hauler;
    bool signs_early;           /* a wait ends before the stamps have crossed the bus */
    CUgraphicsResource *mapped; /* room for one for each port */

    /* With several frames in flight, each graph records its phase's event, and its kernels wait
     * for the other's. */
    CUevent phase_done[PF_PHASES];

    /* The host's clock less the GPU's, and when that was last measured; 0 for never. */
    int64_t clock_offset;
    int64_t clock_measured;
} pf_executor;

extern const pf_kernel pf_cuda_copy_kernel;

/* What the calling thread gets back when it leaves, besides its context. */
typedef struct pf_gpu_visit {
    CUstreamCaptureMode capture_mode;
} pf_gpu_visit;

/* Every driver call runs between these two. Do not leave after failing to enter.
 *
 * While any thread captures a stream, a wait or an allocation in the default mode would fail, and
 * spoil the capture too. */
static inline CUresult pf_gpu_enter(const pf_gpu *gpu, pf_gpu_visit *visit)
{
    visit->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    const CUresult result = gpu->driver.context_push(gpu->context);
    if (result == CUDA_SUCCESS)
        gpu->driver.exchange_capture_mode(&visit->capture_mode);
    return result;
}

static inline void pf_gpu_leave(const pf_gpu *gpu, pf_gpu_visit visit)
{
    CUcontext popped;
    gpu->driver.exchange_capture_mode(&visit.capture_mode);
    gpu->driver.context_pop(&popped);
}

static inline pf_executor *pf_executor_of(const pf_frame *frame)
{
    return frame->pipeline->executor;
}

static inline pf_gpu_frame *pf_gpu_frame_of(const pf_frame *frame)
{
    return &pf_executor_of(frame)->frames[frame->index];
}

/* Then a frame is done only when its receipt says `hauled` too. */
static inline bool pf_hauls_out(const pf_frame *frame)
{
    return pf_executor_of(frame)->hauler.down.stream != NULL;
}

pf_status pf_cuda_prepare(pf_pipeline *pipeline, pf_error *error);
void pf_cuda_dispose(pf_pipeline *pipeline);
pf_status pf_cuda_submit(pf_frame *frame, const pf_launch *launch, pf_error *error);
pf_status pf_cuda_wait(pf_frame *frame, int64_t deadline_ns, pf_error *error);
void pf_cuda_await_stamps(const pf_frame *frame);
void pf_cuda_read_timeline(pf_frame *frame);

pf_status pf_cuda_adopt(pf_gl_resource *resource, pf_error *error);
void pf_cuda_abandon(pf_gl_resource *resource);
CUresult pf_launch_with_resources(pf_frame *frame, CUgraphExec executable, CUstream stream);

/* The copies of bulk ports, whose nodes only stamp. */
pf_status pf_hauler_open(pf_pipeline *pipeline, pf_error *error);
void pf_hauler_drain(const pf_executor *executor);
void pf_hauler_close(pf_pipeline *pipeline);
CUresult pf_haul_in(pf_frame *frame, CUstream stream);
CUresult pf_haul_out(pf_frame *frame, CUstream stream);

pf_status pf_build_launch_graph(pf_frame *frame, int phase, pf_error *error);

/* Hands the executable graph the arguments that changed since it last ran. */
CUresult pf_patch_launch_graph(pf_frame *frame, int phase);

#endif
