#include "io/calibration/yaml_file.h"

#include "io/files.h"
#include "io/text.h"

#include <stdarg.h>

/* Parsing -------------------------------------------------------------------------------------- */

/* Hides what libyaml would refuse although no value depends on it, and moves no line: OpenCV's
 * malformed "%YAML:1.0", and comments or names in an encoding other than UTF-8. */
static void make_acceptable(char *text)
{
    for (char *at = text; *at != '\0'; at++) {
        const bool starts_line = at == text || at[-1] == '\n' || at[-1] == '\r';
        if (starts_line && strncmp(at, "%YAML", strlen("%YAML")) == 0)
            *at = '#';
        else if ((unsigned char)*at >= 0x80)
            *at = '?';
    }
}

static void explain_syntax_error(pf_yaml_file *file, const yaml_parser_t *parser, const char *text)
{
    const size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_MEMORY_ERROR)
        pf_fail_memory(&file->error, file->path);
    else if (parser->error == YAML_READER_ERROR)
        pf_fail(&file->error, PF_ERROR_INPUT, "%s: not valid YAML at byte %zu: %s", file->path,
                parser->problem_offset, parser->problem);
    else if (text[parser->problem_mark.index] == '\t')
        pf_fail(&file->error, PF_ERROR_INPUT,
                "%s:%zu: not valid YAML: indent with spaces, not tabs", file->path, line);
    else if (parser->context)
        pf_fail(&file->error, PF_ERROR_INPUT, "%s:%zu: not valid YAML: %s, %s from line %zu",
                file->path, line, parser->problem, parser->context, parser->context_mark.line + 1);
    else
        pf_fail(&file->error, PF_ERROR_INPUT, "%s:%zu: not valid YAML: %s", file->path, line,
                parser->problem);
}

/* Two files joined into one must not pass for the first alone. */
static void refuse_second_document(pf_yaml_file *file, yaml_parser_t *parser, const char *text)
{
    yaml_document_t second;
    if (!yaml_parser_load(parser, &second)) {
        explain_syntax_error(file, parser, text);
        return;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&second);
    if (root && root->type != YAML_SCALAR_NODE)
        pf_fail(&file->error, PF_ERROR_INPUT,
                "%s:%zu: a second YAML document starts here; give each its own file", file->path,
                root->start_mark.line + 1);
    yaml_document_delete(&second);
}

void pf_yaml_parse(pf_yaml_file *file, const char *path, const char *text)
{
    *file = (pf_yaml_file){.path = path};
    char *copy = strdup(text);
    yaml_parser_t parser;
    if (!copy || !yaml_parser_initialize(&parser)) {
        pf_fail_memory(&file->error, path);
        free(copy);
        return;
    }

    make_acceptable(copy);
    yaml_parser_set_input_string(&parser, (const unsigned char *)copy, strlen(copy));
    if (yaml_parser_load(&parser, &file->document))
        refuse_second_document(file, &parser, text);
    else
        explain_syntax_error(file, &parser, text);
    yaml_parser_delete(&parser);
    free(copy);
}

void pf_yaml_free(pf_yaml_file *file)
{
    yaml_document_delete(&file->document);
}

/* Fields --------------------------------------------------------------------------------------- */

void pf_yaml_fail(const pf_yaml_field *field, const char *format, ...)
{
    pf_error *error = &field->file->error;
    if (error->status != PF_OK)
        return;

    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    const char *path = field->file->path;
    if (field->line > 0)
        pf_fail(error, PF_ERROR_INPUT, "%s:%zu: %s: %s", path, field->line, field->name, cause);
    else
        pf_fail(error, PF_ERROR_INPUT, "%s: %s: %s", path, field->name, cause);
}

static yaml_node_t *node_at(const pf_yaml_field *field, int index)
{
    return yaml_document_get_node(&field->file->document, index);
}

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

pf_yaml_field pf_yaml_root(pf_yaml_file *file)
{
    pf_yaml_field root = {.file = file};
    if (file->error.status == PF_OK)
        root.node = yaml_document_get_root_node(&file->document);
    return root;
}

pf_yaml_field pf_yaml_child(const pf_yaml_field *parent, const char *key)
{
    pf_yaml_field child = {.file = parent->file, .line = parent->line};
    snprintf(child.name, sizeof child.name, "%.38s%s%.24s", parent->name,
             parent->name[0] != '\0' ? "." : "", key);
    if (!parent->node || parent->node->type != YAML_MAPPING_NODE)
        return child;

    const yaml_node_pair_t *end = parent->node->data.mapping.pairs.top;
    for (const yaml_node_pair_t *pair = parent->node->data.mapping.pairs.start; pair < end;
         pair++) {
        const yaml_node_t *name = node_at(parent, pair->key);
        if (!text_of(name) || strcmp(text_of(name), key) != 0)
            continue;
        const size_t earlier_line = child.line;
        child.line = name->start_mark.line + 1;
        if (child.node)
            pf_yaml_fail(&child, "given twice, here and on line %zu", earlier_line);
        child.node = node_at(parent, pair->value);
    }
    return child;
}

const char *pf_yaml_word(const pf_yaml_field *field)
{
    if (field->node && text_of(field->node))
        return text_of(field->node);
    pf_yaml_fail(field, field->node ? "must be one word" : "missing");
    return "";
}

/* Numbers -------------------------------------------------------------------------------------- */

typedef struct number_list {
    double *numbers;
    int capacity;
    int count; /* goes on past the capacity, for the message */
} number_list;

static void add_number(const pf_yaml_field *field, const yaml_node_t *node, number_list *list)
{
    pf_yaml_field here = *field;
    here.line = node->start_mark.line + 1;
    const char *text = text_of(node);
    double number = 0;
    if (!text)
        pf_yaml_fail(&here, "must hold only numbers");
    else if (!pf_text_to_double(text, &number))
        pf_yaml_fail(&here, "\"%.40s\" is not a finite number", text);

    if (list->count < list->capacity)
        list->numbers[list->count] = number;
    list->count++;
}

static void add_row(const pf_yaml_field *field, const yaml_node_t *row, number_list *list)
{
    const yaml_node_item_t *end = row->data.sequence.items.top;
    for (const yaml_node_item_t *item = row->data.sequence.items.start; item < end; item++)
        add_number(field, node_at(field, *item), list);
}

static void add_numbers_or_rows(const pf_yaml_field *field, number_list *list)
{
    const yaml_node_item_t *end = field->node->data.sequence.items.top;
    for (const yaml_node_item_t *item = field->node->data.sequence.items.start; item < end;
         item++) {
        const yaml_node_t *element = node_at(field, *item);
        if (element->type == YAML_SEQUENCE_NODE)
            add_row(field, element, list);
        else
            add_number(field, element, list);
    }
}

/* Only the product is checked, because some tools state `rows` and `cols` the wrong way round. */
static void check_matrix_size(const pf_yaml_field *matrix, int count)
{
    const pf_yaml_field rows = pf_yaml_child(matrix, "rows");
    const pf_yaml_field columns = pf_yaml_child(matrix, "cols");
    if (!rows.node || !columns.node)
        return;
    double size[2];
    number_list list = {size, 2, 0};
    add_number(&rows, rows.node, &list);
    add_number(&columns, columns.node, &list);
    if (size[0] * size[1] != count)
        pf_yaml_fail(matrix, "states %g rows and %g cols, but has %d numbers", size[0], size[1],
                     count);
}

int pf_yaml_numbers(const pf_yaml_field *field, double *numbers, int min, int max)
{
    memset(numbers, 0, (size_t)max * sizeof *numbers);
    const bool is_matrix = field->node && field->node->type == YAML_MAPPING_NODE;
    const pf_yaml_field data = is_matrix ? pf_yaml_child(field, "data") : *field;
    if (!data.node || data.node->type != YAML_SEQUENCE_NODE) {
        pf_yaml_fail(&data, data.node ? "must be a list of numbers, as in [1, 2]" : "missing");
        return 0;
    }

    number_list list = {numbers, max, 0};
    add_numbers_or_rows(&data, &list);
    if (list.count < min || list.count > max) {
        if (min == max)
            pf_yaml_fail(&data, "has %d numbers, but must have %d", list.count, max);
        else
            pf_yaml_fail(&data, "has %d numbers, but must have %d to %d", list.count, min, max);
        return 0;
    }
    check_matrix_size(field, list.count);
    return list.count;
}
