// Scoring: from an image to the cell map and its candidates.
#include "ops/vision/detect/tally.cuh"

namespace
{

// Stores a column of cells for each thread of the block, with one atomic for all their keys.
template <int Count>
__device__ __forceinline__ void publish(const pf_score_args &args, const pf_cell (&cells)[Count],
                                        int column, int first_row, bool owns_column)
{
    int found = 0;
#pragma unroll
    for (int i = 0; i < Count; i++) {
        if (owns_column && column < args.cells.width && first_row + i < args.cells.height)
            *pf_cell_at(args.cells, column, first_row + i) = cells[i];
        if (cells[i] && !args.candidates.keys.data)
            count_in_row(args.candidates, cells[i], first_row + i);
        found += cells[i] != 0;
    }
    if (!args.candidates.keys.data)
        return;

    __shared__ uint32_t first_key;
    const prefix_sum keys = block_prefix_sum(found);
    if (threadIdx.x == 0 && keys.total > 0)
        first_key = atomicAdd(pf_counter(args.candidates.key_count), keys.total);
    __syncthreads();

    int place = keys.before;
#pragma unroll
    for (int i = 0; i < Count; i++) {
        if (cells[i])
            keys_of(args.candidates)[first_key + place++] =
                pf_make_key(cells[i], column, first_row + i);
    }
}

// FAST --------------------------------------------------------------------------------------------
//
// A cheap test on four pixels at a time passes about one in ten. Those are queued, so that whole
// warps work on the costly score.

struct fast_tile {
    static constexpr int score_words = PF_FAST_TILE_WIDTH / 4 + 2;
    static constexpr int score_rows = PF_FAST_TILE_HEIGHT + 2;
    static constexpr int pixel_words = score_words + 2;
    static constexpr int pixel_rows = score_rows + 2 * PF_FAST_RADIUS;

    uint32_t pixels[pixel_rows][pixel_words];
    uint32_t scores[score_rows][score_words];
    uint16_t queue[score_rows * score_words * 4]; // row << 8 | column, in `scores`
    int queued;
};

// Sets the top bit of each byte that differs from the centre's by more than the threshold.
__device__ __forceinline__ uint32_t stands_out(uint32_t pixels, uint32_t centre, int threshold)
{
    const uint32_t difference = __vabsdiffu4(pixels, centre);
    const uint32_t carried = (difference & 0x7f7f7f7f) + (~threshold & 0x7f) * 0x01010101;
    return threshold < 128 ? carried | difference : carried & difference;
}

// Nine in a row include one of every two opposite pixels.
__device__ __forceinline__ uint32_t may_be_corners(const fast_tile &tile, int word, int row,
                                                   int threshold)
{
    constexpr int line = fast_tile::pixel_words;
    const uint32_t *at = &tile.pixels[row + PF_FAST_RADIUS][word + 1];
    const auto either = [&](uint32_t one, uint32_t opposite) {
        return stands_out(one, *at, threshold) | stands_out(opposite, *at, threshold);
    };
    return either(at[-3 * line], at[3 * line]) &
           either(__funnelshift_r(at[-1], at[0], 8), __funnelshift_r(at[0], at[1], 24)) &
           0x80808080;
}

__device__ __forceinline__ uint32_t least_of_three(uint32_t a, uint32_t b, uint32_t c)
{
#if __CUDA_ARCH__ >= 900
    return __vimin3_u16x2(a, b, c);
#else
    return __vminu2(__vminu2(a, b), c);
#endif
}

// The greatest contrast that nine neighbouring pixels of the circle all have with the centre. Each
// pixel is paired with its negative, so that brighter and darker arcs are searched at once.
__device__ __forceinline__ int fast_contrast(const uint8_t *centre)
{
    constexpr int line = 4 * fast_tile::pixel_words;
    uint32_t pairs[16];
#pragma unroll
    for (int i = 0; i < 16; i++)
        pairs[i] = 0x00ff0000 - centre[pf_fast_circle(i + 4) * line + pf_fast_circle(i)] * 0xffffU;

    uint32_t threes[16];
#pragma unroll
    for (int i = 0; i < 16; i++)
        threes[i] = least_of_three(pairs[i], pairs[(i + 1) % 16], pairs[(i + 2) % 16]);
    uint32_t best = 0;
#pragma unroll
    for (int i = 0; i < 16; i++)
        best =
            __vmaxu2(best, least_of_three(threes[i], threes[(i + 3) % 16], threes[(i + 6) % 16]));
    return max(int(best & 0xffff) - *centre, int(best >> 16) - (255 - *centre));
}

__device__ __forceinline__ void queue_likely_corners(fast_tile &tile, int threshold)
{
#pragma unroll
    for (int i = threadIdx.x; i < tile.score_rows * tile.score_words; i += PF_FAST_THREADS) {
        const int word = i % tile.score_words;
        const int row = i / tile.score_words;
        tile.scores[row][word] = 0;
        const uint32_t likely = may_be_corners(tile, word, row, threshold);
        if (!likely)
            continue;
        int place = atomicAdd(&tile.queued, __popc(likely));
#pragma unroll
        for (int byte = 0; byte < 4; byte++) {
            if (likely & 0x80U << 8 * byte)
                tile.queue[place++] = row << 8 | (4 * word + byte);
        }
    }
}

__device__ __forceinline__ void score_queue(fast_tile &tile, const pf_score_args &args, int left,
                                            int top)
{
    for (int i = threadIdx.x; i < tile.queued; i += PF_FAST_THREADS) {
        const int column = tile.queue[i] & 0xff;
        const int row = tile.queue[i] >> 8;
        const int x = left + column;
        const int y = top + row;
        if (min(x, y) < PF_FAST_RADIUS || x >= args.image.width - PF_FAST_RADIUS ||
            y >= args.image.height - PF_FAST_RADIUS)
            continue;
        const auto *pixels = reinterpret_cast<const uint8_t *>(tile.pixels[row + PF_FAST_RADIUS]);
        const int contrast = fast_contrast(pixels + 4 + column);
        if (contrast > args.threshold)
            reinterpret_cast<uint8_t *>(tile.scores[row])[column] = contrast - 1;
    }
}

// The cell whose top-left pixel is (x, y) and has its score at `scores`.
__device__ __forceinline__ pf_cell fast_cell(const uint8_t *scores, pf_view mask, int x, int y)
{
    constexpr int line = 4 * fast_tile::score_words;
    const uint32_t upper = *reinterpret_cast<const uint16_t *>(scores);
    const uint32_t lower = *reinterpret_cast<const uint16_t *>(scores + line);
    if (!(upper | lower))
        return 0;

    // Only the best of the four can be a maximum.
    const uint32_t best = max(max((upper & 0xff) << 2, (upper >> 8) << 2 | 1),
                              max((lower & 0xff) << 2 | 2, (lower >> 8) << 2 | 3));
    const int dx = best & 1;
    const int dy = best >> 1 & 1;
    int rival = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        if (i != 4)
            rival = max(rival, scores[(dy + i / 3 - 1) * line + dx + i % 3 - 1]);
    }
    const int score = best >> 2;
    if (score <= rival || pf_is_masked(mask, x + dx, y + dy))
        return 0;
    return pf_make_cell(float(score), dx, dy);
}

// Shi-Tomasi and Harris ---------------------------------------------------------------------------
//
// A warp walks down a strip with two pixels, one cell, in each lane. Rows roll through registers
// and neighbours come by shuffle. Two lanes at each side only serve as margin.

constexpr int margin_lanes = 2;
constexpr int strip_rows = PF_TENSOR_TILE_HEIGHT / (PF_TENSOR_THREADS / warp_size);
static_assert(PF_TENSOR_TILE_WIDTH == 2 * (warp_size - 2 * margin_lanes));

struct pair {
    float left;
    float right;
};

// Each pixel's sum with its two neighbours.
__device__ __forceinline__ pair sum_across(pair own)
{
    const float both = own.left + own.right;
    return {both + from_left_lane(own.right), both + from_right_lane(own.left)};
}

template <int Rows> __device__ __forceinline__ pair sum_around(const pair (&rows)[Rows], int first)
{
    return sum_across({rows[first].left + rows[first + 1].left + rows[first + 2].left,
                       rows[first].right + rows[first + 1].right + rows[first + 2].right});
}

// Scores of the rows from y - 1 to y + strip_rows.
template <int Detector>
__device__ __forceinline__ void score_strip(const pf_score_args &args, int x, int y,
                                            pair (&scores)[strip_rows + 2])
{
    const pf_view image = args.image;
    const uint8_t *left_column = image.data + pf_mirror(x, image.width);
    const uint8_t *right_column = image.data + pf_mirror(x + 1, image.width);
    const unsigned lanes_row = pf_mirror(y - 3 + lane_index(), image.height);
    pair differences[strip_rows + 6];
    pair smoothed[strip_rows + 6];
#pragma unroll
    for (int i = 0; i < strip_rows + 6; i++) {
        const size_t row = size_t{__shfl_sync(all_lanes, lanes_row, i)} * image.stride;
        const pair own = {float(left_column[row]), float(right_column[row])};
        const float before = from_left_lane(own.right);
        const float after = from_right_lane(own.left);
        differences[i] = {own.right - before, after - own.left};
        smoothed[i] = {fmaf(2, own.left, before + own.right), fmaf(2, own.right, own.left + after)};
    }

    // Outside the image it is the products that are mirrored, so xy must not change its sign.
    const auto sign_at = [](int i, int size) {
        return unsigned(i) < unsigned(size) ? 1.0F : -1.0F;
    };
    const pair x_signs = {sign_at(x, image.width), sign_at(x + 1, image.width)};
    pair xx[strip_rows + 4];
    pair xy[strip_rows + 4];
    pair yy[strip_rows + 4];
#pragma unroll
    for (int i = 0; i < strip_rows + 4; i++) {
        const pair *d = &differences[i];
        const pair dx = {fmaf(2, d[1].left, d[0].left + d[2].left),
                         fmaf(2, d[1].right, d[0].right + d[2].right)};
        const pair dy = {smoothed[i + 2].left - smoothed[i].left,
                         smoothed[i + 2].right - smoothed[i].right};
        const float y_sign = sign_at(y - 2 + i, image.height);
        xx[i] = {dx.left * dx.left, dx.right * dx.right};
        xy[i] = {dx.left * dy.left * x_signs.left * y_sign,
                 dx.right * dy.right * x_signs.right * y_sign};
        yy[i] = {dy.left * dy.left, dy.right * dy.right};
    }

#pragma unroll
    for (int i = 0; i < strip_rows + 2; i++) {
        const pair a = sum_around(xx, i);
        const pair b = sum_around(xy, i);
        const pair c = sum_around(yy, i);
        scores[i] = {pf_tensor_score(a.left, b.left, c.left, Detector, args.harris_k),
                     pf_tensor_score(a.right, b.right, c.right, Detector, args.harris_k)};
    }
}

// These two give a bit for each of a lane's pixels, in reading order.
__device__ __forceinline__ uint32_t pixels_within(pf_view image, int x, int y, int margin)
{
    const auto columns_before = [&](int end) { return (1U << pf_clamp(end - x, 0, 2)) - 1; };
    const auto rows_before = [&](int end) {
        return (1U << 2 * pf_clamp(end - y, 0, strip_rows)) - 1;
    };
    const uint32_t columns = columns_before(image.width - margin) & ~columns_before(margin);
    return columns * 0x55555555 & rows_before(image.height - margin) & ~rows_before(margin);
}

__device__ __forceinline__ uint32_t usable_pixels(const pf_score_args &args, int x, int y)
{
    uint32_t usable = pixels_within(args.image, x, y, 0);
    if (args.mask.data) {
#pragma unroll
        for (int i = 0; i < 2 * strip_rows; i++) {
            if (usable >> i & 1 && pf_is_masked(args.mask, x + i % 2, y + i / 2))
                usable &= ~(1 << i);
        }
    }
    return usable;
}

template <int Detector>
__device__ __forceinline__ void find_tensor_maxima(const pf_score_args &args)
{
    const int lane = lane_index();
    const int x = blockIdx.x * PF_TENSOR_TILE_WIDTH + 2 * (lane - margin_lanes);
    const int y = blockIdx.y * PF_TENSOR_TILE_HEIGHT + warp_index() * strip_rows;
    const bool is_margin = lane < margin_lanes || lane >= warp_size - margin_lanes;
    const uint32_t usable = is_margin ? 0 : usable_pixels(args, x, y);

    pair scores[strip_rows + 2];
    score_strip<Detector>(args, x, y, scores);

    float wide[strip_rows + 2][4]; // with the neighbours' nearest pixels
    float best = 0;
#pragma unroll
    for (int i = 0; i < strip_rows + 2; i++) {
        wide[i][0] = from_left_lane(scores[i].right);
        wide[i][1] = scores[i].left;
        wide[i][2] = scores[i].right;
        wide[i][3] = from_right_lane(scores[i].left);
    }
#pragma unroll
    for (int i = 0; i < 2 * strip_rows; i++) {
        if (usable >> i & 1)
            best = fmaxf(best, wide[1 + i / 2][1 + i % 2]);
    }

    // What fails against this strip's best would fail against the image's.
    const uint32_t best_bits = warp_max(pf_float_bits(best) & INT32_MAX);
    const float floor = pf_bits_float(best_bits) * args.quality;
    __shared__ uint32_t strip_bests[PF_TENSOR_THREADS / warp_size];
    if (lane == 0)
        strip_bests[threadIdx.x / warp_size] = best_bits;

    const uint32_t eligible = usable & pixels_within(args.image, x, y, 1);
    pf_cell cells[strip_rows / 2] = {};
#pragma unroll
    for (int i = 0; i < 2 * strip_rows; i++) {
        const int dx = i % 2;
        const int dy = i / 2;
        const float *above = &wide[dy][dx];
        const float *level = &wide[dy + 1][dx];
        const float *below = &wide[dy + 2][dx];
        const float earlier = fmaxf(fmaxf(fmaxf(above[0], above[1]), above[2]), level[0]);
        const float later = fmaxf(fmaxf(fmaxf(below[0], below[1]), below[2]), level[2]);
        if ((eligible >> i & 1) & (level[1] > fmaxf(earlier, floor)) & (level[1] >= later))
            cells[dy / 2] = pf_make_cell(level[1], dx, dy);
    }
    publish(args, cells, x >> 1, y >> 1, !is_margin);

    if (threadIdx.x == 0) {
        uint32_t block_best = 0;
        for (const uint32_t strip_best : strip_bests)
            block_best = max(block_best, strip_best);
        atomicMax(pf_counter(args.best), block_best);
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(PF_FAST_THREADS) pf_score_fast(pf_score_args args)
{
    const pf_step_scope scope(args.step);
    __shared__ fast_tile tile;
    const int left = blockIdx.x * PF_FAST_TILE_WIDTH;
    const int top = blockIdx.y * PF_FAST_TILE_HEIGHT;

    if (threadIdx.x == 0)
        tile.queued = 0;
    load_tile<PF_FAST_THREADS>(tile.pixels, args.image, left - 8, top - 1 - PF_FAST_RADIUS);
    __syncthreads();
    queue_likely_corners(tile, args.threshold);
    __syncthreads();
    score_queue(tile, args, left - 4, top - 1);
    __syncthreads();

    constexpr int columns = PF_FAST_TILE_WIDTH / 2;
    constexpr int cells_per_thread = columns * (PF_FAST_TILE_HEIGHT / 2) / PF_FAST_THREADS;
    const int x = 2 * (threadIdx.x % columns);
    const int y = 2 * (threadIdx.x / columns) * cells_per_thread;
    pf_cell cells[cells_per_thread];
#pragma unroll
    for (int i = 0; i < cells_per_thread; i++) {
        const auto *scores = reinterpret_cast<const uint8_t *>(tile.scores[1 + y + 2 * i]);
        cells[i] = fast_cell(scores + 4 + x, args.mask, left + x, top + y + 2 * i);
    }
    publish(args, cells, (left + x) / 2, (top + y) / 2, true);
}

extern "C" __global__ void __launch_bounds__(PF_TENSOR_THREADS)
    pf_score_shi_tomasi(pf_score_args args)
{
    const pf_step_scope scope(args.step);
    find_tensor_maxima<PF_SHI_TOMASI>(args);
}

extern "C" __global__ void __launch_bounds__(PF_TENSOR_THREADS) pf_score_harris(pf_score_args args)
{
    const pf_step_scope scope(args.step);
    find_tensor_maxima<PF_HARRIS>(args);
}
