/* Narrowing to 8 bits, and CLAHE. tests/oracle compares the latter with OpenCV's. */
#include "run.h"

#include <math.h>

enum {
    SIDE = 256,
    LEVEL_COUNT = SIDE * SIDE
};

static pf_image every_16_bit_level(void)
{
    const pf_image image = image_new(SIDE, SIDE, PF_GRAY16);
    for (int level = 0; level < LEVEL_COUNT; level++)
        ((uint16_t *)image.data)[level] = (uint16_t)level;
    return image;
}

static void assert_narrows_linearly(pf_pipeline *pipeline, const pf_image *levels, int black,
                                    int white)
{
    pf_frame *frame = run_on_image(pipeline, levels);
    const pf_image result = output_image(frame, "result");
    assert_int_equal(result.format, PF_GRAY8);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const double exact = fmin(fmax(255.0 * (level - black) / (white - black), 0), 255);
        const uint8_t *narrowed = image_at(&result, level % SIDE, level / SIDE);
        assert_near(*narrowed, exact, 0.5001);
    }
    pf_release(frame);
}

TEST(narrowing_rounds_and_clamps_every_level_as_the_range_changes)
{
    static const int ranges[][2] = {{0, 255}, {0, 1023}, {64, 4095}, {7000, 7001}, {30000, 65535}};
    pf_image levels = every_16_bit_level();
    pf_graph *graph = pf_graph_create();
    const pf_value result = pf_narrow(graph, input_like(graph, "image", &levels), NULL);
    pf_output(graph, "result", result);
    pf_pipeline *pipeline = compile_once(graph);

    assert_narrows_linearly(pipeline, &levels, 0, UINT16_MAX);
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        set_option(pipeline, result, "black", ranges[i][0]);
        set_option(pipeline, result, "white", ranges[i][1]);
        assert_narrows_linearly(pipeline, &levels, ranges[i][0], ranges[i][1]);
    }
    pf_pipeline_destroy(pipeline);
    image_free(&levels);
}

static double deviation(const pf_image *image, test_rect area)
{
    double sum = 0;
    double squares = 0;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            const double level = *image_at(image, x, y);
            sum += level;
            squares += level * level;
        }
    }
    const double count = area.width * area.height;
    return sqrt(squares / count - pow(sum / count, 2));
}

static double contrast_gain(pf_pipeline *pipeline, const pf_image *image, test_rect area)
{
    pf_frame *frame = run_on_image(pipeline, image);
    const pf_image result = output_image(frame, "result");
    const double gain = deviation(&result, area) / deviation(image, area);
    pf_release(frame);
    return gain;
}

TEST(clahe_lifts_the_contrast_of_a_shadow_as_far_as_the_limit_allows)
{
    const test_rect deep_shadow = {0, 0, SIDE / 4, SIDE};
    pf_image image = image_noise(SIDE, SIDE, PF_GRAY8, 1);
    const pf_image shadow = image_crop(&image, (test_rect){0, 0, SIDE / 2, SIDE});
    image_expose(&shadow, 1 / 16.0, 10);

    pf_graph *graph = pf_graph_create();
    const pf_value result = pf_clahe(graph, input_like(graph, "image", &image), NULL);
    pf_output(graph, "result", result);
    pf_pipeline *pipeline = compile_once(graph);

    /* What is clipped is shared out over all levels, which adds up to 1 to the slope. */
    assert_near(contrast_gain(pipeline, &image, deep_shadow), 3.5, 0.5);
    set_option(pipeline, result, "clip_limit", 0);
    assert_near(contrast_gain(pipeline, &image, deep_shadow), 16, 0.5);
    assert_near(contrast_gain(pipeline, &image, (test_rect){SIDE * 3 / 4, 0, SIDE / 4, SIDE}), 1,
                0.05);
    pf_pipeline_destroy(pipeline);
    image_free(&image);
}

static void assert_narrowing_refused(pf_format format, int black, int white, const char *cause)
{
    const pf_narrow_options options = {sizeof options, black, white};
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "result",
              pf_narrow(graph, pf_input_image(graph, "image", SIDE, SIDE, format), &options));
    assert_refused(graph, cause);
}

static void assert_clahe_refused(pf_format format, int tile_columns, float clip_limit,
                                 const char *cause)
{
    const pf_clahe_options options = {sizeof options, tile_columns, 8, clip_limit};
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "result",
              pf_clahe(graph, pf_input_image(graph, "image", SIDE, SIDE, format), &options));
    assert_refused(graph, cause);
}

TEST(wrong_formats_and_options_are_refused)
{
    assert_narrowing_refused(PF_GRAY8, 0, 255, "gray16");
    assert_narrowing_refused(PF_GRAY16, 100, 100, "above black");
    assert_narrowing_refused(PF_GRAY16, 0, 65536, "white");
    assert_clahe_refused(PF_GRAY16, 8, 3, "gray");
    assert_clahe_refused(PF_GRAY8, 0, 3, "tile_columns");
    assert_clahe_refused(PF_GRAY8, 8, NAN, "clip_limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrowing_rounds_and_clamps_every_level_as_the_range_changes),
        cmocka_unit_test(clahe_lifts_the_contrast_of_a_shadow_as_far_as_the_limit_allows),
        cmocka_unit_test(wrong_formats_and_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
