// Building blocks for the vision kernels. Blocks are one-dimensional and made of whole warps.
#pragma once

#include "ops/vision/pixel_math.h"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;

__device__ __forceinline__ int lane_index()
{
    return threadIdx.x % warp_size;
}

// Through a shuffle, which tells the compiler that it is the same in every lane. All must call it.
__device__ __forceinline__ int warp_index()
{
    return __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
}

__device__ __forceinline__ int thread_index_in_grid()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ int warp_index_in_grid()
{
    return blockIdx.x * (blockDim.x / warp_size) + warp_index();
}

template <typename T> __device__ __forceinline__ T from_left_lane(T value)
{
    return __shfl_up_sync(all_lanes, value, 1);
}

template <typename T> __device__ __forceinline__ T from_right_lane(T value)
{
    return __shfl_down_sync(all_lanes, value, 1);
}

__device__ __forceinline__ int warp_sum(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(all_lanes, value);
#else
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(all_lanes, value, distance);
    return value;
#endif
}

__device__ __forceinline__ int64_t warp_sum(int64_t value)
{
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(all_lanes, value, distance);
    return value;
}

// For a sum that may not fit in 32 bits.
__device__ __forceinline__ int64_t warp_sum_wide(int value)
{
    return int64_t{warp_sum(value >> 16)} * 65536 + warp_sum(value & 0xffff);
}

__device__ __forceinline__ unsigned warp_max(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(all_lanes, value);
#else
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(all_lanes, value, distance));
    return value;
#endif
}

__device__ __forceinline__ unsigned warp_or(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_or_sync(all_lanes, value);
#else
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value |= __shfl_xor_sync(all_lanes, value, distance);
    return value;
#endif
}

struct prefix_sum {
    int before; // over the lower threads
    int total;
};

// Every thread of the block must call it.
__device__ __forceinline__ prefix_sum block_prefix_sum(int value)
{
    __shared__ int warp_totals[warp_size];
    const int lane = lane_index();
    const int warp = threadIdx.x / warp_size;

    int through_lane = value;
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
        const int lower = __shfl_up_sync(all_lanes, through_lane, distance);
        through_lane += lane >= distance ? lower : 0;
    }
    __syncthreads(); // an earlier call may still be reading
    if (lane == warp_size - 1)
        warp_totals[warp] = through_lane;
    __syncthreads();

    const int total = lane < blockDim.x / warp_size ? warp_totals[lane] : 0;
    return {warp_sum(lane < warp ? total : 0) + through_lane - value, warp_sum(total)};
}

__device__ __forceinline__ bool is_word_aligned(pf_view image)
{
    return (reinterpret_cast<uintptr_t>(image.data) | image.stride) % 4 == 0;
}

// Stores those of four gray pixels that lie before the image's right and bottom edges.
__device__ __forceinline__ void store_four(pf_view image, int x, int y, uint32_t pixels)
{
    if (y >= image.height)
        return;
    uint8_t *row = pf_view_row(image, y);
    if (is_word_aligned(image) && x + 4 <= image.width) {
        *reinterpret_cast<uint32_t *>(row + x) = pixels;
        return;
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (x + i < image.width)
            row[x + i] = pixels >> 8 * i;
    }
}

// Fills a shared tile whose top-left pixel is (x, y), with x a multiple of four. The image is
// mirrored at its edges. A thread's loads are all in flight at once.
template <int Threads, int Rows, int Words>
__device__ __forceinline__ void load_tile(uint32_t (&tile)[Rows][Words], pf_view image, int x,
                                          int y)
{
    constexpr int rows_per_pass = Threads / Words;
    constexpr int passes = (Rows + rows_per_pass - 1) / rows_per_pass;
    const int word = threadIdx.x % Words;
    const int first_row = threadIdx.x / Words;
    if (first_row >= rows_per_pass)
        return;

    uint32_t pixels[passes];
    const int left = x + 4 * word;
    if (is_word_aligned(image) && left >= 0 && left + 4 <= image.width) {
#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const int row = pf_mirror(y + first_row + pass * rows_per_pass, image.height);
            pixels[pass] = *reinterpret_cast<const uint32_t *>(pf_view_row(image, row) + left);
        }
    } else {
#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const int row = pf_mirror(y + first_row + pass * rows_per_pass, image.height);
            pixels[pass] = 0;
#pragma unroll
            for (int i = 0; i < 4; i++)
                pixels[pass] |= uint32_t{pf_view_row(image, row)[pf_mirror(left + i, image.width)]}
                                << 8 * i;
        }
    }
#pragma unroll
    for (int pass = 0; pass < passes; pass++) {
        if (first_row + pass * rows_per_pass < Rows)
            tile[first_row + pass * rows_per_pass][word] = pixels[pass];
    }
}
