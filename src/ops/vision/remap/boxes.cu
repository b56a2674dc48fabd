// A thread goes down a column, so that a warp's taps lie side by side, in different banks.
#include "ops/vision/remap/boxes.h"
#include "ops/warp.cuh"

namespace
{

constexpr int rows_per_thread = PF_BOX_TILE_HEIGHT / (PF_BOX_THREADS / PF_BOX_TILE_WIDTH);
constexpr int spans_per_thread = rows_per_thread / PF_MESH_SPAN;
static_assert(PF_BOX_ALIGNMENT == sizeof(uint4));

struct box_copy {
    // A warp's taps span about 32 bytes of each of a few rows. This keeps those rows' banks apart.
    static constexpr int stride = PF_BOX_MAX_WIDTH + 32;

    alignas(uint4) uint8_t pixels[PF_BOX_MAX_HEIGHT * stride];

    // A thread takes sixteen columns of some of the rows, with all its loads in flight at once.
    __device__ __forceinline__ void fill(const pf_remap_args &args, pf_box box)
    {
        constexpr int threads_per_row = PF_BOX_MAX_WIDTH / sizeof(uint4);
        constexpr int rows_per_pass = PF_BOX_THREADS / threads_per_row;
        constexpr int passes = PF_BOX_MAX_HEIGHT / rows_per_pass;
        const pf_view source = args.source;
        const int column = threadIdx.x % threads_per_row * sizeof(uint4);
        const int first_row = threadIdx.x / threads_per_row;
        const int x = box.left + column;
        if (column >= box.width)
            return;

        const bool is_aligned = (uintptr_t(source.data) | source.stride) % sizeof(uint4) == 0;
        const bool is_inside = x >= 0 && x + int(sizeof(uint4)) <= source.width;
        const bool is_outside = x < 0 || x >= source.width;
        if (!is_outside && !(is_inside && is_aligned)) {
            for (int row = first_row; row < box.height; row += rows_per_pass) {
#pragma unroll
                for (int i = 0; i < int(sizeof(uint4)); i++)
                    pixels[row * stride + column + i] = tap(args, x + i, box.top + row);
            }
            return;
        }

        const uint32_t border = args.border * 0x01010101U;
        uint4 vectors[passes];
#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const int row = first_row + pass * rows_per_pass;
            const unsigned y = box.top + row;
            vectors[pass] = {border, border, border, border};
            if (is_inside && row < box.height && y < unsigned(source.height))
                vectors[pass] = *reinterpret_cast<const uint4 *>(pf_view_row(source, y) + x);
        }
#pragma unroll
        for (int pass = 0; pass < passes; pass++) {
            const int row = first_row + pass * rows_per_pass;
            if (row < box.height)
                *reinterpret_cast<uint4 *>(&pixels[row * stride + column]) = vectors[pass];
        }
    }

    static __device__ __forceinline__ int tap(pf_remap_args args, int x, int y)
    {
        args.channels = 1;
        return pf_remap_tap(&args, x, y, 0);
    }

    // Floats near this one have PF_REMAP_BITS bits of fraction. So one addition moves a coordinate
    // into the box and rounds it, and leaves it as fixed point in the low bits.
    static constexpr float rounder = 3 << (22 - PF_REMAP_BITS);

    // pf_remap_sample, at a position that the box holds. `shift` is the rounder less its corner.
    __device__ __forceinline__ uint8_t sample(pf_point position, float2 shift) const
    {
        const uint32_t x = pf_float_bits(position.x + shift.x);
        const uint32_t y = pf_float_bits(position.y + shift.y);
        const uint32_t corner = (pf_float_bits(rounder) >> PF_REMAP_BITS) * (stride + 1);
        const uint8_t *taps =
            pixels + ((y >> PF_REMAP_BITS) * stride + (x >> PF_REMAP_BITS) - corner);

        // As pf_remap_blend, in fewer instructions.
        const uint32_t right = x % PF_REMAP_ONE;
        const uint32_t left = PF_REMAP_ONE - right;
        const uint32_t down = y % PF_REMAP_ONE;
        const uint32_t top = taps[0] * left + taps[1] * right;
        const uint32_t bottom = taps[stride] * left + taps[stride + 1] * right;
        const uint32_t half = PF_REMAP_ONE * PF_REMAP_ONE / 2;
        return (top * (PF_REMAP_ONE - down) + (bottom * down + half)) >> 2 * PF_REMAP_BITS;
    }
};

// In one load.
__device__ __forceinline__ pf_box box_of_block(pf_view boxes)
{
    const uint2 words = reinterpret_cast<const uint2 *>(pf_view_row(boxes, blockIdx.y))[blockIdx.x];
    pf_box box;
    memcpy(&box, &words, sizeof box);
    return box;
}

// Straight from the source, for a span that has no box or is cut short.
__device__ __forceinline__ void remap_span(pf_remap_args args, int x, int top)
{
    __builtin_assume(top >= 0 && top % PF_MESH_SPAN == 0); // so the span's nodes are loaded once
    args.channels = 1;
    args.map_is_mesh = true;
    uint8_t levels[PF_MESH_SPAN];
#pragma unroll
    for (int i = 0; i < PF_MESH_SPAN; i++) {
        const pf_point position = pf_remap_position(&args, x, top + i);
        levels[i] = pf_remap_sample(&args, pf_remap_fixed(position.x, args.source.width),
                                    pf_remap_fixed(position.y, args.source.height), 0);
    }
#pragma unroll
    for (int i = 0; i < PF_MESH_SPAN; i++) {
        if (top + i < args.target.height)
            pf_view_row(args.target, top + i)[x] = levels[i];
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(PF_BOX_THREADS) pf_remap_boxes(pf_box_args args)
{
    const pf_step_scope scope(args.remap.step);
    __shared__ box_copy copy;
    const pf_view mesh = args.remap.map;
    const pf_view target = args.remap.target;
    const int x = blockIdx.x * PF_BOX_TILE_WIDTH + threadIdx.x % PF_BOX_TILE_WIDTH;
    const int top =
        blockIdx.y * PF_BOX_TILE_HEIGHT + threadIdx.x / PF_BOX_TILE_WIDTH * rows_per_thread;

    const pf_box box = box_of_block(args.boxes);
    pf_point nodes[2 * spans_per_thread + 1];
#pragma unroll
    for (int i = 0; i <= 2 * spans_per_thread; i++) {
        const int row = min(top / PF_MESH_SPACING + i, mesh.height - 1);
        const float2 node =
            *reinterpret_cast<const float2 *>(pf_map_point(mesh, min(x, mesh.width - 1), row));
        nodes[i] = {node.x, node.y};
    }
    copy.fill(args.remap, box);
    __syncthreads();
    if (x >= target.width)
        return;

    const int bottom = min(top + rows_per_thread, target.height);
    const float2 shift = {box_copy::rounder - box.left, box_copy::rounder - box.top};
    uint8_t *to = pf_view_row(target, top) + x;
    int y = top;
#pragma unroll
    for (int span = 0; span < spans_per_thread; span++, y += PF_MESH_SPAN) {
        if (box.width == 0 || y + PF_MESH_SPAN > bottom)
            break;
#pragma unroll
        for (int i = 0; i < PF_MESH_SPAN; i++, to += target.stride)
            *to = copy.sample(pf_mesh_position(nodes + 2 * span, i), shift);
    }
#pragma unroll 1
    for (; y < bottom; y += PF_MESH_SPAN)
        remap_span(args.remap, x, y);
}
