/* LibRaw only unpacks the samples and reads the tags here. It develops nothing. */
#include "io/raw/dng.h"

#include "io/image/codec.h"

#include <libraw/libraw.h>
#include <math.h>
#include <stdlib.h>

/* The bits of LibRaw's `flip`. */
enum {
    FLIPS_X = 1,
    FLIPS_Y = 2,
    TRANSPOSES = 4,
};

/* LibRaw's `cblack` has a level for each colour, then a repeating block of levels. */
enum {
    BLOCK_HEIGHT = 4,
    BLOCK_WIDTH = 5,
    BLOCK_LEVELS = 6,
};

enum {
    RED,
    GREEN,
    BLUE,
    SECOND_GREEN,
};

typedef struct site {
    int row; /* in the active area */
    int column;
} site;

static site site_of(const libraw_data_t *dng, int x, int y)
{
    const libraw_image_sizes_t *sizes = &dng->sizes;
    site at = sizes->flip & TRANSPOSES ? (site){x, y} : (site){y, x};
    if (sizes->flip & FLIPS_Y)
        at.row = sizes->height - 1 - at.row;
    if (sizes->flip & FLIPS_X)
        at.column = sizes->width - 1 - at.column;
    return at;
}

static int colour_at(libraw_data_t *dng, int x, int y)
{
    const site at = site_of(dng, x, y);
    const int colour = libraw_COLOR(dng, at.row, at.column);
    return colour == SECOND_GREEN ? GREEN : colour;
}

/* A pattern's number is the place of red in its 2x2. */
static bool has_pattern(libraw_data_t *dng, pf_pattern pattern)
{
    static const int rggb[] = {RED, GREEN, GREEN, BLUE};
    const int longest_period = 8;
    for (int y = 0; y < longest_period; y++) {
        for (int x = 0; x < longest_period; x++) {
            if (colour_at(dng, x, y) != rggb[(y % 2 * 2 + x % 2) ^ pattern])
                return false;
        }
    }
    return true;
}

static pf_status find_pattern(libraw_data_t *dng, pf_pattern *pattern, pf_error *error)
{
    const bool is_mosaic = dng->rawdata.raw_image && dng->idata.filters && dng->idata.colors == 3;
    for (*pattern = PF_PATTERN_RGGB; is_mosaic && *pattern <= PF_PATTERN_BGGR; (*pattern)++) {
        if (has_pattern(dng, *pattern))
            return PF_OK;
    }
    return pf_fail(error, PF_ERROR_INPUT,
                   "the DNG does not hold a 2x2 mosaic of red, green and blue");
}

static pf_status copy_mosaic(const libraw_data_t *dng, pf_pattern pattern, pf_image *mosaic,
                             pf_error *error)
{
    const libraw_image_sizes_t *sizes = &dng->sizes;
    if (sizes->left_margin + sizes->width > sizes->raw_width ||
        sizes->top_margin + sizes->height > sizes->raw_height)
        return pf_fail(error, PF_ERROR_INPUT, "damaged DNG: the active area leaves the sensor");

    mosaic->width = sizes->flip & TRANSPOSES ? sizes->height : sizes->width;
    mosaic->height = sizes->flip & TRANSPOSES ? sizes->width : sizes->height;
    mosaic->format = pf_raw_format((pf_raw_layout){pattern, 16, false});
    mosaic->stride = pf_image_row_size(mosaic);
    mosaic->data = malloc(pf_image_size(mosaic));
    if (!mosaic->data)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");

    const size_t pitch = sizes->raw_pitch / sizeof(uint16_t);
    const uint16_t *area = dng->rawdata.raw_image + sizes->top_margin * pitch + sizes->left_margin;
    for (int y = 0; y < mosaic->height; y++) {
        uint16_t *row = (uint16_t *)pf_image_row(mosaic, y);
        for (int x = 0; x < mosaic->width; x++) {
            const site at = site_of(dng, x, y);
            row[x] = area[at.row * pitch + at.column];
        }
    }
    return PF_OK;
}

static float black_at(libraw_data_t *dng, site at)
{
    const unsigned *levels = dng->color.cblack;
    unsigned black = dng->color.black + levels[libraw_COLOR(dng, at.row, at.column)];
    if (levels[BLOCK_HEIGHT] && levels[BLOCK_WIDTH]) {
        const unsigned row = at.row % levels[BLOCK_HEIGHT];
        const unsigned column = at.column % levels[BLOCK_WIDTH];
        black += levels[BLOCK_LEVELS + row * levels[BLOCK_WIDTH] + column];
    }
    return (float)black;
}

static void take_levels(libraw_data_t *dng, pf_pattern pattern, pf_develop_options *options)
{
    float blacks[4];
    options->black = INFINITY;
    for (int kind = 0; kind < 4; kind++) {
        const int place = kind ^ (int)pattern;
        blacks[kind] = black_at(dng, site_of(dng, place % 2, place / 2));
        options->black = fminf(options->black, blacks[kind]);
    }
    for (int kind = 0; kind < 4; kind++)
        options->black_offsets[kind] = blacks[kind] - options->black;
    options->white = (float)dng->color.maximum;
}

/* The least gain becomes 1, so that a clipped highlight stays white in every colour. */
static void take_gains(const libraw_colordata_t *colour, pf_develop_options *options)
{
    const float *gains = colour->cam_mul;
    const float least = fminf(gains[RED], fminf(gains[GREEN], gains[BLUE]));
    if (!(least > 0) || !isfinite(gains[RED] + gains[GREEN] + gains[BLUE]))
        return;
    options->balance = PF_BALANCE_MANUAL;
    for (int i = 0; i < 3; i++)
        options->gains[i] = gains[i] / least;
}

/* In place of LibRaw's own handler, which prints and carries on. */
static void note_damage(void *is_damaged, const char *path, const int offset)
{
    (void)path;
    (void)offset;
    *(bool *)is_damaged = true;
}

/* Lossless JPEG takes a bit for each sample at least. */
static pf_status check_header(const libraw_data_t *dng, size_t file_size, pf_error *error)
{
    const uint32_t width = dng->sizes.raw_width;
    const uint32_t height = dng->sizes.raw_height;
    const pf_image_header header = {width, height, PF_GRAY16, (uint64_t)width * height / 8};
    return pf_image_check_header(header, file_size, error);
}

/* LibRaw's C interface takes a file only by its name. */
pf_status pf_dng_check_sides(int descriptor, size_t size, pf_error *error)
{
    libraw_data_t *dng = libraw_init(0);
    if (!dng)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const bool is_open = libraw_open_file(dng, path) == LIBRAW_SUCCESS;
    const pf_status status = is_open ? check_header(dng, size, error) : PF_OK;
    libraw_close(dng);
    return status;
}

static pf_status unpack(libraw_data_t *dng, void *bytes, size_t size, pf_error *error)
{
    bool is_damaged = false;
    libraw_set_dataerror_handler(dng, note_damage, &is_damaged);
    int result = libraw_open_buffer(dng, bytes, size);
    const bool is_refused = result == LIBRAW_SUCCESS && check_header(dng, size, error) != PF_OK;
    if (result == LIBRAW_SUCCESS && !is_refused)
        result = libraw_unpack(dng);
    libraw_set_dataerror_handler(dng, NULL, NULL);

    if (is_refused)
        return PF_ERROR_INPUT;
    if (result == LIBRAW_UNSUFFICIENT_MEMORY)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");
    if (is_damaged)
        return pf_fail(error, PF_ERROR_INPUT, "damaged DNG: its samples are corrupt or cut short");
    if (result != LIBRAW_SUCCESS)
        return pf_fail(error, PF_ERROR_INPUT, "LibRaw cannot read the DNG: %s",
                       libraw_strerror(result));
    return PF_OK;
}

pf_status pf_dng_decode(void *bytes, size_t size, pf_image *mosaic, pf_develop_options *options,
                        pf_error *error)
{
    libraw_data_t *dng = libraw_init(0);
    if (!dng)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory");

    pf_pattern pattern = PF_PATTERN_RGGB;
    pf_status status = unpack(dng, bytes, size, error);
    if (status == PF_OK)
        status = find_pattern(dng, &pattern, error);
    if (status == PF_OK)
        status = copy_mosaic(dng, pattern, mosaic, error);
    if (status == PF_OK) {
        take_levels(dng, pattern, options);
        take_gains(&dng->color, options);
        for (int i = 0; i < 9; i++)
            options->matrix[i] = dng->color.rgb_cam[i / 3][i % 3];
    }
    libraw_close(dng);
    return status;
}
