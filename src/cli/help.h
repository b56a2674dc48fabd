/* Laying out a command's --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "arguments.h"

void help_print(const command_syntax *syntax, const flag *common_flags);

/* A term, and beside it a text that is wrapped to the page. */
void help_print_entry(const char *term, const char *text);

#endif
