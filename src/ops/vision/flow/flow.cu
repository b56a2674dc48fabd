// A warp follows one point, with a column of the window in each lane. The patch stays in
// registers, sums are warp reductions, and there is no shared memory and no barrier.
#include "ops/vision/flow/flow_math.h"
#include "ops/vision/warp.cuh"

namespace
{

// Pixels down a column, with the image's edges repeated.
template <int Count>
__device__ __forceinline__ void load_column(pf_view image, int x, int top, int (&pixels)[Count])
{
    const uint8_t *column = image.data + pf_clamp(x, 0, image.width - 1);
#pragma unroll
    for (int i = 0; i < Count; i++)
        pixels[i] = column[size_t{unsigned(pf_clamp(top + i, 0, image.height - 1))} * image.stride];
}

// Side is the largest window; rows and lanes beyond the real one have gradients of zero.
template <int Side> class patch
{
  public:
    __device__ __forceinline__ pf_lk_moments take(pf_view image, const pf_lk_search &search)
    {
        const int window = search.settings.window;
        const int x = (search.patch_x >> PF_LK_PATCH_BITS) + lane_index();
        const int top = search.patch_y >> PF_LK_PATCH_BITS;
        int before[Side + 2];
        int own[Side + 2];
        int after[Side + 2];
        blend_columns(image, search, x - 1, top - 1, before, own, after);

        // A bit for each row of this lane's column that is in both the window and the image.
        const int first_row = pf_clamp(-top, 0, window);
        const int end_row = pf_clamp(image.height - top, 0, window);
        const bool has_column = lane_index() < window && unsigned(x) < unsigned(image.width);
        const uint32_t counted = has_column ? (1U << end_row) - (1U << first_row) : 0;

        const auto change = [&](int i) { return after[i] - before[i]; };
        const auto smoothed = [&](int i) { return pf_lk_smooth(before[i], own[i], after[i]); };
        int xx = 0;
        int xy = 0;
        int yy = 0;
        int level_x = 0;
        int level_y = 0;
#pragma unroll
        for (int row = 0; row < Side; row++) {
            int gx = pf_lk_gradient(pf_lk_smooth(change(row), change(row + 1), change(row + 2)));
            int gy = pf_lk_gradient(smoothed(row + 2) - smoothed(row));
            if (!(counted >> row & 1))
                gx = gy = 0;
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
            level_x += own[row + 1] * gx;
            level_y += own[row + 1] * gy;
            put_half(gradient_x[row / 2], row % 2, gx);
            put_half(gradient_y[row / 2], row % 2, gy);
        }
        return {warp_sum_wide(xx), warp_sum_wide(xy), warp_sum_wide(yy), warp_sum_wide(level_x),
                warp_sum_wide(level_y)};
    }

    __device__ __forceinline__ pf_lk_sums sum_cell(pf_view image, const pf_lk_search &search) const
    {
        int pixels[Side + 1];
        load_column(image, search.cell_x + lane_index(), search.cell_y, pixels);

        // Four rows to a word, of this lane's column and of the next.
        constexpr int words = Side / 4 + 1;
        uint32_t columns[2][words + 1] = {};
#pragma unroll
        for (int row = 0; row <= Side; row++)
            columns[0][row / 4] += pixels[row] << 8 * (row % 4);
#pragma unroll
        for (int word = 0; word < words; word++)
            columns[1][word] = from_right_lane(columns[0][word]);

        pf_lk_sums sums = {};
#pragma unroll
        for (int corner = 0; corner < 4; corner++) {
            const uint32_t *column = columns[corner % 2];
#pragma unroll
            for (int pair = 0; pair < pairs; pair++) {
                const uint32_t four =
                    __funnelshift_r(column[pair / 2], column[pair / 2 + 1], 8 * (corner / 2));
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
    uint32_t gradient_x[pairs]; // two rows to a word
    uint32_t gradient_y[pairs];

    static __device__ __forceinline__ void put_half(uint32_t &word, bool is_high, int value)
    {
        word = is_high ? __byte_perm(word, value, 0x5410) : value & 0xffff;
    }

    // Two signed halves times the low or high two of four unsigned bytes.
    static __device__ __forceinline__ int add_products(uint32_t halves, uint32_t bytes,
                                                       bool is_high, int sum)
    {
        if (is_high)
            asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
        else
            asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(halves), "r"(bytes));
        return sum;
    }

    static __device__ __forceinline__ void blend_column(pf_view image, const pf_lk_search &search,
                                                        int x, int top, int (&levels)[Side + 2])
    {
        int blended[Side + 3];
        load_column(image, x, top, blended);
#pragma unroll
        for (int &pixel : blended)
            pixel =
                pf_lk_blend(pixel, from_right_lane(pixel), search.patch_x & (PF_LK_PATCH_ONE - 1));
#pragma unroll
        for (int i = 0; i < Side + 2; i++)
            levels[i] = pf_lk_patch_level(blended[i], blended[i + 1],
                                          search.patch_y & (PF_LK_PATCH_ONE - 1));
    }

    // The patch's levels in the three columns from x on. The widest window leaves no lanes to spare
    // for its margin, and works out all three in each.
    static __device__ __forceinline__ void blend_columns(pf_view image, const pf_lk_search &search,
                                                         int x, int top, int (&first)[Side + 2],
                                                         int (&second)[Side + 2],
                                                         int (&third)[Side + 2])
    {
        blend_column(image, search, x, top, first);
        if constexpr (Side + 3 > warp_size) {
            blend_column(image, search, x + 1, top, second);
            blend_column(image, search, x + 2, top, third);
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
        const pf_lk_moments moments = patch.take(pf_level_of(from, search.level), search);
        const pf_view level = pf_level_of(to, search.level);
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

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS) pf_flow_15(pf_flow_args args)
{
    follow_points<15>(args);
}

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS) pf_flow_21(pf_flow_args args)
{
    follow_points<21>(args);
}

extern "C" __global__ void __launch_bounds__(PF_LK_THREADS) pf_flow_31(pf_flow_args args)
{
    follow_points<31>(args);
}
