/* ffmpeg as a child process, which turns a video file into Y4M. */
#ifndef PF_IO_SEQUENCE_FFMPEG_H
#define PF_IO_SEQUENCE_FFMPEG_H

#include <perframe/base.h>

#include <stdio.h>
#include <sys/types.h>

/* Starts as all zeros. */
typedef struct pf_ffmpeg {
    pid_t process; /* 0 unless it is running */
    FILE *log;     /* a file and not a pipe, which could fill and stall it */
} pf_ffmpeg;

/* `*output` is a descriptor for the caller to read and close. */
pf_status pf_ffmpeg_start(pf_ffmpeg *decoder, const char *path, int *output, pf_error *error);

/* Fails if it has reported damage so far. */
pf_status pf_ffmpeg_check(const pf_ffmpeg *decoder, const char *path, pf_error *error);

/* Waits for it to end, once its output is closed, and fails unless all went well. */
pf_status pf_ffmpeg_finish(pf_ffmpeg *decoder, const char *path, pf_error *error);

/* Ends it if need be, and releases everything. */
void pf_ffmpeg_close(pf_ffmpeg *decoder);

#endif
