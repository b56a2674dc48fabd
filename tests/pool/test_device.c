/* The pool as a program meets it, through a CPU device. */
#include "support/synthetic.h"
#include "support/test.h"

#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WIDTH = 160,
    HEIGHT = 120,
    FRAME_COUNT = 12
};

static pf_device *open_cpu(int threads)
{
    pf_error error;
    pf_device_options options;
    pf_device_defaults(&options, sizeof options);
    options.threads = threads;
    options.simd = PF_SIMD_NONE;
    pf_device *device = pf_device_open_with("cpu", &options, &error);
    if (!device)
        test_fail("%s", error.message);
    return device;
}

static pf_pipeline *compile_tracker(pf_device *device, int window)
{
    pf_track_options options;
    pf_track_defaults(&options, sizeof options);
    options.window = window;
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "image", WIDTH, HEIGHT, PF_GRAY8);
    pf_output(graph, "tracks", pf_track(graph, image, &options));
    pf_pipeline *pipeline = pf_compile(graph, device, NULL, NULL);
    pf_graph_destroy(graph);
    return pipeline;
}

/* Sums the tracks' positions over a pan; 0 means a failure. It asserts nothing, so that other
 * threads and processes can call it. */
static double track_pan(pf_pipeline *pipeline)
{
    double sum = 0;
    bool is_ok = pipeline != NULL;
    for (int i = 0; is_ok && i < FRAME_COUNT; i++) {
        pf_image image = image_texture(WIDTH, HEIGHT, 1, 0.7 * i, 0.2 * i);
        pf_frame *frame = pf_acquire(pipeline);
        pf_frame_bind_image(frame, "image", &image);
        pf_list tracks;
        is_ok = pf_submit(frame, NULL) == PF_OK && pf_wait(frame, PF_FOREVER, NULL) == PF_OK &&
                pf_frame_list(frame, "tracks", &tracks, NULL) == PF_OK;
        for (size_t k = 0; is_ok && k < tracks.count; k++) {
            const pf_track_point *track = pf_list_at(tracks, k);
            sum += (double)track->x + track->y;
        }
        pf_release(frame);
        image_free(&image);
    }
    return is_ok ? sum : 0;
}

static int count_workers(void)
{
    glob_t names;
    assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    int count = 0;
    for (size_t i = 0; i < names.gl_pathc; i++) {
        FILE *file = fopen(names.gl_pathv[i], "r");
        if (!file)
            continue;
        char name[32];
        count += fgets(name, sizeof name, file) && strcmp(name, "perframe\n") == 0;
        fclose(file);
    }
    globfree(&names);
    return count;
}

/* A thread that was joined is still listed for a moment. */
static void assert_workers_end(void)
{
    for (int tries = 0; tries < 5000 && count_workers() > 0; tries++)
        usleep(1000);
    assert_int_equal(count_workers(), 0);
}

TEST(threads_live_from_the_first_compile_to_the_last_close)
{
    pf_device *device = open_cpu(5);
    assert_int_equal(count_workers(), 0);
    pf_pipeline *first = compile_tracker(device, 21);
    assert_int_equal(count_workers(), 4);
    pf_pipeline *second = compile_tracker(device, 21);
    pf_device_close(device);
    pf_pipeline_destroy(first);
    assert_int_equal(count_workers(), 4);
    assert_true(track_pan(second) > 0);
    pf_pipeline_destroy(second);
    assert_workers_end();
}

TEST(the_description_names_the_level_and_the_threads)
{
    pf_device *device = open_cpu(7);
    assert_int_equal(pf_device_threads(device), 7);
    assert_non_null(strstr(pf_device_description(device), ", plain C, 7 threads"));
    pf_device_close(device);
}

TEST(the_default_follows_the_affinity_mask)
{
    cpu_set_t before;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    pf_device *wide = open_cpu(0);

    cpu_set_t only_this;
    CPU_ZERO(&only_this);
    CPU_SET(sched_getcpu(), &only_this);
    assert_int_equal(sched_setaffinity(0, sizeof only_this, &only_this), 0);
    pf_device *narrow = open_cpu(0);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);

    assert_in_range(pf_device_threads(wide), 1, CPU_COUNT(&before));
    assert_int_equal(pf_device_threads(narrow), 1);
    pf_device_close(wide);
    pf_device_close(narrow);
}

typedef struct camera {
    pf_device *device;
    int window;
    double sum;
} camera;

static void *run_camera(void *argument)
{
    camera *self = argument;
    pf_pipeline *pipeline = compile_tracker(self->device, self->window);
    self->sum = track_pan(pipeline);
    pf_pipeline_destroy(pipeline);
    return NULL;
}

TEST(pipelines_on_several_threads_share_a_device)
{
    pf_device *shared = open_cpu(3);
    camera cameras[] = {{shared, 7, 0}, {shared, 11, 0}, {shared, 15, 0}, {shared, 21, 0}};
    pthread_t threads[COUNT_OF(cameras)];
    for (size_t i = 0; i < COUNT_OF(cameras); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, run_camera, &cameras[i]), 0);
    for (size_t i = 0; i < COUNT_OF(cameras); i++)
        pthread_join(threads[i], NULL);
    pf_device_close(shared);

    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        camera alone = {open_cpu(1), cameras[i].window, 0};
        run_camera(&alone);
        pf_device_close(alone.device);
        assert_true(alone.sum > 0);
        assert_near(cameras[i].sum, alone.sum, 0);
    }
}

/* As under Python's multiprocessing. */
TEST(a_forked_child_carries_on_without_the_workers)
{
    pf_device *device = open_cpu(3);
    pf_pipeline *pipeline = compile_tracker(device, 21);
    pf_device_close(device);
    const double expected = track_pan(pipeline);
    assert_true(expected > 0);
    pf_reset(pipeline);

    const pid_t child = fork();
    if (child == 0) {
        const bool is_same = track_pan(pipeline) == expected;
        pf_pipeline_destroy(pipeline);
        _exit(is_same ? 0 : 1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    pf_pipeline_destroy(pipeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_live_from_the_first_compile_to_the_last_close),
        cmocka_unit_test(the_description_names_the_level_and_the_threads),
        cmocka_unit_test(the_default_follows_the_affinity_mask),
        cmocka_unit_test(pipelines_on_several_threads_share_a_device),
        cmocka_unit_test(a_forked_child_carries_on_without_the_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
