/* XML as OpenCV's FileStorage writes it: an element is a map of elements, a list of <_> elements,
 * or text. Attributes carry nothing that is needed. */
#include "io/calibration/document.h"
#include "io/files.h"

#include <expat.h>

#define BLANKS " \t\r\n"

enum {
    MAX_DEPTH = 32
};

typedef struct open_element {
    pf_node node; /* 0 until its first child shows what it is */
    size_t line;
} open_element;

typedef struct xml_reader {
    pf_document *document;
    XML_Parser parser;
    open_element open[MAX_DEPTH];
    int depth;
    char *text; /* since the last tag */
    size_t length;
    size_t capacity;
} xml_reader;

static bool has_failed(const xml_reader *reader)
{
    return reader->document->error->status != PF_OK;
}

static void start_element(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    xml_reader *reader = context;
    const size_t line = XML_GetCurrentLineNumber(reader->parser);
    if (reader->depth == MAX_DEPTH)
        pf_document_fail(reader->document, line, "elements nest more than %d deep", MAX_DEPTH);
    if (has_failed(reader))
        return;

    open_element *parent = reader->depth > 0 ? &reader->open[reader->depth - 1] : NULL;
    if (parent && !parent->node) {
        parent->node = strcmp(name, "_") == 0 ? pf_document_add_list(reader->document, parent->line)
                                              : pf_document_add_map(reader->document, parent->line);
    }
    reader->open[reader->depth++] = (open_element){.line = line};
    reader->length = 0;
}

static void add_text(void *context, const char *text, int length)
{
    xml_reader *reader = context;
    if ((size_t)length > reader->capacity - reader->length) {
        pf_document_fail(reader->document, XML_GetCurrentLineNumber(reader->parser),
                         "entities make an element longer than the file");
        return;
    }
    memcpy(reader->text + reader->length, text, (size_t)length);
    reader->length += (size_t)length;
}

/* Without the blanks around it, nor the quotes that OpenCV puts around some strings. */
static const char *trimmed_text(xml_reader *reader)
{
    while (reader->length > 0 && strchr(BLANKS "\"", reader->text[reader->length - 1]))
        reader->length--;
    reader->text[reader->length] = '\0';
    return reader->text + strspn(reader->text, BLANKS "\"");
}

static void end_element(void *context, const char *name)
{
    xml_reader *reader = context;
    if (has_failed(reader))
        return;

    open_element closed = reader->open[--reader->depth];
    if (!closed.node)
        closed.node = pf_document_add_word(reader->document, trimmed_text(reader), closed.line);
    if (reader->depth > 0)
        pf_document_attach(reader->document, reader->open[reader->depth - 1].node, name,
                           closed.node);
    else
        reader->document->root = closed.node;
}

static void parse(xml_reader *reader, const char *text)
{
    XML_Parser parser = reader->parser;
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    if (XML_Parse(parser, text, (int)strlen(text), true) != XML_STATUS_OK)
        pf_document_fail(reader->document, XML_GetCurrentLineNumber(parser), "not valid XML: %s",
                         XML_ErrorString(XML_GetErrorCode(parser)));
}

void pf_parse_xml(pf_document *document, const char *text)
{
    xml_reader reader = {
        .document = document,
        .parser = XML_ParserCreate("UTF-8"), /* whichever encoding the file declares */
        .text = malloc(strlen(text) + 1),
        .capacity = strlen(text),
    };
    if (reader.parser && reader.text)
        parse(&reader, text);
    else
        pf_fail_memory(document->error, document->path);
    XML_ParserFree(reader.parser);
    free(reader.text);
}
