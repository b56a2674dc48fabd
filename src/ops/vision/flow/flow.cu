// A warp follows one point, with a row of the window in each lane. The patch stays in registers,
// sums are warp reductions, and there is no shared memory and no barrier. The kernel lasts as long
// as its slowest point, so what counts is the latency of one cell's sums.
#include "ops/vision/flow/window.cuh"

namespace
{

// Side is the largest window; columns and lanes beyond the real one have gradients of zero.
template <int Side> class patch
{
  public:
    __device__ __forceinline__ pf_lk_moments take(pf_view image, const pf_lk_search &search)
    {
        const int window = search.settings.window;
        const int left = search.patch_x >> PF_LK_PATCH_BITS;
        const int y = (search.patch_y >> PF_LK_PATCH_BITS) + min(lane_index(), Side + 2);
        int above[Side + 2];
        int own[Side + 2];
        int below[Side + 2];
        blend_rows(image, search, left - 1, y - 1, above, own, below);

        // A bit for each column of this lane's row that is in both the window and the image.
        const int first_column = pf_clamp(-left, 0, window);
        const int end_column = pf_clamp(image.width - left, 0, window);
        const bool has_row = lane_index() < window && unsigned(y) < unsigned(image.height);
        const uint32_t counted = has_row ? (1U << end_column) - (1U << first_column) : 0;

        const auto change = [&](int i) { return below[i] - above[i]; };
        const auto smoothed = [&](int i) { return pf_lk_smooth(above[i], own[i], below[i]); };
        int gx[Side];
        int gy[Side];
#pragma unroll
        for (int x = 0; x < Side; x++) {
            const bool counts = counted >> x & 1;
            gx[x] = counts ? pf_lk_gradient(smoothed(x + 2) - smoothed(x)) : 0;
            gy[x] =
                counts ? pf_lk_gradient(pf_lk_smooth(change(x), change(x + 1), change(x + 2))) : 0;
        }

        // With the level a constant, the coarse copy loses the sums that only a gain needs.
        if (search.settings.exposure && search.level < PF_LK_GAIN_LEVELS)
            detrend(0, own + 1, counted, gx, gy);
        else if (search.settings.exposure)
            detrend(PF_LK_GAIN_LEVELS, own + 1, counted, gx, gy);
        return keep(own + 1, gx, gy);
    }

    __device__ __forceinline__ pf_lk_sums sum_cell(pf_view image, const pf_lk_search &search) const
    {
        const pixel_run<Side + 1> upper(image, search.cell_x,
                                        search.cell_y + min(lane_index(), Side));
        const pixel_run<Side + 1> lower = upper.of_next_lane();
        pf_lk_sums sums = {};
#pragma unroll
        for (int corner = 0; corner < 4; corner++) {
#pragma unroll
            for (int pair = 0; pair < pairs; pair++) {
                const uint32_t four =
                    (corner / 2 ? lower : upper).four_from(pair / 2 * 4 + corner % 2);
                sums.x[corner] = add_products(gradient_x[pair], four, pair % 2, sums.x[corner]);
                sums.y[corner] = add_products(gradient_y[pair], four, pair % 2, sums.y[corner]);
            }
            sums.x[corner] = warp_sum(sums.x[corner]);
            sums.y[corner] = warp_sum(sums.y[corner]);
        }
        return sums;
    }

  private:
    static constexpr int pairs = (Side + 1) / 2;
    uint32_t gradient_x[pairs]; // two columns to a word
    uint32_t gradient_y[pairs];

    static __device__ __forceinline__ void detrend(int pyramid_level, const int *levels,
                                                   uint32_t counted, int (&gx)[Side],
                                                   int (&gy)[Side])
    {
        int level = 0;
        int level_squared = 0;
        int total_x = 0;
        int total_y = 0;
        int level_x = 0;
        int level_y = 0;
#pragma unroll
        for (int x = 0; x < Side; x++) {
            const int own = counted >> x & 1 ? levels[x] : 0;
            level += own;
            level_squared += own * own;
            total_x += gx[x];
            total_y += gy[x];
            level_x += own * gx[x];
            level_y += own * gy[x];
        }
        const bool has_gain = pyramid_level < PF_LK_GAIN_LEVELS;
        const auto for_gain = [&](int own) { return has_gain ? warp_sum_wide(own) : 0; };
        const pf_lk_totals totals = {warp_sum(__popc(counted)), has_gain ? warp_sum(level) : 0,
                                     for_gain(level_squared), warp_sum(total_x), warp_sum(total_y)};
        const pf_lk_trend trend_x =
            pf_lk_trend_of(pyramid_level, &totals, totals.x, for_gain(level_x));
        const pf_lk_trend trend_y =
            pf_lk_trend_of(pyramid_level, &totals, totals.y, for_gain(level_y));
#pragma unroll
        for (int x = 0; x < Side; x++) {
            if (counted >> x & 1) {
                gx[x] = pf_lk_detrend(gx[x], levels[x], trend_x);
                gy[x] = pf_lk_detrend(gy[x], levels[x], trend_y);
            }
        }
    }

    // Packs the gradients for sum_cell.
    __device__ __forceinline__ pf_lk_moments keep(const int *levels, const int (&gx)[Side],
                                                  const int (&gy)[Side])
    {
        int xx = 0;
        int xy = 0;
        int yy = 0;
        int level_x = 0;
        int level_y = 0;
#pragma unroll
        for (int x = 0; x < Side; x++) {
            xx += gx[x] * gx[x];
            xy += gx[x] * gy[x];
            yy += gy[x] * gy[x];
            level_x += levels[x] * gx[x];
            level_y += levels[x] * gy[x];
            put_half(gradient_x[x / 2], x % 2, gx[x]);
            put_half(gradient_y[x / 2], x % 2, gy[x]);
        }
        return {warp_sum_wide(xx), warp_sum_wide(xy), warp_sum_wide(yy), warp_sum_wide(level_x),
                warp_sum_wide(level_y)};
    }

    static __device__ __forceinline__ void put_half(uint32_t &word, bool is_high, int value)
    {
        word = is_high ? __byte_perm(word, value, 0x5410) : value & 0xffff;
    }

    // The patch's levels in the three rows from y on. The widest window leaves no lanes to spare
    // for its margin, and works out all three in each.
    static __device__ __forceinline__ void blend_rows(pf_view image, const pf_lk_search &search,
                                                      int left, int y, int (&first)[Side + 2],
                                                      int (&second)[Side + 2],
                                                      int (&third)[Side + 2])
    {
        const int across = search.patch_x & (PF_LK_PATCH_ONE - 1);
        const int down = search.patch_y & (PF_LK_PATCH_ONE - 1);
        blend_row(image, left, y, across, down, first);
        if constexpr (Side + 3 > warp_size) {
            blend_row(image, left, y + 1, across, down, second);
            blend_row(image, left, y + 2, across, down, third);
        } else {
#pragma unroll
            for (int i = 0; i < Side + 2; i++) {
                second[i] = __shfl_down_sync(all_lanes, first[i], 1);
                third[i] = __shfl_down_sync(all_lanes, first[i], 2);
            }
        }
    }
};

template <int Side>
__device__ __forceinline__ void run_search(pf_lk_search &search, pf_view from, pf_view to)
{
    patch<Side> patch;
    while (pf_lk_next_level(&search)) {
        const pf_view level = pf_level_of(to, search.level);
        const pf_view first = {from.data + (level.data - to.data), level.stride, level.width,
                               level.height};
        const pf_lk_moments moments = patch.take(first, search);
        bool more = pf_lk_begin(&search, &moments);
        while (more) {
            const pf_lk_sums sums = patch.sum_cell(level, search);
            more = pf_lk_refine(&search, &sums);
        }
    }
}

template <int Side> __device__ __forceinline__ void follow_points(const pf_flow_args &args)
{
    const pf_step_scope scope(args.step);
    const int count = pf_view_count(args.points);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        pf_view_set_count(args.results, count, count);

    const int warps = gridDim.x * (PF_LK_THREADS / warp_size);
    for (int i = warp_index_in_grid(); i < count; i += warps) {
        pf_lk_trip trip;
        for (bool more = pf_lk_set_out(&trip, &args, i); more; more = pf_lk_arrive(&trip, &args))
            run_search<Side>(trip.search, trip.is_returning ? args.to : args.from,
                             trip.is_returning ? args.from : args.to);
        if (lane_index() == 0)
            *static_cast<pf_flow_point *>(pf_view_item(args.results, i)) = trip.result;
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS, 8) pf_flow_15(pf_flow_args args)
{
    follow_points<15>(args);
}

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS, 8) pf_flow_21(pf_flow_args args)
{
    follow_points<21>(args);
}

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS) pf_flow_31(pf_flow_args args)
{
    follow_points<31>(args);
}
