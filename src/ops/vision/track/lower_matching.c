/* From the left image to the right. */
#include "ops/vision/track/lowering.h"

PF_CUDA_MODULE(track);

static const pf_kernel aim_kernel = {pf_aim_c, &track_module, "pf_aim"};
static const pf_kernel judge_kernel = {pf_judge_c, &track_module, "pf_judge"};

/* Whether the epipolar lines are straight and parallel, and each passes through its own point. */
static bool is_rectified(const pf_rig *rig)
{
    const pf_camera *left = &rig->left;
    const pf_camera *right = &rig->right;
    bool holds = left->lens == PF_LENS_PINHOLE && right->lens == PF_LENS_PINHOLE &&
                 left->fx == right->fx && left->fy == right->fy && left->cx == right->cx &&
                 left->cy == right->cy && rig->translation[2] == 0;
    for (size_t i = 0; i < PF_COUNT(left->distortion); i++)
        holds &= left->distortion[i] == 0 && right->distortion[i] == 0;
    for (int i = 0; i < 9; i++)
        holds &= rig->rotation[i] == (i % 4 == 0);
    return holds;
}

static pf_stereo_rig prepare_rig(const pf_rig *rig)
{
    pf_stereo_rig prepared = {.is_rectified = !rig || is_rectified(rig), .along = {-1, 0}};
    if (!rig)
        return prepared;

    const pf_point origin = {0, 0};
    const pf_point shift = {(float)(rig->translation[0] * rig->left.fx),
                            (float)(rig->translation[1] * rig->left.fy)};
    prepared.along = pf_direction(origin, shift);
    prepared.unit_disparity = sqrtf(pf_distance_squared(origin, shift));
    prepared.right.is_known = true;
    pf_lens_prepare(&rig->right, &prepared.right.lens);
    for (size_t row = 0; row < 3; row++)
        prepared.rotation[row] = pf_narrow_vector(&rig->rotation[3 * row]);
    prepared.translation = pf_narrow_vector(rig->translation);
    return prepared;
}

static pf_stereo_args *add_stereo_step(const pf_tracker *tracker, const pf_kernel *kernel,
                                       const char *stage, const pf_stereo_rig *rig)
{
    const pf_step_shape shape = pf_item_shape(tracker->options->max_features);
    pf_stereo_args *args = pf_add_step(tracker->builder, stage, kernel, shape, sizeof *args);
    args->rig = *rig;
    return args;
}

void pf_lower_matching(const pf_tracker *tracker, pf_buffer right, const pf_rig *rig)
{
    const pf_stereo_rig stereo = prepare_rig(rig);
    pf_builder *builder = tracker->builder;
    pf_flow_buffers buffers = {
        .from = tracker->pyramid,
        .to = pf_tracker_pyramid(tracker, right),
        .points = tracker->tracks,
        .results = pf_tracker_list(tracker, sizeof(pf_flow_point)),
    };
    if (!stereo.is_rectified) {
        buffers.guides = pf_tracker_list(tracker, sizeof(pf_lk_guide));
        pf_stereo_args *aim = add_stereo_step(tracker, &aim_kernel, "aim matches", &stereo);
        pf_step_reads(builder, &aim->tracks, tracker->tracks);
        pf_step_writes(builder, &aim->matches, buffers.guides);
    }
    pf_flow_args *match = pf_lower_flow(builder, "match right", &tracker->flow, buffers);
    pf_step_follows(builder, &match->settings.band, &tracker->options->max_epipolar_error);
    match->guide.along = stereo.along;

    pf_stereo_args *judge = add_stereo_step(tracker, &judge_kernel, "judge matches", &stereo);
    pf_step_reads(builder, &judge->matches, buffers.results);
    pf_step_writes(builder, &judge->tracks, tracker->tracks);
    pf_step_follows(builder, &judge->max_epipolar_error, &tracker->options->max_epipolar_error);
}
