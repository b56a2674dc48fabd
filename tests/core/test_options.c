/* Option structs: their ranges, their older sizes, and setting them from text. */
#include "fixture.h"
#include "support/guard.h"

#include <math.h>
#include <string.h>

/* What compiling a detector with these options says; PF_OK if nothing. */
static pf_error compile_detector(const pf_detect_options *options,
                                 const pf_compile_options *compiling)
{
    pf_graph *graph = pf_graph_create();
    pf_output(graph, "corners", pf_detect(graph, gray_input(graph, "in"), options));
    pf_error error = {0};
    pf_pipeline_destroy(pf_compile(graph, test_cpu(), compiling, &error));
    pf_graph_destroy(graph);
    return error;
}

static void assert_refused(const pf_detect_options *options, const pf_compile_options *compiling,
                           const char *words)
{
    const pf_error error = compile_detector(options, compiling);
    assert_error(error, PF_ERROR_ARGUMENT, words);
}

static pf_detect_options detect_defaults(void)
{
    pf_detect_options options;
    pf_detect_defaults(&options, sizeof options);
    return options;
}

TEST(every_operation_describes_its_options)
{
    assert_non_null(pf_op_at(0));
    assert_null(pf_op_find("no such thing"));
    const pf_op *op;
    for (size_t i = 0; (op = pf_op_at(i)); i++) {
        assert_ptr_equal(pf_op_find(pf_op_name(op)), op);
        assert_true(strlen(pf_op_help(op)) > 0);
        const pf_option *option;
        for (size_t k = 0; (option = pf_op_option_at(op, k)); k++) {
            assert_true(strlen(option->help) > 0);
            if (option->type == PF_OPTION_INT || option->type == PF_OPTION_FLOAT)
                assert_true(option->min <= option->default_value &&
                            option->default_value <= option->max);
        }
    }
}

TEST(a_bad_field_is_reported_with_its_value_and_range)
{
    pf_detect_options options = detect_defaults();
    options.threshold = 256;
    assert_refused(&options, NULL,
                   "detect: threshold is 256, but must be a whole number from 0 to 255");

    options = detect_defaults();
    options.quality = 1.5f;
    assert_refused(&options, NULL, "detect: quality is 1.5, but must be a number from 0 to 1");
    options.quality = NAN;
    assert_refused(&options, NULL, "detect: quality is nan");

    options = detect_defaults();
    options.detector = -1;
    assert_refused(&options, NULL, "detect: detector is -1, but must be one of");
}

TEST(the_ends_of_a_range_are_allowed)
{
    pf_detect_options options = detect_defaults();
    options.threshold = 255;
    options.quality = 0;
    options.harris_k = 0.25f;
    const pf_compile_options compiling = in_flight(16, PF_WAIT_BLOCK);
    const pf_error error = compile_detector(&options, &compiling);
    assert_ok(error.status, error);
}

TEST(compile_and_device_options_are_checked_too)
{
    pf_compile_options compiling = in_flight(0, PF_WAIT_SPIN);
    assert_refused(NULL, &compiling, "compile: frames_in_flight is 0");
    compiling = in_flight(17, PF_WAIT_SPIN);
    assert_refused(NULL, &compiling, "compile: frames_in_flight is 17");
    compiling = in_flight(1, (pf_wait_mode)2);
    assert_refused(NULL, &compiling, "compile: wait is 2, but must be one of spin, block");

    pf_device_options opening;
    pf_device_defaults(&opening, sizeof opening);
    opening.threads = -1;
    pf_error error = {0};
    assert_null(pf_device_open_with("cpu", &opening, &error));
    assert_error(error, PF_ERROR_ARGUMENT, "device: threads is -1");
}

TEST(structs_that_were_never_filled_or_are_too_new_are_refused)
{
    pf_detect_options options = {0};
    assert_refused(&options, NULL, "fill them with their defaults function");
    options = detect_defaults();
    options.size += 4;
    assert_refused(&options, NULL, "headers no newer than the library");
}

/* The struct of a release that ended after max_features. */
typedef struct old_detect_options {
    uint32_t size;
    int32_t detector;
    int32_t max_features;
} old_detect_options;

TEST(an_older_struct_is_neither_read_nor_written_past_its_end)
{
    guarded_buffer buffer = guarded_alloc(sizeof(old_detect_options), GUARD_AFTER);
    void *old = buffer.data;
    pf_detect_defaults(old, sizeof(old_detect_options));
    ((old_detect_options *)old)->max_features = 7;
    pf_detect_options current = detect_defaults();
    current.max_features = 7;

    pf_error error = {0};
    assert_fails(pf_op_parse_option(pf_op_find("detect"), old, "quality", "0.5", &error), error,
                 PF_ERROR_ARGUMENT, "quality");

    pf_graph *graph = pf_graph_create();
    const pf_value image = gray_input(graph, "in");
    pf_output(graph, "old", pf_detect(graph, image, old));
    pf_output(graph, "current", pf_detect(graph, image, &current));
    guarded_free(&buffer);

    pf_pipeline *pipeline = compile(graph);
    pf_image noise = image_noise(WIDTH, HEIGHT, PF_GRAY8, 1);
    pf_frame *frame = pf_acquire(pipeline);
    fill_input(frame, "in", &noise);
    run(frame);
    const pf_list corners = list_output(frame, "old");
    assert_int_equal(corners.count, 7);
    assert_memory_equal(corners.items, list_output(frame, "current").items, 7 * corners.stride);
    image_free(&noise);
    pf_pipeline_destroy(pipeline);
}

TEST(text_sets_numbers_and_choices)
{
    const pf_op *op = pf_op_find("detect");
    pf_detect_options options = detect_defaults();
    pf_error error;
    assert_ok(pf_op_parse_option(op, &options, "max_features", "250", &error), error);
    assert_ok(pf_op_parse_option(op, &options, "quality", "2.5e-1", &error), error);
    assert_ok(pf_op_parse_option(op, &options, "detector", "fast", &error), error);
    assert_int_equal(options.max_features, 250);
    assert_near(options.quality, 0.25, 0);
    assert_int_equal(options.detector, PF_FAST);
}

TEST(bad_text_is_quoted_and_changes_nothing)
{
    static const struct {
        const char *name;
        const char *text;
        const char *message;
    } cases[] = {
        {"threshold", "", "threshold is \"\""},
        {"threshold", "12px", "threshold is \"12px\""},
        {"threshold", "1.5", "must be a whole number"},
        {"threshold", "4294967306", "from 0 to 255"},
        {"quality", "0,5", "quality is \"0,5\""},
        {"quality", "nan", "quality is \"nan\""},
        {"quality", "1e300", "quality is \"1e300\""},
        {"detector", "sift", "harris, fast"},
        {"detector", "1", "must be one of"},
        {"mask", "1", "mask cannot be set from text"},
        {"colour", "red", "detect: there is no option \"colour\""},
    };
    const pf_op *op = pf_op_find("detect");
    const pf_detect_options defaults = detect_defaults();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pf_detect_options options = defaults;
        pf_error error = {0};
        assert_fails(pf_op_parse_option(op, &options, cases[i].name, cases[i].text, &error), error,
                     PF_ERROR_ARGUMENT, cases[i].message);
        assert_memory_equal(&options, &defaults, sizeof options);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_describes_its_options),
        cmocka_unit_test(a_bad_field_is_reported_with_its_value_and_range),
        cmocka_unit_test(the_ends_of_a_range_are_allowed),
        cmocka_unit_test(compile_and_device_options_are_checked_too),
        cmocka_unit_test(structs_that_were_never_filled_or_are_too_new_are_refused),
        cmocka_unit_test(an_older_struct_is_neither_read_nor_written_past_its_end),
        cmocka_unit_test(text_sets_numbers_and_choices),
        cmocka_unit_test(bad_text_is_quoted_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
