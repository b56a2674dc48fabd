/* The functions that the fake knows. To add one, add a line here and define its emulation. */
#ifndef TESTS_CORE_FAKE_FUNCTIONS_H
#define TESTS_CORE_FAKE_FUNCTIONS_H

#include "backends/cuda/interop_types.h"
#include "fake_driver.h"

#define EXPORTED __attribute__((visibility("default")))

enum {
    NEEDS_CONTEXT = 1,
    NEVER_FAILS = 2,
    CLEANS_UP = NEEDS_CONTEXT | NEVER_FAILS,
};

#if CUDA_VERSION >= 12030
#define FAKE_NEWER_FUNCTIONS(X) \
    X(graph_add_typed_edges, cuGraphAddDependencies, 12030, CALL_OTHER, 0)
#else
#define FAKE_NEWER_FUNCTIONS(X)
#endif

/* The emulation's name after "fake_", the driver's name, the version of its signature, its kind and
 * its traits. Of two with one name, the newer comes later. */
#define FAKE_FUNCTIONS(X)                                                                          \
    X(init, cuInit, 2000, CALL_OTHER, 0)                                                           \
    X(error_string, cuGetErrorString, 6000, CALL_OTHER, NEVER_FAILS)                               \
    X(device_count, cuDeviceGetCount, 2000, CALL_OTHER, 0)                                         \
    X(device_get, cuDeviceGet, 2000, CALL_OTHER, 0)                                                \
    X(device_name, cuDeviceGetName, 2000, CALL_OTHER, 0)                                           \
    X(device_attribute, cuDeviceGetAttribute, 2000, CALL_OTHER, 0)                                 \
    X(context_retain, cuDevicePrimaryCtxRetain, 7000, CALL_ALLOCATE, 0)                            \
    X(context_release, cuDevicePrimaryCtxRelease, 11000, CALL_RELEASE, NEVER_FAILS)                \
    X(context_push, cuCtxPushCurrent, 4000, CALL_CONTEXT, 0)                                       \
    X(context_pop, cuCtxPopCurrent, 4000, CALL_CONTEXT, CLEANS_UP)                                 \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010, CALL_CONTEXT, NEVER_FAILS)  \
    X(module_load, cuModuleLoadData, 2000, CALL_ALLOCATE, NEEDS_CONTEXT)                           \
    X(module_unload, cuModuleUnload, 2000, CALL_RELEASE, CLEANS_UP)                                \
    X(module_function, cuModuleGetFunction, 2000, CALL_OTHER, NEEDS_CONTEXT)                       \
    X(function_attribute, cuFuncGetAttribute, 2020, CALL_OTHER, NEEDS_CONTEXT)                     \
    X(function_set_attribute, cuFuncSetAttribute, 9000, CALL_OTHER, NEEDS_CONTEXT)                 \
    X(launch_kernel, cuLaunchKernel, 4000, CALL_LAUNCH, NEEDS_CONTEXT)                             \
    X(alloc, cuMemAlloc, 3020, CALL_ALLOCATE, NEEDS_CONTEXT)                                       \
    X(free, cuMemFree, 3020, CALL_RELEASE, CLEANS_UP)                                              \
    X(host_alloc, cuMemHostAlloc, 2020, CALL_ALLOCATE, NEEDS_CONTEXT)                              \
    X(host_free, cuMemFreeHost, 2000, CALL_RELEASE, CLEANS_UP)                                     \
    X(host_register, cuMemHostRegister, 6050, CALL_ALLOCATE, NEEDS_CONTEXT)                        \
    X(host_unregister, cuMemHostUnregister, 4000, CALL_RELEASE, CLEANS_UP)                         \
    X(pointer_attributes, cuPointerGetAttributes, 7000, CALL_OTHER, NEEDS_CONTEXT)                 \
    X(copy, cuMemcpyAsync, 4000, CALL_COPY, NEEDS_CONTEXT)                                         \
    X(fill, cuMemsetD8Async, 3020, CALL_COPY, NEEDS_CONTEXT)                                       \
    X(register_texture, cuGraphicsGLRegisterImage, 3000, CALL_ALLOCATE, NEEDS_CONTEXT)             \
    X(register_buffer, cuGraphicsGLRegisterBuffer, 3000, CALL_ALLOCATE, NEEDS_CONTEXT)             \
    X(unregister_resource, cuGraphicsUnregisterResource, 3000, CALL_RELEASE, CLEANS_UP)            \
    X(map_resources, cuGraphicsMapResources, 3000, CALL_MAP, NEEDS_CONTEXT)                        \
    X(unmap_resources, cuGraphicsUnmapResources, 3000, CALL_MAP, CLEANS_UP)                        \
    X(mapped_array, cuGraphicsSubResourceGetMappedArray, 3000, CALL_OTHER, NEEDS_CONTEXT)          \
    X(mapped_pointer, cuGraphicsResourceGetMappedPointer, 3020, CALL_OTHER, NEEDS_CONTEXT)         \
    X(copy_rows, cuMemcpy2DAsync, 3020, CALL_COPY, NEEDS_CONTEXT)                                  \
    X(stream_create, cuStreamCreate, 2000, CALL_ALLOCATE, NEEDS_CONTEXT)                           \
    X(stream_create_with_priority, cuStreamCreateWithPriority, 5050, CALL_ALLOCATE, NEEDS_CONTEXT) \
    X(stream_destroy, cuStreamDestroy, 4000, CALL_RELEASE, CLEANS_UP)                              \
    X(stream_synchronize, cuStreamSynchronize, 2000, CALL_WAIT, NEEDS_CONTEXT)                     \
    X(stream_query, cuStreamQuery, 2000, CALL_POLL, NEEDS_CONTEXT)                                 \
    X(stream_is_capturing, cuStreamIsCapturing, 10000, CALL_OTHER, NEEDS_CONTEXT)                  \
    X(begin_capture, cuStreamBeginCapture, 10010, CALL_OTHER, NEEDS_CONTEXT)                       \
    X(end_capture, cuStreamEndCapture, 10000, CALL_ALLOCATE, NEEDS_CONTEXT)                        \
    X(stream_wait_event, cuStreamWaitEvent, 3020, CALL_OTHER, NEEDS_CONTEXT)                       \
    X(event_create, cuEventCreate, 2000, CALL_ALLOCATE, NEEDS_CONTEXT)                             \
    X(event_destroy, cuEventDestroy, 4000, CALL_RELEASE, CLEANS_UP)                                \
    X(event_record, cuEventRecord, 2000, CALL_RECORD, NEEDS_CONTEXT)                               \
    X(event_synchronize, cuEventSynchronize, 2000, CALL_WAIT, NEEDS_CONTEXT)                       \
    X(event_query, cuEventQuery, 2000, CALL_POLL, NEEDS_CONTEXT)                                   \
    X(graph_create, cuGraphCreate, 10000, CALL_ALLOCATE, 0)                                        \
    X(graph_destroy, cuGraphDestroy, 10000, CALL_RELEASE, NEVER_FAILS)                             \
    X(graph_add_kernel, cuGraphAddKernelNode, 10000, CALL_OTHER, NEEDS_CONTEXT)                    \
    X(graph_add_child, cuGraphAddChildGraphNode, 10000, CALL_OTHER, 0)                             \
    X(graph_add_event_record, cuGraphAddEventRecordNode, 11010, CALL_OTHER, 0)                     \
    X(graph_add_event_wait, cuGraphAddEventWaitNode, 11010, CALL_OTHER, 0)                         \
    X(graph_add_edges, cuGraphAddDependencies, 10000, CALL_OTHER, 0)                               \
    X(graph_instantiate, cuGraphInstantiateWithFlags, 11040, CALL_ALLOCATE, NEEDS_CONTEXT)         \
    X(executable_destroy, cuGraphExecDestroy, 10000, CALL_RELEASE, NEVER_FAILS)                    \
    X(executable_set_kernel, cuGraphExecKernelNodeSetParams, 10010, CALL_PATCH, NEEDS_CONTEXT)     \
    X(executable_launch, cuGraphLaunch, 10000, CALL_LAUNCH, NEEDS_CONTEXT)                         \
    FAKE_NEWER_FUNCTIONS(X)

/* Declared from the driver's own types, so the compiler checks each emulation's signature. */
#define FAKE_DECLARE(emulation, name, version, kind, traits) \
    __typeof__(*(PFN_##name##_v##version)0) fake_##emulation;
FAKE_FUNCTIONS(FAKE_DECLARE)
#undef FAKE_DECLARE

extern fake_state fake_driver;

/* Counts one call towards settings.calls_until_failure. */
bool fake_is_due_to_fail(const char *name);

/* Counts and prints the mistake, and returns an error for the caller. */
CUresult fake_misuse(const char *what);

#endif
