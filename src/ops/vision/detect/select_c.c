/* The reference for spacing and listing: sort, then take corners one by one. */
#include "ops/vision/detect/tally_c.h"

static void sift_down(pf_key *keys, size_t parent, size_t count)
{
    const pf_key key = keys[parent];
    for (size_t child = 2 * parent + 1; child < count; child = 2 * parent + 1) {
        if (child + 1 < count && keys[child + 1] < keys[child])
            child++;
        if (key < keys[child])
            break;
        keys[parent] = keys[child];
        parent = child;
    }
    keys[parent] = key;
}

/* Heapsort, because qsort may allocate. */
static void sort_strongest_first(pf_key *keys, size_t count)
{
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(keys, parent, count);
    while (count-- > 1) {
        const pf_key weakest = keys[0];
        keys[0] = keys[count];
        keys[count] = weakest;
        sift_down(keys, 0, count);
    }
}

/* Empties the cells of candidates that are too weak, and returns how many keys are left. */
static size_t drop_weak(const pf_space_args *args)
{
    pf_key *keys = (pf_key *)args->candidates.keys.data;
    const float floor = pf_score_floor(args->best, args->quality);
    size_t left = 0;
    for (size_t i = 0; i < *pf_counter(args->candidates.key_count); i++) {
        const pf_candidate candidate = pf_open_key(keys[i]);
        if (pf_cell_score(candidate.cell) > floor)
            keys[left++] = keys[i];
        else
            *pf_cell_at(args->cells, candidate.column, candidate.row) = 0;
    }
    return left;
}

void pf_space_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_space_args *args = arguments;
    pf_key *keys = (pf_key *)args->candidates.keys.data;
    const size_t count = drop_weak(args);
    sort_strongest_first(keys, count);

    for (size_t i = 0; i < count; i++) {
        const pf_candidate candidate = pf_open_key(keys[i]);
        pf_cell *cell = pf_cell_at(args->cells, candidate.column, candidate.row);
        if (*cell == 0)
            continue;
        const pf_corner corner = pf_key_corner(keys[i]);
        pf_clear_cells_c(args->cells, pf_point_at(corner.x, corner.y), args->min_distance);
        *cell = candidate.cell | PF_CELL_ACCEPTED;
        pf_tally_add(&args->kept, candidate.cell, candidate.column, candidate.row);
    }
}

void pf_clear_cells_c(pf_view cells, pf_point centre, float distance)
{
    const pf_cell_range range = pf_cells_around(cells, centre, distance);
    for (int row = range.top; row <= range.bottom; row++) {
        for (int column = range.left; column <= range.right; column++) {
            pf_cell *cell = pf_cell_at(cells, column, row);
            if (*cell && pf_cell_is_near(*cell, column, row, centre, distance))
                *cell = 0;
        }
    }
}

void pf_list_ranked_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_list_args *args = arguments;
    pf_key *keys = (pf_key *)args->kept.keys.data;
    const uint32_t found = *pf_counter(args->kept.key_count);
    sort_strongest_first(keys, found);

    const int count = pf_min((int)found, args->corners.width);
    for (int i = 0; i < count; i++)
        *(pf_corner *)pf_view_item(args->corners, i) = pf_key_corner(keys[i]);
    pf_view_set_count(args->corners, count, found);
}

void pf_list_raster_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_list_args *args = arguments;
    int count = 0;
    for (int y = 0; y < 2 * args->cells.height; y++) {
        for (int column = 0; column < args->cells.width; column++) {
            const pf_cell cell = *pf_cell_at(args->cells, column, y / 2);
            if (cell && pf_cell_y(cell, y / 2) == y)
                *(pf_corner *)pf_view_item(args->corners, count++) =
                    pf_cell_corner(cell, column, y / 2);
        }
    }
    pf_view_set_count(args->corners, count, count);
}
