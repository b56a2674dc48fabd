#include "ground_truth.h"

#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Geometry ------------------------------------------------------------------------------------- */

static void rotate(const pf_rotation *rotation, const double vector[3], double result[3])
{
    for (int i = 0; i < 3; i++) {
        const double *row = &rotation->matrix[3 * i];
        result[i] = row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2];
    }
}

/* `second` after `first`. */
static rigid_motion compose(rigid_motion second, rigid_motion first)
{
    rigid_motion both = {0};
    rotate(&second.rotation, first.translation, both.translation);
    for (int i = 0; i < 3; i++) {
        both.translation[i] += second.translation[i];
        for (int j = 0; j < 3; j++) {
            for (int k = 0; k < 3; k++)
                both.rotation.matrix[3 * i + j] +=
                    second.rotation.matrix[3 * i + k] * first.rotation.matrix[3 * k + j];
        }
    }
    return both;
}

static rigid_motion invert(rigid_motion motion)
{
    rigid_motion inverse;
    double back[3];
    for (int i = 0; i < 3; i++) {
        back[i] = -motion.translation[i];
        for (int j = 0; j < 3; j++)
            inverse.rotation.matrix[3 * i + j] = motion.rotation.matrix[3 * j + i];
    }
    rotate(&inverse.rotation, back, inverse.translation);
    return inverse;
}

static pf_rotation from_quaternion(double w, double x, double y, double z)
{
    const double s = 2 / (w * w + x * x + y * y + z * z);
    const double rows[3][3] = {
        {1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)},
    };
    pf_rotation rotation;
    memcpy(rotation.matrix, rows, sizeof rows);
    return rotation;
}

double epipolar_distance(const pf_camera *camera, rigid_motion motion, pf_point before,
                         pf_point after)
{
    double first[3];
    double second[3];
    assert_true(pf_camera_unproject(camera, (double[]){before.x, before.y}, first));
    assert_true(pf_camera_unproject(camera, (double[]){after.x, after.y}, second));

    double ray[3];
    rotate(&motion.rotation, first, ray);
    const double *t = motion.translation;
    const double line[3] = {t[1] * ray[2] - t[2] * ray[1], t[2] * ray[0] - t[0] * ray[2],
                            t[0] * ray[1] - t[1] * ray[0]};
    const double miss = (line[0] * second[0] + line[1] * second[1]) / second[2] + line[2];
    return fabs(miss) / hypot(line[0] / camera->fx, line[1] / camera->fy);
}

/* Files ---------------------------------------------------------------------------------------- */

static FILE *open_in(const char *recording, const char *name)
{
    char relative[256];
    snprintf(relative, sizeof relative, "%s/mav0/%s", recording, name);
    FILE *file = fopen(test_data(relative).text, "r");
    if (!file)
        test_fail("cannot open %s", relative);
    return file;
}

/* One separator comes before each number. */
static void read_numbers(char *text, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        const char *start = text + 1;
        numbers[i] = strtod(start, &text);
        assert_ptr_not_equal(text, start);
    }
}

/* T_BS is the file's first list. */
static rigid_motion camera_to_body(const char *recording)
{
    char text[4096] = {0};
    FILE *file = open_in(recording, "cam0/sensor.yaml");
    assert_in_range(fread(text, 1, sizeof text - 1, file), 1, sizeof text - 1);
    fclose(file);
    char *list = strchr(text, '[');
    if (!list)
        test_fail("%s has no T_BS", recording);

    double numbers[12];
    read_numbers(list, numbers, 12);
    rigid_motion motion;
    for (int i = 0; i < 3; i++) {
        memcpy(&motion.rotation.matrix[3 * i], &numbers[4 * i], 3 * sizeof(double));
        motion.translation[i] = numbers[4 * i + 3];
    }
    return motion;
}

/* The ground truth has a sample at the time of each frame. */
static rigid_motion body_to_world(const char *recording, int64_t time_ns)
{
    const int64_t tolerance_ns = 1000;
    FILE *file = open_in(recording, "state_groundtruth_estimate0/data.csv");
    char line[1024];
    char *rest = line;
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file))
        is_found = llabs(strtoll(line, &rest, 10) - time_ns) < tolerance_ns;
    fclose(file);
    if (!is_found)
        test_fail("%s has no pose at %lld", recording, (long long)time_ns);

    double pose[7];
    read_numbers(rest, pose, 7);
    return (rigid_motion){from_quaternion(pose[3], pose[4], pose[5], pose[6]),
                          {pose[0], pose[1], pose[2]}};
}

rigid_motion true_motion(const char *recording, int64_t from_ns, int64_t to_ns)
{
    const rigid_motion mount = camera_to_body(recording);
    const rigid_motion from = compose(body_to_world(recording, from_ns), mount);
    const rigid_motion to = compose(body_to_world(recording, to_ns), mount);
    return compose(invert(to), from);
}
