#include "ops/vision/track/residual_math.h"
#include "ops/vision/warp.cuh"

// A warp takes a track, with a column of the window in each lane.
extern "C" __global__ void __launch_bounds__(PF_RESIDUAL_THREADS) pf_residual(pf_residual_args args)
{
    const pf_step_scope scope(args.step);
    const int index = warp_index_in_grid();
    if (index >= pf_view_count(args.points[1]) || !pf_was_found(&args, index))
        return;

    constexpr int batch = 7;
    const pf_window_origin before = pf_window_of(&args, 0, index);
    const pf_window_origin after = pf_window_of(&args, 1, index);
    int differences = 0;
    for (int first = 0; first < args.window; first += batch) {
#pragma unroll
        for (int i = 0; i < batch; i++) {
            const int difference =
                pf_window_level(args.images[0], before, lane_index(), first + i) -
                pf_window_level(args.images[1], after, lane_index(), first + i);
            differences += first + i < args.window ? abs(difference) : 0;
        }
    }
    differences = warp_sum(lane_index() < args.window ? differences : 0);
    if (lane_index() == 0)
        pf_store_residual(&args, index, differences);
}
