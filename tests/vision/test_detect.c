#include "run.h"

#include <math.h>
#include <stdlib.h>

static const pf_detector detectors[] = {PF_SHI_TOMASI, PF_HARRIS, PF_FAST};

/* More than any image here has, so the list is complete but strongest first. */
enum {
    ROOM_FOR_ALL = 20000
};

typedef struct corner_list {
    pf_corner *items;
    size_t count;
    size_t found;
} corner_list;

static pf_detect_options options_for(pf_detector detector, int max_features, float min_distance)
{
    pf_detect_options options;
    pf_detect_defaults(&options, sizeof options);
    options.detector = detector;
    options.max_features = max_features;
    options.min_distance = min_distance;
    options.quality = 0.01F;
    options.threshold = 10;
    return options;
}

static corner_list run_detector(pf_pipeline *pipeline, const pf_image *image)
{
    pf_frame *frame = run_on_image(pipeline, image);
    const pf_list list = output_list(frame, "corners");
    const corner_list corners = {copy_items(list, sizeof(pf_corner)), list.count, list.found};
    pf_release(frame);
    return corners;
}

/* `mask` may be NULL. */
static corner_list detect(const pf_image *image, const pf_image *mask, pf_detect_options options)
{
    pf_graph *graph = pf_graph_create();
    if (mask)
        options.mask = pf_constant_image(graph, mask);
    pf_output(graph, "corners", pf_detect(graph, input_like(graph, "image", image), &options));
    pf_pipeline *pipeline = compile_once(graph);
    const corner_list corners = run_detector(pipeline, image);
    pf_pipeline_destroy(pipeline);
    return corners;
}

static void assert_corners_equal(corner_list actual, corner_list expected)
{
    const size_t stride = sizeof(pf_corner);
    assert_lists_equal("corners", (pf_list){actual.items, stride, (uint32_t)actual.count, 0},
                       (pf_list){expected.items, stride, (uint32_t)expected.count, 0});
}

/* Single bright pixels: every detector finds each one once, with a score that goes by its level. */
static void draw_dots(const pf_image *image, test_rect area, int pitch, int level)
{
    for (int y = area.y; y < area.y + area.height; y += pitch) {
        for (int x = area.x; x < area.x + area.width; x += pitch)
            *image_at(image, x, y) = (uint8_t)level;
    }
}

TEST(a_cap_keeps_the_strongest_and_reports_the_overflow)
{
    enum {
        DOTS_IN_A_HALF = 20 * 8
    };
    pf_image image = image_flat(220, 200, 0);
    draw_dots(&image, (test_rect){10, 10, 200, 80}, 10, 150);
    draw_dots(&image, (test_rect){10, 110, 200, 80}, 10, 250);

    for (size_t i = 0; i < COUNT_OF(detectors); i++) {
        const corner_list corners = detect(&image, NULL, options_for(detectors[i], 100, 5));
        assert_int_equal(corners.count, 100);
        assert_int_equal(corners.found, 2 * DOTS_IN_A_HALF);
        for (size_t j = 0; j < corners.count; j++)
            assert_true(corners.items[j].y >= 110);

        const corner_list again = detect(&image, NULL, options_for(detectors[i], 100, 5));
        assert_corners_equal(again, corners);
        free(again.items);
        free(corners.items);
    }
    image_free(&image);
}

TEST(the_quality_threshold_comes_from_unmasked_pixels_only)
{
    pf_image image = image_flat(240, 120, 0);
    pf_image board = image_checkerboard(100, 120, 10, 0, 255);
    image_copy(&image, &board);
    draw_dots(&image, (test_rect){130, 10, 100, 100}, 10, 12);
    pf_image mask = image_flat(240, 120, 1);
    image_fill(&mask, (test_rect){0, 0, 110, 120}, 0);

    for (pf_detector detector = PF_SHI_TOMASI; detector <= PF_HARRIS; detector++) {
        const corner_list dazzled = detect(&image, NULL, options_for(detector, 0, 0));
        assert_true(dazzled.count > 0);
        for (size_t i = 0; i < dazzled.count; i++)
            assert_true(dazzled.items[i].x < 110);

        const corner_list masked = detect(&image, &mask, options_for(detector, 0, 0));
        assert_int_equal(masked.count, 10 * 10);
        for (size_t i = 0; i < masked.count; i++)
            assert_true(masked.items[i].x >= 130);
        free(masked.items);
        free(dazzled.items);
    }
    image_free(&mask);
    image_free(&board);
    image_free(&image);
}

TEST(a_masked_corner_takes_no_room_and_crowds_no_other)
{
    pf_image image = image_flat(40, 40, 0);
    *image_at(&image, 15, 20) = 255;
    *image_at(&image, 23, 20) = 100;
    pf_image mask = image_flat(40, 40, 255);
    image_fill(&mask, (test_rect){0, 0, 19, 40}, 0);

    for (size_t i = 0; i < COUNT_OF(detectors); i++) {
        const corner_list corners = detect(&image, &mask, options_for(detectors[i], 1, 20));
        assert_int_equal(corners.count, 1);
        assert_true(corners.items[0].x == 23 && corners.items[0].y == 20);
        free(corners.items);
    }
    image_free(&mask);
    image_free(&image);
}

TEST(ties_are_spread_evenly_over_the_image)
{
    enum {
        SIDE = 512,
        TILES = 4,
        CAP = 256
    };
    pf_image image = image_flat(SIDE, SIDE, 0);
    draw_dots(&image, (test_rect){4, 4, SIDE - 4, SIDE - 4}, 8, 255);

    for (size_t i = 0; i < COUNT_OF(detectors); i++) {
        const corner_list corners = detect(&image, NULL, options_for(detectors[i], CAP, 0));
        assert_int_equal(corners.found, (SIDE / 8) * (SIDE / 8));

        int counts[TILES][TILES] = {{0}};
        for (size_t j = 0; j < corners.count; j++) {
            const pf_corner corner = corners.items[j];
            counts[(int)corner.y * TILES / SIDE][(int)corner.x * TILES / SIDE]++;
        }
        for (int tile = 0; tile < TILES * TILES; tile++)
            assert_int_equal(counts[tile / TILES][tile % TILES], CAP / (TILES * TILES));
        free(corners.items);
    }
    image_free(&image);
}

static bool is_clear_of(pf_corner corner, const pf_corner *others, size_t count, double distance)
{
    for (size_t i = 0; i < count; i++) {
        const double dx = corner.x - others[i].x;
        const double dy = corner.y - others[i].y;
        if (dx * dx + dy * dy < distance * distance)
            return false;
    }
    return true;
}

static void assert_spacing_is_greedy(const pf_image *image, pf_detector detector)
{
    static const float distances[] = {1.5F, 5, 10, 33.3F, 200};
    const corner_list all = detect(image, NULL, options_for(detector, ROOM_FOR_ALL, 0));
    assert_in_range(all.count, 50, ROOM_FOR_ALL - 1);
    for (size_t i = 1; i < all.count; i++)
        assert_true(all.items[i].score <= all.items[i - 1].score);

    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        corner_list greedy = {.items = test_alloc(all.count * sizeof(pf_corner))};
        for (size_t j = 0; j < all.count; j++) {
            if (is_clear_of(all.items[j], greedy.items, greedy.count, distances[i]))
                greedy.items[greedy.count++] = all.items[j];
        }
        const corner_list spaced =
            detect(image, NULL, options_for(detector, ROOM_FOR_ALL, distances[i]));
        assert_corners_equal(spaced, greedy);
        free(spaced.items);
        free(greedy.items);
    }
    free(all.items);
}

TEST(spacing_takes_the_strongest_first)
{
    pf_image image = image_texture(211, 157, 1, 0, 0);
    for (size_t i = 0; i < COUNT_OF(detectors); i++)
        assert_spacing_is_greedy(&image, detectors[i]);
    image_free(&image);
}

TEST(spacing_follows_the_tie_order_on_a_checkerboard)
{
    pf_image image = image_checkerboard(300, 200, 6, 20, 235);
    assert_spacing_is_greedy(&image, PF_SHI_TOMASI);
    image_free(&image);
}

/* Each corner waits on the one before it: the worst case for selecting in parallel rounds. */
TEST(a_long_chain_of_ever_weaker_corners_is_spaced_exactly)
{
    enum {
        DOTS = 200,
        PITCH = 6
    };
    pf_image image = image_flat(PITCH * (DOTS + 1), 11, 0);
    for (int i = 0; i < DOTS; i++)
        *image_at(&image, PITCH * (i + 1), 5) = (uint8_t)(255 - i);

    const corner_list corners = detect(&image, NULL, options_for(PF_FAST, 0, PITCH + 1));
    assert_int_equal(corners.count, DOTS / 2);
    for (size_t i = 0; i < corners.count; i++)
        assert_int_equal((size_t)corners.items[i].x, PITCH * (2 * i + 1));
    free(corners.items);
    image_free(&image);
}

TEST(hundreds_of_thousands_of_ties_are_capped_and_spaced)
{
    pf_image image = image_checkerboard(1500, 1500, 4, 20, 235);
    const corner_list corners = detect(&image, NULL, options_for(PF_SHI_TOMASI, 1000, 10));
    assert_int_equal(corners.count, 1000);
    assert_true(corners.found > corners.count);
    for (size_t i = 0; i < corners.count; i++)
        assert_true(is_clear_of(corners.items[i], corners.items, i, 10));
    free(corners.items);
    image_free(&image);
}

static int compare_reading_order(const void *a, const void *b)
{
    const pf_corner *first = a;
    const pf_corner *second = b;
    return (int)(first->y != second->y ? first->y - second->y : first->x - second->x);
}

TEST(without_a_cap_the_same_corners_come_in_reading_order)
{
    pf_image image = image_noise(173, 131, PF_GRAY8, 1);
    for (size_t i = 0; i < 2 * COUNT_OF(detectors); i++) {
        const pf_detector detector = detectors[i / 2];
        const float distance = i % 2 ? 6 : 0;
        const corner_list ranked =
            detect(&image, NULL, options_for(detector, ROOM_FOR_ALL, distance));
        const corner_list all = detect(&image, NULL, options_for(detector, 0, distance));
        assert_true(all.count > 100);
        assert_int_equal(all.found, all.count);
        qsort(ranked.items, ranked.count, sizeof(pf_corner), compare_reading_order);
        assert_corners_equal(all, ranked);
        free(all.items);
        free(ranked.items);
    }
    image_free(&image);
}

TEST(flat_and_thin_images_have_no_corners)
{
    pf_image images[] = {image_flat(50, 40, 0), image_flat(50, 40, 255),
                         image_noise(1, 1, PF_GRAY8, 1), image_noise(1, 99, PF_GRAY8, 2),
                         image_noise(99, 1, PF_GRAY8, 3)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        for (size_t j = 0; j < COUNT_OF(detectors); j++) {
            const corner_list corners = detect(&images[i], NULL, options_for(detectors[j], 10, 3));
            assert_int_equal(corners.count, 0);
            assert_int_equal(corners.found, 0);
            free(corners.items);
        }
        image_free(&images[i]);
    }
}

TEST(an_unaligned_crop_equals_its_copy)
{
    pf_image whole = image_noise(96, 64, PF_GRAY8, 1);
    pf_image copy = image_new(83, 57, PF_GRAY8);
    for (int offset = 1; offset <= 3; offset++) {
        const pf_image crop = image_crop(&whole, (test_rect){offset, 2, copy.width, copy.height});
        image_copy(&copy, &crop);
        for (size_t i = 0; i < COUNT_OF(detectors); i++) {
            const corner_list actual = detect(&crop, NULL, options_for(detectors[i], 0, 0));
            const corner_list expected = detect(&copy, NULL, options_for(detectors[i], 0, 0));
            assert_true(expected.count > 50);
            assert_corners_equal(actual, expected);
            free(actual.items);
            free(expected.items);
        }
    }
    image_free(&copy);
    image_free(&whole);
}

/* Setting `option` on a running pipeline must give what compiling with `changed` gives. */
static void assert_option_is_live(pf_detect_options changed, const char *option, double number)
{
    pf_image image = image_texture(160, 120, 1, 0, 0);
    const pf_detect_options options = options_for(changed.detector, 0, 0);
    pf_graph *graph = pf_graph_create();
    const pf_value corners = pf_detect(graph, input_like(graph, "image", &image), &options);
    pf_output(graph, "corners", corners);
    pf_pipeline *pipeline = compile_once(graph);

    const corner_list before = run_detector(pipeline, &image);
    set_option(pipeline, corners, option, number);
    const corner_list after = run_detector(pipeline, &image);
    const corner_list expected = detect(&image, NULL, changed);
    assert_in_range(after.count, 1, before.count - 1);
    assert_corners_equal(after, expected);

    free(before.items);
    free(after.items);
    free(expected.items);
    pf_pipeline_destroy(pipeline);
    image_free(&image);
}

TEST(thresholds_change_between_frames)
{
    pf_detect_options options = options_for(PF_FAST, 0, 0);
    options.threshold = 20;
    assert_option_is_live(options, "threshold", options.threshold);

    options = options_for(PF_SHI_TOMASI, 0, 0);
    options.quality = 0.3F;
    assert_option_is_live(options, "quality", options.quality);

    options = options_for(PF_HARRIS, 0, 0);
    options.harris_k = 0.2F;
    assert_option_is_live(options, "harris_k", options.harris_k);
}

static pf_graph *detector_graph(pf_detect_options options, int mask_width)
{
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "image", 64, 48, PF_GRAY8);
    options.mask = pf_input_image(graph, "mask", mask_width, 48, PF_GRAY8);
    pf_output(graph, "corners", pf_detect(graph, image, &options));
    return graph;
}

TEST(bad_options_are_refused_by_name)
{
    assert_refused(detector_graph(options_for(PF_FAST, 10, 5), 63), "mask");
    assert_refused(detector_graph(options_for(PF_FAST, -1, 5), 64), "max_features");
    assert_refused(detector_graph(options_for(PF_FAST, 10, -1), 64), "min_distance");
    assert_refused(detector_graph(options_for(PF_FAST, 10, NAN), 64), "min_distance");
    assert_refused(detector_graph(options_for(PF_FAST + 1, 10, 5), 64), "detector");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cap_keeps_the_strongest_and_reports_the_overflow),
        cmocka_unit_test(the_quality_threshold_comes_from_unmasked_pixels_only),
        cmocka_unit_test(a_masked_corner_takes_no_room_and_crowds_no_other),
        cmocka_unit_test(ties_are_spread_evenly_over_the_image),
        cmocka_unit_test(spacing_takes_the_strongest_first),
        cmocka_unit_test(spacing_follows_the_tie_order_on_a_checkerboard),
        cmocka_unit_test(a_long_chain_of_ever_weaker_corners_is_spaced_exactly),
        cmocka_unit_test(hundreds_of_thousands_of_ties_are_capped_and_spaced),
        cmocka_unit_test(without_a_cap_the_same_corners_come_in_reading_order),
        cmocka_unit_test(flat_and_thin_images_have_no_corners),
        cmocka_unit_test(an_unaligned_crop_equals_its_copy),
        cmocka_unit_test(thresholds_change_between_frames),
        cmocka_unit_test(bad_options_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
