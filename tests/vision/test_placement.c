/* Where new tracks start: shared out over a grid, and between pixels. */
#include "tracker.h"

#include <math.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    COLUMNS = 4,
    ROWS = 3,
    CELL_SIDE = WIDTH / COLUMNS,
    SHARE = 6,
    TRACKS = COLUMNS * ROWS * SHARE
};

/* The grid ------------------------------------------------------------------------------------- */

static test_tracker open_gridded(int columns, int rows)
{
    pf_track_options options = options_for_tracks(TRACKS);
    options.grid_columns = columns;
    options.grid_rows = rows;
    return tracker_open_mono(WIDTH, HEIGHT, &options);
}

/* The strongest corners are all in its left half. */
static pf_image half_faint(double shift)
{
    const pf_image image = image_texture(WIDTH, HEIGHT, 1, shift, 0);
    const pf_image right = image_crop(&image, (test_rect){WIDTH / 2, 0, WIDTH / 2, HEIGHT});
    image_expose(&right, 0.4, 77);
    return image;
}

static int cell_of(const pf_track_point *track)
{
    return (int)lrintf(track->y) / CELL_SIDE * COLUMNS + (int)lrintf(track->x) / CELL_SIDE;
}

static int count_in_cell(track_list tracks, int cell)
{
    int count = 0;
    for (size_t i = 0; i < tracks.count; i++)
        count += cell_of(&tracks.items[i]) == cell;
    return count;
}

TEST(a_grid_gives_faint_cells_their_share)
{
    test_tracker plain = open_gridded(1, 1);
    tracker_show(&plain, half_faint(0));
    assert_int_equal(count_in_cell(plain.tracks, COLUMNS - 1), 0);
    tracker_close(&plain);

    test_tracker gridded = open_gridded(COLUMNS, ROWS);
    tracker_show(&gridded, half_faint(0));
    for (int cell = 0; cell < COLUMNS * ROWS; cell++)
        assert_int_equal(count_in_cell(gridded.tracks, cell), SHARE);
    tracker_close(&gridded);
}

TEST(a_cell_may_keep_more_than_its_share_but_then_starts_no_track)
{
    test_tracker tracker = open_gridded(COLUMNS, ROWS);
    int refills = 0;
    int crowded_cells = 0;
    for (int frame = 0; frame < 8; frame++) {
        tracker_show(&tracker, image_texture(WIDTH, HEIGHT, 1, 7.0 * frame, 0));
        assert_int_equal(tracker.tracks.count, TRACKS);
        for (size_t i = count_survivors(&tracker); i < tracker.tracks.count; i++) {
            assert_in_range(count_in_cell(tracker.tracks, cell_of(&tracker.tracks.items[i])), 1,
                            SHARE);
            refills += frame > 0;
        }
        for (int cell = 0; cell < COLUMNS * ROWS; cell++)
            crowded_cells += count_in_cell(tracker.tracks, cell) > SHARE;
    }
    assert_true(refills > 5 && crowded_cells > 5);
    tracker_close(&tracker);
}

TEST(a_grid_without_cells_is_refused)
{
    pf_track_options options = options_for_tracks(TRACKS);
    options.grid_rows = 0;
    pf_graph *graph = pf_graph_create();
    const pf_value image = pf_input_image(graph, "left", WIDTH, HEIGHT, PF_GRAY8);
    output_tracks(graph, pf_track(graph, image, &options));
    assert_refused(graph, "grid_rows");
}

/* Between pixels ------------------------------------------------------------------------------- */

static const double square = 27.3;
static const double tilt = 0.2;

/* Along the board's own axes, on which corners lie at the multiples of `square`. */
static pf_point board_position(double x, double y)
{
    return (pf_point){(float)(cos(tilt) * x + sin(tilt) * y),
                      (float)(cos(tilt) * y - sin(tilt) * x)};
}

/* From -1 to 1, with edges as soft as a good lens leaves them. */
static double stripes(double position)
{
    const double radians_per_pixel = acos(-1) / square;
    return tanh(sin(position * radians_per_pixel) / radians_per_pixel);
}

static pf_image tilted_checkerboard(void)
{
    const pf_image image = image_new(WIDTH, HEIGHT, PF_GRAY8);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const pf_point place = board_position(x, y);
            *image_at(&image, x, y) =
                (uint8_t)lrint(128 + 100 * stripes(place.x) * stripes(place.y));
        }
    }
    return image;
}

/* The mean distance of the corners from the board's, leaving out those at the image's edge. */
static double mean_corner_error(pf_list corners)
{
    const float margin = 8;
    double sum = 0;
    int count = 0;
    for (size_t i = 0; i < corners.count; i++) {
        const pf_point *corner = pf_list_at(corners, i);
        if (corner->x < margin || corner->x > WIDTH - margin || corner->y < margin ||
            corner->y > HEIGHT - margin)
            continue;
        const pf_point place = board_position(corner->x, corner->y);
        sum += hypot(remainder(place.x, square), remainder(place.y, square));
        count++;
    }
    assert_true(count > 70);
    return sum / count;
}

static void assert_corner_errors(int subpixel, double least, double most)
{
    pf_detect_options detection;
    pf_detect_defaults(&detection, sizeof detection);
    detection.subpixel = subpixel;
    pf_track_options tracking = options_for_tracks(detection.max_features);
    tracking.subpixel = subpixel;

    pf_image board = tilted_checkerboard();
    pf_graph *graph = pf_graph_create();
    const pf_value image = input_like(graph, "image", &board);
    pf_output(graph, "corners", pf_detect(graph, image, &detection));
    pf_output(graph, "tracks", pf_track(graph, image, &tracking));
    pf_pipeline *pipeline = compile_once(graph);
    pf_frame *frame = run_on_image(pipeline, &board);

    const double error = mean_corner_error(output_list(frame, "corners"));
    print_message("subpixel %d: mean error %.3f px\n", subpixel, error);
    assert_true(error >= least && error <= most);
    assert_near(mean_corner_error(output_list(frame, "tracks")), error, 1e-9);
    pf_release(frame);
    pf_pipeline_destroy(pipeline);
    image_free(&board);
}

TEST(subpixel_puts_corners_and_new_tracks_on_those_of_a_checkerboard)
{
    assert_corner_errors(0, 0.3, 2);
    assert_corner_errors(1, 0, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_gives_faint_cells_their_share),
        cmocka_unit_test(a_cell_may_keep_more_than_its_share_but_then_starts_no_track),
        cmocka_unit_test(a_grid_without_cells_is_refused),
        cmocka_unit_test(subpixel_puts_corners_and_new_tracks_on_those_of_a_checkerboard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
