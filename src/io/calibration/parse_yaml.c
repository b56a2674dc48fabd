/* YAML as calibration tools write it. OpenCV's dialect and KITTI's "key: numbers" are YAML too. */
#include "io/calibration/document.h"
#include "io/files.h"

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* Mends what only OpenCV accepts, and moves no line: its malformed "%YAML:1.0", and a value with no
 * space after its key, as in ORB-SLAM's "data:[1, 2]". `mended` is twice as long as `text`. */
static void mend_opencv_dialect(const char *text, char *mended)
{
    while (*text != '\0') {
        if (strncmp(text, "%YAML", strlen("%YAML")) == 0)
            *mended++ = '#';

        const size_t indent = strspn(text, " ");
        const size_t colon = indent + strspn(text + indent, KEY_CHARACTERS);
        if (colon > indent && text[colon] == ':') {
            memcpy(mended, text, colon + 1);
            mended += colon + 1;
            text += colon + 1;
            *mended++ = ' ';
        }

        size_t rest = strcspn(text, "\n");
        rest += text[rest] == '\n';
        memcpy(mended, text, rest);
        mended += rest;
        text += rest;
    }
    *mended = '\0';
}

static void explain_syntax_error(pf_document *document, const yaml_parser_t *parser,
                                 const char *text)
{
    const size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_MEMORY_ERROR)
        pf_fail_memory(document->error, document->path);
    else if (parser->error == YAML_READER_ERROR)
        pf_document_fail(document, 0, "not valid YAML: %s", parser->problem);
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

void pf_parse_yaml(pf_document *document, const char *text)
{
    char *mended = malloc(2 * strlen(text) + 1);
    yaml_parser_t parser;
    if (!mended || !yaml_parser_initialize(&parser)) {
        pf_fail_memory(document->error, document->path);
        free(mended);
        return;
    }

    mend_opencv_dialect(text, mended);
    yaml_parser_set_input_string(&parser, (const unsigned char *)mended, strlen(mended));
    if (yaml_parser_load(&parser, &document->tree)) {
        document->root = 1; /* libyaml makes the root first */
        refuse_second_document(document, &parser, mended);
    } else {
        explain_syntax_error(document, &parser, mended);
    }
    yaml_parser_delete(&parser);
    free(mended);
}
