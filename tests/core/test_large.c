/* Large images with several frames in flight, which a GPU moves outside the frames' graphs. */
#include "fixture.h"

#include <string.h>

enum {
    LARGE_WIDTH = 2592,
    LARGE_HEIGHT = 1620, /* over 4 MiB each way, which takes the duplex kernels */
    IN_FLIGHT = 3,
    UNTOUCHED = 0xa5,
};

static pf_image pinned_image(pf_format format, size_t padding)
{
    pf_image image = {.width = LARGE_WIDTH, .height = LARGE_HEIGHT, .format = format};
    image.stride = image_row_size(&image) + padding;
    image.data = device_memory(PF_MEMORY_HOST, pf_image_size(&image));
    memset(image.data, UNTOUCHED, pf_image_size(&image));
    return image;
}

/* Buffers are freed after each round, and the next has other strides. Kernels move the rows that
 * are aligned, and copy engines the others. */
static void check_format(pf_format format)
{
    static const size_t paddings[] = {0, 6, 8, 32};
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "out", pf_input_image(graph, "in", LARGE_WIDTH, LARGE_HEIGHT, format));
    pf_pipeline *pipeline = compile_with(graph, in_flight(IN_FLIGHT, PF_WAIT_SPIN));

    for (size_t round = 0; round < COUNT_OF(paddings); round++) {
        pf_frame *frames[IN_FLIGHT];
        pf_image images[IN_FLIGHT][3];
        for (int i = 0; i < IN_FLIGHT; i++) {
            pf_image *in = &images[i][0];
            pf_image *out = &images[i][1];
            pf_image *expected = &images[i][2];
            *in = pinned_image(format, i == 1 ? 0 : paddings[round]);
            *out = pinned_image(format, i == 2 ? 0 : paddings[round]);
            *expected = pinned_image(format, out->stride - image_row_size(out));
            pf_image noise = image_noise(LARGE_WIDTH, LARGE_HEIGHT, format, round * IN_FLIGHT + i);
            image_copy(in, &noise);
            image_copy(expected, &noise);
            image_free(&noise);

            frames[i] = pf_acquire(pipeline);
            pf_frame_bind_image(frames[i], "in", in);
            pf_frame_bind_image(frames[i], "out", out);
            submit(frames[i]);
        }
        for (int i = 0; i < IN_FLIGHT; i++) {
            await(frames[i]);
            const size_t size = pf_image_size(&images[i][1]);
            assert_int_equal(memcmp(images[i][1].data, images[i][2].data, size), 0);
            pf_release(frames[i]);
            for (int k = 0; k < 3; k++)
                pf_device_free(test_device(), PF_MEMORY_HOST, images[i][k].data);
        }
    }

    /* No bus moves a megabyte in 5 us, so the stamps lie around the whole copy. */
    if (testing_gpu()) {
        assert_true(pf_ledger_row_find(pipeline, "copy in")->mean_span_us > 5);
        assert_true(pf_ledger_row_find(pipeline, "copy out")->mean_span_us > 5);
    }
    pf_pipeline_destroy(pipeline);
}

TEST(tight_and_padded_rows_arrive_whole_and_their_gaps_stay)
{
    check_format(PF_GRAY8);
}

TEST(so_do_planes_of_half_the_stride)
{
    check_format(PF_I420);
}

TEST(so_do_rows_that_the_pipeline_pads)
{
    check_format(PF_RGGB10P);
}

static pf_pipeline *compile_one_way(const char *port_on_device)
{
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "out", pf_input_image(graph, "in", LARGE_WIDTH, LARGE_HEIGHT, PF_GRAY8));
    pf_place(graph, port_on_device, PF_MEMORY_DEVICE);
    return compile_with(graph, in_flight(IN_FLIGHT, PF_WAIT_SPIN));
}

TEST(one_pipeline_uploads_and_another_downloads)
{
    pf_pipeline *uploads = compile_one_way("out");
    pf_pipeline *downloads = compile_one_way("in");
    for (int seed = 0; seed < 2 * IN_FLIGHT; seed++) {
        pf_image noise = image_noise(LARGE_WIDTH, LARGE_HEIGHT, PF_GRAY8, seed);
        pf_frame *up = pf_acquire(uploads);
        fill_input(up, "in", &noise);
        run(up);

        const pf_image on_device = image_output(up, "out");
        pf_frame *down = pf_acquire(downloads);
        pf_frame_bind_image(down, "in", &on_device);
        run(down);
        assert_images_equal(image_output(down, "out"), noise);
        pf_release(up);
        pf_release(down);
        image_free(&noise);
    }
    pf_pipeline_destroy(uploads);
    pf_pipeline_destroy(downloads);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tight_and_padded_rows_arrive_whole_and_their_gaps_stay),
        cmocka_unit_test(so_do_planes_of_half_the_stride),
        cmocka_unit_test(so_do_rows_that_the_pipeline_pads),
        cmocka_unit_test(one_pipeline_uploads_and_another_downloads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
