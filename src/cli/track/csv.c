#include "track/csv.h"

#include "files.h"

#include <perframe/vision.h>

#include <inttypes.h>

#define SHARED_COLUMNS "frame,timestamp_ns,id,age,x,y,"

static void write_shared_columns(FILE *stream, const pf_moment *moment, const pf_track_point *track)
{
    fprintf(stream, "%" PRId64 ",", moment->index);
    if (moment->has_timestamp)
        fprintf(stream, "%" PRId64, moment->timestamp_ns);
    fprintf(stream, ",%" PRIu64 ",%" PRIu32 ",", track->id, track->age);
    write_csv_float(stream, track->x, ',');
    write_csv_float(stream, track->y, ',');
}

void csv_start_tracks(FILE *stream)
{
    fputs(SHARED_COLUMNS "right_x,right_y,depth,stereo,"
                         "bearing_x,bearing_y,bearing_z,velocity_x,velocity_y,residual\n",
          stream);
}

void csv_add_tracks(FILE *stream, const pf_moment *moment, pf_list tracks)
{
    for (size_t i = 0; i < tracks.count; i++) {
        const pf_track_point *track = pf_list_at(tracks, i);
        write_shared_columns(stream, moment, track);
        write_csv_float(stream, track->right_x, ',');
        write_csv_float(stream, track->right_y, ',');
        write_csv_float(stream, track->depth, ',');
        fprintf(stream, "%s,", track->stereo == PF_NOT_TRIED ? "" : pf_fate_name(track->stereo));
        for (int axis = 0; axis < 3; axis++)
            write_csv_float(stream, track->bearing[axis], ',');
        write_csv_float(stream, track->velocity_x, ',');
        write_csv_float(stream, track->velocity_y, ',');
        write_csv_float(stream, track->residual, '\n');
    }
}

void csv_start_lost(FILE *stream)
{
    fputs(SHARED_COLUMNS "reason\n", stream);
}

void csv_add_lost(FILE *stream, const pf_moment *moment, pf_list lost)
{
    for (size_t i = 0; i < lost.count; i++) {
        const pf_track_point *track = pf_list_at(lost, i);
        write_shared_columns(stream, moment, track);
        fprintf(stream, "%s\n", pf_fate_name(track->fate));
    }
}
