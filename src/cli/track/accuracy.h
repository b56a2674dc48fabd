/* How far tracks on the built-in scene are from its truth. */
#ifndef CLI_TRACK_ACCURACY_H
#define CLI_TRACK_ACCURACY_H

#include "rectifier.h"
#include "track/trails.h"

#include <jansson.h>

enum {
    DRIFT_FRAMES = 10
};

typedef enum error_kind {
    ERROR_STEP,  /* pixels, over one frame */
    ERROR_DRIFT, /* pixels, over DRIFT_FRAMES */
    ERROR_MATCH, /* pixels, in the right image */
    ERROR_DEPTH, /* per cent */
    ERROR_KINDS,
} error_kind;

/* Starts zeroed. */
typedef struct accuracy {
    struct error_samples {
        double *values;
        size_t count;
    } errors[ERROR_KINDS];
} accuracy;

/* Judges the newest frame of `history`, which is `frame` of the scene as `plan` rectifies it. */
pf_status accuracy_add(accuracy *record, const rectifier *plan, const trails *history, int frame,
                       pf_error *error);
void accuracy_destroy(accuracy *record);

/* Both sort the samples. */
void accuracy_print(accuracy *record);
json_t *accuracy_report(accuracy *record);

#endif
