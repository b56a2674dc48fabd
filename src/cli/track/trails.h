/* Where each track was in the last few frames. */
#ifndef CLI_TRACK_TRAILS_H
#define CLI_TRACK_TRAILS_H

#include <perframe/vision.h>

enum {
    TRAIL_LENGTH = 12
};

/* Starts zeroed. */
typedef struct trails {
    struct trail_frame {
        pf_track_point *tracks;
        size_t count;
    } frames[TRAIL_LENGTH]; /* the newest first */
} trails;

pf_status trails_add(trails *history, pf_list tracks, pf_error *error);
void trails_destroy(trails *history);

/* NULL if the track did not exist then, or that frame is forgotten. 0 is the newest frame. */
const pf_track_point *trails_find(const trails *history, uint64_t id, int frames_ago);

#endif
