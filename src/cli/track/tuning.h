/* The tuning flags that `track` and `demo` share. */
#ifndef CLI_TRACK_TUNING_H
#define CLI_TRACK_TUNING_H

#include <perframe/vision.h>

typedef struct tracker_tuning {
    pf_track_options tracking;
    pf_clahe_options contrast;
    bool clahe;

    /* Shorthands, which tuning_settle writes into `tracking`. */
    bool ransac;
    const char *grid;
} tracker_tuning;

/* Entries for a command_syntax's `flags` and `ops`. */
// clang-format off
#define TUNING_FLAGS(tuning)                                                                       \
    {"clahe", .is_on = &(tuning)->clahe,                                                           \
     .help = "equalise each image's local contrast before tracking, and after rectifying"},        \
    {"ransac", .is_on = &(tuning)->ransac, .help = "short for --ransac-threshold 1"},              \
    {"grid", .value = "CxR", .text = &(tuning)->grid,                                              \
     .help = "short for --grid-columns C --grid-rows R"}

#define TUNING_OPS(tuning)                                                                         \
    {"track", &(tuning)->tracking, "Tuning"}, {"clahe", &(tuning)->contrast, "With --clahe"}
// clang-format on

void tuning_defaults(tracker_tuning *tuning);

/* To be called once the flags are parsed. */
pf_status tuning_settle(tracker_tuning *tuning, pf_error *error);

#endif
