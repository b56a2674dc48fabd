#include "ops/vision/track/hint_math.h"

#include "ops/vision/detect/cells.cuh"

// Loads that a thread has in flight at once. Past the end of a list they repeat its last item.
constexpr int batch = 16;

extern "C" __global__ void __launch_bounds__(PF_ITEM_THREADS) pf_read_hints(pf_hint_args args)
{
    const pf_step_scope scope(args.step);
    pf_read_hint(&args, thread_index_in_grid());
}

extern "C" __global__ void __launch_bounds__(PF_ITEM_THREADS) pf_predict(pf_hint_args args)
{
    const pf_step_scope scope(args.step);
    if (thread_index_in_grid() < pf_view_count(args.old_tracks))
        pf_predict_track(&args, thread_index_in_grid());
}

// A warp takes one track.
extern "C" __global__ void __launch_bounds__(PF_CULL_THREADS) pf_cull(pf_cull_args args)
{
    const pf_step_scope scope(args.step);
    const int index = warp_index_in_grid();
    if (index >= pf_view_count(args.moved))
        return;

    const pf_point own = pf_view_point(args.moved, index);
    bool is_crowded = false;
    for (int first = lane_index(); first < index; first += batch * warp_size) {
#pragma unroll
        for (int i = 0; i < batch; i++)
            is_crowded |= pf_is_crowded_by(&args, own, min(first + i * warp_size, index - 1));
    }

    int fate = pf_fate_alone(&args, index);
    if (__any_sync(all_lanes, is_crowded) && fate == PF_FOUND)
        fate = PF_LOST_CROWDED;
    if (lane_index() == 0)
        reinterpret_cast<int32_t *>(args.fates.data)[index] = fate;
    if (fate == PF_FOUND)
        for_each_near(args.cells, own, args.clear_distance, [&](pf_cell, int column, int row) {
            *pf_cell_at(args.cells, column, row) = 0;
        });
}

// One block counts the living in each cell. Its first warp then goes down the corners, 32 at a
// time.
extern "C" __global__ void __launch_bounds__(PF_GRID_THREADS) pf_grid(pf_grid_args args)
{
    const pf_step_scope scope(args.step);
    __shared__ int held[PF_MAX_GRID_SIDE * PF_MAX_GRID_SIDE];
    for (int i = threadIdx.x; i < args.columns * args.rows; i += PF_GRID_THREADS)
        held[i] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < pf_view_count(args.moved); i += PF_GRID_THREADS) {
        if (reinterpret_cast<const int32_t *>(args.fates.data)[i] == PF_FOUND)
            atomicAdd(&held[pf_grid_cell(&args, pf_view_point(args.moved, i))], 1);
    }
    __syncthreads();
    if (threadIdx.x >= warp_size)
        return;

    const int count = pf_view_count(args.corners);
    const unsigned lower_lanes = (1U << threadIdx.x) - 1;
    int admitted = 0;
    for (int first = 0; first < count; first += warp_size) {
        const int index = first + threadIdx.x;
        const int cell = pf_grid_cell(&args, pf_view_point(args.corners, min(index, count - 1)));
        const int ahead = held[cell] + __popc(__match_any_sync(all_lanes, cell) & lower_lanes);
        const bool has_room = index < count && ahead < args.share;
        const unsigned admitted_lanes = __ballot_sync(all_lanes, has_room);
        __syncwarp();
        if (has_room) {
            atomicAdd(&held[cell], 1);
            pf_admit_corner(&args, index, admitted + __popc(admitted_lanes & lower_lanes));
        }
        admitted += __popc(admitted_lanes);
        __syncwarp();
    }
    if (threadIdx.x == 0)
        pf_view_set_count(args.admitted, min(admitted, args.admitted.width), admitted);
}

// A thread takes an old track in the first row of blocks, and a corner in the second. Each block
// counts the living for itself, which is quicker than waiting to be told.
extern "C" __global__ void __launch_bounds__(PF_RENEW_THREADS) pf_renew(pf_renew_args args)
{
    const pf_step_scope scope(args.step);
    const auto *fates = reinterpret_cast<const int32_t *>(args.fates.data);
    const int block_start = blockIdx.x * PF_RENEW_THREADS;
    const int index = block_start + threadIdx.x;
    pf_renewal renewal = pf_begin_renewal(&args);

    int living = 0; // in all, and in the high half those before this block
    for (int first = threadIdx.x; first < renewal.old_count; first += batch * PF_RENEW_THREADS) {
#pragma unroll
        for (int i = 0; i < batch; i++) {
            const int other = first + i * PF_RENEW_THREADS;
            const bool lives = fates[min(other, renewal.old_count - 1)] == PF_FOUND;
            living += (lives && other < renewal.old_count) * (other < block_start ? 0x10001 : 1);
        }
    }
    const int fate = index < renewal.old_count ? fates[index] : PF_LOST_INVALID;
    living = block_prefix_sum(living).total;
    const int living_before = (living >> 16) + block_prefix_sum(fate == PF_FOUND).before;
    renewal.living = living & 0xffff;
    renewal.born = pf_count_births(&args, &renewal);

    if (blockIdx.y == 0 && index < renewal.old_count)
        pf_carry_over(&args, index, fate, living_before);
    if (blockIdx.y == 1 && index < renewal.born)
        pf_start_track(&args, &renewal, index);
    if (blockIdx.y == 1 && index == 0)
        pf_end_renewal(&args, &renewal);
}

extern "C" __global__ void __launch_bounds__(PF_ITEM_THREADS) pf_aim(pf_stereo_args args)
{
    const pf_step_scope scope(args.step);
    if (thread_index_in_grid() < pf_view_count(args.tracks))
        pf_aim_track(&args, thread_index_in_grid());
}

extern "C" __global__ void __launch_bounds__(PF_ITEM_THREADS) pf_judge(pf_stereo_args args)
{
    const pf_step_scope scope(args.step);
    if (thread_index_in_grid() < pf_view_count(args.tracks))
        pf_judge_track(&args, thread_index_in_grid());
}
