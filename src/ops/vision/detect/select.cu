// Spacing and listing, without a sort.
#include "ops/vision/detect/cells.cuh"
#include "ops/vision/detect/tally.cuh"

namespace
{

// Spacing
// ------------------------------------------------------------------------------------------
//
// Taking corners strongest first comes to this: a candidate is rejected once a rival nearby is
// accepted, and accepted once all stronger rivals are rejected. Each candidate has one right
// answer, so any warp may write it at any time, and no barrier is needed.

// Looks at a waiting candidate this often before deciding its rivals for it.
constexpr int patience = 24;

enum class standing {
    waiting,
    rejected,
    accepted
};

struct finding {
    standing state;
    pf_key obstacle; // while waiting: a stronger rival that is waiting too
};

// A whole warp decides one candidate, if it can.
__device__ __forceinline__ finding try_to_decide(const pf_space_args &args, pf_key key)
{
    const pf_candidate own = pf_open_key(key);
    volatile pf_cell *cell = pf_cell_at(args.cells, own.column, own.row);
    const pf_cell current = *cell;
    const pf_corner corner = pf_key_corner(key);

    bool is_beaten = current == 0;
    pf_key obstacle = 0;
    for_each_near(args.cells, {corner.x, corner.y}, args.min_distance,
                  [&](pf_cell rival, int column, int row) {
                      if (rival >> PF_CELL_SCORE_SHIFT < own.cell >> PF_CELL_SCORE_SHIFT ||
                          (column == own.column && row == own.row))
                          return;
                      is_beaten |= rival & PF_CELL_ACCEPTED;
                      obstacle = max(obstacle, pf_make_key(rival, column, row));
                  });

    finding result = {standing::accepted, 0};
    const unsigned blocked_lanes = __ballot_sync(all_lanes, obstacle > key);
    if (__any_sync(all_lanes, is_beaten))
        result.state = standing::rejected;
    else if (blocked_lanes)
        result = {standing::waiting, __shfl_sync(all_lanes, obstacle, __ffs(blocked_lanes) - 1)};
    if (result.state != standing::waiting && lane_index() == 0)
        *cell = result.state == standing::accepted ? own.cell | PF_CELL_ACCEPTED : 0;
    return result;
}

// Decides the keys of the warp's lanes, 0 for none, and returns whether the lane's is accepted.
// The warps that own a candidate's rivals are usually running. They need not be, so a warp that
// gets nowhere follows the chain of obstacles, and decides the one at its end.
__device__ __forceinline__ bool decide_all(const pf_space_args &args, pf_key own_key)
{
    unsigned waiting_lanes = __ballot_sync(all_lanes, own_key != 0);
    unsigned accepted_lanes = 0;
    for (int looks = 0; waiting_lanes; looks++) {
        for (unsigned lanes = waiting_lanes; lanes; lanes &= lanes - 1) {
            const int lane = __ffs(lanes) - 1;
            const pf_key first = __shfl_sync(all_lanes, own_key, lane);
            pf_key key = first;
            finding found;
            while ((found = try_to_decide(args, key)).state == standing::waiting &&
                   looks >= patience)
                key = found.obstacle;
            if (key != first || found.state == standing::waiting)
                continue;
            waiting_lanes &= ~(1U << lane);
            accepted_lanes |= unsigned{found.state == standing::accepted} << lane;
        }
    }
    return accepted_lanes >> lane_index() & 1;
}

// Listing
// ------------------------------------------------------------------------------------------

constexpr int keys_per_thread = 8;
constexpr int keys_per_chunk = keys_per_thread * PF_RANK_THREADS;

// A corner's place is the number of keys above its own. The count may stop at the cap, which keeps
// long lists from costing their length squared, provided that the strong keys come up early.
// Chunks are therefore visited in a scattered order.
__device__ __forceinline__ void rank_group(const pf_list_args &args, int first, int found)
{
    constexpr int group = PF_RANK_CORNERS_PER_BLOCK;
    constexpr unsigned large_prime = 2654435761;
    __shared__ int ranks[group];
    const pf_key *keys = keys_of(args.kept);
    const int chunks = pf_divide_up(found, keys_per_chunk);

    pf_key own[group];
#pragma unroll
    for (int i = 0; i < group; i++)
        own[i] = keys[min(first + i, found - 1)];
    if (threadIdx.x < group)
        ranks[threadIdx.x] = 0;
    __syncthreads();

    bool is_open = true;
    for (int visit = 0, chunk = 0; visit < chunks && is_open; visit++) {
        pf_key others[keys_per_thread];
#pragma unroll
        for (int k = 0; k < keys_per_thread; k++) {
            const int index = chunk * keys_per_chunk + k * PF_RANK_THREADS + threadIdx.x;
            others[k] = index < found ? keys[index] : 0;
        }
        int lanes_total = 0;
#pragma unroll
        for (int i = 0; i < group; i++) {
            int above = 0;
#pragma unroll
            for (const pf_key other : others)
                above += other > own[i];
            above = warp_sum(above);
            lanes_total = lane_index() == i ? above : lanes_total;
        }
        if (lane_index() < group)
            atomicAdd(&ranks[lane_index()], lanes_total);
        __syncthreads();
        is_open = __syncthreads_or(threadIdx.x < group && ranks[threadIdx.x] < args.corners.width);
        chunk = (chunk + large_prime) % chunks;
    }

    const int index = first + threadIdx.x;
    if (threadIdx.x < group && index < found && ranks[threadIdx.x] < args.corners.width)
        *static_cast<pf_corner *>(pf_view_item(args.corners, ranks[threadIdx.x])) =
            pf_key_corner(keys[index]);
}

} // namespace

extern "C" __global__ void __launch_bounds__(PF_SPACE_THREADS, 4) pf_space(pf_space_args args)
{
    const pf_step_scope scope(args.step);
    const int warps = gridDim.x * (PF_SPACE_THREADS / warp_size);
    const int count = *pf_counter(args.candidates.key_count);
    const float floor = pf_score_floor(args.best, args.quality);

    // Neighbours in the list are neighbours in the image, so they go to different warps.
    for (int first = warp_index_in_grid(); first < count; first += warp_size * warps) {
        const int index = first + lane_index() * warps;
        pf_key key = index < count ? keys_of(args.candidates)[index] : 0;
        const pf_candidate own = pf_open_key(key);
        if (key && pf_cell_score(own.cell) <= floor) {
            *pf_cell_at(args.cells, own.column, own.row) = 0;
            key = 0;
        }
        const bool is_kept = args.min_distance > 0
                                 ? decide_all(args, key)
                                 : key && *pf_cell_at(args.cells, own.column, own.row);
        if (is_kept && args.kept.keys.data)
            keys_of(args.kept)[atomicAdd(pf_counter(args.kept.key_count), 1)] = key;
        else if (is_kept)
            count_in_row(args.kept, own.cell, own.row);
    }
}

extern "C" __global__ void __launch_bounds__(PF_RANK_THREADS) pf_list_ranked(pf_list_args args)
{
    const pf_step_scope scope(args.step);
    const int found = *pf_counter(args.kept.key_count);
    if (blockIdx.x == 0 && threadIdx.x == 0)
        pf_view_set_count(args.corners, min(found, args.corners.width), found);
    for (int first = blockIdx.x * PF_RANK_CORNERS_PER_BLOCK; first < found;
         first += gridDim.x * PF_RANK_CORNERS_PER_BLOCK)
        rank_group(args, first, found);
}

// A block lists one row of cells, which is two rows of pixels.
extern "C" __global__ void __launch_bounds__(PF_RASTER_THREADS) pf_list_raster(pf_list_args args)
{
    const pf_step_scope scope(args.step);
    const int row = blockIdx.x;
    const auto *row_counts = reinterpret_cast<const uint2 *>(args.kept.row_counts.data);

    // Rows are padded to 16 bytes or more, so four cells can be read at once.
    const auto load_cells = [&](int column) {
        return column < args.cells.width
                   ? *reinterpret_cast<const uint4 *>(pf_cell_at(args.cells, column, row))
                   : uint4{};
    };
    uint4 four = load_cells(4 * threadIdx.x);
    const uint2 own_counts = row_counts[row];
    int above = 0;
#pragma unroll 4
    for (int i = threadIdx.x; i < row; i += PF_RASTER_THREADS)
        above += row_counts[i].x + row_counts[i].y;
    int upper_place = block_prefix_sum(above).total;
    int lower_place = upper_place + own_counts.x;
    if (row == gridDim.x - 1 && threadIdx.x == 0)
        pf_view_set_count(args.corners, lower_place + own_counts.y, lower_place + own_counts.y);

    for (int left = 0; left < args.cells.width; left += 4 * PF_RASTER_THREADS) {
        const int column = left + 4 * threadIdx.x;
        if (left > 0)
            four = load_cells(column);
        pf_cell cells[] = {four.x, four.y, four.z, four.w};
        int counts = 0; // the upper row's, and the lower row's in the high half
#pragma unroll
        for (int i = 0; i < 4; i++) {
            cells[i] = column + i < args.cells.width ? cells[i] : 0;
            counts += (cells[i] != 0) << 16 * pf_cell_y(cells[i], 0);
        }

        const prefix_sum sum = block_prefix_sum(counts);
        int upper = upper_place + (sum.before & 0xffff);
        int lower = lower_place + (sum.before >> 16);
#pragma unroll
        for (int i = 0; i < 4; i++) {
            if (!cells[i])
                continue;
            const int place = pf_cell_y(cells[i], 0) ? lower++ : upper++;
            *static_cast<pf_corner *>(pf_view_item(args.corners, place)) =
                pf_cell_corner(cells[i], column + i, row);
        }
        upper_place += sum.total & 0xffff;
        lower_place += sum.total >> 16;
    }
}
