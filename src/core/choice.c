/* pf_compile: which device gets a graph.
 *
 * "auto" takes the first device that can run the graph, and skips the GPU for tiny frames. A port
 * placed on the device pins the choice, since the caller's pointers belong to the first one. */
#include "core/graph.h"
#include "core/pipeline.h"
#include "core/util.h"

#include <stdio.h>

enum {
    /* Up to here one CPU core is done with any built-in operation before a GPU frame has come back.
     */
    TINY_FRAME_PIXELS = 64 * 64,

    /* A point is worked on through a window on each of a few levels. */
    PIXELS_PER_POINT = 1024,
};

static pf_status check_graph(const pf_graph *graph, pf_error *error)
{
    if (graph->error.status != PF_OK)
        return pf_report(error, &graph->error);
    for (int i = 0; i < graph->port_count; i++) {
        if (!graph->ports[i].is_input)
            return PF_OK;
    }
    return pf_fail(error, PF_ERROR_ARGUMENT, "the graph has no output; name one with pf_output");
}

static bool has_device_port(const pf_graph *graph)
{
    for (int i = 0; i < graph->port_count; i++) {
        if (graph->ports[i].memory == PF_MEMORY_DEVICE)
            return true;
    }
    return false;
}

static bool is_tiny(const pf_graph *graph)
{
    for (int i = 0; i < graph->value_count; i++) {
        const pf_graph_value *value = &graph->values[i];
        int64_t pixels = (int64_t)value->type.width * value->type.height;
        if (value->origin == PF_ORIGIN_INPUT)
            pixels += (int64_t)value->type.capacity * PIXELS_PER_POINT;
        if (pixels > TINY_FRAME_PIXELS)
            return false;
    }
    return true;
}

static pf_pipeline *with_reason(pf_pipeline *pipeline, const char *reason)
{
    if (pipeline)
        snprintf(pipeline->device_reason, sizeof pipeline->device_reason, "%.500s", reason);
    return pipeline;
}

static pf_pipeline *compile_automatically(const pf_graph *graph, pf_device *device,
                                          const pf_compile_options *options, pf_error *error)
{
    const bool may_move = !has_device_port(graph);
    pf_device *host = device;
    while (host && !host->backend->works_in_host_memory)
        host = host->fallback;
    if (host && host != device && may_move && is_tiny(graph)) {
        pf_pipeline *pipeline = pf_pipeline_create(graph, host, options, error);
        if (pipeline || error->status != PF_ERROR_UNSUPPORTED)
            return with_reason(pipeline, "frames this small are done before a GPU would start");
    }

    pf_error refusal = {0};
    for (;; device = device->fallback) {
        pf_pipeline *pipeline = pf_pipeline_create(graph, device, options, error);
        if (pipeline && refusal.status != PF_OK)
            return with_reason(pipeline, refusal.message);
        if (pipeline && *device->passed_over)
            return with_reason(pipeline, device->passed_over);
        if (pipeline || error->status != PF_ERROR_UNSUPPORTED || !may_move || !device->fallback)
            return with_reason(pipeline, "the first device that has every operation");
        refusal = *error;
    }
}

pf_pipeline *pf_compile(const pf_graph *graph, pf_device *device, const pf_compile_options *options,
                        pf_error *error)
{
    pf_error failure = {0};
    pf_pipeline *pipeline = NULL;
    if (!graph)
        pf_fail(&failure, PF_ERROR_MEMORY, "the graph is NULL: creating it ran out of memory");
    else if (!device)
        pf_fail(&failure, PF_ERROR_ARGUMENT, "compile: the device is NULL");
    else if (check_graph(graph, &failure) == PF_OK)
        pipeline = device->is_automatic
                       ? compile_automatically(graph, device, options, &failure)
                       : with_reason(pf_pipeline_create(graph, device, options, &failure),
                                     "asked for by name");
    if (!pipeline)
        pf_report(error, &failure);
    return pipeline;
}
