/* Choosing a decoder, and converting what it gives to what the caller wants. */
#include "io/contents.h"
#include "io/files.h"
#include "io/image/codec.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum purpose {
    READ_HEADER,
    READ_NEW,      /* in the format given */
    READ_NEW_GRAY, /* but deep gray keeps its depth */
    READ_NEW_DEEP, /* as stored, and deep colour keeps its depth too */
    READ_INTO,
} purpose;

struct pf_decoding {
    purpose purpose;
    uint64_t file_size;
    int orientation; /* 0 if the file states none */
    pf_image result;
    pf_image stored;        /* has pixels only when they need converting */
    int32_t deep_max_level; /* of a 16-bit result */
};

bool pf_decoding_keeps_depth(pf_decoding *decoding, pf_format deep, uint32_t max_level)
{
    const bool format_is_given = decoding->purpose == READ_NEW || decoding->purpose == READ_INTO;
    if (decoding->purpose == READ_NEW_DEEP || (deep == PF_GRAY16 && !format_is_given))
        decoding->result.format = deep;
    decoding->deep_max_level = (int32_t)max_level;
    return decoding->result.format == deep;
}

void pf_decoding_set_orientation(pf_decoding *decoding, int orientation)
{
    if (orientation >= 1 && orientation <= 8)
        decoding->orientation = orientation;
}

pf_status pf_decoding_begin(pf_decoding *decoding, pf_image_header header, pf_image *canvas,
                            pf_error *error)
{
    *canvas = (pf_image){0};
    if (pf_image_check_header(header, decoding->file_size, error) != PF_OK)
        return PF_ERROR_INPUT;

    const pf_format stored = header.stored;
    pf_image *result = &decoding->result;
    if (pf_format_is_deep(result->format) && stored != result->format)
        return pf_fail(error, PF_ERROR_INPUT, "the image is %s, but %s is expected",
                       pf_format_name(stored), pf_format_name(result->format));

    const pf_image shape = pf_image_shape((int32_t)header.width, (int32_t)header.height, stored);
    switch (decoding->purpose) {
    case READ_HEADER:
        *result = shape;
        return PF_OK;
    case READ_NEW:
    case READ_NEW_GRAY:
    case READ_NEW_DEEP:
        *result = pf_image_shape(shape.width, shape.height,
                                 result->format == PF_AS_STORED ? stored : result->format);
        if (!pf_image_allocate(result))
            return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
        break;
    case READ_INTO:
        if (shape.width != result->width || shape.height != result->height)
            return pf_fail(error, PF_ERROR_INPUT, "the image is %dx%d, but %dx%d is expected",
                           shape.width, shape.height, result->width, result->height);
        break;
    }

    if (result->format == stored) {
        *canvas = *result;
        return PF_OK;
    }
    decoding->stored = shape;
    if (!pf_image_allocate(&decoding->stored))
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
    *canvas = decoding->stored;
    return PF_OK;
}

pf_status pf_fail_unknown_image(pf_error *error)
{
    return pf_fail(error, PF_ERROR_INPUT, "not a PNG, JPEG, PNM or TIFF image");
}

enum {
    PNG_START = 0x89,
    JPEG_START = 0xFF,
    PNM_START = 'P',
    LITTLE_TIFF_START = 'I',
    BIG_TIFF_START = 'M',
    SIGNATURE_SIZE = 4,
};

bool pf_starts_an_image(const uint8_t start[4])
{
    return start[0] == PNG_START || start[0] == JPEG_START || start[0] == PNM_START ||
           pf_starts_a_tiff(start);
}

static pf_status decode_tiff(FILE *file, pf_decoding *decoding, pf_error *error)
{
    uint8_t start[SIGNATURE_SIZE] = {0};
    if (fread(start, 1, sizeof start, file) != sizeof start || !pf_starts_a_tiff(start))
        return pf_fail_unknown_image(error);
    rewind(file);
    if (pf_file_is_dng(file))
        return pf_fail(error, PF_ERROR_INPUT, "a DNG file is raw, and must be developed first");
    return pf_tiff_decode(file, decoding, error);
}

static pf_status decode(FILE *file, pf_decoding *decoding, pf_error *error)
{
    fseeko(file, 0, SEEK_END);
    decoding->file_size = (uint64_t)ftello(file);
    rewind(file);

    switch (ungetc(getc(file), file)) {
    case PNG_START:
        return pf_png_decode(file, decoding, error);
    case JPEG_START:
        return pf_jpeg_decode(file, decoding, error);
    case PNM_START:
        return pf_pnm_decode(file, decoding, error);
    case LITTLE_TIFF_START:
    case BIG_TIFF_START:
        return decode_tiff(file, decoding, error);
    default:
        return pf_fail_unknown_image(error);
    }
}

/* `file` is NULL where there was no memory to open it. */
static pf_status read_and_close(FILE *file, const char *name, pf_decoding *decoding,
                                pf_error *error)
{
    if (!file)
        return pf_fail_memory(error, name);
    pf_error cause;
    errno = 0;
    pf_status status = decode(file, decoding, &cause);
    if (status != PF_OK)
        pf_fail(error, status, "%s: %s", name, cause.message);
    status = pf_unless_out_of_memory(status, name, error);
    fclose(file);
    if (status == PF_OK && decoding->stored.data)
        pf_image_convert(&decoding->stored, &decoding->result);
    pf_image_free(&decoding->stored);
    return status;
}

/* Into memory first, which bounds it, and tells its size before its header is believed. */
static pf_status read_pipe(const pf_stream *stream, pf_decoding *decoding, pf_error *error)
{
    pf_contents contents = {0};
    pf_status status = pf_contents_start(&contents, stream, SIGNATURE_SIZE, error);
    if (status == PF_OK && contents.size == SIGNATURE_SIZE && pf_starts_an_image(contents.bytes))
        status = pf_contents_finish(&contents, stream,
                                    (pf_size_limit){PF_MAX_PIPE_MIB, "an image in a pipe"}, error);
    if (status == PF_OK)
        status = read_and_close(fmemopen(contents.bytes, contents.size, "rb"), stream->name,
                                decoding, error);
    free(contents.bytes);
    return status;
}

static pf_status read_file(const char *path, pf_decoding *decoding, pf_error *error)
{
    const pf_stream stream = {open(path, O_RDONLY | O_CLOEXEC), PF_NO_STOP, path};
    if (stream.descriptor < 0)
        return pf_fail_errno(error, PF_ERROR_INPUT, path, "open");
    const bool is_regular = pf_stream_length(&stream) > 0;
    FILE *file = is_regular ? fdopen(stream.descriptor, "rb") : NULL;
    const pf_status status = is_regular ? read_and_close(file, path, decoding, error)
                                        : read_pipe(&stream, decoding, error);
    if (!file)
        close(stream.descriptor);
    return status;
}

static pf_status hand_over(pf_status status, pf_decoding *decoding, pf_image *image)
{
    if (status != PF_OK)
        pf_image_free(&decoding->result);
    *image = decoding->result;
    return status;
}

pf_status pf_image_decode(const pf_contents *file, const char *name, pf_image *image,
                          pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_NEW_GRAY};
    FILE *stream = fmemopen(file->bytes, file->size, "rb");
    return hand_over(read_and_close(stream, name, &decoding, error), &decoding, image);
}

pf_status pf_image_check_and_close(FILE *file, const char *name, pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_HEADER};
    return read_and_close(file, name, &decoding, error);
}

pf_status pf_image_read(const char *path, pf_format format, pf_image *image, pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_NEW, .result.format = format};
    pf_status status = format == PF_AS_STORED ? PF_OK : pf_image_check_format(path, format, error);
    if (status == PF_OK)
        status = read_file(path, &decoding, error);
    return hand_over(status, &decoding, image);
}

static pf_status read_levels(const char *path, pf_decoding *decoding, int32_t *max_level,
                             pf_error *error)
{
    const pf_status status = read_file(path, decoding, error);
    *max_level = pf_format_is_deep(decoding->result.format) ? decoding->deep_max_level : UINT8_MAX;
    return status;
}

pf_status pf_image_read_gray(const char *path, pf_image *image, int32_t *max_level, pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_NEW_GRAY, .result.format = PF_GRAY8};
    return hand_over(read_levels(path, &decoding, max_level, error), &decoding, image);
}

pf_status pf_image_read_deep(const char *path, pf_image *image, int32_t *max_level, pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_NEW_DEEP};
    return hand_over(read_levels(path, &decoding, max_level, error), &decoding, image);
}

pf_status pf_image_read_photo(const char *path, pf_image *image, int32_t *max_level,
                              pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_NEW_DEEP};
    pf_status status = read_levels(path, &decoding, max_level, error);
    if (status == PF_OK && decoding.orientation > 1 &&
        !pf_image_turn_upright(&decoding.result, decoding.orientation))
        status = pf_fail_memory(error, path);
    return hand_over(status, &decoding, image);
}

pf_status pf_image_read_into(const char *path, const pf_image *image, pf_error *error)
{
    const pf_status status = pf_image_check_target(path, image, error);
    if (status != PF_OK)
        return status;
    pf_decoding decoding = {.purpose = READ_INTO, .result = *image};
    return read_file(path, &decoding, error);
}

pf_status pf_image_inspect(const char *path, pf_image *shape, int32_t *max_level, pf_error *error)
{
    pf_decoding decoding = {.purpose = READ_HEADER};
    return hand_over(read_levels(path, &decoding, max_level, error), &decoding, shape);
}

pf_status pf_image_probe(const char *path, pf_image *shape, pf_error *error)
{
    int32_t max_level;
    return pf_image_inspect(path, shape, &max_level, error);
}
