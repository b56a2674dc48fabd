/* protobuf-c has no limits: it unpacks by recursion, takes up to 300 bytes for a field of two, and
 * merges a message that is given again in quadratic time. So a first pass checks the bytes. */
#include "core/util.h"
#include "io/onnx/messages.h"
#include "io/tensor/numbers.h"
#include "io/text.h"

enum {
    MAX_DEPTH = 64,
    MAX_FIELDS = 1 << 21, /* a layer has some 50, and a list of numbers is one */
    LONGEST_HEAD = 4096,
    LEAST_BULK = 1 << 16,
};

typedef struct cursor {
    const uint8_t *at;
    const uint8_t *end;
} cursor;

static bool read_varint(cursor *bytes, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        const uint8_t byte = *bytes->at++;
        *value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return true;
    }
    return false;
}

/* Reads up to a field's payload, and gives the number of bytes in it. */
static bool read_field(cursor *bytes, uint64_t *key, uint64_t *length)
{
    if (!read_varint(bytes, key) || *key > UINT32_MAX)
        return false;
    uint64_t ignored;
    *length = 0;
    switch (*key & 7) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return read_varint(bytes, &ignored);
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        *length = 8;
        return true;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        *length = 4;
        return true;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return read_varint(bytes, length);
    default:
        return false;
    }
}

typedef struct open_message {
    const ProtobufCMessageDescriptor *type;
    const uint8_t *start;
    const uint8_t *end;
    uint64_t seen; /* a bit for each field that holds one message, and has been given */
} open_message;

/* False if a field that holds one message comes for the second time. */
static bool note_field(open_message *parent, const ProtobufCFieldDescriptor *field)
{
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return true;
    const uint64_t bit = UINT64_C(1) << (field - parent->type->fields) % 64;
    const bool is_first = !(parent->seen & bit);
    parent->seen |= bit;
    return is_first;
}

/* Unpacking copies every number, which takes seconds in the largest files. So a tensor is judged
 * early by its head, the few fields before its bulk. Adds to `*weights` what it will take. */
static pf_status check_head(cursor head, size_t *weights, pf_error *error)
{
    const size_t size = (size_t)(head.end - head.at);
    Onnx__TensorProto *tensor = NULL;
    if (size <= LONGEST_HEAD)
        tensor = (Onnx__TensorProto *)protobuf_c_message_unpack(&onnx__tensor_proto__descriptor,
                                                                NULL, size, head.at);
    if (!tensor)
        return PF_OK;

    pf_shape shape;
    pf_error cause;
    const pf_status status = pf_shape_from_file(tensor->dims, tensor->n_dims, &shape, &cause);
    if (status != PF_OK)
        pf_fail(error, status, "tensor \"%s\": %s", pf_onnx_text(tensor->name), cause.message);
    *weights += pf_onnx_converted_size(tensor);
    protobuf_c_message_free_unpacked(&tensor->base, NULL);
    return status;
}

static pf_status check_bytes(const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                             size_t size, const char *damaged, pf_error *error)
{
    open_message open[MAX_DEPTH] = {{type, bytes, bytes + size, 0}};
    cursor rest = {bytes, NULL};
    int fields = 0;
    size_t weights = 0;
    for (int depth = 0; depth >= 0;) {
        rest.end = open[depth].end;
        if (rest.at == rest.end) {
            depth--;
            continue;
        }
        const cursor earlier_fields = {open[depth].start, rest.at};
        uint64_t key;
        uint64_t length;
        if (!read_field(&rest, &key, &length) || length > (uint64_t)(rest.end - rest.at))
            return pf_fail(error, PF_ERROR_INPUT, "%s", damaged);
        if (++fields > MAX_FIELDS)
            return pf_fail(error, PF_ERROR_INPUT, "over the limit of %d fields", MAX_FIELDS);
        if (open[depth].type == &onnx__tensor_proto__descriptor && length >= LEAST_BULK &&
            check_head(earlier_fields, &weights, error) != PF_OK)
            return PF_ERROR_INPUT;

        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field(open[depth].type, (unsigned)(key >> 3));
        if (!field || field->type != PROTOBUF_C_TYPE_MESSAGE) {
            rest.at += length;
            continue;
        }
        if (!note_field(&open[depth], field))
            return pf_fail(error, PF_ERROR_INPUT, "%s: its %s is given twice", damaged,
                           field->name);
        if (++depth == MAX_DEPTH)
            return pf_fail(error, PF_ERROR_INPUT, "%s: " PF_NESTING_MESSAGE, damaged, MAX_DEPTH);
        open[depth] = (open_message){field->descriptor, rest.at, rest.at + length, 0};
    }
    return pf_onnx_check_weights(weights, error);
}

static void *allocate(void *has_run_out, size_t size)
{
    void *memory = malloc(size ? size : 1);
    *(bool *)has_run_out |= !memory;
    return memory;
}

static void release(void *has_run_out, void *memory)
{
    (void)has_run_out;
    free(memory);
}

void *pf_onnx_unpack(const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size,
                     const char *damaged, pf_error *error)
{
    if (check_bytes(type, bytes, size, damaged, error) != PF_OK)
        return NULL;
    bool has_run_out = false;
    ProtobufCAllocator allocator = {allocate, release, &has_run_out};
    void *message = protobuf_c_message_unpack(type, &allocator, size, bytes);
    if (!message && has_run_out)
        pf_out_of_memory(error);
    else if (!message)
        pf_fail(error, PF_ERROR_INPUT, "%s", damaged);
    return message;
}
