#include "ops/vision/track/outlier_math.h"

void pf_screen_c(const void *arguments, int first, int end)
{
    const pf_outlier_args *args = arguments;
    for (int i = first; i < pf_min(end, pf_view_count(args->moved)); i++)
        pf_screen_track(args, i);
}

void pf_ransac_c(const void *arguments, int first, int end)
{
    const pf_outlier_args *args = arguments;
    const int count = pf_view_count(args->moved);
    for (int trial = first; trial < end && count > 0; trial++) {
        pf_bearing_pair sample[PF_RANSAC_SAMPLE];
        for (int member = 0; member < PF_RANSAC_SAMPLE; member++)
            sample[member] = pf_draw_pair(args, trial, member);
        const pf_epipolar_model model = pf_fit_model(sample);

        int marks = 0;
        int voters = 0;
        for (int i = 0; i < count; i++) {
            marks += pf_mark_pair(&model, *pf_pair_at(args, i), args->tolerance);
            voters += !isnan(pf_pair_at(args, i)->before.x);
        }
        pf_cast_ballot(args, trial, &model, marks, voters);
    }
}

void pf_reject_c(const void *arguments, int first, int end)
{
    const pf_outlier_args *args = arguments;
    const uint32_t *ballots = (const uint32_t *)args->ballots.data;
    uint32_t best = 0;
    for (int trial = 0; trial < PF_RANSAC_TRIALS; trial++)
        best = ballots[trial] > best ? ballots[trial] : best;
    for (int i = first; i < pf_min(end, pf_view_count(args->moved)); i++)
        pf_reject_if_outlier(args, best, i);
}
