#include "io/sequence/stream.h"

#include "io/files.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

bool pf_stop_is_requested(const pf_stop *stop)
{
    struct pollfd watched[] = {{stop->own, POLLIN, 0}, {stop->callers, POLLIN, 0}};
    return poll(watched, 2, 0) > 0;
}

/* Like read, but 0 after a request to stop, even if the writer has more. */
static ssize_t read_some(const pf_stream *stream, void *data, size_t size)
{
    struct pollfd watched[] = {
        {stream->stop.own, POLLIN, 0},
        {stream->stop.callers, POLLIN, 0},
        {stream->descriptor, POLLIN, 0},
    };
    if (poll(watched, 3, -1) < 0)
        return -1;
    if (watched[0].revents || watched[1].revents)
        return 0;
    return read(stream->descriptor, data, size);
}

pf_status pf_stream_read(const pf_stream *stream, void *data, size_t size, size_t *received,
                         pf_error *error)
{
    *received = 0;
    while (*received < size) {
        const ssize_t count = read_some(stream, (char *)data + *received, size - *received);
        if (count == 0)
            break;
        if (count > 0)
            *received += (size_t)count;
        else if (errno != EINTR && errno != EAGAIN)
            return pf_fail_errno(error, PF_ERROR_INPUT, stream->name, "read");
    }
    return PF_OK;
}
