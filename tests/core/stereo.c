#include "stereo.h"

#include "fixture.h"

enum {
    STEREO_WIDTH = 160,
    STEREO_HEIGHT = 120,
    DISPARITY = 4,
};

stereo_graph stereo_describe(void)
{
    const pf_camera camera = {
        .lens = PF_LENS_PINHOLE,
        .width = STEREO_WIDTH,
        .height = STEREO_HEIGHT,
        .coefficient_count = 4,
        .fx = 150,
        .fy = 150,
        .cx = 80,
        .cy = 60,
        .distortion = {-0.05},
    };
    const pf_rig rig = {camera, camera, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {-0.1, 0, 0}};
    pf_error error;
    pf_rectification plan;
    assert_ok(pf_rig_rectify(&rig, NULL, &plan, &error), error);

    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = 60;

    pf_graph *graph = pf_graph_create();
    pf_value left = pf_input_image(graph, "left", STEREO_WIDTH, STEREO_HEIGHT, PF_GRAY8);
    pf_value right = pf_input_image(graph, "right", STEREO_WIDTH, STEREO_HEIGHT, PF_GRAY8);
    left = pf_rectify(graph, left, &rig.left, plan.left_rotation, &plan.rig.left, NULL);
    right = pf_rectify(graph, right, &rig.right, plan.right_rotation, &plan.rig.right, NULL);
    const pf_value tracks = pf_track_stereo(graph, left, right, &plan.rig, &options);
    pf_output(graph, "tracks", tracks);
    pf_output(graph, "lost", pf_sibling(graph, tracks, "lost"));
    return (stereo_graph){graph, left, tracks};
}

stereo_pair stereo_pair_at(int time)
{
    const double x = 3.3 * time;
    const double y = -1.2 * time;
    return (stereo_pair){
        image_texture(STEREO_WIDTH, STEREO_HEIGHT, 1, x, y),
        image_texture(STEREO_WIDTH, STEREO_HEIGHT, 1, x - DISPARITY, y),
    };
}

void stereo_pair_free(stereo_pair *pair)
{
    image_free(&pair->left);
    image_free(&pair->right);
}

pf_frame *stereo_frame(pf_pipeline *pipeline, const stereo_pair *pair)
{
    pf_frame *frame = pf_acquire(pipeline);
    fill_input(frame, "left", &pair->left);
    fill_input(frame, "right", &pair->right);
    return frame;
}
