#include "parity.h"

#include "support/guard.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_PORTS = 16,
    UNTOUCHED = 0xa5
};

/* The description of the case ------------------------------------------------------------------ */

static char description[4096];

void parity_note(const char *format, ...)
{
    const size_t used = strlen(description);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description + used, sizeof description - used, format, arguments);
    va_end(arguments);
}

void parity_note_options(const pf_op *op, const void *options)
{
    const pf_option *option;
    for (size_t i = 0; (option = pf_op_option_at(op, i)); i++) {
        const void *field = (const char *)options + option->offset;
        if (option->type == PF_OPTION_FLOAT)
            parity_note(" %s=%.9g", option->name, *(const float *)field);
        else
            parity_note(" %s=%d", option->name, *(const int32_t *)field);
    }
}

int parity_teardown(void **state)
{
    (void)state;
    if (description[0])
        fprintf(stderr, "in %s\n", description);
    description[0] = '\0';
    return 0;
}

/* The caller's buffers ------------------------------------------------------------------------- */

typedef struct caller_buffer {
    guarded_buffer host;
    uint8_t *device; /* the copy that is bound, for a port on the device */
    size_t size;     /* 0 when the port uses the pipeline's own buffer */
    pf_image image;  /* the part of `host` that holds pixels */
} caller_buffer;

static void transfer(void *to, const void *from, size_t size)
{
    pf_error error;
    assert_ok(pf_device_copy(test_device(), to, from, size, &error), error);
}

static caller_buffer allocate(size_t size, guard_side side)
{
    const caller_buffer buffer = {.host = guarded_alloc(size, side), .size = size};
    memset(buffer.host.data, UNTOUCHED, size);
    return buffer;
}

static void move_to_device(caller_buffer *buffer)
{
    pf_error error;
    buffer->device = pf_device_alloc(test_device(), PF_MEMORY_DEVICE, buffer->size, &error);
    if (!buffer->device)
        test_fail("%s", error.message);
    transfer(buffer->device, buffer->host.data, buffer->size);
}

/* The last row has no padding, so that a read past its pixels leaves the allocation. */
static caller_buffer bind_image(pf_frame *frame, const pf_port *port, const pf_image *content,
                                test_random *random)
{
    static const size_t paddings[] = {0, 0, 1, 2, 3, 5, 16, 61};
    const size_t sample_size = port->format == PF_XY32F ? sizeof(float) : 1;
    const size_t offset = (size_t)random_int(random, 0, 3) * sample_size;

    pf_image image = {.width = port->width, .height = port->height, .format = port->format};
    image.stride = image_row_size(&image) + random_item(random, paddings) * sample_size;
    const size_t size = offset + image.stride * (size_t)(image.height - 1) + image_row_size(&image);
    parity_note(" [%s: %s memory, offset %zu, stride %zu]", port->name,
                port->memory == PF_MEMORY_DEVICE ? "device" : "host", offset, image.stride);

    caller_buffer buffer = allocate(size, offset == 0 ? GUARD_BEFORE : GUARD_AFTER);
    image.data = buffer.host.data + offset;
    buffer.image = image;
    if (content)
        image_copy(&image, content);
    if (port->memory == PF_MEMORY_DEVICE) {
        move_to_device(&buffer);
        image.data = buffer.device + offset;
    }
    pf_frame_bind_image(frame, port->name, &image);
    return buffer;
}

static caller_buffer bind_device_list(pf_frame *frame, const pf_port *port)
{
    parity_note(" [%s: device memory]", port->name);
    caller_buffer buffer = allocate(port->size, GUARD_BEFORE);
    move_to_device(&buffer);
    pf_frame_bind_list(frame, port->name, buffer.device, buffer.size);
    return buffer;
}

static void assert_only_pixels_written(const caller_buffer *buffer)
{
    const pf_image *image = &buffer->image;
    image_fill(image, (test_rect){0, 0, image->width, image->height}, UNTOUCHED);
    for (size_t i = 0; i < buffer->size; i++) {
        if (buffer->host.data[i] != UNTOUCHED)
            test_fail("byte %zu of the buffer is no pixel, but was written", i);
    }
}

static void free_buffer(caller_buffer *buffer)
{
    if (buffer->device)
        pf_device_free(test_device(), PF_MEMORY_DEVICE, buffer->device);
    if (buffer->size)
        guarded_free(&buffer->host);
}

/* Comparing frames ----------------------------------------------------------------------------- */

static pf_pipeline *compile_reference(const pf_graph *graph)
{
    if (test_device() != test_cpu())
        return compile(graph, test_cpu());

    pf_error error;
    pf_device_options options;
    pf_device_defaults(&options, sizeof options);
    options.threads = 1;
    pf_device *one_thread = pf_device_open_with("cpu", &options, &error);
    if (!one_thread)
        test_fail("%s", error.message);
    pf_pipeline *pipeline = compile(graph, one_thread);
    pf_device_close(one_thread);
    return pipeline;
}

parity_pair parity_begin(pf_graph *graph, test_random *random)
{
    pf_pipeline *reference = compile_reference(graph);
    const pf_port *port;
    for (size_t i = 0; (port = pf_port_at(reference, i)); i++) {
        assert_true(i < MAX_PORTS);
        const bool takes_points = port->is_input && !port->format;
        if (!takes_points && random_int(random, 0, 1))
            pf_place(graph, port->name, PF_MEMORY_DEVICE);
    }
    return (parity_pair){reference, compile_once(graph), random};
}

void parity_end(parity_pair *parity)
{
    pf_pipeline_destroy(parity->reference);
    pf_pipeline_destroy(parity->subject);
    description[0] = '\0';
}

static void fill_input(pf_frame *frame, const char *name, const pf_image *image)
{
    const pf_image own = pf_frame_input(frame, name);
    assert_non_null(own.data);
    image_copy(&own, image);
}

static pf_frame *run_in_own_buffers(pf_pipeline *pipeline, parity_inputs inputs)
{
    pf_frame *frame = pf_acquire(pipeline);
    const pf_port *port;
    for (size_t i = 0; (port = pf_port_at(pipeline, i)); i++) {
        if (port->is_input && port->format)
            fill_input(frame, port->name, inputs.images++);
        else if (port->is_input)
            pf_frame_set_points(frame, port->name, inputs.points, inputs.point_count,
                                sizeof *inputs.points);
    }
    run_frame(frame);
    return frame;
}

static pf_frame *run_subject(parity_pair *parity, parity_inputs inputs, caller_buffer *buffers)
{
    pf_frame *frame = pf_acquire(parity->subject);
    const pf_port *port;
    for (size_t i = 0; (port = pf_port_at(parity->subject, i)); i++) {
        const bool on_device = port->memory == PF_MEMORY_DEVICE;
        if (port->format) {
            const pf_image *content = port->is_input ? inputs.images++ : NULL;
            if (on_device || random_int(parity->random, 0, 1))
                buffers[i] = bind_image(frame, port, content, parity->random);
            else if (content)
                fill_input(frame, port->name, content);
        } else if (port->is_input) {
            pf_frame_set_points(frame, port->name, inputs.points, inputs.point_count,
                                sizeof *inputs.points);
        } else if (on_device) {
            buffers[i] = bind_device_list(frame, port);
        }
    }
    run_frame(frame);
    return frame;
}

/* Returns the number of list items compared. */
static size_t compare_output(const pf_port *port, const caller_buffer *buffer,
                             const pf_frame *subject, const pf_frame *reference)
{
    if (buffer->device)
        transfer(buffer->host.data, buffer->device, buffer->size);

    if (port->format) {
        const pf_image actual = buffer->size ? buffer->image : output_image(subject, port->name);
        const pf_image expected = output_image(reference, port->name);
        assert_images_equal(port->name, &actual, &expected);
        if (buffer->size)
            assert_only_pixels_written(buffer);
        return 0;
    }

    pf_list actual;
    if (buffer->size) {
        const pf_list_header *header = (const pf_list_header *)buffer->host.data;
        actual = (pf_list){header + 1, port->stride, header->count, header->found};
    } else {
        actual = output_list(subject, port->name);
    }
    assert_lists_equal(port->name, actual, output_list(reference, port->name));
    return actual.count;
}

size_t parity_frame(parity_pair *parity, parity_inputs inputs)
{
    parity_note("\n  frame:");
    caller_buffer buffers[MAX_PORTS] = {0};
    pf_frame *reference = run_in_own_buffers(parity->reference, inputs);
    pf_frame *subject = run_subject(parity, inputs, buffers);

    size_t item_count = 0;
    const pf_port *port;
    for (size_t i = 0; (port = pf_port_at(parity->subject, i)); i++) {
        if (!port->is_input)
            item_count += compare_output(port, &buffers[i], subject, reference);
    }

    pf_release(reference);
    pf_release(subject);
    for (size_t i = 0; i < MAX_PORTS; i++)
        free_buffer(&buffers[i]);
    return item_count;
}

void parity_set(parity_pair *parity, pf_value value, const char *option, double number)
{
    parity_note("\n  set %s=%.9g", option, number);
    set_option(parity->reference, value, option, number);
    set_option(parity->subject, value, option, number);
}

void parity_reset(parity_pair *parity)
{
    parity_note("\n  reset");
    pf_reset(parity->reference);
    pf_reset(parity->subject);
}

/* Repeating a sequence ------------------------------------------------------------------------- */

typedef struct recorded_frame {
    pf_list tracks;
    pf_list lost;
} recorded_frame;

static pf_list copy_list(pf_list list)
{
    list.items = copy_items(list, list.stride);
    return list;
}

void assert_tracker_repeats(pf_graph *graph, const pf_image *pairs, int frame_count)
{
    pf_pipeline *reference = compile_reference(graph);
    pf_pipeline *subject = compile_once(graph);

    recorded_frame *recording = test_alloc((size_t)frame_count * sizeof *recording);
    for (int i = 0; i < frame_count; i++) {
        pf_frame *frame = run_in_own_buffers(reference, (parity_inputs){.images = &pairs[2 * i]});
        recording[i].tracks = copy_list(output_list(frame, "tracks"));
        recording[i].lost = copy_list(output_list(frame, "lost"));
        assert_true(recording[i].tracks.count > 100);
        pf_release(frame);
    }

    const int run_count = test_repeats(test_device() == test_cpu() ? 2 : 100);
    for (int run = 0; run < run_count; run++) {
        for (int i = 0; i < frame_count; i++) {
            snprintf(description, sizeof description, "run %d, frame %d", run, i);
            pf_frame *frame = run_in_own_buffers(subject, (parity_inputs){.images = &pairs[2 * i]});
            assert_lists_equal("tracks", output_list(frame, "tracks"), recording[i].tracks);
            assert_lists_equal("lost", output_list(frame, "lost"), recording[i].lost);
            pf_release(frame);
        }
        pf_reset(subject);
    }

    for (int i = 0; i < frame_count; i++) {
        free((void *)recording[i].tracks.items);
        free((void *)recording[i].lost.items);
    }
    free(recording);
    parity_end(&(parity_pair){.reference = reference, .subject = subject});
}
