#include "subjects.h"

#include "ops/network/parts.h"
#include "support/test.h"

enum {
    WIDTH = 48,
    HEIGHT = 32,
};

static pf_value describe_device_ports(pf_graph *graph, pf_error *error)
{
    (void)error;
    const pf_value image = pf_input_image(graph, "in", WIDTH, HEIGHT, PF_GRAY8);
    pf_output(graph, "out", pf_previous(graph, image));
    pf_place(graph, "in", PF_MEMORY_DEVICE);
    return image;
}

/* Large enough for downloads to keep step with uploads. */
static pf_value describe_duplex(pf_graph *graph, pf_error *error)
{
    (void)error;
    const pf_value image = pf_input_image(graph, "in", 16384, 16, PF_QUAD32F);
    pf_output(graph, "out", image);
    return image;
}

static pf_value describe_download(pf_graph *graph, pf_error *error)
{
    const pf_value image = describe_duplex(graph, error);
    pf_place(graph, "in", PF_MEMORY_DEVICE);
    return image;
}

static pf_value describe_isp(pf_graph *graph, pf_error *error)
{
    (void)error;
    static float gains[2][2][4] = {{{1, 1, 1, 1}, {2, 2, 2, 2}}, {{1, 2, 2, 1}, {2, 1, 1, 2}}};
    const pf_image grid = {gains, sizeof gains[0], 2, 2, PF_QUAD32F, 0};
    pf_develop_options options;
    pf_develop_defaults(&options, sizeof options);
    options.demosaic = PF_DEMOSAIC_DIRECTIONAL;
    options.source = PF_FROM_EARLIER_FRAMES;
    options.shading = pf_constant_image(graph, &grid);
    const pf_value raw = pf_input_image(graph, "raw", WIDTH, HEIGHT, PF_RGGB8);
    const pf_value picture = pf_develop(graph, raw, PF_RGB8, &options);
    pf_output(graph, "picture", picture);
    pf_output(graph, "exposure", pf_sibling(graph, picture, "exposure"));
    return picture;
}

static pf_value describe_tracker(pf_graph *graph, pf_error *error)
{
    (void)error;
    const pf_camera camera = {.lens = PF_LENS_PINHOLE,
                              .width = WIDTH,
                              .height = HEIGHT,
                              .fx = 50,
                              .fy = 50,
                              .cx = 24,
                              .cy = 16};
    const pf_rig rig = {camera, camera, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {-0.1, 0, 0}};
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.max_features = 4;
    options.levels = 2;
    options.window = 7;
    options.subpixel = 1;
    options.ransac_threshold = 1;

    pf_value left = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    pf_value right = pf_input_image(graph, "right", WIDTH, HEIGHT, PF_GRAY16);
    left = pf_rectify(graph, left, &camera, rig.rotation, &camera, NULL);
    right = pf_clahe(graph, pf_narrow(graph, right, NULL), NULL);
    const pf_value tracks = pf_track_stereo(graph, left, right, &rig, &options);
    pf_output(graph, "tracks", tracks);
    pf_output(graph, "lost", pf_sibling(graph, tracks, "lost"));
    return tracks;
}

static pf_value add_hologram(pf_graph *graph, pf_value target, int width, int height)
{
    pf_hologram_options options;
    pf_hologram_defaults(&options, sizeof options);
    options.width = width;
    options.height = height;
    options.iterations = 1;
    options.warm_start = 1;
    options.beam_waist = 20;
    const pf_value phase = pf_hologram(graph, target, &options);
    pf_output(graph, "phase", phase);
    pf_output(graph, "metrics", pf_sibling(graph, phase, "metrics"));
    return phase;
}

static pf_value describe_fft(pf_graph *graph, pf_error *error)
{
    (void)error;
    return add_hologram(graph, pf_input_image(graph, "target", 64, 64, PF_GRAY8), 64, 64);
}

/* Sides that are no powers of two. */
static pf_value describe_cufft(pf_graph *graph, pf_error *error)
{
    (void)error;
    return add_hologram(graph, pf_input_image(graph, "target", 34, 19, PF_GRAY8), 34, 19);
}

static pf_value describe_spots(pf_graph *graph, pf_error *error)
{
    (void)error;
    return add_hologram(graph, pf_input_list(graph, "spots", 2, sizeof(pf_spot)), WIDTH, HEIGHT);
}

#define NAMES(...)        \
    (const char *const[]) \
    {                     \
        __VA_ARGS__       \
    }

/* A convolution that is fused with what follows it, a constant that is folded, and a product. */
static pf_network *create_network(pf_error *error)
{
    static float numbers[4 * 3 * 3 * 3] = {1, -2, 3, [40] = 4, [80] = 5};
    const pf_network_input input = {"x", PF_FLOAT32, {4, {-1, 3, 8, 8}}, {"batch"}, false};
    const pf_named_tensor constants[] = {
        {"filter", .tensor = {numbers, PF_FLOAT32, {4, {4, 3, 3, 3}}}},
        {"rows", .tensor = {numbers, PF_FLOAT32, {2, {2, 4}}}},
    };
    const pf_network_node nodes[] = {
        {.type = "Conv",
         .inputs = NAMES("x", "filter"),
         .input_count = 2,
         .outputs = NAMES("a"),
         .output_count = 1},
        {.type = "Relu",
         .inputs = NAMES("a"),
         .input_count = 1,
         .outputs = NAMES("b"),
         .output_count = 1},
        {.type = "GlobalAveragePool",
         .inputs = NAMES("b"),
         .input_count = 1,
         .outputs = NAMES("c"),
         .output_count = 1},
        {.type = "Flatten",
         .inputs = NAMES("c"),
         .input_count = 1,
         .outputs = NAMES("d"),
         .output_count = 1},
        {.type = "Transpose",
         .inputs = NAMES("rows"),
         .input_count = 1,
         .outputs = NAMES("e"),
         .output_count = 1},
        {.type = "MatMul",
         .inputs = NAMES("d", "e"),
         .input_count = 2,
         .outputs = NAMES("y"),
         .output_count = 1},
    };
    const pf_network_parts parts = {
        .opset = 19,
        .inputs = &input,
        .input_count = 1,
        .constants = constants,
        .constant_count = COUNT_OF(constants),
        .nodes = nodes,
        .node_count = COUNT_OF(nodes),
        .outputs = NAMES("y"),
        .output_count = 1,
    };
    return pf_network_create(&parts, error);
}

static pf_value describe_network(pf_graph *graph, pf_error *error)
{
    pf_network *network = create_network(error);
    const pf_value tensor =
        pf_image_to_tensor(graph, pf_input_image(graph, "image", 8, 8, PF_RGB8), NULL);
    if (network)
        pf_output(graph, "scores", pf_infer(graph, network, &tensor, 1, NULL));
    pf_network_destroy(network);
    return tensor;
}

const subject subjects[] = {
    {"device ports", describe_device_ports, NULL, 2, PF_WAIT_SPIN, .runs_on_gl = true},
    {"duplex copies", describe_duplex, NULL, 2, PF_WAIT_BLOCK, .is_for_cuda = true},
    {"a copy engine", describe_download, NULL, 2, PF_WAIT_BLOCK, .is_for_cuda = true},
    {"isp", describe_isp, "black", 1, PF_WAIT_BLOCK, .runs_on_gl = false},
    {"tracker", describe_tracker, "crowding", 1, PF_WAIT_SPIN, .runs_on_gl = false},
    {"hologram by fft", describe_fft, "seed", 1, PF_WAIT_SPIN, .runs_on_gl = false},
    {"hologram by cufft", describe_cufft, "seed", 1, PF_WAIT_SPIN, .runs_on_gl = false},
    {"hologram of spots", describe_spots, "seed", 1, PF_WAIT_SPIN, .runs_on_gl = false},
    {"network", describe_network, "white", 1, PF_WAIT_BLOCK, .runs_on_gl = true},
    {NULL},
};
