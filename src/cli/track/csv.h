/* The files of tracks that `track` writes. */
#ifndef CLI_TRACK_CSV_H
#define CLI_TRACK_CSV_H

#include <perframe/io.h>

void csv_start_tracks(FILE *stream);
void csv_add_tracks(FILE *stream, const pf_moment *moment, pf_list tracks);

void csv_start_lost(FILE *stream);
void csv_add_lost(FILE *stream, const pf_moment *moment, pf_list lost);

#endif
