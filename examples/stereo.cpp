// Measures the distance to a box with a stereo pair, from images that the caller owns.
#include <perframe/perframe.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

constexpr int width = 320;
constexpr int height = 240;

template <typename T> using Owner = std::unique_ptr<T, void (*)(T *)>;

void check(bool ok, const pf_error &error)
{
    if (!ok)
        throw std::runtime_error(error.message);
}

// Two parallel cameras, 0.1 m apart. pf_calibration_read gives a real one.
pf_rig make_rig()
{
    pf_camera camera{};
    camera.lens = PF_LENS_PINHOLE;
    camera.width = width;
    camera.height = height;
    camera.fx = camera.fy = 300;
    camera.cx = (width - 1) / 2.0;
    camera.cy = (height - 1) / 2.0;
    return {camera, camera, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {-0.1, 0, 0}};
}

// In place of a camera.
std::vector<uint8_t> capture(int box_x)
{
    std::vector<uint8_t> pixels(width * height, 40);
    for (int y = 90; y < 150; y++)
        std::fill_n(&pixels[y * width + box_x], 60, 200);
    return pixels;
}

void bind(pf_frame *frame, const char *port, std::vector<uint8_t> &pixels)
{
    const pf_image image{pixels.data(), width, width, height, PF_GRAY8, 0};
    pf_frame_bind_image(frame, port, &image);
}

Owner<pf_pipeline> compile_tracker(const pf_rig &rig)
{
    pf_error error{};
    const Owner<pf_device> device(pf_device_open("auto", &error), pf_device_close);
    check(device != nullptr, error);

    const Owner<pf_graph> graph(pf_graph_create(), pf_graph_destroy);
    const pf_value left = pf_input_image(graph.get(), "left", width, height, PF_GRAY8);
    const pf_value right = pf_input_image(graph.get(), "right", width, height, PF_GRAY8);
    pf_output(graph.get(), "tracks", pf_track_stereo(graph.get(), left, right, &rig, nullptr));

    pf_pipeline *pipeline = pf_compile(graph.get(), device.get(), nullptr, &error);
    check(pipeline != nullptr, error);
    return {pipeline, pf_pipeline_destroy};
}

void measure()
{
    const Owner<pf_pipeline> pipeline = compile_tracker(make_rig());

    // A disparity of 12 pixels is 300 * 0.1 / 12 = 2.5 m.
    std::vector<uint8_t> left = capture(130);
    std::vector<uint8_t> right = capture(130 - 12);

    const Owner<pf_frame> frame(pf_acquire(pipeline.get()), pf_release);
    bind(frame.get(), "left", left);
    bind(frame.get(), "right", right);

    pf_error error{};
    pf_list tracks{};
    check(pf_submit(frame.get(), &error) == PF_OK, error);
    check(pf_wait(frame.get(), PF_FOREVER, &error) == PF_OK, error);
    check(pf_frame_list(frame.get(), "tracks", &tracks, &error) == PF_OK, error);

    for (size_t i = 0; i < tracks.count; i++) {
        const auto &track = *static_cast<const pf_track_point *>(pf_list_at(tracks, i));
        if (track.stereo == PF_FOUND)
            std::printf("(%.0f, %.0f) is %.2f m away\n", track.x, track.y, track.depth);
        else
            std::printf("(%.0f, %.0f): %s\n", track.x, track.y, pf_fate_name(track.stereo));
    }
}

} // namespace

int main()
{
    try {
        measure();
    } catch (const std::exception &exception) {
        std::fprintf(stderr, "%s\n", exception.what());
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
