// A warp follows one point, with a row of the window in each lane. The patch stays in registers,
// sums are warp reductions, and there is no shared memory and no barrier. The kernel lasts as long
// as its slowest point, so what counts is the latency of one cell's sums.
#include "ops/vision/flow/flow_math.h"
#include "ops/vision/warp.cuh"

namespace
{

// A mask of a word's lowest bytes: none for a count below zero, and all for one above four.
__device__ __forceinline__ uint32_t low_bytes(int count)
{
    return __funnelshift_lc(UINT32_MAX, 0, 8 * max(count, 0));
}

// Count pixels of a pyramid's row, four to a word, with the level's edges repeated.
template <int Count> struct pixel_run {
    static constexpr int word_count = (Count + 3) / 4;
    uint32_t words[word_count + 1] = {};

    pixel_run() = default;

    __device__ __forceinline__ pixel_run(pf_view image, int left, int y)
    {
        // Rows are aligned and padded, so they can be read eight bytes at a time.
        constexpr int loads = (Count + 7 + 7) / 8;
        const uint8_t *row = pf_view_row(image, pf_clamp(y, 0, image.height - 1));
        const auto *eights = reinterpret_cast<const uint2 *>(row);
        __builtin_assume(__isGlobal(eights));
        const int first = left >> 3;
        uint2 loaded[loads];
        if (first >= 0 && 8 * (first + loads) <= image.width) {
#pragma unroll
            for (int i = 0; i < loads; i++)
                loaded[i] = (eights + first)[i];
            align(loaded, left);
            return;
        }
#pragma unroll
        for (int i = 0; i < loads; i++)
            loaded[i] = eights[pf_clamp(first + i, 0, (image.width - 1) >> 3)];
        align(loaded, left);
        repeat_edges(row[0], row[image.width - 1], left, image.width);
    }

    // The four pixels from `first` on.
    __device__ __forceinline__ uint32_t four_from(int first) const
    {
        return __funnelshift_r(words[first / 4], words[first / 4 + 1], 8 * (first % 4));
    }

    // The same pixels of the row below.
    __device__ __forceinline__ pixel_run of_next_lane() const
    {
        pixel_run next;
#pragma unroll
        for (int i = 0; i < word_count; i++)
            next.words[i] = from_right_lane(words[i]);
        return next;
    }

  private:
    template <int Loads>
    __device__ __forceinline__ void align(const uint2 (&loaded)[Loads], int left)
    {
        const auto word = [&](int i) {
            return i >= 2 * Loads ? 0 : i % 2 ? loaded[i / 2].y : loaded[i / 2].x;
        };
        const auto skipping = [&](int i) { return left & 4 ? word(i + 1) : word(i); };
#pragma unroll
        for (int i = 0; i < word_count; i++)
            words[i] = __funnelshift_r(skipping(i), skipping(i + 1), 8 * left);
    }

    __device__ __forceinline__ void repeat_edges(uint32_t first, uint32_t last, int left, int width)
    {
#pragma unroll
        for (int i = 0; i < word_count; i++) {
            const uint32_t before = low_bytes(-(left + 4 * i));
            const uint32_t after = ~low_bytes(width - (left + 4 * i));
            words[i] = (words[i] & ~after) | (last * 0x01010101 & after);
            words[i] = (words[i] & ~before) | (first * 0x01010101 & before);
        }
    }
};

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
        if (search.settings.exposure)
            detrend(search.level, own + 1, counted, gx, gy);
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
        const pf_lk_totals totals = {warp_sum(__popc(counted)), warp_sum(level),
                                     warp_sum_wide(level_squared), warp_sum(total_x),
                                     warp_sum(total_y)};
        const pf_lk_trend trend_x =
            pf_lk_trend_of(pyramid_level, &totals, totals.x, warp_sum_wide(level_x));
        const pf_lk_trend trend_y =
            pf_lk_trend_of(pyramid_level, &totals, totals.y, warp_sum_wide(level_y));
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

    // pf_lk_blend and pf_lk_patch_level in one, with a pair of weights for each of the two rows.
    static __device__ __forceinline__ void blend_row(pf_view image, const pf_lk_search &search,
                                                     int left, int y, int (&levels)[Side + 2])
    {
        constexpr int shift = 2 * PF_LK_PATCH_BITS - PF_LK_LEVEL_BITS;
        const int across = search.patch_x & (PF_LK_PATCH_ONE - 1);
        const int down = search.patch_y & (PF_LK_PATCH_ONE - 1);
        const uint32_t weights = across << 16 | (PF_LK_PATCH_ONE - across);
        const pixel_run<Side + 3> upper(image, left, y);
        const pixel_run<Side + 3> lower = upper.of_next_lane();
#pragma unroll
        for (int x = 0; x < Side + 2; x++) {
            int sum = 1 << (shift - 1);
            sum = add_products(weights * (PF_LK_PATCH_ONE - down), upper.four_from(x & ~2), x & 2,
                               sum);
            sum = add_products(weights * down, lower.four_from(x & ~2), x & 2, sum);
            levels[x] = sum >> shift;
        }
    }

    // The patch's levels in the three rows from y on. The widest window leaves no lanes to spare
    // for its margin, and works out all three in each.
    static __device__ __forceinline__ void blend_rows(pf_view image, const pf_lk_search &search,
                                                      int left, int y, int (&first)[Side + 2],
                                                      int (&second)[Side + 2],
                                                      int (&third)[Side + 2])
    {
        blend_row(image, search, left, y, first);
        if constexpr (Side + 3 > warp_size) {
            blend_row(image, search, left, y + 1, second);
            blend_row(image, search, left, y + 2, third);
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
