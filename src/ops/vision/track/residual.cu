#include "ops/vision/flow/window.cuh"
#include "ops/vision/track/residual_math.h"

// A warp takes a track.
extern "C" __global__ void __launch_bounds__(PF_RESIDUAL_THREADS) pf_residual(pf_residual_args args)
{
    const pf_step_scope scope(args.step);
    const int index = warp_index_in_grid();
    if (index >= pf_view_count(args.points[1]) || !pf_was_found(&args, index))
        return;

    int levels[2][PF_LK_MAX_WINDOW];
#pragma unroll
    for (int frame = 0; frame < 2; frame++) {
        const pf_window_origin origin = pf_window_of(&args, frame, index);
        const int y = (origin.y >> PF_LK_PATCH_BITS) + min(lane_index(), args.window);
        blend_row(args.images[frame], origin.x >> PF_LK_PATCH_BITS, y,
                  origin.x & (PF_LK_PATCH_ONE - 1), origin.y & (PF_LK_PATCH_ONE - 1),
                  levels[frame]);
    }
    int differences = 0;
#pragma unroll
    for (int x = 0; x < PF_LK_MAX_WINDOW; x++)
        differences += x < args.window ? abs(levels[0][x] - levels[1][x]) : 0;
    differences = warp_sum(lane_index() < args.window ? differences : 0);
    if (lane_index() == 0)
        pf_store_residual(&args, index, differences);
}
