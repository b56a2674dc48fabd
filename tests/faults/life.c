#include "life.h"

#include "core/fixture.h"

#include <string.h>

enum {
    MOST_IN_FLIGHT = 2,
    LARGEST_IMAGE = 4 << 20,
    PAGE = 4096,
};

typedef enum source {
    FILLED,
    STAGED,
    REGISTERED,
    SOURCES,
} source;

static _Alignas(PAGE) uint8_t pageable[LARGEST_IMAGE];
static _Alignas(PAGE) uint8_t registered[LARGEST_IMAGE];

typedef struct session {
    const life *life;
    pf_pipeline *pipeline;
    pf_value tunable;
    void *on_device;
    outcome outcome;
} session;

static void make_pixels(void)
{
    const bool is_made = pageable[1] != 0;
    for (uint32_t i = 0; !is_made && i < LARGEST_IMAGE; i++)
        pageable[i] = registered[i] = (uint8_t)(i * i * 2654435761U >> 24);
}

static void feed(const session *own, pf_frame *frame, const pf_port *port, source from)
{
    static const pf_spot spots[] = {{3, -2, 0, 1}, {-5, 4, 0, 2}};
    pf_image image = {pageable, port->stride, port->width, port->height, port->format, 0};
    if (port->capacity) {
        pf_frame_set_list(frame, port->name, spots, COUNT_OF(spots), sizeof *spots);
    } else if (port->memory == PF_MEMORY_HOST && from == FILLED) {
        memcpy(pf_frame_input_image(frame, port->name).data, pageable, port->size);
    } else {
        if (port->memory == PF_MEMORY_DEVICE)
            image.data = own->on_device;
        else if (from == REGISTERED)
            image.data = registered;
        pf_frame_bind_image(frame, port->name, &image);
    }
}

/* A page of each output is enough to tell a wrong result. */
static void digest_output(outcome *so_far, const pf_frame *frame, const pf_port *port)
{
    pf_list list;
    pf_tensor tensor;
    pf_image image;
    if (pf_frame_list(frame, port->name, &list, NULL) == PF_OK)
        digest_bytes(so_far, list.items, list.count * list.stride);
    else if (pf_frame_tensor(frame, port->name, &tensor, NULL) == PF_OK)
        digest_bytes(so_far, tensor.data, pf_shape_count(tensor.shape) * sizeof(float));
    else if (pf_frame_image(frame, port->name, &image, &so_far->error) == PF_OK)
        digest_bytes(so_far, image.data, port->size < PAGE ? port->size : PAGE);
}

static pf_frame *start_frame(session *own, source from)
{
    pf_frame *frame = pf_acquire(own->pipeline);
    const pf_port *port;
    for (size_t i = 0; (port = pf_port_at(own->pipeline, i)); i++) {
        if (port->is_input)
            feed(own, frame, port, from);
    }
    const bool has_streams =
        strncmp(pf_device_name(pf_pipeline_device(own->pipeline)), "cuda", 4) == 0;
    const pf_status status = has_streams && from == STAGED
                                 ? pf_submit_on(frame, NULL, &own->outcome.error)
                                 : pf_submit(frame, &own->outcome.error);
    assert_int_equal(status, own->outcome.error.status);
    return frame;
}

static void end_frame(session *own, pf_frame *frame)
{
    if (is_well(&own->outcome)) {
        const pf_status status = pf_wait(frame, PF_FOREVER, &own->outcome.error);
        assert_int_equal(status, own->outcome.error.status);
    }
    const pf_port *port;
    for (size_t i = 0; is_well(&own->outcome) && (port = pf_port_at(own->pipeline, i)); i++) {
        if (!port->is_input)
            digest_output(&own->outcome, frame, port);
    }
    pf_release(frame);
}

static void run_frames(session *own)
{
    const subject *chosen = own->life->subject;
    pf_frame *frames[MOST_IN_FLIGHT] = {0};
    for (source from = 0; is_well(&own->outcome) && from < SOURCES; from++) {
        pf_frame **place = &frames[from % chosen->frames_in_flight];
        if (*place)
            end_frame(own, *place);
        if (from == STAGED && chosen->live_option)
            set_option(own->pipeline, own->tunable, chosen->live_option, 1);
        if (from == STAGED)
            pf_reset(own->pipeline);
        *place = is_well(&own->outcome) ? start_frame(own, from) : NULL;
    }
    for (int i = 0; i < MOST_IN_FLIGHT; i++) {
        if (frames[i])
            end_frame(own, frames[i]);
    }
}

static void compile_subject(session *own)
{
    const subject *chosen = own->life->subject;
    const pf_compile_options options = in_flight(chosen->frames_in_flight, chosen->wait);
    pf_graph *graph = pf_graph_create();
    own->tunable = chosen->describe(graph, &own->outcome.error);
    if (is_well(&own->outcome))
        own->pipeline = pf_compile(graph, own->life->device, &options, &own->outcome.error);
    pf_graph_destroy(graph);
    assert_int_equal(own->pipeline != NULL, is_well(&own->outcome));
}

outcome live(void *context)
{
    session own = {.life = context};
    pf_device *device = own.life->device;
    pf_error *error = &own.outcome.error;
    make_pixels();
    compile_subject(&own);
    if (own.pipeline)
        own.on_device = pf_device_alloc(device, PF_MEMORY_DEVICE, LARGEST_IMAGE, error);
    const bool is_ready = own.on_device &&
                          pf_device_copy(device, own.on_device, pageable, PAGE, error) == PF_OK &&
                          pf_device_register(device, registered, sizeof registered, error) == PF_OK;
    if (is_ready)
        run_frames(&own);

    if (own.life->before_the_end)
        own.life->before_the_end();
    if (is_ready)
        pf_device_unregister(device, registered);
    pf_pipeline_destroy(own.pipeline);
    pf_device_free(device, PF_MEMORY_DEVICE, own.on_device);
    return own.outcome;
}

pf_pipeline *bystander_new(pf_device *device)
{
    return compile_on(device, passthrough_graph(PF_GRAY8, PF_MEMORY_HOST),
                      in_flight(1, PF_WAIT_SPIN));
}

void assert_bystander_works(pf_pipeline *bystander)
{
    static uint8_t level;
    pf_frame *frame = frame_of_level(bystander, ++level);
    run(frame);
    assert_level(image_output(frame, "out"), level);
    pf_release(frame);
}
