/* What each image file format provides. Codecs know only gray and RGB of 8 and 16 bits, and
 * PF_RGBA8, and their errors leave the file's name to the caller. */
#ifndef PF_IO_IMAGE_CODEC_H
#define PF_IO_IMAGE_CODEC_H

#include "io/contents.h"
#include "io/outputs.h"

#include <string.h>

typedef struct pf_decoding pf_decoding;

/* For a file of more than 8 bits: whether the decoder is to give its samples as they are, in `deep`
 * (PF_GRAY16 or PF_RGB16), and not scaled to 8 bits. */
bool pf_decoding_keeps_depth(pf_decoding *decoding, pf_format deep, uint32_t max_level);

/* What a file's header says. */
typedef struct pf_image_header {
    uint32_t width;
    uint32_t height;
    pf_format stored;
    uint64_t least_file_size; /* of such an image, however well its format compressed it */
} pf_image_header;

/* A decoder calls this once it has read the header, and then fills `*canvas`. If the canvas has no
 * data, the header was all that was wanted. */
pf_status pf_decoding_begin(pf_decoding *decoding, pf_image_header header, pf_image *canvas,
                            pf_error *error);

/* Refuses a header whose sides are over the limit, or whose pixels the file is too short for. */
pf_status pf_image_check_header(pf_image_header header, uint64_t file_size, pf_error *error);

/* The least file size for `size` bytes of pixels, in a compression that has no best case. */
static inline uint64_t pf_least_compressed_size(uint64_t size)
{
    const uint64_t always_allowed = 64 << 20;
    const uint64_t best_ratio = 4096;
    return size > always_allowed ? size / best_ratio : 0;
}

/* Notes EXIF's number for how the stored pixels lie, from 1 (upright) to 8. Ignores others. */
void pf_decoding_set_orientation(pf_decoding *decoding, int orientation);

/* That number from an EXIF block, which starts as a TIFF file does; 0 if it has none. */
int pf_exif_orientation(const uint8_t *bytes, size_t size);

pf_status pf_fail_unknown_image(pf_error *error);

/* Whether a file that starts with these bytes is one for the codecs. */
bool pf_starts_an_image(const uint8_t start[4]);
bool pf_starts_a_tiff(const uint8_t start[4]);

/* Whether a file, from its start, is a TIFF that calls itself a DNG. It is left at its start. */
bool pf_file_is_dng(FILE *file);

/* Reads a file in memory as it is stored, but for grey at its own depth. `name` is for the message.
 */
pf_status pf_image_decode(const pf_contents *file, const char *name, pf_image *image,
                          pf_error *error);

/* Refuses a file whose header is damaged or past a limit. */
pf_status pf_image_check_and_close(FILE *file, const char *name, pf_error *error);

/* pf_image_probe, which also gives the highest level that the format in `*shape` can have. */
pf_status pf_image_inspect(const char *path, pf_image *shape, int32_t *max_level, pf_error *error);

/* Without padding, and without pixels until they are allocated. */
pf_image pf_image_shape(int32_t width, int32_t height, pf_format format);
bool pf_image_allocate(pf_image *image);

pf_status pf_image_check_format(const char *path, pf_format format, pf_error *error);

/* Whether the caller's image can be read into. `path` is for the message. */
pf_status pf_image_check_target(const char *path, const pf_image *image, pf_error *error);

pf_status pf_png_decode(FILE *file, pf_decoding *decoding, pf_error *error);
pf_status pf_jpeg_decode(FILE *file, pf_decoding *decoding, pf_error *error);
pf_status pf_pnm_decode(FILE *file, pf_decoding *decoding, pf_error *error);
pf_status pf_tiff_decode(FILE *file, pf_decoding *decoding, pf_error *error);

/* Fails in a build without libtiff. */
pf_status pf_tiff_check_support(pf_error *error);

/* Each is a pf_file_writer for a pf_image. Only PNG and TIFF take PF_RGBA8, and JPEG only 8 bits.
 */
pf_status pf_png_encode(FILE *file, const void *content, pf_error *error);
pf_status pf_jpeg_encode(FILE *file, const void *content, pf_error *error);
pf_status pf_pnm_encode(FILE *file, const void *content, pf_error *error);
pf_status pf_tiff_encode(FILE *file, const void *content, pf_error *error);

static inline uint8_t *pf_image_row(const pf_image *image, int y)
{
    return (uint8_t *)image->data + (size_t)y * image->stride;
}

static inline size_t pf_image_row_size(const pf_image *image)
{
    return pf_format_row_size(image->format, image->width);
}

static inline bool pf_format_is_gray(pf_format format)
{
    return format == PF_GRAY8 || format == PF_GRAY16;
}

static inline bool pf_format_is_deep(pf_format format)
{
    return pf_format_sample_size(format) == sizeof(uint16_t);
}

/* Rows of 16-bit samples need not be aligned. */
static inline uint16_t pf_load_sample(const uint8_t *row, size_t index)
{
    uint16_t sample;
    memcpy(&sample, row + index * sizeof sample, sizeof sample);
    return sample;
}

static inline void pf_store_sample(uint8_t *row, size_t index, uint16_t sample)
{
    memcpy(row + index * sizeof sample, &sample, sizeof sample);
}

static inline uint8_t pf_level_to_8_bits(uint32_t level, uint32_t max_level)
{
    return level < max_level ? (uint8_t)((level * UINT8_MAX + max_level / 2) / max_level)
                             : UINT8_MAX;
}

/* Between two images of one size, in the same format or in any 8-bit ones. Alpha is dropped, or
 * added as opaque. */
void pf_image_convert(const pf_image *from, const pf_image *to);

/* Replaces an allocated image that lies in an EXIF orientation by an upright one. False when out of
 * memory. */
bool pf_image_turn_upright(pf_image *image, int orientation);

#endif
