/* How the library's own writers add a file to a set. */
#ifndef PF_IO_OUTPUTS_H
#define PF_IO_OUTPUTS_H

#include <perframe/io.h>

/* Leaves the stream's own errors to the set. */
typedef pf_status (*pf_file_writer)(FILE *stream, const void *content, pf_error *error);

/* Writes one whole file. With NULL `outputs` it is put in place at once. A failure of `writer`
 * keeps the set from being committed. */
pf_status pf_outputs_write(pf_outputs *outputs, const char *path, pf_file_writer writer,
                           const void *content, pf_error *error);

/* Whether the path is a name for standard output, whatever that leads to. */
bool pf_names_standard_output(const char *path);

#endif
