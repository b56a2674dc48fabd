/* YUV4MPEG2: a line of parameters, then for each frame a line and its planes, luma first. */
#ifndef PF_IO_SEQUENCE_Y4M_H
#define PF_IO_SEQUENCE_Y4M_H

#include "io/sequence/stream.h"

#define PF_Y4M_SIGNATURE "YUV4MPEG2"

/* Starts as all zeros. */
typedef struct pf_y4m {
    pf_image luma; /* of the last frame read; the other planes follow it */
    size_t frame_size;
    int32_t max_level;
    int64_t rate_frames; /* so many frames in so many seconds; 0 if the rate is not stated */
    int64_t rate_seconds;
    int64_t frames_read;
} pf_y4m;

pf_status pf_y4m_read_header(pf_y4m *video, const pf_stream *stream, pf_error *error);

/* `*has_frame` is false at a clean end. */
pf_status pf_y4m_read_frame(pf_y4m *video, const pf_stream *stream, bool *has_frame,
                            pf_error *error);

/* Of the last frame read, counted from the first. False if the rate is not stated. */
bool pf_y4m_timestamp(const pf_y4m *video, int64_t *timestamp_ns);

void pf_y4m_free(pf_y4m *video);

#endif
