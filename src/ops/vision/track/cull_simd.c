#include "ops/vision/track/cull.h"

#include "ops/vision/detect/peaks.h"

typedef struct track_grid {
    pf_view newest;
    int32_t *earlier;
    float reach; /* a little more than the crowding distance, to cover rounding */
    float squares_per_pixel;
} track_grid;

static int square_of(const track_grid *grid, float coordinate, int squares)
{
    return pf_clamp((int)(coordinate * grid->squares_per_pixel), 0, squares - 1);
}

static int32_t *newest_in(const track_grid *grid, int column, int row)
{
    return (int32_t *)pf_view_row(grid->newest, row) + column;
}

static bool is_crowded(const pf_cull_args *args, const track_grid *grid, pf_point own)
{
    const int left = square_of(grid, own.x - grid->reach, grid->newest.width);
    const int right = square_of(grid, own.x + grid->reach, grid->newest.width);
    const int top = square_of(grid, own.y - grid->reach, grid->newest.height);
    const int bottom = square_of(grid, own.y + grid->reach, grid->newest.height);
    for (int row = top; row <= bottom; row++) {
        for (int column = left; column <= right; column++) {
            for (int link = *newest_in(grid, column, row); link; link = grid->earlier[link - 1]) {
                if (pf_is_crowded_by(args, own, link - 1))
                    return true;
            }
        }
    }
    return false;
}

static void add_track(const track_grid *grid, pf_point at, int index)
{
    int32_t *newest = newest_in(grid, square_of(grid, at.x, grid->newest.width),
                                square_of(grid, at.y, grid->newest.height));
    grid->earlier[index] = *newest;
    *newest = index + 1;
}

void pf_cull_simd(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_grid_cull_args *own_args = arguments;
    const pf_cull_args *args = &own_args->cull;
    const float reach = args->min_distance * args->crowding + 0.5F;
    const track_grid grid = {
        .newest = own_args->newest,
        .earlier = (int32_t *)own_args->earlier.data,
        .reach = reach,
        .squares_per_pixel = 1 / fmaxf(PF_CULL_GRID_SIDE, 2 * reach),
    };
    memset(grid.newest.data, 0, (size_t)grid.newest.stride * grid.newest.height);

    for (int i = 0; i < pf_view_count(args->moved); i++) {
        const pf_point own = pf_view_point(args->moved, i);
        int fate = pf_fate_alone(args, i);
        if (fate == PF_FOUND && is_crowded(args, &grid, own))
            fate = PF_LOST_CROWDED;
        if (fate == PF_FOUND)
            pf_block_disc_simd(own_args->blocked, own, args->clear_distance);
        if (!isnan(own.x))
            add_track(&grid, own, i);
        ((int32_t *)args->fates.data)[i] = fate;
    }
}
