/* Emulates the device, its context, its memory, and its streams and events. All work is done at
 * once, so there is never anything to wait for. */
#include "kernels.h"
#include "objects.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The device and its context ------------------------------------------------------------------- */

static int context_references;

CUresult fake_init(unsigned flags)
{
    return fake_driver.settings.has_no_device ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult fake_error_string(CUresult result, const char **text)
{
    switch (result) {
    case CUDA_ERROR_NO_DEVICE:
        *text = "no CUDA-capable device is detected";
        break;
    case CUDA_ERROR_OUT_OF_MEMORY:
        *text = "out of memory";
        break;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        *text = "an illegal memory access was encountered";
        break;
    default:
        *text = "unknown error";
    }
    return CUDA_SUCCESS;
}

CUresult fake_device_count(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult fake_device_get(CUdevice *device, int index)
{
    *device = 0;
    return index == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult fake_device_name(char *name, int size, CUdevice device)
{
    snprintf(name, size, "Fake GPU");
    return CUDA_SUCCESS;
}

/* A discrete GPU with none of the optional features. */
CUresult fake_device_attribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 8 : 0;
    if (attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)
        *value = FAKE_SHARED_MEMORY;
    return CUDA_SUCCESS;
}

CUresult fake_context_retain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&context_references;
    context_references++;
    fake_driver.live_objects++;
    return CUDA_SUCCESS;
}

CUresult fake_context_release(CUdevice device)
{
    if (context_references == 0)
        return fake_misuse("the context was released more often than retained");
    context_references--;
    fake_driver.live_objects--;
    if (context_references == 0 && fake_driver.settings.is_lost) {
        objects_destroy_all();
        fake_driver.settings.is_lost = false;
    }
    return CUDA_SUCCESS;
}

CUresult fake_context_push(CUcontext context)
{
    if (context != (CUcontext)&context_references || context_references == 0)
        return fake_misuse("a context was pushed that nobody holds");
    fake_driver.context_depth++;
    return CUDA_SUCCESS;
}

CUresult fake_context_pop(CUcontext *context)
{
    *context = (CUcontext)&context_references;
    fake_driver.context_depth--;
    return CUDA_SUCCESS;
}

CUresult fake_exchange_capture_mode(CUstreamCaptureMode *mode)
{
    const CUstreamCaptureMode before = fake_driver.capture_mode;
    fake_driver.capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

/* Memory --------------------------------------------------------------------------------------- */

static void *address_of(CUdeviceptr pointer)
{
    void *address;
    memcpy(&address, &pointer, sizeof address);
    return address;
}

CUresult fake_alloc(CUdeviceptr *pointer, size_t size)
{
    *pointer = (uintptr_t)object_new(OBJECT_DEVICE_MEMORY, size);
    return CUDA_SUCCESS;
}

CUresult fake_free(CUdeviceptr pointer)
{
    return object_destroy(OBJECT_DEVICE_MEMORY, address_of(pointer));
}

CUresult fake_host_alloc(void **data, size_t size, unsigned flags)
{
    *data = object_new(OBJECT_PINNED_MEMORY, size);
    return CUDA_SUCCESS;
}

CUresult fake_host_free(void *data)
{
    return object_destroy(OBJECT_PINNED_MEMORY, data);
}

CUresult fake_host_register(void *data, size_t size, unsigned flags)
{
    if (gpu_reaches(data, 1))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    object_register(data, size);
    return CUDA_SUCCESS;
}

CUresult fake_host_unregister(void *data)
{
    return object_destroy(OBJECT_REGISTERED_MEMORY, data);
}

static unsigned memory_type_at(const void *byte)
{
    if (object_holds(OBJECT_DEVICE_MEMORY, byte, 1))
        return CU_MEMORYTYPE_DEVICE;
    return gpu_reaches(byte, 1) ? CU_MEMORYTYPE_HOST : 0;
}

CUresult fake_pointer_attributes(unsigned count, CUpointer_attribute *names, void **values,
                                 CUdeviceptr pointer)
{
    const unsigned type = memory_type_at(address_of(pointer));
    for (unsigned i = 0; i < count; i++) {
        switch (names[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)values[i] = type;
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
            *(CUdeviceptr *)values[i] = type ? pointer : 0;
            break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
            *(unsigned long long *)values[i] = object_id_at(address_of(pointer));
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            *(unsigned *)values[i] = 0;
            break;
        default:
            return fake_misuse("this pointer attribute is not emulated");
        }
    }
    return CUDA_SUCCESS;
}

CUresult fake_copy(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    memcpy(address_of(to), address_of(from), size);
    return stream_check(stream);
}

CUresult fake_fill(CUdeviceptr pointer, unsigned char value, size_t size, CUstream stream)
{
    if (!gpu_reaches(address_of(pointer), size))
        return fake_misuse("a fill leaves its allocation");
    memset(address_of(pointer), value, size);
    return stream_check(stream);
}

/* Streams and events --------------------------------------------------------------------------- */

static CUresult outcome_of_poll(CUresult handle_check)
{
    if (fake_driver.capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        return fake_misuse("a wait or a query would spoil another thread's capture");
    if (fake_driver.settings.kernels_hang)
        return CUDA_ERROR_NOT_READY;
    if (fake_driver.settings.kernels_fault)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    fake_sign_lagging_receipt();
    return handle_check;
}

static CUresult outcome_of_wait(CUresult handle_check)
{
    const CUresult result = outcome_of_poll(handle_check);
    return result == CUDA_ERROR_NOT_READY ? fake_misuse("a wait would never end") : result;
}

static CUresult check_both(CUstream stream, CUevent event)
{
    const CUresult result = stream_check(stream);
    return result == CUDA_SUCCESS ? object_check(OBJECT_EVENT, event) : result;
}

CUresult fake_stream_create(CUstream *stream, unsigned flags)
{
    *stream = object_new(OBJECT_STREAM, 1);
    return CUDA_SUCCESS;
}

CUresult fake_stream_create_with_priority(CUstream *stream, unsigned flags, int priority)
{
    return fake_stream_create(stream, flags);
}

CUresult fake_stream_destroy(CUstream stream)
{
    return object_destroy(OBJECT_STREAM, stream);
}

CUresult fake_stream_synchronize(CUstream stream)
{
    return outcome_of_wait(stream_check(stream));
}

CUresult fake_stream_query(CUstream stream)
{
    return outcome_of_poll(stream_check(stream));
}

CUresult fake_stream_is_capturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    return stream_check(stream);
}

CUresult fake_stream_wait_event(CUstream stream, CUevent event, unsigned flags)
{
    return check_both(stream, event);
}

CUresult fake_event_create(CUevent *event, unsigned flags)
{
    *event = object_new(OBJECT_EVENT, 1);
    return CUDA_SUCCESS;
}

CUresult fake_event_destroy(CUevent event)
{
    return object_destroy(OBJECT_EVENT, event);
}

CUresult fake_event_record(CUevent event, CUstream stream)
{
    return check_both(stream, event);
}

CUresult fake_event_synchronize(CUevent event)
{
    return outcome_of_wait(object_check(OBJECT_EVENT, event));
}

CUresult fake_event_query(CUevent event)
{
    return outcome_of_poll(object_check(OBJECT_EVENT, event));
}
