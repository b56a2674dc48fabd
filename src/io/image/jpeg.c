/* libjpeg reports errors by longjmp, so each direction has one function that owns libjpeg's state
 * and another that may be left at any call. */
#include "io/image/codec.h"

#include <jpeglib.h>

#include <jerror.h>
#include <setjmp.h>

#define QUALITY 95

typedef struct error_trap {
    struct jpeg_error_mgr manager; /* first, so that libjpeg's pointer to it leads here */
    jmp_buf exit;
    char message[JMSG_LENGTH_MAX];
} error_trap;

static void jump_out(j_common_ptr jpeg)
{
    error_trap *trap = (error_trap *)jpeg->err;
    trap->manager.format_message(jpeg, trap->message);
    longjmp(trap->exit, 1);
}

/* After a warning libjpeg carries on with grey or shifted blocks, which a tracker would follow. */
static void refuse_warning(j_common_ptr jpeg, int level)
{
    const bool is_warning = level < 0;
    if (is_warning)
        jump_out(jpeg);
}

static struct jpeg_error_mgr *set_trap(error_trap *trap)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = jump_out;
    trap->manager.emit_message = refuse_warning;
    return &trap->manager;
}

static pf_status read_jpeg(j_decompress_ptr jpeg, FILE *file, pf_decoding *decoding,
                           pf_error *error)
{
    jpeg_create_decompress(jpeg);
    jpeg_stdio_src(jpeg, file);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return pf_fail(error, PF_ERROR_INPUT,
                       "the JPEG is neither grey nor RGB, but CMYK or other");

    const pf_format stored = jpeg->out_color_space == JCS_GRAYSCALE ? PF_GRAY8 : PF_RGB8;
    pf_image canvas;
    const pf_status status =
        pf_decoding_begin(decoding, jpeg->image_width, jpeg->image_height, stored, &canvas, error);
    if (!canvas.data)
        return status;

    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = pf_image_row(&canvas, (int)jpeg->output_scanline);
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return PF_OK;
}

static pf_status explain_read_error(const error_trap *trap, pf_error *error)
{
    switch (trap->manager.msg_code) {
    case JERR_NO_SOI:
        return pf_fail_unknown_image(error);
    case JWRN_JPEG_EOF:
        return pf_fail(error, PF_ERROR_INPUT, "damaged JPEG: the file is cut short");
    case JERR_OUT_OF_MEMORY:
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
    default:
        return pf_fail(error, PF_ERROR_INPUT, "damaged JPEG: %s", trap->message);
    }
}

static pf_status try_read(j_decompress_ptr jpeg, error_trap *trap, FILE *file,
                          pf_decoding *decoding, pf_error *error)
{
    if (setjmp(trap->exit))
        return explain_read_error(trap, error);
    return read_jpeg(jpeg, file, decoding, error);
}

pf_status pf_jpeg_decode(FILE *file, pf_decoding *decoding, pf_error *error)
{
    error_trap trap;
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&trap)};
    const pf_status status = try_read(&jpeg, &trap, file, decoding, error);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

static void write_jpeg(j_compress_ptr jpeg, FILE *file, const pf_image *image)
{
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, file);
    jpeg->image_width = (JDIMENSION)image->width;
    jpeg->image_height = (JDIMENSION)image->height;
    jpeg->input_components = (int)pf_format_pixel_size(image->format);
    jpeg->in_color_space = image->format == PF_GRAY8 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);

    /* Full chroma, or the thin coloured lines of a drawing would smear. */
    jpeg->comp_info[0].h_samp_factor = 1;
    jpeg->comp_info[0].v_samp_factor = 1;

    jpeg_start_compress(jpeg, TRUE);
    for (int y = 0; y < image->height; y++) {
        JSAMPROW row = pf_image_row(image, y);
        jpeg_write_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_compress(jpeg);
}

static pf_status try_write(j_compress_ptr jpeg, error_trap *trap, FILE *file, const pf_image *image,
                           pf_error *error)
{
    if (setjmp(trap->exit))
        return pf_fail(error, PF_ERROR_OUTPUT, "cannot write JPEG: %s", trap->message);
    write_jpeg(jpeg, file, image);
    return PF_OK;
}

pf_status pf_jpeg_encode(FILE *file, const void *content, pf_error *error)
{
    error_trap trap;
    struct jpeg_compress_struct jpeg = {.err = set_trap(&trap)};
    const pf_status status = try_write(&jpeg, &trap, file, content, error);
    jpeg_destroy_compress(&jpeg);
    return status;
}
