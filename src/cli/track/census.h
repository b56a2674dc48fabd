/* Counting what became of a run's tracks. */
#ifndef CLI_TRACK_CENSUS_H
#define CLI_TRACK_CENSUS_H

#include <perframe/base.h>

#include <jansson.h>
#include <stdio.h>

/* With room for the fates of a later library. */
enum {
    MAX_FATES = 32
};

/* Starts zeroed. */
typedef struct census {
    int64_t frames;
    int64_t sightings; /* of a track in a frame */
    int64_t started;
    int64_t alive;
    int64_t lost[MAX_FATES];   /* tracks, by their pf_fate */
    int64_t stereo[MAX_FATES]; /* sightings, by the fate of their match */
} census;

void census_add(census *counts, pf_list tracks, pf_list lost);
void census_print(FILE *stream, const census *counts);
json_t *census_report(const census *counts);

#endif
