/* YAML as calibration tools write it. OpenCV's dialect and KITTI's "key: numbers" are YAML too. */
#include "io/calibration/document.h"
#include "io/files.h"

/* OpenCV's "%YAML:1.0" is malformed, and nothing depends on it. */
static void hide_directives(char *text)
{
    for (char *at = strstr(text, "%YAML"); at; at = strstr(at + 1, "%YAML")) {
        if (at == text || at[-1] == '\n')
            *at = '#';
    }
}

static void explain_syntax_error(pf_document *document, const yaml_parser_t *parser,
                                 const char *text)
{
    const size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_MEMORY_ERROR)
        pf_fail_memory(document->error, document->path);
    else if (parser->error == YAML_READER_ERROR)
        pf_document_fail(document, 0, "not valid YAML at byte %zu: %s", parser->problem_offset,
                         parser->problem);
    else if (text[parser->problem_mark.index] == '\t')
        pf_document_fail(document, line, "not valid YAML: indent with spaces, not tabs");
    else if (parser->context)
        pf_document_fail(document, line, "not valid YAML: %s, %s from line %zu", parser->problem,
                         parser->context, parser->context_mark.line + 1);
    else
        pf_document_fail(document, line, "not valid YAML: %s", parser->problem);
}

/* Two files joined into one must not pass for the first alone. */
static void refuse_second_document(pf_document *document, yaml_parser_t *parser, const char *text)
{
    yaml_document_t second;
    if (!yaml_parser_load(parser, &second)) {
        explain_syntax_error(document, parser, text);
        return;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&second);
    if (root && root->type != YAML_SCALAR_NODE)
        pf_document_fail(document, root->start_mark.line + 1,
                         "a second YAML document starts here; give each its own file");
    yaml_document_delete(&second);
}

void pf_parse_yaml(pf_document *document, char *text)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        pf_fail_memory(document->error, document->path);
        return;
    }

    hide_directives(text);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &document->tree)) {
        document->root = 1; /* libyaml makes the root first */
        refuse_second_document(document, &parser, text);
    } else {
        explain_syntax_error(document, &parser, text);
    }
    yaml_parser_delete(&parser);
}
