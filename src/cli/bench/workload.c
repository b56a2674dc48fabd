#include "bench/workload.h"

#include "images.h"
#include "process.h"
#include "running.h"

#include <stdlib.h>
#include <string.h>

typedef struct binding {
    const pf_port *port;
    void *buffers[TURNS]; /* an input's for each turn; the first only for a list on the device */
    void *copy;           /* ordinary memory of the port's size, for uploads and results */
} binding;

struct workload {
    const bench_case *spec;
    pf_pipeline *pipeline;
    pf_device *device; /* the pipeline's */
    uint64_t frames_run;
    size_t binding_count;
    binding bindings[];
};

static bool is_list(const pf_port *port)
{
    return port->capacity > 0;
}

static char *items_of(void *list)
{
    return (char *)list + sizeof(pf_list_header);
}

/* Lays a list out as a port holds it. An input port takes the start of each item, its position. */
static void store_list(const binding *slot, pf_list list)
{
    *(pf_list_header *)slot->copy = (pf_list_header){.count = list.count, .found = list.found};
    size_t stride = slot->port->stride;
    size_t item_size = list.stride < stride ? list.stride : stride;
    for (size_t i = 0; i < list.count; i++)
        memcpy(items_of(slot->copy) + i * stride, pf_list_at(list, i), item_size);
}

/* Inputs --------------------------------------------------------------------------------------- */

static const pf_image *image_for(const footage *clip, const char *name, int turn)
{
    if (strcmp(name, "earlier") == 0)
        return &clip->images[(turn + 1) % TURNS][0];
    return &clip->images[turn][strcmp(name, "right") == 0];
}

static pf_status find_points(const binding *slot, const footage *clip, int turn, pf_error *error)
{
    pf_graph *graph = pf_graph_create();
    bench_describe_points(graph, clip);
    pf_pipeline *pipeline = open_pipeline(graph, &(common_options){.device = "cpu"}, false, error);
    pf_graph_destroy(graph);
    if (!pipeline)
        return error->status;

    pf_frame *frame = pf_acquire(pipeline);
    pf_frame_bind_image(frame, "earlier", image_for(clip, "earlier", turn));
    pf_list points;
    pf_status status = submit_and_wait(frame, error);
    if (status == PF_OK)
        status = pf_frame_list(frame, "points", &points, error);
    if (status == PF_OK)
        store_list(slot, points);
    pf_release(frame);
    pf_pipeline_destroy(pipeline);
    return status;
}

static pf_status upload(const workload *load, const binding *slot, const footage *clip, int turn,
                        pf_error *error)
{
    const pf_port *port = slot->port;
    if (is_list(port)) {
        pf_status status = find_points(slot, clip, turn, error);
        if (status != PF_OK)
            return status;
    } else {
        pf_image staged = port_image(port, slot->copy);
        image_copy(&staged, image_for(clip, port->name, turn));
    }
    return pf_device_copy(load->device, slot->buffers[turn], slot->copy, port->size, error);
}

static int buffer_count(const pf_port *port)
{
    if (port->is_input)
        return TURNS;
    /* A list on the device can be read back only from the caller's buffer. */
    return is_list(port) && port->memory == PF_MEMORY_DEVICE;
}

static pf_status prepare(const workload *load, binding *slot, const footage *clip, pf_error *error)
{
    const pf_port *port = slot->port;
    slot->copy = calloc(1, port->size);
    if (!slot->copy)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory for '%s'", port->name);

    pf_status status = PF_OK;
    for (int turn = 0; turn < buffer_count(port) && status == PF_OK; turn++) {
        slot->buffers[turn] = pf_device_alloc(load->device, port->memory, port->size, error);
        if (!slot->buffers[turn])
            return error->status;
        if (port->is_input)
            status = upload(load, slot, clip, turn, error);
    }
    return status;
}

static pf_pipeline *compile_case(const bench_case *spec, const footage *clip, pf_device *device,
                                 bool stage_detail, pf_error *error)
{
    pf_graph *graph = pf_graph_create();
    pf_pipeline *pipeline = NULL;
    if (spec->describe(graph, clip, error) == PF_OK)
        pipeline = compile_graph(graph, device, stage_detail, error);
    pf_graph_destroy(graph);
    return pipeline;
}

workload *workload_create(const bench_case *spec, const footage *clip, pf_device *device,
                          bool stage_detail, pf_error *error)
{
    pf_pipeline *pipeline = compile_case(spec, clip, device, stage_detail, error);
    if (!pipeline)
        return NULL;

    size_t port_count = 0;
    while (pf_port_at(pipeline, port_count))
        port_count++;
    workload *load = calloc(1, sizeof *load + port_count * sizeof(binding));
    if (!load) {
        pf_pipeline_destroy(pipeline);
        pf_fail(error, PF_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    load->spec = spec;
    load->pipeline = pipeline;
    load->device = pf_pipeline_device(pipeline);

    while (load->binding_count < port_count) {
        binding *slot = &load->bindings[load->binding_count];
        slot->port = pf_port_at(pipeline, load->binding_count++);
        if (prepare(load, slot, clip, error) != PF_OK) {
            workload_destroy(load);
            return NULL;
        }
    }
    return load;
}

void workload_destroy(workload *load)
{
    if (!load)
        return;
    for (size_t i = 0; i < load->binding_count; i++) {
        binding *slot = &load->bindings[i];
        for (int turn = 0; turn < TURNS && slot->buffers[turn]; turn++)
            pf_device_free(load->device, slot->port->memory, slot->buffers[turn]);
        free(slot->copy);
    }
    pf_pipeline_destroy(load->pipeline);
    free(load);
}

pf_pipeline *workload_pipeline(const workload *load)
{
    return load->pipeline;
}

/* Frames --------------------------------------------------------------------------------------- */

static int next_turn(const workload *load)
{
    return (int)(load->frames_run % TURNS);
}

static pf_frame *bind_next_frame(workload *load)
{
    pf_frame *frame = pf_acquire(load->pipeline);
    for (size_t i = 0; i < load->binding_count; i++) {
        const pf_port *port = load->bindings[i].port;
        void *buffer = load->bindings[i].buffers[port->is_input ? next_turn(load) : 0];
        if (!buffer)
            continue;
        if (is_list(port)) {
            pf_frame_bind_list(frame, port->name, buffer, port->size);
        } else {
            pf_image image = port_image(port, buffer);
            pf_frame_bind_image(frame, port->name, &image);
        }
    }
    load->frames_run++;
    return frame;
}

pf_status workload_time(workload *load, double *elapsed_us, pf_error *error)
{
    pf_frame *frame = bind_next_frame(load);
    double start = clock_us();
    pf_status status = submit_and_wait(frame, error);
    *elapsed_us = clock_us() - start;
    pf_release(frame);
    return status;
}

/* Results -------------------------------------------------------------------------------------- */

static pf_status download(const workload *load, const binding *slot, const pf_frame *frame,
                          pf_error *error)
{
    const pf_port *port = slot->port;
    if (slot->buffers[0])
        return pf_device_copy(load->device, slot->copy, slot->buffers[0], port->size, error);

    if (is_list(port)) {
        pf_list list;
        pf_status status = pf_frame_list(frame, port->name, &list, error);
        if (status == PF_OK)
            store_list(slot, list);
        return status;
    }

    pf_image image;
    pf_status status = pf_frame_image(frame, port->name, &image, error);
    if (status != PF_OK)
        return status;
    return pf_device_copy(load->device, slot->copy, image.data, port->size, error);
}

static pf_status run_and_download(workload *load, pf_error *error)
{
    pf_frame *frame = bind_next_frame(load);
    pf_status status = submit_and_wait(frame, error);
    for (size_t i = 0; i < load->binding_count && status == PF_OK; i++) {
        if (!load->bindings[i].port->is_input)
            status = download(load, &load->bindings[i], frame, error);
    }
    pf_release(frame);
    return status;
}

/* A downloaded output as a list: of its items, or of an image's rows. */
static pf_list result_of(const binding *slot)
{
    const pf_port *port = slot->port;
    if (!is_list(port))
        return (pf_list){slot->copy, port->stride, (uint32_t)port->height, (uint32_t)port->height};
    const pf_list_header *header = slot->copy;
    return (pf_list){items_of(slot->copy), port->stride, header->count, header->found};
}

static pf_status compare_output(const binding *slot, const binding *reference, pf_error *error)
{
    const pf_port *port = slot->port;
    pf_list actual = result_of(slot);
    pf_list expected = result_of(reference);
    if (actual.count != expected.count || actual.found != expected.found) {
        return pf_fail(error, PF_ERROR_DEVICE, "'%s' has %u items of %u found, not %u of %u",
                       port->name, actual.count, actual.found, expected.count, expected.found);
    }

    pf_image image = port_image(port, NULL);
    size_t size = is_list(port) ? port->stride : image_row_size(&image);
    for (size_t i = 0; i < actual.count; i++) {
        if (memcmp(pf_list_at(actual, i), pf_list_at(expected, i), size) != 0) {
            return pf_fail(error, PF_ERROR_DEVICE, "'%s' differs first in %s %zu", port->name,
                           is_list(port) ? "item" : "row", i);
        }
    }
    return PF_OK;
}

pf_status workload_compare(workload *load, workload *reference, pf_error *error)
{
    unsigned long long frame = load->frames_run;
    if (run_and_download(load, error) != PF_OK || run_and_download(reference, error) != PF_OK)
        return error->status;

    for (size_t i = 0; i < load->binding_count; i++) {
        const binding *slot = &load->bindings[i];
        if (!slot->port->is_input && compare_output(slot, &reference->bindings[i], error)) {
            return pf_fail(error, error->status,
                           "%s disagrees with the reference in frame %llu: %s",
                           pf_device_name(load->device), frame, error->message);
        }
    }
    return PF_OK;
}

static uint32_t count_output(const binding *slot, const tally *rule)
{
    const pf_port *port = slot->port;
    pf_list result = result_of(slot);
    size_t columns = is_list(port) ? 1 : (size_t)port->width;
    size_t pixel_size = pf_format_pixel_size(port->format);
    uint32_t count = 0;
    for (size_t i = 0; i < result.count; i++) {
        const char *entry = pf_list_at(result, i);
        for (size_t column = 0; column < columns; column++)
            count += !rule->counts || rule->counts(entry + column * pixel_size);
    }
    return count;
}

pf_status workload_count(workload *load, uint32_t counts[TURNS], pf_error *error)
{
    const tally *rule = load->spec->tally;
    const binding *slot = load->bindings;
    while (strcmp(slot->port->name, rule->port) != 0)
        slot++;

    for (int i = 0; i < TURNS; i++) {
        int turn = next_turn(load);
        pf_status status = run_and_download(load, error);
        if (status != PF_OK)
            return status;
        counts[turn] = count_output(slot, rule);
        if (counts[turn] < rule->least) {
            return pf_fail(error, PF_ERROR_DEVICE, "only %u %s, where a sound run has at least %u",
                           counts[turn], rule->unit, rule->least);
        }
    }
    return PF_OK;
}
