/* Files that are past a limit, or that claim more than they hold. Memory is capped, so a reader
 * that believed one would fail with another message. */
#include "scratch.h"

#include <perframe/hologram_io.h>
#include <perframe/isp_io.h>
#include <perframe/network_io.h>

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB ((off_t)1 << 20)

typedef void reader(const char *path, pf_error *error);

static void read_calibration(const char *path, pf_error *error)
{
    pf_calibration_read(&path, 1, NULL, &(pf_calibration){0}, error);
}

static void read_shading(const char *path, pf_error *error)
{
    pf_shading_read(path, &(pf_image){0}, error);
}

static void read_column(const char *path, pf_error *error)
{
    pf_column_read(path, &(pf_image){0}, error);
}

static void read_spots(const char *path, pf_error *error)
{
    pf_spot_file_read(path, 1024, 1024, error);
}

static void read_tensor(const char *path, pf_error *error)
{
    pf_tensor_read(path, &(pf_tensor){0}, error);
}

static void read_model(const char *path, pf_error *error)
{
    pf_network_read(path, error);
}

static void read_image(const char *path, pf_error *error)
{
    pf_image_read(path, PF_RGBA8, &(pf_image){0}, error);
}

static void open_sequence(const char *path, pf_error *error)
{
    pf_sequence_open(&path, 1, NULL, error);
}

static void open_raw(const char *path, pf_error *error)
{
    pf_raw_file_open(path, NULL, error);
}

/* Skips where the build lacks the format's library. */
static void assert_refuses(reader *read, const char *path, const char *words)
{
    pf_error error = {0};
    read(path, &error);
    if (error.status == PF_ERROR_UNSUPPORTED)
        skip();
    assert_error(&error, PF_ERROR_INPUT, path);
    assert_error(&error, PF_ERROR_INPUT, words);
}

/* `start`, then `count` times `repeated`, in which a # stands for the turn's number. */
static const char *repeat(const char *start, const char *repeated, int count)
{
    FILE *file = fopen("long", "w");
    fputs(start, file);
    for (int i = 0; i < count; i++) {
        for (const char *letter = repeated; *letter; letter++) {
            if (*letter == '#')
                fprintf(file, "%d", i);
            else
                putc_unlocked(*letter, file);
        }
    }
    assert_int_equal(fclose(file), 0);
    return "long";
}

static const char *end_with(const char *path, const char *end)
{
    FILE *file = fopen(path, "a");
    fputs(end, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* The rest of the file takes no room on the disk. */
static const char *stretch(const char *path, const char *start, off_t size)
{
    write_text(path, start);
    assert_int_equal(truncate(path, size), 0);
    return path;
}

TEST(a_long_file_is_refused_unread)
{
    assert_refuses(read_calibration, stretch("a", "", 4 * MIB + 1), "4 MiB for a calibration");
    assert_refuses(read_shading, stretch("a", "", 4 * MIB + 1), "4 MiB for a shading grid");
    assert_refuses(read_column, stretch("a", "", 16 * MIB + 1), "16 MiB for a column");
    assert_refuses(read_spots, stretch("a", "", 64 * MIB + 1), "64 MiB for a list of spots");
    assert_refuses(open_raw, stretch("a", "P5 1 1 9 ", 1024 * MIB + 1), "1024 MiB for a raw image");
    assert_refuses(open_raw, stretch("a", "P5 20000 20000 4095 ", 800 * MIB), "from 1 to 16384");
    assert_refuses(read_tensor, stretch("a", "", 512 * MIB + 1), "512 MiB for a tensor");
    write_bytes("a", BYTES("\x93NUMPY\1\0\x1D\0{'descr': '<f8', 'shape': ()}"));
    assert_int_equal(truncate("a", 2048 * MIB + 1), 0);
    assert_refuses(read_tensor, "a", "2048 MiB for a tensor");
    assert_refuses(read_model, stretch("a", "", 512 * MIB + 1), "512 MiB for a model");
    stretch("set/cam0/data.csv", "", 256 * MIB + 1);
    assert_refuses(open_sequence, "set", "256 MiB for a dataset's index");
    assert_refuses(read_spots, repeat("x,y\n", "\n", 1 << 24), "limit of 16777216 lines");
}

TEST(a_file_at_the_limit_is_read)
{
    const char *grid = "{\"red\": [[1, 1], [1, 1]], \"green\": [[1, 1], [1, 1]], "
                       "\"blue\": [[1, 1], [1, 1]]}";
    pf_image read;
    pf_error error;
    assert_ok(pf_shading_read(repeat(grid, " ", 4 * MIB - strlen(grid)), &read, &error), error);
    pf_image_free(&read);
    assert_ok(pf_column_read(repeat("", "#\n", 65536), &read, &error), error);
    assert_near(((const float *)read.data)[read.width - 1], 65535, 0);
    pf_image_free(&read);
}

TEST(a_large_mosaic_is_read_after_its_header_has_passed)
{
    const char *header = "P5 16384 8256 255 ";
    const char *path = stretch("a", header, (off_t)strlen(header) + 129 * MIB);
    pf_raw_file_options options;
    pf_raw_file_defaults(&options, sizeof options);
    options.format = PF_RGGB8;
    pf_error error = {0};
    pf_raw_file *raw = pf_raw_file_open(path, &options, &error);
    assert_ok(error.status, error);
    assert_int_equal(pf_raw_file_info_of(raw)->shape.height, 8256);
    pf_raw_file_close(raw);
}

TEST(an_endless_input_ends)
{
    assert_refuses(read_calibration, "/dev/zero", "4 MiB for a calibration");
    assert_refuses(read_model, "/dev/zero", "256 MiB for a pipe");
    assert_refuses(read_image, "/dev/zero", "not a PNG");
    assert_refuses(open_raw, "/dev/zero", "not a DNG");
    assert_refuses(open_sequence, "/dev/zero", "not Y4M");
    assert_refuses(open_sequence, repeat("YUV4MPEG2", " ", 2000), "limit of 1023 bytes");
}

TEST(deep_nesting_is_refused)
{
    const char *words = "nest more than 32 deep";
    assert_refuses(read_calibration, repeat("K: ", "[", 100000), words);
    assert_refuses(read_calibration, repeat("K:\n", "- ", 100000), words);
    assert_refuses(read_calibration, repeat("", "<a>", 100000), words);
    assert_refuses(read_calibration, repeat("", "{\"\\\"}\":", 100000), words);
    assert_refuses(read_shading, repeat("", "[", 100000), words);
}

TEST(aliases_and_entities_cannot_multiply_a_file)
{
    write_text("a", "a: &a [1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1]\n"
                    "b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]\n"
                    "c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]\n"
                    "d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]\n"
                    "K: [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]\n");
    assert_refuses(read_calibration, "a",
                   "a:5: its aliases make it longer than the limit of 4 MiB");
    write_text("a", "K: &a [*a]");
    assert_refuses(read_calibration, "a", "a:1: *a names nothing that ends before it");
    assert_refuses(read_calibration, repeat("", "- &a# 1\n", 257), "257: over the limit of 256");
    write_text("a", "<!DOCTYPE a [<!ENTITY b \"1\"><!ENTITY c \"&b;&b;\">]><a>&c;</a>");
    assert_refuses(read_calibration, "a", "a:1: a DOCTYPE that declares entities");
}

TEST(long_lists_are_refused)
{
    assert_refuses(read_calibration, repeat("", "cam#: 0\n", 33), "limit of 32 cameras");
    assert_refuses(read_calibration, repeat("", "P#: 0\n", 33), "limit of 32 cameras");
    repeat("{\"red\": [", "[1, 1], ", 256);
    assert_refuses(read_shading, end_with("long", "[1, 1]]}"), "2x257, over the limit of 256");
    assert_refuses(read_column, repeat("", "1\n", 65537), "more than 65536 values");
    assert_refuses(read_spots, repeat("x,y\n", "0,0.#\n", PF_MAX_SPOTS + 1), "spots; an image");
    assert_refuses(read_spots, repeat("x,y,frame\n", "0,0,0\n0,0,1\n", PF_MAX_SPOTS + 1),
                   "spots; an");
    assert_refuses(read_spots, repeat("x,y,frame\n", "0,0,#\n", (1 << 20) + 1), "1048576 rows");
    assert_refuses(read_spots, repeat("x,y,frame,id\n", "0,0,#,#\n", PF_MAX_SPOTS + 1), " ids");
    assert_refuses(read_spots, repeat("x,y,frame,id\n0,0,0,", "a", 63), "limit of 62 bytes");
}

TEST(a_calibration_has_only_so_many_values)
{
    const char *words = "over the limit of 262144 keys and values";
    assert_refuses(read_calibration, repeat("K: [", "1,", 2000000), words);
    assert_refuses(read_calibration, repeat("<K>", "<a/>", 1000000), words);
    assert_refuses(read_calibration, repeat("[image]\n", "w\n", 2000000), words);
    assert_refuses(read_calibration, end_with(repeat("{\"K\": [", "1,", 1 << 18), "1]}"), words);
}

/* Each file has a later fault too, which a reader that went on would find first. */
TEST(reading_stops_at_the_limit)
{
    repeat("x,y,frame\n", "0,0,0\n", PF_MAX_SPOTS + 1);
    assert_refuses(read_spots, end_with("long", "a,b,c\n"), "line 65538: there are more than");
    assert_refuses(read_spots, end_with(repeat("", "\n", MIB - 3), "x,yz\n"), "and 1 MiB");
    assert_refuses(read_spots, end_with(repeat("", "\n", MIB), "x,y\n"), "and 1 MiB");

    write_bytes("a", BYTES("\x93NUMPY\1\0\x29\0{'descr': '<f8', 'shape': (16385, 16384)}"));
    assert_int_equal(truncate("a", 2049 * MIB), 0);
    assert_refuses(read_tensor, "a", "over the limit of 268435456 elements");
}

static void write_png_header(const char *path, uint32_t side)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, side, side, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0, 0);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", NULL, 0);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void assert_is_too_short(const char *path)
{
    assert_refuses(read_image, path, "its 16384x16384 image needs at least");
    assert_refuses(open_sequence, path, "its 16384x16384 image needs at least");
}

TEST(a_short_file_is_not_believed)
{
    write_text("a", "P6 16384 16384 65535 ");
    assert_is_too_short("a");
    write_png_header("a", 16384);
    assert_is_too_short("a");
    write_png_header("a", 16385);
    assert_refuses(read_image, "a", "is 16385x16385, but each side must be 1 to 16384");

    /* A frame and a scan, in Huffman codes and in arithmetic ones. */
    char jpeg[] = "\xFF\xD8\xFF\xC0\0\x0B\x08\x40\0\x40\0\1\1\x11\0\xFF\xDA\0\x08\1\1\0\0\x3F\0";
    write_bytes("a", BYTES(jpeg));
    assert_is_too_short("a");
    jpeg[3] = '\xC9';
    write_bytes("a", BYTES(jpeg));
    assert_is_too_short("a");

    write_text("a", "YUV4MPEG2 W16384 H16384 C444alpha16\nFRAME\n");
    assert_refuses(open_sequence, "a", "frame 0 is cut short");
    write_bytes("a", BYTES("\x93NUMPY\1\0\x29\0{'descr': '<f8', 'shape': (16384, 16384)}"));
    assert_refuses(read_tensor, "a", "takes 2147483648 bytes, but there are 0");
}

/* Each tag has one value of 32 bits. A kilobyte of zeros follows them. */
static const char *write_tiff(const uint32_t (*tags)[2], size_t count)
{
    uint16_t words[640] = {0x4949, 42, 8, 0, (uint16_t)count};
    for (size_t i = 0; i < count; i++) {
        const uint16_t entry[6] = {tags[i][0], 4, 1, 0, tags[i][1] & 0xFFFF, tags[i][1] >> 16};
        memcpy(&words[5 + 6 * i], entry, sizeof entry);
    }
    write_bytes("tags", words, sizeof words);
    return "tags";
}

TEST(a_short_tiff_is_not_believed)
{
    const uint32_t deflated[][2] = {{256, 16384}, {257, 16384}, {258, 16}, {259, 8},
                                    {262, 1},     {273, 256},   {279, 16}};
    assert_is_too_short(write_tiff(deflated, COUNT_OF(deflated)));
    const uint32_t tiled[][2] = {{256, 1},     {257, 1},     {258, 16},  {259, 8}, {262, 1},
                                 {322, 16384}, {323, 16384}, {324, 256}, {325, 16}};
    assert_refuses(read_image, write_tiff(tiled, COUNT_OF(tiled)), "16384x16384 image needs");
}

TEST(a_short_dng_is_not_believed)
{
    const uint32_t tags[][2] = {{256, 16384}, {257, 16384}, {258, 16}, {259, 1},      {262, 32803},
                                {273, 256},   {277, 1},     {279, 16}, {50706, 0x401}};
    assert_refuses(open_raw, write_tiff(tags, COUNT_OF(tags)), "16384x16384 image needs");
}

/* The cap leaves no room to read it. */
TEST(a_large_dng_is_refused_by_its_sides)
{
    const uint32_t tags[][2] = {{256, 20000}, {257, 20000},     {258, 16},
                                {259, 1},     {262, 32803},     {273, 256},
                                {277, 1},     {279, 800000000}, {50706, 0x401}};
    const char *path = write_tiff(tags, COUNT_OF(tags));
    assert_int_equal(truncate(path, 800 * MIB), 0);
    assert_refuses(open_raw, path, "20000x20000");
}

TEST(a_jpeg_cannot_repeat_its_scans_for_long)
{
    /* One progressive block, with tables of ones and a single code. */
    FILE *file = fopen("a", "wb");
    fwrite(BYTES("\xFF\xD8\xFF\xDB\0\x43\0"), 1, file);
    for (int i = 0; i < 64; i++)
        putc(1, file);
    fwrite(BYTES("\xFF\xC2\0\x0B\x08\0\x08\0\x08\1\1\x11\0"), 1, file);
    fwrite(BYTES("\xFF\xC4\0\x14\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), 1, file);
    for (int i = 0; i < 257; i++)
        fwrite(BYTES("\xFF\xDA\0\x08\1\1\0\0\0\0\x7F"), 1, file);
    fwrite(BYTES("\xFF\xD9"), 1, file);
    fclose(file);
    assert_refuses(read_image, "a", "over the limit of 256 scans");
}

TEST(a_model_cannot_multiply_its_bytes)
{
    /* Fields 7 and 8 of a model are its graph and an opset, here with nothing but an unknown one.
     */
    assert_refuses(read_model, repeat("", "\x3A\2\x78\1", 2), "its graph is given twice");
    assert_refuses(read_model, repeat("", "\x42\2\x78\1", (1 << 20) + 1), "2097152 fields");

    /* Three weights of 2^28 floats, which external data could supply from one file. */
#define WEIGHT "\x2A\x08\x08\x80\x80\x80\x80\1\x10\1"
    write_text("a", "\x42\2\x10\x0D\x3A\x1E" WEIGHT WEIGHT WEIGHT);
    assert_refuses(read_model, "a", "its weights take 3072 MiB, over the limit of 2048");

    /* A graph with 2^28 + 1 bytes of weights, named w. The cap leaves no room for a copy. */
    const char head[] = "\x3A\x98\x80\x80\x80\1\x2A\x92\x80\x80\x80\1"
                        "\x08\x81\x80\x80\x80\1\x10\2\x42\1w\x4A\x81\x80\x80\x80\1";
    assert_refuses(read_model, stretch("a", head, 256 * MIB + sizeof head),
                   "tensor \"w\": a size of 268435457");

    /* A graph has a node, which has an attribute, which has a graph. */
    uint8_t nested[3 * 66];
    for (size_t depth = 0; depth < sizeof nested / 3; depth++) {
        const size_t rest = sizeof nested - 3 * (depth + 1);
        const uint8_t key = depth == 0 ? 0x3A : "\x32\x0A\x2A"[depth % 3];
        memcpy(&nested[3 * depth], (uint8_t[]){key, rest | 128, rest >> 7}, 3);
    }
    write_bytes("a", nested, sizeof nested);
    assert_refuses(read_model, "a", "nest more than 64 deep");
}

int main(void)
{
#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes */
    setrlimit(RLIMIT_AS, &(struct rlimit){400 * MIB, 400 * MIB});
#endif
    const struct CMUnitTest tests[] = {
        scratch_test(a_long_file_is_refused_unread),
        scratch_test(a_file_at_the_limit_is_read),
        scratch_test(a_large_mosaic_is_read_after_its_header_has_passed),
        scratch_test(an_endless_input_ends),
        scratch_test(deep_nesting_is_refused),
        scratch_test(aliases_and_entities_cannot_multiply_a_file),
        scratch_test(long_lists_are_refused),
        scratch_test(a_calibration_has_only_so_many_values),
        scratch_test(reading_stops_at_the_limit),
        scratch_test(a_short_file_is_not_believed),
        scratch_test(a_short_tiff_is_not_believed),
        scratch_test(a_short_dng_is_not_believed),
        scratch_test(a_large_dng_is_refused_by_its_sides),
        scratch_test(a_jpeg_cannot_repeat_its_scans_for_long),
        scratch_test(a_model_cannot_multiply_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
