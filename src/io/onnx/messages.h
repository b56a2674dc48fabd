/* ONNX's messages, as protobuf-c generates them from onnx.proto. */
#ifndef PF_IO_ONNX_MESSAGES_H
#define PF_IO_ONNX_MESSAGES_H

#include <perframe/tensor.h>

#include <onnx.pb-c.h>

/* For protobuf_c_message_free_unpacked. `damaged` is the message for bytes that are no `type`. */
void *pf_onnx_unpack(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     const char *damaged, pf_error *error);

/* The bytes that converting will take; 0 for a shape that it will refuse. */
size_t pf_onnx_converted_size(const Onnx__TensorProto *message);

/* Refuses a sum of those sizes that is over the limit. */
pf_status pf_onnx_check_weights(size_t size, pf_error *error);

/* Converts to new memory. A type that perframe lacks leaves `*tensor` all zero, and is no error. */
pf_status pf_onnx_convert_tensor(const char *path, const Onnx__TensorProto *message,
                                 pf_tensor *tensor, pf_error *error);

/* Reads the `size` bytes of a tensor that lies in a file beside the file `model`. */
pf_status pf_onnx_read_external(const char *model, const Onnx__TensorProto *message, size_t size,
                                uint8_t **bytes, pf_error *error);

/* A string field, which is NULL where a file leaves it out. */
static inline const char *pf_onnx_text(const char *text)
{
    return text ? text : "";
}

#endif
