/* The calibration files that a command is given, and the flags that settle what they leave open. */
#ifndef CLI_CALIBRATION_H
#define CLI_CALIBRATION_H

#include "arguments.h"

#include <perframe/io.h>

typedef struct calibration_request {
    word_list files;
    const char *size;
    const char *model;
    const char *cameras;
    bool is_rectified;
} calibration_request;

// clang-format off
#define CALIBRATION_FLAGS(request)                                                                 \
    {"size", .value = "WxH", .text = &(request)->size,                                             \
     .help = "the image size, for a calibration that states none"},                                \
    {"model", .value = "NAME", .text = &(request)->model,                                          \
     .help = "the lens model, in place of the calibration's: pinhole, equidistant, mei, "          \
             "double-sphere or extended-unified"},                                                 \
    {"cameras", .value = "A,B", .text = &(request)->cameras,                                       \
     .help = "which of the calibration's cameras are left and right, counting from 0; or just A"}, \
    {"already-rectified", .is_on = &(request)->is_rectified,                                       \
     .help = "take the projection matrices of a KITTI, ROS or OpenCV calibration"}
// clang-format on

/* Fails if one of those flags is given without a file to apply to. */
pf_status check_calibration_flags(const calibration_request *request, pf_error *error);

/* Reads every camera that was chosen. */
pf_status read_cameras(const calibration_request *request, pf_calibration *calibration,
                       pf_error *error);

/* Reads the calibration of `count` images, and checks it against their sizes. */
pf_status read_calibration(const calibration_request *request, const pf_image *images, int count,
                           pf_calibration *calibration, pf_error *error);

#endif
