#include "io/sequence/dataset.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool pf_dataset_path(char path[PATH_MAX], const char *folder, const char *format, ...)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    const int start = snprintf(path, PATH_MAX, "%s%s", folder, slash);
    if (start >= PATH_MAX)
        return false;

    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path + start, (size_t)(PATH_MAX - start), format, arguments);
    va_end(arguments);
    return start + length < PATH_MAX;
}

int pf_dataset_folder_number(const char *folder, const char *prefix)
{
    char resolved[PATH_MAX];
    if (!realpath(folder, resolved))
        return -1;
    const char *name = strrchr(resolved, '/') + 1;
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return -1;
    const char *digit = name + strlen(prefix);
    return digit[0] >= '0' && digit[0] <= '9' && digit[1] == '\0' ? digit[0] - '0' : -1;
}

char *pf_dataset_take_line(char **text)
{
    char *line = *text;
    char *end = line + strcspn(line, "\r\n");
    *text = end + (end[0] == '\r' && end[1] == '\n') + (end[0] != '\0');
    *end = '\0';
    return line;
}
