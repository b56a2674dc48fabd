// Kernels that move data over the bus. They read and write pinned memory directly, because a
// kernel node starts sooner than a copy node.
#include "backends/cuda/copy.cuh"
#include "backends/cuda/finish.h"

namespace
{

__device__ __forceinline__ void copy_list(pf_view from, pf_view to, copier own)
{
    const size_t size = pf_list_bytes_in_use(from);
    const size_t odd_byte = size - size % sizeof(uint4) + own.thread;
    const uint8_t odd = odd_byte < size ? from.data[odd_byte] : 0;
    copy_words<uint4>(from, to, size / sizeof(uint4), 1, own);
    if (odd_byte < size)
        to.data[odd_byte] = odd;
}

// A warp takes a step, and its lanes the step's end stamps. A step without any needs only a thread.
__device__ void gather_stamps(const pf_finish_args &args, int warp, int warps)
{
    static_assert(PF_END_STAMPS == warp_size);
    const int lane = threadIdx.x % warp_size;
    const auto spans = reinterpret_cast<ulonglong2 *>(pf_receipt_steps(args.receipt));

    // From the last warp down, so that few warps wait for both kinds of load.
#pragma unroll 1
    for (int i = (warps - 1 - warp) * warp_size + lane; i < args.unended_count;
         i += warps * warp_size)
        spans[args.first_unended + i] = {args.stamps[args.first_unended + i].start, 0};
#pragma unroll 1
    for (int i = warp; i < args.step_count - args.unended_count; i += warps) {
        const int step = i < args.first_unended ? i : i + args.unended_count;
        const pf_stamp start = args.stamps[step].start;
        pf_stamp end = args.stamps[step].ends[lane];
#pragma unroll
        for (int distance = warp_size / 2; distance > 0; distance /= 2)
            end = max(end, __shfl_xor_sync(0xffffffff, end, distance));
        if (lane == 0)
            spans[step] = {start, end};
    }
}

// The lists share the warps evenly, so that they all travel at once.
__device__ void deliver_lists(const pf_finish_args &args, int warp, int warps)
{
    if (args.list_count == 0)
        return;
    const int warps_per_list = warps / args.list_count;
    const int list = warp / warps_per_list;
    const uint32_t threads = warps_per_list * warp_size;
    if (list < args.list_count)
        copy_list(args.lists[list].from, args.lists[list].to,
                  {threadIdx.x - list * threads, threads});
}

__device__ void sign(pf_stamp &place, uint32_t launches, pf_stamp clock)
{
    const_cast<volatile pf_stamp &>(place) = pf_stamp{launches} << 32 | uint32_t(clock);
}

} // namespace

extern "C" __global__ void pf_copy(pf_copy_args args)
{
    const pf_step_scope scope(args.step);
    copier own;
    if (args.row_size == 0)
        copy_list(args.from, args.to, own);
    else
        copy_image(args, own);
}

extern "C" __global__ void __launch_bounds__(PF_FINISH_THREADS) pf_finish(pf_finish_args args)
{
    constexpr int warps = PF_FINISH_THREADS / warp_size;
    constexpr int stamp_warps = 8;
    const int warp = threadIdx.x / warp_size;
    const bool is_leader = threadIdx.x == 0;

    const uint32_t launches = is_leader ? *args.launches + 1 : 0;
    pf_wait_for_earlier_steps();
    const pf_stamp started = pf_device_clock();
    if (args.signs_early) {
        if (is_leader) {
            __threadfence_system();
            sign(args.receipt->ready, launches, started);
        }
        __syncthreads(); // or the fence would wait for the stamps after all
    }

    // In detail the stamps go first and alone, so that their cost can be shown.
    if (args.stage_detail) {
        gather_stamps(args, warp, warps);
        __syncthreads();
    }
    if (is_leader) {
        const pf_stamp delivery_started = args.stage_detail ? pf_device_clock() : started;
        *reinterpret_cast<ulonglong2 *>(&args.receipt->finish_started) = {started,
                                                                          delivery_started};
    }
    if (warp < warps - stamp_warps)
        deliver_lists(args, warp, warps - stamp_warps);
    else if (!args.stage_detail)
        gather_stamps(args, warp - (warps - stamp_warps), stamp_warps);
    __syncthreads();

    if (is_leader) {
        __threadfence_system();
        sign(args.receipt->done, launches, args.signs_early ? started : pf_device_clock());
        *args.launches = launches;
    }
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < args.counters_size / sizeof(uint4); i += PF_FINISH_THREADS)
        static_cast<uint4 *>(args.counters)[i] = uint4{};
}
