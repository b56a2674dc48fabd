/* What each image file format provides. Codecs know only PF_GRAY8, PF_GRAY16, PF_RGB8 and PF_RGBA8,
 * and their errors leave the file's name to the caller. */
#ifndef PF_IO_IMAGE_CODEC_H
#define PF_IO_IMAGE_CODEC_H

#include "io/outputs.h"

typedef struct pf_decoding pf_decoding;

/* For a grey file of more than 8 bits: whether the decoder is to give its samples as they are, in
 * PF_GRAY16, or scaled to PF_GRAY8. */
pf_format pf_decoding_offer_depth(pf_decoding *decoding, uint32_t max_level);

/* A decoder calls this once it has read the header, and then fills `*canvas`. If the canvas has no
 * data, the header was all that was wanted. */
pf_status pf_decoding_begin(pf_decoding *decoding, uint32_t width, uint32_t height,
                            pf_format stored, pf_image *canvas, pf_error *error);

pf_status pf_fail_unknown_image(pf_error *error);

/* Whether a file that starts with this byte is one for the codecs. */
bool pf_starts_an_image(int byte);

/* pf_image_probe, which also gives the highest level that the format in `*shape` can have. */
pf_status pf_image_inspect(const char *path, pf_image *shape, int32_t *max_level, pf_error *error);

/* Whether the caller's image can be read into. `path` is for the message. */
pf_status pf_image_check_target(const char *path, const pf_image *image, pf_error *error);

pf_status pf_png_decode(FILE *file, pf_decoding *decoding, pf_error *error);
pf_status pf_jpeg_decode(FILE *file, pf_decoding *decoding, pf_error *error);
pf_status pf_pnm_decode(FILE *file, pf_decoding *decoding, pf_error *error);

/* Each is a pf_file_writer for a pf_image. Only PNG takes PF_RGBA8. */
pf_status pf_png_encode(FILE *file, const void *content, pf_error *error);
pf_status pf_jpeg_encode(FILE *file, const void *content, pf_error *error);
pf_status pf_pnm_encode(FILE *file, const void *content, pf_error *error);

static inline uint8_t *pf_image_row(const pf_image *image, int y)
{
    return (uint8_t *)image->data + (size_t)y * image->stride;
}

static inline size_t pf_image_row_size(const pf_image *image)
{
    return (size_t)image->width * pf_format_pixel_size(image->format);
}

static inline uint8_t pf_level_to_8_bits(uint32_t level, uint32_t max_level)
{
    return level < max_level ? (uint8_t)((level * UINT8_MAX + max_level / 2) / max_level)
                             : UINT8_MAX;
}

/* Between two images of one size, in the same format or in any 8-bit ones. Alpha is dropped, or
 * added as opaque. */
void pf_image_convert(const pf_image *from, const pf_image *to);

#endif
