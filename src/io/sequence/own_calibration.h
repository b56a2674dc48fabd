/* The calibration that a dataset brings along. */
#ifndef PF_IO_SEQUENCE_OWN_CALIBRATION_H
#define PF_IO_SEQUENCE_OWN_CALIBRATION_H

#include "io/sequence/recording.h"

#include <perframe/io.h>

/* Reads it for `count` inspected cameras, and checks it against their sizes. Where there is none,
 * `camera_count` is left 0. */
pf_status pf_read_own_calibration(const pf_recording *cameras, int count,
                                  pf_calibration *calibration, pf_error *error);

#endif
