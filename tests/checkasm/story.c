#include "story.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char story[4096];

void story_add(const char *format, ...)
{
    const size_t used = story_length();
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(story + used, sizeof story - used, format, arguments);
    va_end(arguments);
}

void story_add_options(const pf_op *op, const void *options)
{
    const pf_option *option;
    for (size_t i = 0; (option = pf_op_option_at(op, i)); i++) {
        const void *field = (const char *)options + option->offset;
        if (option->type == PF_OPTION_FLOAT)
            story_add(" %s=%.9g", option->name, *(const float *)field);
        else
            story_add(" %s=%d", option->name, *(const int32_t *)field);
    }
}

size_t story_length(void)
{
    return strlen(story);
}

void story_cut(size_t length)
{
    story[length] = '\0';
}

void story_tell(void)
{
    const size_t length = story_length();
    story[length] = '\n';
    if (length > 0 && write(STDERR_FILENO, story, length + 1) < 0)
        _exit(1);
    story_cut(0);
}
