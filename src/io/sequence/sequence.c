/* Finding each camera's frames, pairing them, and stepping through them. */
#include "io/files.h"
#include "io/sequence/euroc.h"

#include <perframe/io.h>

#include <stdlib.h>
#include <string.h>

typedef struct recording {
    pf_image_list list;
    char *calibration_path; /* NULL if it brings none */
} recording;

struct pf_sequence {
    pf_sequence_info info;
    recording cameras[2];
    pf_calibration calibration;
    pf_moment moment; /* its index is -1 before the first frame, and frame_count after the last */
};

void pf_sequence_defaults(pf_sequence_options *options, size_t size)
{
    memset(options, 0, size);
    options->size = (uint32_t)size;
}

/* Finding -------------------------------------------------------------------------------------- */

static pf_status open_euroc(const pf_euroc_camera *found, recording *camera, pf_error *error)
{
    if (pf_path_exists(found->calibration)) {
        camera->calibration_path = strdup(found->calibration);
        if (!camera->calibration_path)
            return pf_fail_memory(error, found->calibration);
    }
    return pf_euroc_list(found, &camera->list, error);
}

static pf_status open_camera(const char *const *inputs, size_t count, int number, recording *camera,
                             pf_error *error)
{
    pf_euroc_camera found;
    if (count == 1 && pf_euroc_find(inputs[0], number, &found))
        return open_euroc(&found, camera, error);
    if (count == 1 && pf_path_is_folder(inputs[0]))
        return pf_list_image_folder(inputs[0], &camera->list, error);

    for (size_t i = 0; i < count; i++) {
        if (pf_path_is_folder(inputs[i])) {
            pf_fail(error, PF_ERROR_INPUT,
                    "%s: a folder must be its camera's only input, but there are %zu", inputs[i],
                    count);
            return PF_ERROR_INPUT;
        }
        const pf_status status = pf_image_list_add(&camera->list, NULL, inputs[i], 0, error);
        if (status != PF_OK)
            return status;
    }
    return PF_OK;
}

static pf_status open_cameras(pf_sequence *sequence, const char *const *inputs, size_t count,
                              const pf_sequence_options *options, pf_error *error)
{
    pf_status status = open_camera(inputs, count, 0, &sequence->cameras[0], error);
    if (status != PF_OK)
        return status;

    recording *right = &sequence->cameras[1];
    pf_euroc_camera found;
    if (options->right_count > 0)
        status = open_camera(options->right_inputs, options->right_count, 1, right, error);
    else if (!options->left_only && pf_euroc_find(inputs[0], 1, &found) && found.is_in_dataset)
        status = open_euroc(&found, right, error);
    sequence->info.camera_count = right->list.count > 0 ? 2 : 1;
    return status;
}

/* Checking ------------------------------------------------------------------------------------- */

static pf_status pair_frames(pf_sequence *sequence, const char *name, pf_error *error)
{
    pf_image_list *left = &sequence->cameras[0].list;
    pf_image_list *right = &sequence->cameras[1].list;
    if (left->has_timestamps && right->has_timestamps) {
        sequence->info.unpaired = (int64_t)pf_image_list_pair(left, right);
        if (left->count == 0)
            return pf_fail(error, PF_ERROR_INPUT,
                           "%s: the left and right cameras have no timestamp in common", name);
    }
    if (left->count != right->count)
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: the left camera has %zu images, but the right one has %zu", name,
                       left->count, right->count);
    return PF_OK;
}

static const char *first_image(const pf_sequence *sequence, int camera)
{
    return sequence->cameras[camera].list.images[0].path;
}

static pf_status check_calibrated_size(const pf_sequence *sequence, int index, pf_error *error)
{
    const pf_rig *rig = &sequence->calibration.rig;
    const pf_camera *camera = index == 0 ? &rig->left : &rig->right;
    const pf_image *shape = &sequence->info.shapes[index];
    if (camera->width == shape->width && camera->height == shape->height)
        return PF_OK;
    return pf_fail(error, PF_ERROR_INPUT, "%s: the image is %dx%d, but %s is for %dx%d",
                   first_image(sequence, index), shape->width, shape->height,
                   sequence->cameras[index].calibration_path, camera->width, camera->height);
}

static pf_status read_calibration(pf_sequence *sequence, pf_error *error)
{
    const int count = sequence->info.camera_count;
    const char *paths[2] = {sequence->cameras[0].calibration_path,
                            sequence->cameras[1].calibration_path};
    if (!paths[0] && !paths[1])
        return PF_OK;

    /* Going on without a calibration would take raw images for rectified ones. */
    if (count == 2 && (!paths[0] || !paths[1])) {
        const int missing = paths[0] ? 1 : 0;
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: its camera has no sensor.yaml, although the other one has %s",
                       first_image(sequence, missing), paths[1 - missing]);
    }

    pf_status status =
        pf_calibration_read(paths, (size_t)count, NULL, &sequence->calibration, error);
    for (int i = 0; i < count && status == PF_OK; i++)
        status = check_calibrated_size(sequence, i, error);
    sequence->info.calibration = &sequence->calibration;
    return status;
}

static pf_status prepare(pf_sequence *sequence, const char *const *inputs, size_t count,
                         const pf_sequence_options *options, pf_error *error)
{
    pf_sequence_info *info = &sequence->info;
    pf_status status = open_cameras(sequence, inputs, count, options, error);
    if (status == PF_OK && info->camera_count == 2)
        status = pair_frames(sequence, inputs[0], error);
    for (int i = 0; i < info->camera_count && status == PF_OK; i++)
        status = pf_image_probe(first_image(sequence, i), &info->shapes[i], error);
    if (status == PF_OK && !options->skip_calibration)
        status = read_calibration(sequence, error);

    info->frame_count = (int64_t)sequence->cameras[0].list.count;
    sequence->moment.index = -1;
    return status;
}

pf_sequence *pf_sequence_open(const char *const *inputs, size_t count,
                              const pf_sequence_options *options, pf_error *error)
{
    if (count == 0) {
        pf_fail(error, PF_ERROR_ARGUMENT, "no input was given");
        return NULL;
    }
    if (options && options->size < sizeof *options) {
        pf_fail(error, PF_ERROR_ARGUMENT,
                "the options' size is %u; fill them with pf_sequence_defaults", options->size);
        return NULL;
    }
    pf_sequence_options defaults;
    pf_sequence_defaults(&defaults, sizeof defaults);

    pf_sequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        pf_fail_memory(error, inputs[0]);
        return NULL;
    }
    if (prepare(sequence, inputs, count, options ? options : &defaults, error) != PF_OK) {
        pf_sequence_close(sequence);
        return NULL;
    }
    return sequence;
}

void pf_sequence_close(pf_sequence *sequence)
{
    if (!sequence)
        return;
    for (int i = 0; i < 2; i++) {
        pf_image_list_free(&sequence->cameras[i].list);
        free(sequence->cameras[i].calibration_path);
    }
    free(sequence);
}

/* Stepping ------------------------------------------------------------------------------------- */

const pf_sequence_info *pf_sequence_info_of(const pf_sequence *sequence)
{
    return &sequence->info;
}

pf_status pf_sequence_next(pf_sequence *sequence, const pf_moment **moment, pf_error *error)
{
    (void)error; /* listed files were all checked when the sequence was opened */
    pf_moment *current = &sequence->moment;
    if (current->index + 1 >= sequence->info.frame_count) {
        *current = (pf_moment){.index = sequence->info.frame_count};
        *moment = NULL;
        return PF_OK;
    }

    current->index++;
    for (int i = 0; i < sequence->info.camera_count; i++) {
        const pf_image_list *list = &sequence->cameras[i].list;
        current->names[i] = list->images[current->index].path;
        if (list->has_timestamps) {
            current->timestamp_ns = list->images[current->index].timestamp_ns;
            current->has_timestamp = true;
        }
    }
    *moment = current;
    return PF_OK;
}

pf_status pf_sequence_read(pf_sequence *sequence, int camera, const pf_image *image,
                           pf_error *error)
{
    if (camera < 0 || camera >= sequence->info.camera_count)
        return pf_fail(error, PF_ERROR_ARGUMENT, "there is no camera %d among the sequence's %d",
                       camera, sequence->info.camera_count);
    if (!sequence->moment.names[camera])
        return pf_fail(error, PF_ERROR_ARGUMENT,
                       "the sequence has no current frame; pf_sequence_next gives one");
    return pf_image_read_into(sequence->moment.names[camera], image, error);
}
