/* A picture of one frame's tracks: their trails on the left image, their matches on the right. */
#ifndef CLI_TRACK_PICTURE_H
#define CLI_TRACK_PICTURE_H

#include "track/tracker.h"
#include "track/trails.h"

/* Starts zeroed. */
typedef struct track_picture {
    pf_image canvas; /* PF_RGB8 */

    /* The colours' range, from the first frame with matches, so that they hold still in a film. */
    bool has_range;
    bool has_depth;
    double farthest; /* as inverse depths, or without a calibration as disparities */
    double nearest;
} track_picture;

/* Draws the tracker's results, which are also the newest frame of `history`. */
pf_status picture_draw(track_picture *picture, const tracker *front_end, const trails *history,
                       int64_t frame, pf_error *error);
void picture_destroy(track_picture *picture);

#endif
