/* Emulates graphs. A launch runs the kernels in the order in which they were added. */
#include "kernels.h"
#include "objects.h"

#include <perframe/op.h>

#include <string.h>

enum {
    MOST_NODES = 64
};

typedef struct node {
    const fake_kernel *kernel; /* NULL for an event's node */
    _Alignas(max_align_t) char args[PF_MAX_ARGS_SIZE];
} node;

/* An executable is a copy of its graph, and is patched by the handles of the original's nodes. */
typedef struct graph {
    const struct graph *original;
    int node_count;
    node nodes[MOST_NODES];
} graph;

static int index_of(const graph *within, CUgraphNode handle)
{
    for (int i = 0; i < within->node_count; i++) {
        if (&within->original->nodes[i] == (const node *)handle)
            return i;
    }
    return -1;
}

static CUresult check_nodes(CUgraph handle, const CUgraphNode *nodes, size_t count)
{
    CUresult result = object_check(OBJECT_GRAPH, handle);
    for (size_t i = 0; result == CUDA_SUCCESS && i < count; i++) {
        if (index_of((const graph *)handle, nodes[i]) < 0)
            result = fake_misuse("an edge names a node that is not in the graph");
    }
    return result;
}

static CUresult add_node(CUgraphNode *added, CUgraph handle, const CUgraphNode *parents,
                         size_t parent_count)
{
    const CUresult result = check_nodes(handle, parents, parent_count);
    if (result != CUDA_SUCCESS)
        return result;
    graph *growing = (graph *)handle;
    if (growing->node_count == MOST_NODES)
        return fake_misuse("the graph has more nodes than are emulated");
    node *fresh = &growing->nodes[growing->node_count++];
    fresh->kernel = NULL;
    *added = (CUgraphNode)fresh;
    return CUDA_SUCCESS;
}

static CUresult set_kernel(node *target, const CUDA_KERNEL_NODE_PARAMS_v1 *launch)
{
    if (launch->gridDimX == 0 || launch->gridDimY == 0 || launch->gridDimY > 65535 ||
        launch->blockDimX == 0 || launch->blockDimX > 1024)
        return fake_misuse("a kernel's grid or block is empty or too large");
    target->kernel = (const fake_kernel *)launch->func;
    memcpy(target->args, launch->kernelParams[0], target->kernel->args_size);
    return CUDA_SUCCESS;
}

/* Building ------------------------------------------------------------------------------------- */

CUresult fake_graph_create(CUgraph *handle, unsigned flags)
{
    graph *made = object_new(OBJECT_GRAPH, sizeof *made);
    made->original = made;
    made->node_count = 0;
    *handle = (CUgraph)made;
    return CUDA_SUCCESS;
}

CUresult fake_graph_destroy(CUgraph handle)
{
    return object_destroy(OBJECT_GRAPH, handle);
}

CUresult fake_graph_add_kernel(CUgraphNode *added, CUgraph handle, const CUgraphNode *parents,
                               size_t parent_count, const CUDA_KERNEL_NODE_PARAMS_v1 *launch)
{
    const CUresult result = add_node(added, handle, parents, parent_count);
    return result == CUDA_SUCCESS ? set_kernel((node *)*added, launch) : result;
}

static CUresult add_event_node(CUgraphNode *added, CUgraph handle, const CUgraphNode *parents,
                               size_t parent_count, CUevent event)
{
    const CUresult result = object_check(OBJECT_EVENT, event);
    return result == CUDA_SUCCESS ? add_node(added, handle, parents, parent_count) : result;
}

CUresult fake_graph_add_event_record(CUgraphNode *added, CUgraph handle, const CUgraphNode *parents,
                                     size_t parent_count, CUevent event)
{
    return add_event_node(added, handle, parents, parent_count, event);
}

CUresult fake_graph_add_event_wait(CUgraphNode *added, CUgraph handle, const CUgraphNode *parents,
                                   size_t parent_count, CUevent event)
{
    return add_event_node(added, handle, parents, parent_count, event);
}

CUresult fake_graph_add_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                              size_t count)
{
    const CUresult result = check_nodes(handle, from, count);
    return result == CUDA_SUCCESS ? check_nodes(handle, to, count) : result;
}

#if CUDA_VERSION >= 12030
CUresult fake_graph_add_typed_edges(CUgraph handle, const CUgraphNode *from, const CUgraphNode *to,
                                    const CUgraphEdgeData *types, size_t count)
{
    return fake_graph_add_edges(handle, from, to, count);
}
#endif

/* Running -------------------------------------------------------------------------------------- */

CUresult fake_graph_instantiate(CUgraphExec *executable, CUgraph handle, unsigned long long flags)
{
    const CUresult result = object_check(OBJECT_GRAPH, handle);
    if (result == CUDA_SUCCESS)
        *executable = memcpy(object_new(OBJECT_EXECUTABLE, sizeof(graph)), handle, sizeof(graph));
    return result;
}

CUresult fake_executable_destroy(CUgraphExec executable)
{
    return object_destroy(OBJECT_EXECUTABLE, executable);
}

CUresult fake_executable_set_kernel(CUgraphExec executable, CUgraphNode handle,
                                    const CUDA_KERNEL_NODE_PARAMS_v1 *launch)
{
    graph *patched = (graph *)executable;
    CUresult result = object_check(OBJECT_EXECUTABLE, executable);
    if (result == CUDA_SUCCESS)
        result = object_check(OBJECT_GRAPH, patched->original);
    if (result != CUDA_SUCCESS)
        return result;
    const int index = index_of(patched, handle);
    if (index < 0 || !patched->nodes[index].kernel)
        return fake_misuse("a patch names no kernel of this graph");
    return set_kernel(&patched->nodes[index], launch);
}

CUresult fake_executable_launch(CUgraphExec executable, CUstream stream)
{
    CUresult result = object_check(OBJECT_EXECUTABLE, executable);
    if (result == CUDA_SUCCESS)
        result = stream_check(stream);
    if (result != CUDA_SUCCESS || fake_driver.settings.kernels_fault)
        return result;

    const graph *launched = (const graph *)executable;
    for (int i = 0; i < launched->node_count; i++) {
        if (launched->nodes[i].kernel)
            launched->nodes[i].kernel->run(launched->nodes[i].args);
    }
    return CUDA_SUCCESS;
}
