// Spacing and listing, without a sort.
#include "ops/vision/detect/cells.cuh"
#include "ops/vision/detect/tally.cuh"

namespace
{

// Spacing -----------------------------------------------------------------------------------------
//
// Taking corners strongest first comes to this: a candidate is rejected once a rival nearby is
// accepted, and accepted once all stronger rivals are rejected. Each candidate has one right
// answer, so any warp may write it at any time, and no barrier is needed.

// Whether a rival's cell outranks a candidate's. Scores seldom tie, and keys are costly.
__device__ __forceinline__ bool outranks(pf_cell rival, int column, int row, pf_key own)
{
    const uint32_t score = rival >> PF_CELL_SCORE_SHIFT;
    return score == own >> 32 ? pf_make_key(rival, column, row) > own : score > own >> 32;
}

__device__ __forceinline__ volatile pf_cell *cell_of(pf_view cells, pf_candidate candidate)
{
    return pf_cell_at(cells, candidate.column, candidate.row);
}

__device__ __forceinline__ pf_point position_of(pf_candidate candidate)
{
    const pf_corner corner = pf_cell_corner(candidate.cell, candidate.column, candidate.row);
    return {corner.x, corner.y};
}

// The quick way. A warp lists its candidates' stronger rivals once, and then watches only those,
// with a load for each lane. Takes and returns masks of the lanes whose candidates are undecided.
// It gives up if the list overflows, or if nothing happens for long.
__device__ __forceinline__ unsigned watch_rivals(const pf_space_args &args, pf_key own_key,
                                                 unsigned waiting_lanes, bool &is_accepted)
{
    constexpr int rivals_per_lane = 3;
    constexpr int most_rivals = rivals_per_lane * warp_size;
    constexpr int patience = 32;
    struct rival_list {
        uint32_t entries[most_rivals]; // the cell's index, times 32, plus the lane that it blocks
        int count;
    };
    __shared__ rival_list lists[PF_SPACE_THREADS / warp_size];
    rival_list &list = lists[threadIdx.x / warp_size];
    const int lane = lane_index();
    const pf_candidate own = pf_open_key(own_key);
    const pf_point position = position_of(own);

    __syncwarp();
    if (lane == 0)
        list.count = 0;
    __syncwarp();
    for (unsigned lanes = waiting_lanes; lanes; lanes &= lanes - 1) {
        const int blocked = __ffs(lanes) - 1;
        const pf_key key = __shfl_sync(all_lanes, own_key, blocked);
        const pf_point centre = {__shfl_sync(all_lanes, position.x, blocked),
                                 __shfl_sync(all_lanes, position.y, blocked)};
        for_each_near(args.cells, centre, args.min_distance,
                      [&](pf_cell rival, int column, int row) {
                          if (!outranks(rival, column, row, key))
                              return;
                          const int place = atomicAdd(&list.count, 1);
                          if (place < most_rivals)
                              list.entries[place] =
                                  (row * (args.cells.stride / 4) + column) * warp_size + blocked;
                      });
    }
    __syncwarp();
    const int count = list.count;
    if (count > most_rivals)
        return waiting_lanes;

    const volatile pf_cell *cells = reinterpret_cast<pf_cell *>(args.cells.data);
    const volatile pf_cell *watched[rivals_per_lane];
    unsigned blocks[rivals_per_lane];
#pragma unroll
    for (int i = 0; i < rivals_per_lane; i++) {
        const bool is_used = i * warp_size + lane < count;
        const uint32_t entry = is_used ? list.entries[i * warp_size + lane] : 0;
        watched[i] = cells + entry / warp_size;
        blocks[i] = unsigned{is_used} << entry % warp_size;
    }

    for (int idle_looks = 0; waiting_lanes && idle_looks < patience; idle_looks++) {
        unsigned beaten = 0;
        unsigned blocked = 0;
#pragma unroll
        for (int i = 0; i < rivals_per_lane; i++) {
            const pf_cell rival = blocks[i] & waiting_lanes ? *watched[i] : 0;
            beaten |= rival & PF_CELL_ACCEPTED ? blocks[i] : 0;
            blocked |= rival ? blocks[i] : 0;
        }
        beaten = warp_or(beaten);
        const unsigned decided = waiting_lanes & (beaten | ~warp_or(blocked));
        if (decided >> lane & 1) {
            is_accepted = !(beaten >> lane & 1);
            *cell_of(args.cells, own) = is_accepted ? own.cell | PF_CELL_ACCEPTED : 0;
        }
        waiting_lanes &= ~decided;
        idle_looks = decided ? 0 : idle_looks;
    }
    return waiting_lanes;
}

struct finding {
    pf_key obstacle; // a stronger rival that is undecided, or 0 once the candidate is decided
    bool is_accepted;
};

// A whole warp decides one candidate, if it can.
__device__ __forceinline__ finding try_to_decide(const pf_space_args &args, pf_key key)
{
    const pf_candidate own = pf_open_key(key);
    bool is_beaten = false;
    pf_key obstacle = 0;
    for_each_near(args.cells, position_of(own), args.min_distance,
                  [&](pf_cell rival, int column, int row) {
                      if (!outranks(rival, column, row, key))
                          return;
                      is_beaten |= rival & PF_CELL_ACCEPTED;
                      obstacle = max(obstacle, pf_make_key(rival, column, row));
                  });

    is_beaten = __any_sync(all_lanes, is_beaten);
    const unsigned best_score = warp_max(obstacle >> 32);
    if (!is_beaten && best_score) {
        const int lane = __ffs(__ballot_sync(all_lanes, obstacle >> 32 == best_score)) - 1;
        return {__shfl_sync(all_lanes, obstacle, lane), false};
    }
    if (lane_index() == 0)
        *cell_of(args.cells, own) = is_beaten ? 0 : own.cell | PF_CELL_ACCEPTED;
    __syncwarp();
    return {0, !is_beaten};
}

// The sure way. The warps that own a candidate's rivals need not be running, so this one follows
// the chain of obstacles, decides the candidate at its end, and starts again.
__device__ __forceinline__ bool decide_alone(const pf_space_args &args, pf_key own_key)
{
    for (pf_key key = own_key;;) {
        const finding found = try_to_decide(args, key);
        if (!found.obstacle && key == own_key)
            return found.is_accepted;
        key = found.obstacle ? found.obstacle : own_key;
    }
}

// Decides the keys of the warp's lanes, 0 for none, and returns whether the lane's is accepted.
__device__ __forceinline__ bool decide(const pf_space_args &args, pf_key own_key)
{
    bool is_accepted = false;
    unsigned lanes = __ballot_sync(all_lanes, own_key != 0);
    if (lanes)
        lanes = watch_rivals(args, own_key, lanes, is_accepted);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __ffs(lanes) - 1;
        const bool verdict = decide_alone(args, __shfl_sync(all_lanes, own_key, lane));
        is_accepted = lane == lane_index() ? verdict : is_accepted;
    }
    return is_accepted;
}

// Listing -----------------------------------------------------------------------------------------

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
        if (args.has_vetoes && key && *cell_of(args.cells, own) == 0)
            key = 0;
        const bool is_kept = args.min_distance > 0 ? decide(args, key) : key != 0;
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
