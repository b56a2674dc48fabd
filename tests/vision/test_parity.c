/* Every operation gives the same bytes on every device, for random sizes, contents and options. A
 * case's number is its seed. */
#include "parity.h"
#include "scene.h"
#include "tracker.h"

#include <math.h>
#include <stdlib.h>

/* Random inputs -------------------------------------------------------------------------------- */

typedef struct extent {
    int width;
    int height;
} extent;

/* The first cases of every test take the sizes that are most likely to go wrong. */
static extent size_for_case(int number, test_random *random)
{
    static const extent awkward[] = {{131, 97}, {1, 1},     {1, 77},     {77, 1},   {2, 2},
                                     {7, 7},    {64, 64},   {33, 129},   {257, 31}, {4099, 9},
                                     {9, 4099}, {752, 480}, {1921, 1083}};
    if (number < (int)COUNT_OF(awkward))
        return awkward[number];
    const int longest = number % 4 == 0 ? 24 : 300;
    const int width = random_int(random, 1, longest);
    return (extent){width, random_int(random, 1, longest)};
}

static extent begin_case(int number, test_random *random)
{
    *random = (test_random){(uint64_t)number};
    const extent size = size_for_case(number, random);
    parity_note("case %d: %dx%d", number, size.width, size.height);
    return size;
}

/* Smooth texture, noise, thousands of ties, or the greatest possible gradients. */
static pf_image random_gray(extent size, test_random *random)
{
    const uint64_t seed = random_bits(random);
    const int kind = random_int(random, 0, 4);
    if (kind == 0)
        return image_checkerboard(size.width, size.height, random_int(random, 1, 12), 0, 255);
    if (kind <= 2)
        return image_texture(size.width, size.height, seed, 0, 0);

    const pf_image noise = image_noise(size.width, size.height, PF_GRAY8, seed);
    if (kind == 3) {
        uint8_t *pixels = noise.data;
        for (int i = 0; i < size.width * size.height; i++)
            pixels[i] = pixels[i] < 128 ? 0 : 255;
    }
    return noise;
}

static test_rect random_rect(extent size, test_random *random)
{
    test_rect rect;
    rect.width = random_int(random, 1, (size.width + 1) / 2);
    rect.height = random_int(random, 1, (size.height + 1) / 2);
    rect.x = random_int(random, 0, size.width - rect.width);
    rect.y = random_int(random, 0, size.height - rect.height);
    return rect;
}

static pf_image random_mask(extent size, test_random *random)
{
    const pf_image mask = image_noise(size.width, size.height, PF_GRAY8, random_bits(random));
    for (int i = 0; i < 3; i++)
        image_fill(&mask, random_rect(size, random), 0);
    return mask;
}

enum {
    MAX_SHIFT = 6
};

static pf_image random_world(extent size, test_random *random)
{
    return random_gray((extent){size.width + MAX_SHIFT, size.height + MAX_SHIFT}, random);
}

/* A view of the world from a random place, with a flat patch that hides part of it. */
static pf_image random_view(const pf_image *world, test_random *random)
{
    const extent size = {world->width - MAX_SHIFT, world->height - MAX_SHIFT};
    const int x = random_int(random, 0, MAX_SHIFT);
    const int y = random_int(random, 0, 2);
    const pf_image part = image_crop(world, (test_rect){x, y, size.width, size.height});
    const pf_image view = image_new(size.width, size.height, PF_GRAY8);
    image_copy(&view, &part);
    image_fill(&view, random_rect(size, random), 128);
    return view;
}

/* Mostly inside the image, often on or near its edge, and now and then no number at all. */
static float random_coordinate(int side, test_random *random)
{
    const float last = (float)side - 1;
    const float special[] = {NAN,   INFINITY, -INFINITY, 1e30F,  -1e30F, 2147483648.F, 4194304.5F,
                             -0.0F, 0,        -1,        -1e-6F, 1e-40F, last,         last + 1};
    if (random_int(random, 0, 15) == 0)
        return random_item(random, special);
    return (float)random_real(random, -2, side + 1);
}

static void fill_random_points(pf_point *points, int count, extent size, test_random *random)
{
    for (int i = 0; i < count; i++) {
        points[i].x = random_coordinate(size.width, random);
        points[i].y = random_coordinate(size.height, random);
    }
}

/* Random options ------------------------------------------------------------------------------- */

static const pf_op *find_op(const char *name)
{
    const pf_op *op = pf_op_find(name);
    if (!op)
        test_fail("there is no operation \"%s\"", name);
    return op;
}

/* Either end of the option's range, or a value around its default. */
static double random_setting(const pf_option *option, test_random *random)
{
    const int choice = random_int(random, 0, 11);
    if (choice == 0)
        return option->min;
    if (choice == 1)
        return option->max;
    const double near = option->default_value * random_real(random, 0.25, 2);
    const double setting = fmin(fmax(near, option->min), option->max);
    return option->type == PF_OPTION_FLOAT ? setting : round(setting);
}

/* Goes by the operation's descriptor, so that a new option is covered unasked. */
static void randomise_options(const pf_op *op, void *options, size_t size, test_random *random)
{
    pf_op_defaults(op, options, size);
    const pf_option *option;
    for (size_t i = 0; (option = pf_op_option_at(op, i)); i++) {
        void *field = (char *)options + option->offset;
        if (option->type == PF_OPTION_FLOAT)
            *(float *)field = (float)random_setting(option, random);
        else if (option->type == PF_OPTION_INT)
            *(int32_t *)field = (int32_t)random_setting(option, random);
    }
}

static void change_live_options(parity_pair *parity, const pf_op *op, pf_value value)
{
    const pf_option *option;
    for (size_t i = 0; (option = pf_op_option_at(op, i)); i++) {
        if (option->live && random_int(parity->random, 0, 2) == 0)
            parity_set(parity, value, option->name, random_setting(option, parity->random));
    }
}

static int window_for_case(int number)
{
    enum {
        SMALLEST = 5,
        LARGEST = 31
    };
    return SMALLEST + 2 * (number % ((LARGEST - SMALLEST) / 2 + 1));
}

/* Keeps the drawn distance half of the time, which brings in both ends of the range. */
static float random_distance(float drawn, test_random *random)
{
    static const float distances[] = {0, 0.5F, 1, 1.5F, 2, 3, 5, 31.9F, 64, 150};
    return random_int(random, 0, 1) ? drawn : random_item(random, distances);
}

/* The cases ------------------------------------------------------------------------------------ */

static const pf_format pixel_formats[] = {PF_GRAY8, PF_GRAY8, PF_RGB8, PF_BGR8, PF_RGBA8};

TEST(remap)
{
    const pf_op *op = find_op("remap");
    for (int number = 0; number < test_repeats(60); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        const extent source = size_for_case(random_int(&random, 0, 60), &random);
        const pf_format format = random_item(&random, pixel_formats);
        parity_note(" from %dx%d %s", source.width, source.height, pf_format_name(format));

        pf_image images[] = {image_noise(source.width, source.height, format, (uint64_t)number),
                             image_new(size.width, size.height, PF_XY32F)};
        fill_random_points(images[1].data, size.width * size.height, source, &random);

        pf_graph *graph = pf_graph_create();
        const pf_value image = input_like(graph, "image", &images[0]);
        const pf_value map = number % 3 == 2 ? pf_constant_image(graph, &images[1])
                                             : input_like(graph, "map", &images[1]);
        const pf_value result = pf_remap(graph, image, map, NULL);
        pf_output(graph, "result", result);

        parity_pair parity = parity_begin(graph, &random);
        parity_frame(&parity, (parity_inputs){.images = images});
        parity_set(&parity, result, "border", random_int(&random, 1, 255));
        change_live_options(&parity, op, result);
        parity_frame(&parity, (parity_inputs){.images = images});
        parity_end(&parity);
        image_free(&images[0]);
        image_free(&images[1]);
    }
}

TEST(rectify)
{
    for (int number = 0; number < test_repeats(40); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        const extent source = size_for_case(random_int(&random, 0, 60), &random);
        const pf_format format = random_item(&random, pixel_formats);
        const pf_lens lens = number % 2 ? PF_LENS_EQUIDISTANT : PF_LENS_PINHOLE;
        parity_note(" from %dx%d %s", source.width, source.height, pf_format_name(format));

        const pf_rig rig = skewed_rig(source.width, source.height, lens);
        pf_camera to = parallel_rig(size.width, size.height).left;
        to.fx *= random_real(&random, 0.2, 3);
        to.fy *= random_real(&random, 0.2, 3);
        pf_remap_options options;
        pf_remap_defaults(&options, sizeof options);
        options.border = random_int(&random, 0, 255);

        pf_image image = image_noise(source.width, source.height, format, (uint64_t)number);
        pf_graph *graph = pf_graph_create();
        const pf_value input = input_like(graph, "image", &image);
        pf_output(graph, "result",
                  pf_rectify(graph, input, &rig.left, rig.rotation, &to, &options));

        parity_pair parity = parity_begin(graph, &random);
        parity_frame(&parity, (parity_inputs){.images = &image});
        parity_end(&parity);
        image_free(&image);
    }
}

TEST(pyramid)
{
    static const char *const names[PF_MAX_LEVELS] = {"level0", "level1", "level2", "level3",
                                                     "level4", "level5", "level6", "level7"};
    for (int number = 0; number < test_repeats(48); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        const int levels = PF_MAX_LEVELS - number % PF_MAX_LEVELS;
        parity_note(" levels=%d", levels);

        pf_image image = random_gray(size, &random);
        pf_graph *graph = pf_graph_create();
        const pf_value pyramid = pf_pyramid(graph, input_like(graph, "image", &image), levels);
        for (int level = 0; level < levels; level++)
            pf_output(graph, names[level], pf_pyramid_level(graph, pyramid, level));

        parity_pair parity = parity_begin(graph, &random);
        parity_frame(&parity, (parity_inputs){.images = &image});
        parity_end(&parity);
        image_free(&image);
    }
}

static void check_detector(pf_detector detector)
{
    static const int caps[] = {0, 0, 0, 1, 2, 33, 100, 1000, 1025, 20000};
    const pf_op *op = find_op("detect");
    size_t corner_count = 0;
    for (int number = 0; number < test_repeats(50); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        random.state += (uint64_t)detector << 32;

        pf_graph *graph = pf_graph_create();
        const pf_value image = pf_input_image(graph, "image", size.width, size.height, PF_GRAY8);
        pf_detect_options options;
        randomise_options(op, &options, sizeof options, &random);
        options.detector = detector;
        options.max_features = random_item(&random, caps);
        options.min_distance = random_distance(options.min_distance, &random);
        if (random_int(&random, 0, 2) == 0)
            options.mask = pf_input_image(graph, "mask", size.width, size.height, PF_GRAY8);
        parity_note_options(op, &options);
        const pf_value corners = pf_detect(graph, image, &options);
        pf_output(graph, "corners", corners);

        /* The second frame shows up whatever the first left behind. */
        parity_pair parity = parity_begin(graph, &random);
        for (int frame = 0; frame < 2; frame++) {
            pf_image images[2];
            images[0] = random_gray(size, &random);
            images[1] = random_mask(size, &random);
            corner_count += parity_frame(&parity, (parity_inputs){.images = images});
            change_live_options(&parity, op, corners);
            image_free(&images[0]);
            image_free(&images[1]);
        }
        parity_end(&parity);
    }
    assert_true(corner_count > 0);
}

TEST(shi_tomasi)
{
    check_detector(PF_SHI_TOMASI);
}

TEST(harris)
{
    check_detector(PF_HARRIS);
}

TEST(fast)
{
    check_detector(PF_FAST);
}

TEST(flow)
{
    enum {
        CAPACITY = 200
    };
    const pf_op *op = find_op("flow");
    for (int number = 0; number < test_repeats(70); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        const int levels = random_int(&random, 1, PF_MAX_LEVELS);
        pf_flow_options options;
        randomise_options(op, &options, sizeof options, &random);
        options.window = window_for_case(number);
        parity_note(" levels=%d", levels);
        parity_note_options(op, &options);

        pf_graph *graph = pf_graph_create();
        const pf_value from = pf_input_image(graph, "from", size.width, size.height, PF_GRAY8);
        const pf_value to = pf_input_image(graph, "to", size.width, size.height, PF_GRAY8);
        const pf_value starts = pf_input_points(graph, "points", CAPACITY);
        const pf_value ends = pf_flow(graph, pf_pyramid(graph, from, levels),
                                      pf_pyramid(graph, to, levels), starts, &options);
        pf_output(graph, "flow", ends);

        pf_image world = random_world(size, &random);
        parity_pair parity = parity_begin(graph, &random);
        for (int frame = 0; frame < 2; frame++) {
            const int count = frame == 0 ? CAPACITY : random_int(&random, 0, CAPACITY / 4);
            pf_point points[CAPACITY];
            fill_random_points(points, count, size, &random);
            pf_image images[2];
            images[0] = random_view(&world, &random);
            images[1] = random_view(&world, &random);
            const parity_inputs inputs = {images, points, (size_t)count};
            assert_int_equal(parity_frame(&parity, inputs), count);
            change_live_options(&parity, op, ends);
            image_free(&images[0]);
            image_free(&images[1]);
        }
        parity_end(&parity);
        image_free(&world);
    }
}

/* Mono, or stereo with no rig or one of three. The ports are "left", "mask" and "right". */
static pf_value add_random_tracker(pf_graph *graph, int number, extent size, test_random *random)
{
    static const int caps[] = {1, 2, 33, 100, 100, 300, 300, 1025, 2500};
    const pf_op *op = find_op("track");
    pf_track_options options;
    randomise_options(op, &options, sizeof options, random);
    options.detector = number % 3;
    options.max_features = random_item(random, caps);
    options.min_distance = random_distance(options.min_distance, random);
    options.levels = random_int(random, 1, PF_MAX_LEVELS);
    options.window = window_for_case(number);

    const pf_value left = pf_input_image(graph, "left", size.width, size.height, PF_GRAY8);
    const pf_value mask = pf_input_image(graph, "mask", size.width, size.height, PF_GRAY8);
    if (random_int(random, 0, 2) == 0)
        options.mask = mask;
    parity_note_options(op, &options);

    const pf_rig rigs[] = {parallel_rig(size.width, size.height),
                           skewed_rig(size.width, size.height, PF_LENS_PINHOLE),
                           skewed_rig(size.width, size.height, PF_LENS_EQUIDISTANT)};
    const size_t kind = (size_t)number % (COUNT_OF(rigs) + 2);
    parity_note(" kind=%zu", kind);
    if (kind == COUNT_OF(rigs) + 1)
        return pf_track(graph, left, &options);
    const pf_value right = pf_input_image(graph, "right", size.width, size.height, PF_GRAY8);
    const pf_rig *rig = kind < COUNT_OF(rigs) ? &rigs[kind] : NULL;
    return pf_track_stereo(graph, left, right, rig, &options);
}

TEST(track)
{
    size_t track_count = 0;
    for (int number = 0; number < test_repeats(56); number++) {
        test_random random;
        const extent size = begin_case(number, &random);
        pf_graph *graph = pf_graph_create();
        const pf_value tracks = add_random_tracker(graph, number, size, &random);
        output_tracks(graph, tracks);

        pf_image world = random_world(size, &random);
        parity_pair parity = parity_begin(graph, &random);
        for (int frame = 0; frame < 4; frame++) {
            pf_image images[3];
            images[0] = random_view(&world, &random);
            images[1] = random_mask(size, &random);
            images[2] = random_view(&world, &random);
            track_count += parity_frame(&parity, (parity_inputs){.images = images});
            if (frame == 1)
                change_live_options(&parity, find_op("track"), tracks);
            if (random_int(&random, 0, 9) == 0)
                parity_reset(&parity);
            for (size_t i = 0; i < COUNT_OF(images); i++)
                image_free(&images[i]);
        }
        parity_end(&parity);
        image_free(&world);
    }
    assert_true(track_count > 0);
}

TEST(stereo_front_end_run_after_run)
{
    enum {
        FRAME_COUNT = 4
    };
    const pf_rig rig = skewed_rig(480, 360, PF_LENS_PINHOLE);
    pf_image pairs[2 * FRAME_COUNT];
    for (int i = 0; i < FRAME_COUNT; i++)
        photograph_wall(&rig, (wall_pose){.depth = 2 + 0.1 * i, .shift = 0.03 * i}, &pairs[2 * i]);

    pf_graph *graph = pf_graph_create();
    output_tracks(graph, track_rectified(graph, &rig, NULL));
    assert_tracker_repeats(graph, pairs, FRAME_COUNT);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        image_free(&pairs[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PARITY_TEST(remap),      PARITY_TEST(rectify), PARITY_TEST(pyramid),
        PARITY_TEST(shi_tomasi), PARITY_TEST(harris),  PARITY_TEST(fast),
        PARITY_TEST(flow),       PARITY_TEST(track),   PARITY_TEST(stereo_front_end_run_after_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
