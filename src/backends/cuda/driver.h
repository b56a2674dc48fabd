/* The CUDA driver, loaded at run time. */
#ifndef PF_BACKENDS_CUDA_DRIVER_H
#define PF_BACKENDS_CUDA_DRIVER_H

#include "backends/cuda/interop_types.h"

#include <perframe/base.h>

#include <cuda.h>
#include <cudaTypedefs.h>

#define PF_OLDEST_DRIVER 11040

/* Our name, the driver's, and the version of its signature. All are in CUDA 11.4. */
#define PF_DRIVER_FUNCTIONS(X)                                         \
    X(init, cuInit, 2000)                                              \
    X(get_error_string, cuGetErrorString, 6000)                        \
    X(device_get_count, cuDeviceGetCount, 2000)                        \
    X(device_get, cuDeviceGet, 2000)                                   \
    X(device_get_name, cuDeviceGetName, 2000)                          \
    X(device_get_attribute, cuDeviceGetAttribute, 2000)                \
    X(primary_context_retain, cuDevicePrimaryCtxRetain, 7000)          \
    X(primary_context_release, cuDevicePrimaryCtxRelease, 11000)       \
    X(context_push, cuCtxPushCurrent, 4000)                            \
    X(context_pop, cuCtxPopCurrent, 4000)                              \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010) \
    X(module_load, cuModuleLoadData, 2000)                             \
    X(module_unload, cuModuleUnload, 2000)                             \
    X(module_get_function, cuModuleGetFunction, 2000)                  \
    X(function_get_attribute, cuFuncGetAttribute, 2020)                \
    X(function_set_attribute, cuFuncSetAttribute, 9000)                \
    X(launch, cuLaunchKernel, 4000)                                    \
    X(alloc, cuMemAlloc, 3020)                                         \
    X(free, cuMemFree, 3020)                                           \
    X(host_alloc, cuMemHostAlloc, 2020)                                \
    X(host_free, cuMemFreeHost, 2000)                                  \
    X(host_register, cuMemHostRegister, 6050)                          \
    X(host_unregister, cuMemHostUnregister, 4000)                      \
    X(pointer_get_attributes, cuPointerGetAttributes, 7000)            \
    X(copy, cuMemcpyAsync, 4000)                                       \
    X(fill, cuMemsetD8Async, 3020)                                     \
    X(register_texture, cuGraphicsGLRegisterImage, 3000)               \
    X(register_buffer, cuGraphicsGLRegisterBuffer, 3000)               \
    X(unregister_resource, cuGraphicsUnregisterResource, 3000)         \
    X(map_resources, cuGraphicsMapResources, 3000)                     \
    X(unmap_resources, cuGraphicsUnmapResources, 3000)                 \
    X(mapped_array, cuGraphicsSubResourceGetMappedArray, 3000)         \
    X(mapped_pointer, cuGraphicsResourceGetMappedPointer, 3020)        \
    X(copy_rows, cuMemcpy2DAsync, 3020)                                \
    X(stream_create, cuStreamCreate, 2000)                             \
    X(stream_create_with_priority, cuStreamCreateWithPriority, 5050)   \
    X(stream_destroy, cuStreamDestroy, 4000)                           \
    X(stream_synchronize, cuStreamSynchronize, 2000)                   \
    X(stream_query, cuStreamQuery, 2000)                               \
    X(stream_is_capturing, cuStreamIsCapturing, 10000)                 \
    X(stream_begin_capture, cuStreamBeginCapture, 10010)               \
    X(stream_end_capture, cuStreamEndCapture, 10000)                   \
    X(stream_wait_event, cuStreamWaitEvent, 3020)                      \
    X(event_create, cuEventCreate, 2000)                               \
    X(event_destroy, cuEventDestroy, 4000)                             \
    X(event_record, cuEventRecord, 2000)                               \
    X(event_synchronize, cuEventSynchronize, 2000)                     \
    X(event_query, cuEventQuery, 2000)                                 \
    X(graph_create, cuGraphCreate, 10000)                              \
    X(graph_destroy, cuGraphDestroy, 10000)                            \
    X(graph_add_kernel, cuGraphAddKernelNode, 10000)                   \
    X(graph_add_child, cuGraphAddChildGraphNode, 10000)                \
    X(graph_add_event_record, cuGraphAddEventRecordNode, 11010)        \
    X(graph_add_event_wait, cuGraphAddEventWaitNode, 11010)            \
    X(graph_add_edges, cuGraphAddDependencies, 10000)                  \
    X(graph_instantiate, cuGraphInstantiateWithFlags, 11040)           \
    X(executable_destroy, cuGraphExecDestroy, 10000)                   \
    X(executable_set_kernel, cuGraphExecKernelNodeSetParams, 10010)    \
    X(executable_launch, cuGraphLaunch, 10000)

typedef struct pf_driver {
    void *library;
#define PF_DECLARE(field, name, version) PFN_##name##_v##version field;
    PF_DRIVER_FUNCTIONS(PF_DECLARE)
#undef PF_DECLARE
#if CUDA_VERSION >= 12030
    PFN_cuGraphAddDependencies_v12030 graph_add_typed_edges; /* NULL in an older driver */
#endif
} pf_driver;

/* pf_driver_unload cleans up after a failure too. */
pf_status pf_driver_load(pf_driver *driver, pf_error *error);
void pf_driver_unload(pf_driver *driver);

const char *pf_driver_message(const pf_driver *driver, CUresult result);

/* `doing` completes "CUDA failed while ...". */
pf_status pf_driver_check(const pf_driver *driver, CUresult result, const char *doing,
                          pf_error *error);

static inline CUdeviceptr pf_device_pointer(const void *address)
{
    return (CUdeviceptr)(uintptr_t)address;
}

#endif
