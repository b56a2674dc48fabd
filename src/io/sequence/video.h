/* One camera's frames in one stream: Y4M from a file or a pipe, or any video through ffmpeg. */
#ifndef PF_IO_SEQUENCE_VIDEO_H
#define PF_IO_SEQUENCE_VIDEO_H

#include "io/sequence/ffmpeg.h"
#include "io/sequence/y4m.h"

typedef struct pf_video {
    pf_y4m frames;
    pf_stream stream;
    pf_ffmpeg decoder;
    bool is_live; /* it comes from a pipe or a device */
    char name[];
} pf_video;

/* Leaves `*video` NULL, without an error, for a file that is an image or no video at all. "-" is
 * standard input. pf_video_close releases it even after a failure. */
pf_status pf_video_open(const char *path, const pf_stop *stop, pf_video **video, pf_error *error);

/* Reads the next frame into `frames.luma`. `*has_frame` is false at the end, or once stopped. */
pf_status pf_video_next(pf_video *video, bool *has_frame, pf_error *error);

/* Accepts NULL. */
void pf_video_close(pf_video *video);

#endif
