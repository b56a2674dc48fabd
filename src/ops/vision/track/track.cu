#include "ops/vision/track/track_math.h"

#include "ops/vision/detect/cells.cuh"

// A warp takes one track.
extern "C" __global__ void __launch_bounds__(PF_CULL_THREADS) pf_cull(pf_cull_args args)
{
    const pf_step_scope scope(args.step);
    const int index = warp_index_in_grid();
    if (index >= pf_view_count(args.moved))
        return;

    const pf_point own = pf_view_point(args.moved, index);
    bool is_crowded = false;
#pragma unroll 16
    for (int older = lane_index(); older < index; older += warp_size)
        is_crowded |= pf_is_crowded_by(&args, own, older);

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

// One block, since each track's place depends on all before it.
extern "C" __global__ void __launch_bounds__(PF_RENEW_THREADS) pf_renew(pf_renew_args args)
{
    const pf_step_scope scope(args.step);
    const auto *fates = reinterpret_cast<const int32_t *>(args.fates.data);
    pf_renewal renewal = pf_begin_renewal(&args);
    for (int first = 0; first < renewal.old_count; first += PF_RENEW_THREADS) {
        const int index = first + threadIdx.x;
        const int fate = index < renewal.old_count ? fates[index] : PF_LOST_INVALID;
        const prefix_sum living = block_prefix_sum(fate == PF_FOUND);
        if (index < renewal.old_count)
            pf_carry_over(&args, index, fate, renewal.living + living.before);
        renewal.living += living.total;
    }

    renewal.born = pf_count_births(&args, &renewal);
    for (int corner = threadIdx.x; corner < renewal.born; corner += PF_RENEW_THREADS)
        pf_start_track(&args, &renewal, corner);
    if (threadIdx.x == 0)
        pf_end_renewal(&args, &renewal);
}

extern "C" __global__ void __launch_bounds__(PF_STEREO_THREADS) pf_aim(pf_stereo_args args)
{
    const pf_step_scope scope(args.step);
    const int index = blockIdx.x * PF_STEREO_THREADS + threadIdx.x;
    if (index < pf_view_count(args.tracks))
        pf_aim_track(&args, index);
}

extern "C" __global__ void __launch_bounds__(PF_STEREO_THREADS) pf_judge(pf_stereo_args args)
{
    const pf_step_scope scope(args.step);
    const int index = blockIdx.x * PF_STEREO_THREADS + threadIdx.x;
    if (index < pf_view_count(args.tracks))
        pf_judge_track(&args, index);
}
