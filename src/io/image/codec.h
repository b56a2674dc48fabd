/* What each image file format provides. Codecs know only PF_GRAY8, PF_RGB8 and PF_RGBA8, and their
 * errors leave the file's name to the caller. */
#ifndef PF_IO_IMAGE_CODEC_H
#define PF_IO_IMAGE_CODEC_H

#include "io/outputs.h"

typedef struct pf_decoding pf_decoding;

/* A decoder calls this once it has read the header, and then fills `*canvas`. If the canvas has no
 * data, the header was all that was wanted. */
pf_status pf_decoding_begin(pf_decoding *decoding, uint32_t width, uint32_t height,
                            pf_format stored, pf_image *canvas, pf_error *error);

pf_status pf_fail_unknown_image(pf_error *error);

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

/* Between two images of one size, in any 8-bit formats. Alpha is dropped, or added as opaque. */
void pf_image_convert(const pf_image *from, const pf_image *to);

#endif
