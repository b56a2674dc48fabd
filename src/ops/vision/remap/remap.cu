#include "ops/vision/remap/remap_math.h"
#include "ops/vision/warp.cuh"

namespace
{

constexpr int pixels_per_thread = PF_REMAP_TILE_WIDTH / warp_size;
static_assert(pixels_per_thread == PF_MESH_SPACING, "a thread makes one word, half a mesh run");

__device__ __forceinline__ void load_positions(const pf_remap_args &args, int x, int y,
                                               pf_point (&positions)[pixels_per_thread])
{
    if (args.map_is_mesh) {
        const auto *pairs = reinterpret_cast<const float2 *>(pf_mesh_nodes(args.map, x, y));
        const float4 first_two = *reinterpret_cast<const float4 *>(pairs);
        const float2 last = pairs[2];
        const pf_point nodes[] = {
            {first_two.x, first_two.y}, {first_two.z, first_two.w}, {last.x, last.y}};
#pragma unroll
        for (int i = 0; i < pixels_per_thread; i++)
            positions[i] = pf_mesh_position(nodes, x % PF_MESH_RUN + i);
    } else {
        const auto *row = reinterpret_cast<const pf_point *>(pf_view_row(args.map, y));
#pragma unroll
        for (int i = 0; i < pixels_per_thread; i++)
            positions[i] = row[min(x + i, args.target.width - 1)];
    }
}

} // namespace

extern "C" __global__ void __launch_bounds__(PF_REMAP_THREADS) pf_remap_gray(pf_remap_args args)
{
    const pf_step_scope scope(args.step);
    const int x = blockIdx.x * PF_REMAP_TILE_WIDTH + lane_index() * pixels_per_thread;
    const int y = blockIdx.y * PF_REMAP_TILE_HEIGHT + threadIdx.x / warp_size;
    if (x >= args.target.width || y >= args.target.height)
        return;

    pf_point positions[pixels_per_thread];
    load_positions(args, x, y, positions);

    const pf_view source = args.source;
    int fixed_x[pixels_per_thread];
    int fixed_y[pixels_per_thread];
    bool is_interior = true;
#pragma unroll
    for (int i = 0; i < pixels_per_thread; i++) {
        fixed_x[i] = pf_remap_fixed(positions[i].x, source.width);
        fixed_y[i] = pf_remap_fixed(positions[i].y, source.height);
        is_interior &= unsigned(fixed_x[i]) < unsigned(source.width - 1) * PF_REMAP_ONE;
        is_interior &= unsigned(fixed_y[i]) < unsigned(source.height - 1) * PF_REMAP_ONE;
    }

    // One test for all four pixels leaves their sixteen loads free to overlap.
    uint32_t pixels = 0;
    if (is_interior) {
#pragma unroll
        for (int i = 0; i < pixels_per_thread; i++) {
            const uint8_t *top = source.data +
                                 size_t{unsigned(fixed_y[i]) >> PF_REMAP_BITS} * source.stride +
                                 (unsigned(fixed_x[i]) >> PF_REMAP_BITS);
            const uint8_t *bottom = top + source.stride;
            pixels |= pf_remap_blend(top[0], top[1], bottom[0], bottom[1], fixed_x[i], fixed_y[i])
                      << 8 * i;
        }
    } else {
#pragma unroll
        for (int i = 0; i < pixels_per_thread; i++)
            pixels |= uint32_t{pf_remap_sample(&args, fixed_x[i], fixed_y[i], 0)} << 8 * i;
    }
    store_four(args.target, x, y, pixels);
}

extern "C" __global__ void __launch_bounds__(PF_REMAP_THREADS) pf_remap_colour(pf_remap_args args)
{
    const pf_step_scope scope(args.step);
    const int y = blockIdx.y * PF_REMAP_TILE_HEIGHT + threadIdx.x / warp_size;
    for (int i = 0; i < pixels_per_thread; i++) {
        const int x = blockIdx.x * PF_REMAP_TILE_WIDTH + i * warp_size + lane_index();
        if (x < args.target.width && y < args.target.height)
            pf_remap_pixel(&args, x, y);
    }
}
