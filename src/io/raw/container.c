#include "io/raw/container.h"

#include "io/contents.h"
#include "io/files.h"
#include "io/image/codec.h"
#include "io/raw/dng.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SIGNATURE_SIZE = 8,
    LEAST_SLOW_FILE = 128 << 20,
};

/* The largest mosaic takes half of it. */
static const pf_size_limit size_limit = {1024, "a raw image"};

static bool starts_png_or_tiff(const uint8_t start[SIGNATURE_SIZE])
{
    return pf_starts_a_tiff(start) || memcmp(start, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE) == 0;
}

static bool has_signature(const uint8_t start[SIGNATURE_SIZE])
{
    return starts_png_or_tiff(start) || (start[0] == 'P' && start[1] >= '1' && start[1] <= '6');
}

bool pf_container_is_likely(int descriptor)
{
    char start[32] = "";
    if (pread(descriptor, start, sizeof start - 1, 0) <= 0)
        return false;
    if (starts_png_or_tiff((const uint8_t *)start))
        return true;

    /* PNM's own two bytes are too few, so a comment or three numbers must follow. */
    char found[2];
    return sscanf(start, "P%*1[1-6]%*1[\n]%1[#]", found) == 1 ||
           sscanf(start, "P%*1[1-6] %*[0-9] %*[0-9] %1[0-9]", found) == 1;
}

static pf_status check_dng_and_close(FILE *file, const char *name, size_t size, pf_error *error)
{
    pf_error cause;
    const pf_status status = pf_dng_check_sides(fileno(file), size, &cause);
    fclose(file);
    return status == PF_OK ? PF_OK : pf_fail(error, status, "%s: %s", name, cause.message);
}

/* A large file takes seconds to read, so its header is judged first. The stream is just past
 * the signature, and is left there. */
static pf_status check_header(const pf_stream *stream, pf_error *error)
{
    const int64_t size = SIGNATURE_SIZE + pf_stream_length(stream);
    if (size < LEAST_SLOW_FILE || lseek(stream->descriptor, 0, SEEK_CUR) != SIGNATURE_SIZE)
        return PF_OK;
    const int twin = fcntl(stream->descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *file = twin < 0 ? NULL : fdopen(twin, "rb");
    if (!file) {
        const pf_status status = pf_fail_errno(error, PF_ERROR_INPUT, stream->name, "open");
        close(twin);
        return status;
    }

    rewind(file);
    const pf_status status = pf_file_is_dng(file)
                                 ? check_dng_and_close(file, stream->name, (size_t)size, error)
                                 : pf_image_check_and_close(file, stream->name, error);
    lseek(stream->descriptor, SIGNATURE_SIZE, SEEK_SET);
    return status;
}

static pf_status read_contents(const pf_stream *stream, pf_contents *file, pf_error *error)
{
    pf_status status = pf_contents_start(file, stream, SIGNATURE_SIZE, error);
    if (status != PF_OK)
        return status;
    if (file->size < SIGNATURE_SIZE || !has_signature(file->bytes))
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: not a DNG, PGM, PNG or TIFF file, and a headerless dump needs --size "
                       "and --format",
                       stream->name);
    status = check_header(stream, error);
    return status == PF_OK ? pf_contents_finish(file, stream, size_limit, error) : status;
}

static pf_status take_as_mosaic(const char *name, pf_image *image, pf_format format,
                                pf_error *error)
{
    if (!pf_format_is_gray(image->format))
        return pf_fail(error, PF_ERROR_INPUT, "%s: the image is in colour, but a mosaic is gray",
                       name);
    const bool is_deep = pf_format_is_deep(image->format);
    const char *example = is_deep ? "rggb12 or rggb16" : "rggb8";
    if (!format)
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: an image does not state its pattern; give --format, such as %s", name,
                       example);
    if (pf_format_pixel_size(format) != pf_format_pixel_size(image->format))
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: the image has %d-bit samples, which suit a format such as %s, not %s",
                       name, is_deep ? 16 : 8, example, pf_format_name(format));
    image->format = format;
    return PF_OK;
}

static pf_status check_agreement(const char *name, const pf_image *mosaic,
                                 const pf_raw_file_options *given, pf_error *error)
{
    if (given->width && (given->width != mosaic->width || given->height != mosaic->height))
        return pf_fail(error, PF_ERROR_INPUT, "%s: the image is %dx%d, but --size says %dx%d", name,
                       mosaic->width, mosaic->height, given->width, given->height);
    if (given->format && given->format != mosaic->format)
        return pf_fail(error, PF_ERROR_INPUT, "%s: the DNG gives %s, so it needs no --format %s",
                       name, pf_format_name(mosaic->format), pf_format_name(given->format));
    if (given->stride)
        return pf_fail(error, PF_ERROR_INPUT, "%s: has a header, and --stride is only for dumps",
                       name);
    return PF_OK;
}

static pf_status decode(const char *name, const pf_contents *file, pf_format format,
                        pf_image *mosaic, pf_develop_options *options, const char **kind,
                        pf_error *error)
{
    FILE *stream = fmemopen(file->bytes, file->size, "rb");
    if (!stream)
        return pf_fail_memory(error, name);
    const bool is_dng = pf_file_is_dng(stream);
    fclose(stream);

    *kind = is_dng ? "dng" : "image";
    if (!is_dng) {
        const pf_status status = pf_image_decode(file, name, mosaic, error);
        return status == PF_OK ? take_as_mosaic(name, mosaic, format, error) : status;
    }
    pf_error cause;
    const pf_status status = pf_dng_decode(file->bytes, file->size, mosaic, options, &cause);
    return status == PF_OK ? PF_OK : pf_fail(error, status, "%s: %s", name, cause.message);
}

pf_status pf_container_read(const pf_stream *stream, const pf_raw_file_options *given,
                            pf_image *mosaic, pf_develop_options *options, const char **kind,
                            pf_error *error)
{
    pf_contents file = {0};
    pf_status status = read_contents(stream, &file, error);
    if (status == PF_OK)
        status = decode(stream->name, &file, given->format, mosaic, options, kind, error);
    free(file.bytes);
    return status == PF_OK ? check_agreement(stream->name, mosaic, given, error) : status;
}
