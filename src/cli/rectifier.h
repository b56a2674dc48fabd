/* Rectifying a pair, or undistorting one camera, behind one interface. */
#ifndef CLI_RECTIFIER_H
#define CLI_RECTIFIER_H

#include <perframe/io.h>
#include <perframe/vision.h>

typedef struct rectifier {
    pf_calibration raw;
    pf_calibration rectified;
    double rotations[2][9]; /* from each raw camera's frame to its rectified one */
} rectifier;

/* "left" and "right": the cameras' names in messages, ports and files. */
extern const char *const camera_names[2];

const pf_camera *camera_of(const pf_calibration *calibration, int camera);

pf_status rectifier_plan(rectifier *plan, const pf_calibration *raw,
                         const pf_rectification_options *options, pf_error *error);
pf_value rectifier_apply(const rectifier *plan, pf_graph *graph, int camera, pf_value image,
                         const pf_remap_options *options);

#endif
