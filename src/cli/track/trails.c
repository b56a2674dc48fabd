#include "track/trails.h"

#include <stdlib.h>
#include <string.h>

pf_status trails_add(trails *history, pf_list tracks, pf_error *error)
{
    pf_track_point *copy = calloc(tracks.count + 1, sizeof *copy);
    if (!copy)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory for the trails");
    for (size_t i = 0; i < tracks.count; i++)
        copy[i] = *(const pf_track_point *)pf_list_at(tracks, i);

    free(history->frames[TRAIL_LENGTH - 1].tracks);
    memmove(&history->frames[1], &history->frames[0], (TRAIL_LENGTH - 1) * sizeof *history->frames);
    history->frames[0] = (struct trail_frame){copy, tracks.count};
    return PF_OK;
}

void trails_destroy(trails *history)
{
    for (int i = 0; i < TRAIL_LENGTH; i++)
        free(history->frames[i].tracks);
}

static int compare_id(const void *key, const void *item)
{
    uint64_t wanted = *(const uint64_t *)key;
    uint64_t id = ((const pf_track_point *)item)->id;
    return (wanted > id) - (wanted < id);
}

const pf_track_point *trails_find(const trails *history, uint64_t id, int frames_ago)
{
    if (frames_ago >= TRAIL_LENGTH || history->frames[frames_ago].count == 0)
        return NULL;

    /* The tracker lists its tracks in order of id. */
    const struct trail_frame *frame = &history->frames[frames_ago];
    return bsearch(&id, frame->tracks, frame->count, sizeof *frame->tracks, compare_id);
}
