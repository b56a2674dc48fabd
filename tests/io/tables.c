/* What a column, a list of spots or a shading grid must not pass over in silence. */
#include "scratch.h"

#include <perframe/hologram_io.h>
#include <perframe/isp_io.h>

#include <stdlib.h>

static pf_error column_error(const char *text)
{
    write_text("a", text);
    pf_image numbers;
    pf_error error = {0};
    pf_column_read("a", &numbers, &error);
    pf_image_free(&numbers);
    return error;
}

TEST(a_mistyped_first_number_is_no_title)
{
    const char *const slips[] = {"O.5\n1\n", "l2\n1\n", "O\n1\n", "x12\n1\n", "O,7\n1,8\n"};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        const pf_error error = column_error(slips[i]);
        assert_error(&error, PF_ERROR_INPUT, "a: line 1: \"");
        assert_error(&error, PF_ERROR_INPUT, "may be a title or a mistyped number");
    }
    const pf_error error = column_error("N/A\n1\n");
    assert_error(&error, PF_ERROR_INPUT, "a: line 1: the value is \"N/A\"");
}

TEST(titles_and_spare_separators_are_passed_over)
{
    const char *const texts[] = {"0, 7.0\n",       "7.0,\n# end\n", "I\n7\n",
                                 "LUT 532nm\n7\n", "# V1\n7\n",     "level,gray\n0,7\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        write_text("a", texts[i]);
        pf_image numbers;
        pf_error error;
        assert_ok(pf_column_read("a", &numbers, &error), error);
        assert_int_equal(numbers.width, 1);
        assert_near(*(const float *)numbers.data, 7, 0);
        pf_image_free(&numbers);
    }
}

/* Short decimals are read without strtod. */
TEST(numbers_of_any_length_are_rounded_as_the_c_library_does)
{
    const char *const texts[] = {"0.1",
                                 "-0",
                                 "7.",
                                 "-.5",
                                 "+2",
                                 "1e2",
                                 "0.00000000000001",
                                 "199.999992370605",
                                 "199.999992370606",
                                 "-199.99999237060546876",
                                 "0.100000000000000000000000001"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char text[64];
        snprintf(text, sizeof text, "x,y\n0,%s\n", texts[i]);
        write_text("a", text);
        pf_error error;
        pf_spot_file *spots = pf_spot_file_read("a", 512, 512, &error);
        assert_non_null(spots);
        pf_spot spot;
        pf_spot_file_frame(spots, 0, &spot);
        const float expected = (float)strtod(texts[i], NULL);
        assert_memory_equal(&spot.y, &expected, sizeof expected);
        pf_spot_file_destroy(spots);
    }

    const char *const slips[] = {"0\n-\n", "0\n.\n", "0\n1.2.3\n", "0\n1-2\n", "0\n--1\n"};
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        const pf_error error = column_error(slips[i]);
        assert_error(&error, PF_ERROR_INPUT, "which is not a finite number");
    }
}

TEST(a_spot_cannot_round_to_the_edge)
{
    write_text("a", "x,y\n255.999999999,0\n");
    pf_error error = {0};
    pf_spot_file_read("a", 512, 512, &error);
    assert_error(&error, PF_ERROR_INPUT, "a: line 2: x is 255.999999999, outside");
}

static pf_error shading_error(const char *version, const char *gain)
{
    char text[256];
    snprintf(text, sizeof text,
             "{\"format_version\": %s, \"red\": [[%s, 1], [1, 1]], \"green\": [[1, 1], [1, 1]], "
             "\"blue\": [[1, 1], [1, 1]]}",
             version, gain);
    write_text("a", text);
    pf_image grid;
    pf_error error = {0};
    pf_shading_read("a", &grid, &error);
    pf_image_free(&grid);
    return error;
}

TEST(a_grid_may_state_its_version)
{
    pf_error error = shading_error("1", "2");
    assert_ok(error.status, error);
    error = shading_error("2", "2");
    assert_error(&error, PF_ERROR_INPUT, "a: its format is version 2");
    error = shading_error("\"2\"", "2");
    assert_error(&error, PF_ERROR_INPUT, "a: format_version: must be a number");
}

TEST(a_gain_cannot_round_to_zero)
{
    const pf_error error = shading_error("1", "1e-50");
    assert_error(&error, PF_ERROR_INPUT, "a: red[0][0]: must be a number above 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_mistyped_first_number_is_no_title),
        scratch_test(titles_and_spare_separators_are_passed_over),
        scratch_test(numbers_of_any_length_are_rounded_as_the_c_library_does),
        scratch_test(a_spot_cannot_round_to_the_edge),
        scratch_test(a_grid_may_state_its_version),
        scratch_test(a_gain_cannot_round_to_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
