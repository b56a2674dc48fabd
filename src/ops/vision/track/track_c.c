#include "ops/vision/track/hint_math.h"

void pf_read_hints_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    for (int i = 0; i < pf_count_hints(arguments); i++)
        pf_read_hint(arguments, i);
}

void pf_predict_c(const void *arguments, int first, int end)
{
    const pf_hint_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->old_tracks)); i++)
        pf_predict_track(args, i);
}

void pf_cull_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_cull_args *args = arguments;
    for (int i = 0; i < pf_view_count(args->moved); i++) {
        const pf_point own = pf_view_point(args->moved, i);
        int fate = pf_fate_alone(args, i);
        for (int older = 0; older < i && fate == PF_FOUND; older++) {
            if (pf_is_crowded_by(args, own, older))
                fate = PF_LOST_CROWDED;
        }
        if (fate == PF_FOUND)
            pf_clear_cells_c(args->cells, own, args->clear_distance);
        ((int32_t *)args->fates.data)[i] = fate;
    }
}

void pf_grid_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_grid_args *args = arguments;
    int held[PF_MAX_GRID_SIDE * PF_MAX_GRID_SIDE] = {0};
    for (int i = 0; i < pf_view_count(args->moved); i++) {
        if (((const int32_t *)args->fates.data)[i] == PF_FOUND)
            held[pf_grid_cell(args, pf_view_point(args->moved, i))]++;
    }
    int admitted = 0;
    for (int i = 0; i < pf_view_count(args->corners); i++) {
        if (held[pf_grid_cell(args, pf_view_point(args->corners, i))]++ < args->share)
            pf_admit_corner(args, i, admitted++);
    }
    pf_view_set_count(args->admitted, pf_min(admitted, args->admitted.width), admitted);
}

void pf_renew_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_renew_args *args = arguments;
    pf_renewal renewal = pf_begin_renewal(args);
    for (int i = 0; i < renewal.old_count; i++) {
        const int fate = ((const int32_t *)args->fates.data)[i];
        pf_carry_over(args, i, fate, renewal.living);
        renewal.living += fate == PF_FOUND;
    }
    renewal.born = pf_count_births(args, &renewal);
    for (int corner = 0; corner < renewal.born; corner++)
        pf_start_track(args, &renewal, corner);
    pf_end_renewal(args, &renewal);
}

void pf_aim_c(const void *arguments, int first, int end)
{
    const pf_stereo_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->tracks)); i++)
        pf_aim_track(args, i);
}

void pf_judge_c(const void *arguments, int first, int end)
{
    const pf_stereo_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->tracks)); i++)
        pf_judge_track(args, i);
}
