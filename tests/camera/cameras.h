/* Made-up cameras that behave like common real ones, and the real rigs. */
#ifndef TESTS_CAMERA_CAMERAS_H
#define TESTS_CAMERA_CAMERAS_H

#include "support/test.h"

#include <perframe/io.h>

static inline pf_camera barrel_camera(void)
{
    return (pf_camera){PF_LENS_PINHOLE, 752, 480, 4, 460, 458, 367, 248, {-0.28, 0.07, 2e-4, 2e-5}};
}

/* Its corners see past 180 degrees. */
static inline pf_camera fisheye_camera(void)
{
    return (pf_camera){
        PF_LENS_EQUIDISTANT, 512, 512, 4, 190, 191, 255, 257, {0.003, 0.0007, -0.002, 0.0002}};
}

static inline pf_camera mei_camera(void)
{
    return (pf_camera){PF_LENS_MEI, 752, 480, 5, 2140, 2130, 361, 248, {3.6, 1.2, 15, -8e-4, 7e-4}};
}

static inline pf_camera double_sphere_camera(void)
{
    return (pf_camera){PF_LENS_DOUBLE_SPHERE, 752, 480, 2, 350, 349, 366, 249, {-0.24, 0.57}};
}

/* Its corners see past 180 degrees too. */
static inline pf_camera extended_unified_camera(void)
{
    return (pf_camera){PF_LENS_EXTENDED_UNIFIED, 512, 512, 2, 191, 192, 255, 257, {0.62, 1.04}};
}

static inline pf_rig real_rig(const char *left, const char *right)
{
    const test_path files[2] = {test_data(left), test_data(right)};
    const char *paths[2] = {files[0].text, files[1].text};
    pf_calibration calibration;
    pf_error error;
    assert_ok(pf_calibration_read(paths, 2, NULL, &calibration, &error), error);
    return calibration.rig;
}

static inline pf_rig euroc_rig(void)
{
    return real_rig("vision/euroc_MH_01_easy/mav0/cam0/sensor.yaml",
                    "vision/euroc_MH_01_easy/mav0/cam1/sensor.yaml");
}

static inline pf_rig mynt_eye_rig(void)
{
    return real_rig("vision/fisheye/mynteye/left_sensor_fisheye.yaml",
                    "vision/fisheye/mynteye/right_sensor_fisheye.yaml");
}

#endif
