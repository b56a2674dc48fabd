/* Compiled twice: in double, and in float as the tracker uses it. */
#include "cameras.h"

#include "camera/lens_math.h"

#include <string.h>

#define ROUND_TRIP_PX 0.001

/* Every term of OpenCV's model is in use. */
static pf_camera tilted_camera(void)
{
    return (pf_camera){
        .lens = PF_LENS_PINHOLE,
        .width = 640,
        .height = 480,
        .coefficient_count = 14,
        .fx = 500,
        .fy = 510,
        .cx = 320,
        .cy = 240,
        .distortion = {-0.2, 0.05, 0.001, -0.002, 0.01, 0.02, 0.01, 0.003, 0.002, -0.001, 0.003,
                       0.0005, 0.03, -0.05},
    };
}

/* Large terms that nearly cancel, as an over-fitted calibration has. */
static pf_camera rational_camera(void)
{
    return (pf_camera){
        .lens = PF_LENS_PINHOLE,
        .width = 1280,
        .height = 720,
        .coefficient_count = 8,
        .fx = 870,
        .fy = 850,
        .cx = 644,
        .cy = 370,
        .distortion = {7.5, 35, -0.001, 0.0004, 120, 7.7, 33, 125},
    };
}

static pf_lens_model model_of(pf_camera camera)
{
    pf_lens_model model;
    pf_lens_prepare(&camera, &model);
    return model;
}

static bool project(const pf_lens_model *model, double x, double y, double z, pf_real pixel[2])
{
    const pf_real point[3] = {(pf_real)x, (pf_real)y, (pf_real)z};
    return pf_lens_project(model, point, pixel);
}

static bool unproject(const pf_lens_model *model, double x, double y, pf_real bearing[3])
{
    const pf_real pixel[2] = {(pf_real)x, (pf_real)y};
    return pf_lens_unproject(model, pixel, bearing);
}

static void assert_round_trip(const pf_lens_model *model, double x, double y)
{
    pf_real bearing[3];
    pf_real pixel[2];
    if (!unproject(model, x, y, bearing) || !pf_lens_project(model, bearing, pixel))
        test_fail("(%g, %g) is refused", x, y);
    assert_near(hypot(hypot(bearing[0], bearing[1]), bearing[2]), 1, 4 * PF_REAL_EPSILON);
    assert_near(hypot(pixel[0] - x, pixel[1] - y), 0, ROUND_TRIP_PX);
}

/* The grid takes in the image's corners. */
static void assert_image_round_trips(pf_camera camera)
{
    const int steps = 200;
    const pf_lens_model model = model_of(camera);
    for (int row = 0; row <= steps; row++) {
        for (int column = 0; column <= steps; column++)
            assert_round_trip(&model, (camera.width - 1.0) * column / steps,
                              (camera.height - 1.0) * row / steps);
    }
}

TEST(trigonometry_agrees_with_libm)
{
    for (int i = -20000; i <= 20000; i++) {
        const pf_real angle = (pf_real)(M_PI * i / 20000);
        const pf_sine_cosine turn = pf_real_sincos(angle);
        assert_near(turn.sine, sin(angle), 2 * PF_REAL_EPSILON);
        assert_near(turn.cosine, cos(angle), 2 * PF_REAL_EPSILON);

        const double expected = atan2(turn.sine, turn.cosine);
        assert_near(pf_real_atan2(turn.sine, turn.cosine), expected,
                    3 * PF_REAL_EPSILON * fabs(expected));
    }
}

/* The pixels are from cv2.projectPoints and cv2.fisheye.projectPoints. */
TEST(projection_agrees_with_opencv)
{
    const struct {
        pf_camera camera;
        double point[3];
        double pixel[2];
    } cases[] = {
        {tilted_camera(), {0.3, -0.2, 1}, {467.04818899966415, 140.57841269989137}},
        {tilted_camera(), {-1.1, 0.9, 2}, {73.96346920549848, 445.7649013332533}},
        {fisheye_camera(), {0.3, -0.2, 1}, {309.72642216188603, 220.3236960248413}},
        {fisheye_camera(), {-1.1, 0.9, 2}, {164.0437952656315, 331.81039040113853}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pf_lens_model model = model_of(cases[i].camera);
        const double *point = cases[i].point;
        pf_real pixel[2] = {0};
        assert_true(project(&model, point[0], point[1], point[2], pixel));
        assert_near(pixel[0], cases[i].pixel[0], 2000 * PF_REAL_EPSILON);
        assert_near(pixel[1], cases[i].pixel[1], 2000 * PF_REAL_EPSILON);
    }
}

TEST(every_pixel_round_trips)
{
    assert_image_round_trips(barrel_camera());
    assert_image_round_trips(tilted_camera());
    assert_image_round_trips(rational_camera());
    assert_image_round_trips(fisheye_camera());
    assert_image_round_trips(mei_camera());
    assert_image_round_trips(double_sphere_camera());
    assert_image_round_trips(extended_unified_camera());
}

TEST(every_pixel_of_euroc_round_trips)
{
    const pf_rig rig = euroc_rig();
    assert_image_round_trips(rig.left);
    assert_image_round_trips(rig.right);
}

TEST(every_pixel_of_a_real_fisheye_round_trips)
{
    const pf_rig rig = mynt_eye_rig();
    assert_image_round_trips(rig.left);
    assert_image_round_trips(rig.right);
}

/* Walks out along 36 spokes, to the fold or to the edge of the image. */
static void assert_round_trips_up_to_the_fold(const pf_camera *camera)
{
    const pf_lens_model model = model_of(*camera);
    const double fold = pf_camera_max_angle(camera);
    for (int spoke = 0; spoke < 36; spoke++) {
        const double heading = spoke * M_PI / 18;
        for (int step = 0; step < 500; step++) {
            const double angle = fold * step / 500;
            pf_real pixel[2] = {0};
            assert_true(project(&model, sin(angle) * cos(heading), sin(angle) * sin(heading),
                                cos(angle), pixel));
            if (pixel[0] < 0 || pixel[0] > camera->width || pixel[1] < 0 ||
                pixel[1] > camera->height)
                break;
            assert_round_trip(&model, pixel[0], pixel[1]);
        }
    }
}

TEST(real_lenses_of_every_model_round_trip_up_to_their_folds)
{
    const char *const files[] = {
        "vision/calib/opencv_xml/intrinsics.xml",
        "vision/calib/ros_rational_mislabelled/left.yaml",
        "vision/calib/ros_equidistant/left.yaml",
        "vision/calib/kitti/calib_cam_to_cam.txt",
        "vision/calib/vins/cam0_mei.yaml",
        "vision/calib/basalt/euroc_ds_calib.json",
        "vision/calib/basalt/tumvi_512_eucm_calib.json",
    };
    pf_calibration_options options;
    pf_calibration_defaults(&options, sizeof options);
    options.width = 640;
    options.height = 480;
    options.chosen_count = 1;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const test_path file = test_data(files[i]);
        const char *path = file.text;
        pf_calibration calibration;
        pf_error error;
        assert_ok(pf_calibration_read(&path, 1, &options, &calibration, &error), error);
        assert_round_trips_up_to_the_fold(&calibration.rig.left);
    }
}

TEST(a_fisheye_sees_behind_itself)
{
    const pf_lens_model model = model_of(fisheye_camera());
    pf_real bearing[3] = {0};
    assert_true(unproject(&model, 0, 0, bearing));
    assert_true(bearing[2] < -0.3);

    pf_real pixel[2];
    assert_false(project(&model, 0, 0, -1, pixel));
}

/* t - t^3 / 3 peaks at t = 1, with the value 2/3. */
TEST(a_lens_holds_up_to_its_fold_and_no_further)
{
    for (int lens = PF_LENS_PINHOLE; lens <= PF_LENS_EQUIDISTANT; lens++) {
        const pf_lens_model model =
            model_of((pf_camera){lens, 640, 480, 4, 300, 300, 0, 0, {-1.0 / 3}});
        const double edge = lens == PF_LENS_PINHOLE ? 1 : tan(1);
        pf_real result[3];
        assert_true(project(&model, 0.9999 * edge, 0, 1, result));
        assert_false(project(&model, 1.0001 * edge, 0, 1, result));
        assert_round_trip(&model, 0.6 * 199.999, 0.8 * 199.999);
        assert_false(unproject(&model, 0.6 * 200.01, 0.8 * 200.01, result));
    }
}

TEST(a_unified_lens_holds_up_to_its_fold_and_no_further)
{
    const struct {
        pf_lens lens;
        double coefficients[2];
        double degrees;
        double radius;
    } folds[] = {
        /* sin t / (cos t + 2) peaks where cos t = -1/2. */
        {PF_LENS_MEI, {2, 0}, 120, 1 / sqrt(3)},
        /* tan(t / 2) reaches 1, where r - r^3 / 3 peaks. */
        {PF_LENS_MEI, {1, -1.0 / 3}, 90, 2.0 / 3},
        /* The blend peaks at 120 degrees, which the shift brings down to 90. */
        {PF_LENS_DOUBLE_SPHERE, {-1 / sqrt(3), 2.0 / 3}, 90, sqrt(3)},
        {PF_LENS_EXTENDED_UNIFIED, {2.0 / 3, 3}, 135, 1},
    };
    for (size_t i = 0; i < COUNT_OF(folds); i++) {
        const double *k = folds[i].coefficients;
        const pf_camera camera = {
            (int32_t)folds[i].lens, 640, 480, 2, 300, 300, 0, 0, {k[0], k[1]}};
        const pf_lens_model model = model_of(camera);
        const double angle = folds[i].degrees * M_PI / 180;
        const double edge = 300 * folds[i].radius;
        assert_near(pf_camera_max_angle(&camera), angle, 1e-12);

        pf_real result[3];
        assert_true(project(&model, sin(angle - 1e-4), 0, cos(angle - 1e-4), result));
        for (int step = 0; step < 100; step++) {
            const double beyond = angle + 1e-4 + (M_PI - angle) * step / 100;
            assert_false(project(&model, sin(beyond), 0, cos(beyond), result));
            assert_false(unproject(&model, 0, edge + 0.01 + 10 * step, result));
            assert_round_trip(&model, 0.6 * (edge - 0.001 - step), 0.8 * (edge - 0.001 - step));
        }
    }
}

TEST(a_unified_lens_has_ranges)
{
    pf_camera cameras[] = {mei_camera(), double_sphere_camera(), extended_unified_camera()};
    const char *const causes[] = {"xi is -2", "alpha is -2", "beta is -2"};
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        pf_error error;
        assert_ok(pf_camera_check(&cameras[i], &error), error);
        cameras[i].distortion[i == 0 ? 0 : 1] = -2;
        assert_int_equal(pf_camera_check(&cameras[i], &error), PF_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, causes[i]));
    }
}

/* The slope is (1 - s)(1 - s / 1.001), which is negative only for s from 1 to 1.001. */
TEST(a_narrow_dip_is_a_fold)
{
    pf_camera camera = barrel_camera();
    camera.distortion[0] = -(1 + 1 / 1.001) / 3;
    camera.distortion[1] = 1 / 1.001 / 5;
    assert_near(model_of(camera).fold_squared, 1, 1e-6);
}

/* r / (1 - r^2) has a pole at r = 1, and comes back from the other side. */
TEST(a_pole_is_a_fold)
{
    const pf_lens_model model =
        model_of((pf_camera){PF_LENS_PINHOLE, 640, 480, 8, 300, 300, 0, 0, {[5] = -1}});
    pf_real pixel[2] = {0};
    pf_real bearing[3] = {0};
    assert_false(project(&model, 3, 0, 1, pixel));
    for (int i = 1; i < 1000; i++) {
        assert_true(project(&model, i / 1000.0, 0, 1, pixel));
        assert_true(pf_lens_unproject(&model, pixel, bearing));
        assert_near(bearing[0] / bearing[2], i / 1000.0, 1e-6);
    }
}

TEST(the_axis_meets_the_principal_point)
{
    const pf_camera cameras[] = {barrel_camera(),        tilted_camera(),
                                 fisheye_camera(),       mei_camera(),
                                 double_sphere_camera(), extended_unified_camera()};
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        const pf_lens_model model = model_of(cameras[i]);
        pf_real result[3] = {0};
        assert_true(project(&model, 0, 0, 5, result));
        assert_true(result[0] == cameras[i].cx && result[1] == cameras[i].cy);
        assert_true(unproject(&model, cameras[i].cx, cameras[i].cy, result));
        assert_true(result[0] == 0 && result[1] == 0 && result[2] == 1);
    }
}

TEST(distance_does_not_matter)
{
    const pf_camera cameras[] = {barrel_camera(), fisheye_camera(), mei_camera(),
                                 double_sphere_camera(), extended_unified_camera()};
    const double scales[] = {1e-30, 1e30};
    for (size_t i = 0; i < COUNT_OF(cameras) * COUNT_OF(scales); i++) {
        const pf_lens_model model = model_of(cameras[i / 2]);
        const double scale = scales[i % 2];
        pf_real expected[2] = {0};
        pf_real pixel[2] = {0};
        assert_true(project(&model, 1, -2, 4, expected));
        assert_true(project(&model, scale, -2 * scale, 4 * scale, pixel));
        assert_near(pixel[0], expected[0], ROUND_TRIP_PX);
        assert_near(pixel[1], expected[1], ROUND_TRIP_PX);
    }
}

TEST(wild_numbers_are_refused)
{
    const pf_camera cameras[] = {barrel_camera(),        tilted_camera(),
                                 fisheye_camera(),       mei_camera(),
                                 double_sphere_camera(), extended_unified_camera()};
    const double wild[] = {NAN, INFINITY, -INFINITY};
    pf_real result[3];
    for (size_t i = 0; i < COUNT_OF(cameras); i++) {
        const pf_lens_model model = model_of(cameras[i]);
        for (size_t j = 0; j < COUNT_OF(wild); j++) {
            assert_false(project(&model, wild[j], 0, 1, result));
            assert_false(project(&model, 0, wild[j], 1, result));
            assert_false(project(&model, 1, 0, wild[j], result));
            assert_false(unproject(&model, wild[j], 0, result));
            assert_false(unproject(&model, 0, wild[j], result));
        }
        assert_false(project(&model, 0, 0, 0, result));
        assert_false(unproject(&model, 1e30, 1e30, result));
    }

    const pf_lens_model pinhole = model_of(barrel_camera());
    assert_false(project(&pinhole, 0.1, 0.1, -1, result));
    assert_false(project(&pinhole, 0.1, 0.1, 0, result));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trigonometry_agrees_with_libm),
        cmocka_unit_test(projection_agrees_with_opencv),
        cmocka_unit_test(every_pixel_round_trips),
        cmocka_unit_test(every_pixel_of_euroc_round_trips),
        cmocka_unit_test(every_pixel_of_a_real_fisheye_round_trips),
        cmocka_unit_test(real_lenses_of_every_model_round_trip_up_to_their_folds),
        cmocka_unit_test(a_fisheye_sees_behind_itself),
        cmocka_unit_test(a_lens_holds_up_to_its_fold_and_no_further),
        cmocka_unit_test(a_unified_lens_holds_up_to_its_fold_and_no_further),
        cmocka_unit_test(a_unified_lens_has_ranges),
        cmocka_unit_test(a_narrow_dip_is_a_fold),
        cmocka_unit_test(a_pole_is_a_fold),
        cmocka_unit_test(the_axis_meets_the_principal_point),
        cmocka_unit_test(distance_does_not_matter),
        cmocka_unit_test(wild_numbers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
