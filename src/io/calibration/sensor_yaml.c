/* EuRoC's sensor.yaml, which Kimera uses too: one camera, and its pose T_BS in the body frame. */
#include "camera/rotation.h"
#include "io/calibration/family.h"
#include "io/text.h"

enum {
    USUAL_COEFFICIENTS = 4,
    MAX_COEFFICIENTS = 14,
};

typedef struct lens_name {
    const char *name;
    pf_lens lens;
} lens_name;

/* Each lens is written under its first name. */
static const lens_name lens_names[] = {
    {"radial-tangential", PF_LENS_PINHOLE},
    {"radial_tangential", PF_LENS_PINHOLE},
    {"radtan", PF_LENS_PINHOLE},
    {"plumb_bob", PF_LENS_PINHOLE},
    {"rational_polynomial", PF_LENS_PINHOLE},
    {"equidistant", PF_LENS_EQUIDISTANT},
    {"equi", PF_LENS_EQUIDISTANT},
    {"fisheye", PF_LENS_EQUIDISTANT},
    {"kannala_brandt", PF_LENS_EQUIDISTANT},
};

#define LENS_NAME_COUNT (sizeof lens_names / sizeof lens_names[0])

/* The lengths at which OpenCV's model has whole groups of terms. */
static bool is_pinhole_count(int count)
{
    return count == 4 || count == 5 || count == 8 || count == 12 || count == 14;
}

/* Reading -------------------------------------------------------------------------------------- */

static bool recognises(const pf_calibration_file *file)
{
    return pf_yaml_child(&file->root, "intrinsics").node ||
           pf_yaml_child(&file->root, "sensor_type").node ||
           pf_yaml_child(&file->root, "T_BS").node;
}

static void expect_word_if_present(const pf_yaml_field *root, const char *key, const char *expected)
{
    const pf_yaml_field field = pf_yaml_child(root, key);
    if (field.node && !pf_text_same_word(pf_yaml_word(&field), expected))
        pf_yaml_fail(&field, "is \"%.40s\", but must be %s", pf_yaml_word(&field), expected);
}

static void read_size(const pf_calibration_file *file, pf_camera *camera)
{
    const pf_yaml_field field = pf_yaml_child(&file->root, "resolution");
    if (!field.node && file->options->width > 0) {
        camera->width = file->options->width;
        camera->height = file->options->height;
        return;
    }

    double size[2];
    pf_yaml_numbers(&field, size, 2, 2);
    for (int i = 0; i < 2; i++) {
        if (size[i] < 1 || size[i] > PF_MAX_IMAGE_SIDE || size[i] != floor(size[i])) {
            pf_yaml_fail(&field, "must be two whole numbers from 1 to %d", PF_MAX_IMAGE_SIDE);
            return;
        }
    }
    camera->width = (int32_t)size[0];
    camera->height = (int32_t)size[1];
}

static void read_intrinsics(const pf_yaml_field *root, pf_camera *camera)
{
    const pf_yaml_field field = pf_yaml_child(root, "intrinsics");
    double numbers[4];
    pf_yaml_numbers(&field, numbers, 4, 4);
    camera->fx = numbers[0];
    camera->fy = numbers[1];
    camera->cx = numbers[2];
    camera->cy = numbers[3];
    if (camera->fx <= 0 || camera->fy <= 0)
        pf_yaml_fail(&field, "the focal lengths, its first two numbers, must be positive");
}

static pf_lens lens_named(const pf_yaml_field *model)
{
    const char *name = pf_yaml_word(model);
    for (size_t i = 0; i < LENS_NAME_COUNT; i++) {
        if (pf_text_same_word(name, lens_names[i].name))
            return lens_names[i].lens;
    }
    pf_yaml_fail(model, "is \"%.40s\", but must be radial-tangential, equidistant or none", name);
    return PF_LENS_PINHOLE;
}

static void expect_zeros_if_present(const pf_yaml_field *coefficients)
{
    double numbers[MAX_COEFFICIENTS];
    const int count =
        coefficients->node ? pf_yaml_numbers(coefficients, numbers, 0, MAX_COEFFICIENTS) : 0;
    for (int i = 0; i < count; i++) {
        if (numbers[i] != 0)
            pf_yaml_fail(coefficients, "must be zeros, because distortion_model is none");
    }
}

static void read_distortion(const pf_yaml_field *root, pf_camera *camera)
{
    const pf_yaml_field model = pf_yaml_child(root, "distortion_model");
    const pf_yaml_field coefficients = pf_yaml_child(root, "distortion_coefficients");
    if (pf_text_same_word(pf_yaml_word(&model), "none")) {
        camera->lens = PF_LENS_PINHOLE;
        expect_zeros_if_present(&coefficients);
        return;
    }

    camera->lens = (int32_t)lens_named(&model);
    const bool is_pinhole = camera->lens == PF_LENS_PINHOLE;
    camera->coefficient_count =
        pf_yaml_numbers(&coefficients, camera->distortion, USUAL_COEFFICIENTS,
                        is_pinhole ? MAX_COEFFICIENTS : USUAL_COEFFICIENTS);
    if (is_pinhole && !is_pinhole_count(camera->coefficient_count))
        pf_yaml_fail(&coefficients, "has %d numbers, but must have 4, 5, 8, 12 or 14",
                     camera->coefficient_count);
}

static void read_pose(const pf_yaml_field *root, pf_placed_camera *placed)
{
    const pf_yaml_field field = pf_yaml_child(root, "T_BS");
    if (!field.node) {
        placed->missing_pose = "T_BS";
        return;
    }

    double matrix[16];
    pf_yaml_numbers(&field, matrix, 16, 16);
    for (size_t row = 0; row < 3; row++) {
        memcpy(&placed->rotation[3 * row], &matrix[4 * row], 3 * sizeof(double));
        placed->translation[row] = matrix[4 * row + 3];
    }
    if (matrix[12] != 0 || matrix[13] != 0 || matrix[14] != 0 || matrix[15] != 1)
        pf_yaml_fail(&field, "the last row must be 0, 0, 0, 1; the matrix is written by rows");
    if (!pf_rotation_is_valid(placed->rotation))
        pf_yaml_fail(&field, "the upper left 3x3 is not a rotation matrix");
}

static pf_status read_sensor(const pf_calibration_file *file, pf_camera_set *set, pf_error *error)
{
    pf_placed_camera placed = {.path = file->path};
    expect_word_if_present(&file->root, "sensor_type", "camera");
    expect_word_if_present(&file->root, "camera_model", "pinhole");
    read_pose(&file->root, &placed);
    read_size(file, &placed.camera);
    read_intrinsics(&file->root, &placed.camera);
    read_distortion(&file->root, &placed.camera);

    const pf_error *cause = &file->root.file->error;
    if (cause->status != PF_OK)
        return pf_fail(error, cause->status, "%s", cause->message);
    return pf_camera_set_add(set, &placed, error);
}

const pf_calibration_family pf_sensor_yaml_family = {recognises, read_sensor};

/* Writing -------------------------------------------------------------------------------------- */

static void write_numbers(FILE *file, const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%s", i > 0 ? ", " : "", pf_text_from_double(numbers[i]).text);
}

static void write_pose(FILE *file, const pf_placed_camera *placed)
{
    fputs("T_BS:\n  cols: 4\n  rows: 4\n  data: [", file);
    for (size_t row = 0; row < 3; row++) {
        write_numbers(file, &placed->rotation[3 * row], 3);
        fprintf(file, ", %s,\n         ", pf_text_from_double(placed->translation[row]).text);
    }
    fputs("0.0, 0.0, 0.0, 1.0]\n", file);
}

static const char *name_of_lens(pf_lens lens)
{
    size_t i = 0;
    while (i + 1 < LENS_NAME_COUNT && lens_names[i].lens != lens)
        i++;
    return lens_names[i].name;
}

/* The shortest list that readers accept and that loses nothing. */
static int count_to_write(const pf_camera *camera)
{
    int count = MAX_COEFFICIENTS;
    while (count > camera->coefficient_count && camera->distortion[count - 1] == 0)
        count--;
    while (!is_pinhole_count(count))
        count++;
    return count;
}

pf_status pf_sensor_yaml_write(FILE *file, const void *content, pf_error *error)
{
    (void)error;
    const pf_placed_camera *placed = content;
    const pf_camera *camera = &placed->camera;
    const double intrinsics[4] = {camera->fx, camera->fy, camera->cx, camera->cy};

    fputs("sensor_type: camera\n\n# From the camera's frame to the body's.\n", file);
    write_pose(file, placed);
    fprintf(file, "\nresolution: [%d, %d]\n", camera->width, camera->height);
    fputs("camera_model: pinhole\nintrinsics: [", file);
    write_numbers(file, intrinsics, 4);
    fputs("] # fx, fy, cx, cy\n", file);
    fprintf(file, "distortion_model: %s\n", name_of_lens((pf_lens)camera->lens));
    fputs("distortion_coefficients: [", file);
    write_numbers(file, camera->distortion, count_to_write(camera));
    fputs("]\n", file);
    return PF_OK;
}
