/* ONNX's ModelProto, taken apart into a network's parts. */
#include "io/onnx/messages.h"
#include "io/onnx/onnx.h"
#include "ops/network/arena.h"
#include "ops/network/parts.h"

#include <stdio.h>

#define DAMAGED "this is not an ONNX model, or it is damaged"

typedef struct model_reader {
    const char *path;
    pf_arena arena;
    void **tensor_data; /* to be freed */
    int tensor_count;
    pf_error *error;
} model_reader;

static bool is_standard(const char *domain)
{
    return !domain || !*domain || strcmp(domain, "ai.onnx") == 0;
}

static pf_status read_tensor(model_reader *reader, const char *name,
                             const Onnx__TensorProto *message, pf_tensor *tensor)
{
    void **data = PF_APPEND(reader->tensor_data, reader->tensor_count);
    if (!data)
        return pf_out_of_memory(reader->error);
    pf_error failure;
    const pf_status status = pf_onnx_convert_tensor(reader->path, message, tensor, &failure);
    *data = tensor->data;
    if (status != PF_OK)
        pf_fail(reader->error, status, "tensor \"%s\": %s", name, failure.message);
    return status;
}

static pf_tensor list_of(pf_element element, void *items, size_t count)
{
    return (pf_tensor){.data = items, .element = element, .shape = {1, {(int32_t)count}}};
}

/* Graphs and lists of text stay without a type, which is refused once the operators have passed. */
static pf_status read_attribute(model_reader *reader, const pf_network_node *node,
                                Onnx__AttributeProto *message, pf_named_tensor *attribute)
{
    attribute->name = pf_onnx_text(message->name);
    if (message->t)
        return read_tensor(reader, node->output_count ? node->outputs[0] : "", message->t,
                           &attribute->tensor);

    const Onnx__AttributeProto__AttributeType type = message->type;
    if (message->has_s || type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__STRING) {
        char *text = pf_arena_array(&reader->arena, message->s.len + 1, 1);
        if (text && message->s.len)
            memcpy(text, message->s.data, message->s.len);
        attribute->text = text;
    } else if (message->n_ints || type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INTS) {
        attribute->tensor = list_of(PF_INT64, message->ints, message->n_ints);
    } else if (message->n_floats || type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOATS) {
        attribute->tensor = list_of(PF_FLOAT32, message->floats, message->n_floats);
    } else if (message->has_i || type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT) {
        attribute->tensor = (pf_tensor){.data = &message->i, .element = PF_INT64};
    } else if (message->has_f || type == ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__FLOAT) {
        attribute->tensor = (pf_tensor){.data = &message->f, .element = PF_FLOAT32};
    }
    return PF_OK;
}

/* Another domain's operators are named as "com.microsoft.Gelu", which none of ours is. */
static const char *type_of(model_reader *reader, const Onnx__NodeProto *message)
{
    const char *type = pf_onnx_text(message->op_type);
    if (is_standard(message->domain))
        return type;
    const size_t size = strlen(message->domain) + strlen(type) + 2;
    char *name = pf_arena_array(&reader->arena, size, 1);
    if (name)
        snprintf(name, size, "%s.%s", message->domain, type);
    return name;
}

static pf_status read_node(model_reader *reader, const Onnx__NodeProto *message,
                           pf_network_node *node)
{
    pf_named_tensor *attributes =
        pf_arena_array(&reader->arena, message->n_attribute, sizeof *attributes);
    *node = (pf_network_node){
        .name = message->name,
        .type = type_of(reader, message),
        .inputs = (const char *const *)message->input,
        .input_count = message->n_input,
        .outputs = (const char *const *)message->output,
        .output_count = message->n_output,
        .attributes = attributes,
        .attribute_count = message->n_attribute,
    };
    pf_status status = PF_OK;
    for (size_t i = 0; attributes && status == PF_OK && i < message->n_attribute; i++)
        status = read_attribute(reader, node, message->attribute[i], &attributes[i]);
    return status;
}

/* Narrow integers would wrap in arithmetic, and other floats round differently. */
static pf_element input_element(int32_t type)
{
    switch (type) {
    case ONNX__TENSOR_PROTO__DATA_TYPE__FLOAT:
        return PF_FLOAT32;
    case ONNX__TENSOR_PROTO__DATA_TYPE__INT32:
    case ONNX__TENSOR_PROTO__DATA_TYPE__INT64:
    case ONNX__TENSOR_PROTO__DATA_TYPE__UINT32:
    case ONNX__TENSOR_PROTO__DATA_TYPE__UINT64:
        return PF_INT64;
    default:
        return 0;
    }
}

static pf_status read_input(model_reader *reader, const Onnx__ValueInfoProto *message,
                            pf_network_input *input)
{
    *input = (pf_network_input){.name = pf_onnx_text(message->name), .shape.rank = -1};
    if (!message->type || message->type->value_case != ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE)
        return PF_OK;
    input->element = input_element(message->type->tensor_type->elem_type);
    const Onnx__TensorShapeProto *shape = message->type->tensor_type->shape;
    if (!shape)
        return PF_OK;

    input->shape.rank = (int32_t)shape->n_dim;
    for (int axis = 0; axis < pf_min(input->shape.rank, PF_MAX_RANK); axis++) {
        const Onnx__TensorShapeProto__Dimension *size = shape->dim[axis];
        input->shape.sizes[axis] = -1;
        if (size->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM) {
            const bool is_named = *size->dim_param && strcmp(size->dim_param, "?") != 0;
            input->symbols[axis] = is_named ? size->dim_param : NULL;
        } else if (size->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE) {
            if (size->dim_value < -1 || size->dim_value > INT32_MAX)
                return pf_fail(reader->error, PF_ERROR_INPUT,
                               "input \"%s\": a size of %lld is impossible", input->name,
                               (long long)size->dim_value);
            input->shape.sizes[axis] = (int32_t)size->dim_value;
        }
    }
    return PF_OK;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Older models list their weights among the inputs. */
static pf_status read_inputs(model_reader *reader, const Onnx__GraphProto *graph,
                             pf_network_input *inputs, size_t *count)
{
    const char **weights = pf_arena_array(&reader->arena, graph->n_initializer, sizeof *weights);
    if (!weights)
        return pf_out_of_memory(reader->error);
    for (size_t i = 0; i < graph->n_initializer; i++)
        weights[i] = pf_onnx_text(graph->initializer[i]->name);
    qsort(weights, graph->n_initializer, sizeof *weights, compare_names);

    pf_status status = PF_OK;
    for (size_t i = 0; status == PF_OK && i < graph->n_input; i++) {
        const char *name = pf_onnx_text(graph->input[i]->name);
        if (!bsearch(&name, weights, graph->n_initializer, sizeof *weights, compare_names))
            status = read_input(reader, graph->input[i], &inputs[(*count)++]);
    }
    return status;
}

/* The file's size is no bound, since any number of tensors may name the same external bytes. */
static pf_status check_weights(const Onnx__GraphProto *graph, pf_error *error)
{
    size_t size = 0;
    for (size_t i = 0; i < graph->n_initializer; i++)
        size += pf_onnx_converted_size(graph->initializer[i]);
    for (size_t i = 0; i < graph->n_node; i++) {
        const Onnx__NodeProto *node = graph->node[i];
        for (size_t k = 0; k < node->n_attribute; k++)
            size += node->attribute[k]->t ? pf_onnx_converted_size(node->attribute[k]->t) : 0;
    }
    return pf_onnx_check_weights(size, error);
}

static pf_status read_graph(model_reader *reader, const Onnx__GraphProto *graph,
                            pf_network_parts *parts)
{
    pf_arena *arena = &reader->arena;
    pf_network_input *inputs = pf_arena_array(arena, graph->n_input, sizeof *inputs);
    pf_named_tensor *constants = pf_arena_array(arena, graph->n_initializer, sizeof *constants);
    pf_network_node *nodes = pf_arena_array(arena, graph->n_node, sizeof *nodes);
    const char **outputs = pf_arena_array(arena, graph->n_output, sizeof *outputs);
    if (!inputs || !constants || !nodes || !outputs)
        return pf_out_of_memory(reader->error);
    parts->inputs = inputs;
    parts->constants = constants;
    parts->constant_count = graph->n_initializer;
    parts->nodes = nodes;
    parts->node_count = graph->n_node;
    parts->outputs = outputs;
    parts->output_count = graph->n_output;

    pf_status status = read_inputs(reader, graph, inputs, &parts->input_count);
    for (size_t i = 0; status == PF_OK && i < graph->n_initializer; i++) {
        constants[i].name = pf_onnx_text(graph->initializer[i]->name);
        status =
            read_tensor(reader, constants[i].name, graph->initializer[i], &constants[i].tensor);
    }
    for (size_t i = 0; status == PF_OK && i < graph->n_node; i++)
        status = read_node(reader, graph->node[i], &nodes[i]);
    for (size_t i = 0; i < graph->n_output; i++)
        outputs[i] = pf_onnx_text(graph->output[i]->name);
    return status == PF_OK && arena->has_failed ? pf_out_of_memory(reader->error) : status;
}

static pf_network *read_model(model_reader *reader, const Onnx__ModelProto *model)
{
    if (!model->graph || model->n_opset_import == 0) {
        pf_fail(reader->error, PF_ERROR_INPUT, DAMAGED);
        return NULL;
    }
    if (model->graph->n_sparse_initializer > 0) {
        pf_fail(reader->error, PF_ERROR_UNSUPPORTED, "sparse weights are not supported");
        return NULL;
    }
    pf_network_parts parts = {0};
    for (size_t i = 0; i < model->n_opset_import; i++) {
        const int64_t version = model->opset_import[i]->version;
        if (is_standard(model->opset_import[i]->domain))
            parts.opset = version < 0 || version > INT32_MAX ? INT32_MAX : (int32_t)version;
    }
    if (check_weights(model->graph, reader->error) != PF_OK ||
        read_graph(reader, model->graph, &parts) != PF_OK)
        return NULL;
    return pf_network_create(&parts, reader->error);
}

pf_network *pf_onnx_decode_model(const char *path, const uint8_t *bytes, size_t size,
                                 pf_error *error)
{
    Onnx__ModelProto *model =
        pf_onnx_unpack(&onnx__model_proto__descriptor, bytes, size, DAMAGED, error);
    if (!model)
        return NULL;
    model_reader reader = {.path = path, .error = error};
    pf_network *network = read_model(&reader, model);

    for (int i = 0; i < reader.tensor_count; i++)
        free(reader.tensor_data[i]);
    free(reader.tensor_data);
    pf_arena_free(&reader.arena);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)model, NULL);
    return network;
}
