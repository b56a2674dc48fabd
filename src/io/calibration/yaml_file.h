/* YAML as calibration tools write it, OpenCV's dialect included. */
#ifndef PF_IO_CALIBRATION_YAML_FILE_H
#define PF_IO_CALIBRATION_YAML_FILE_H

#include <perframe/base.h>

#include <yaml.h>

/* A file keeps its first error and ignores every call after it, so reading needs no checks. */
typedef struct pf_yaml_file {
    const char *path;
    yaml_document_t document;
    pf_error error;
} pf_yaml_file;

typedef struct pf_yaml_field {
    pf_yaml_file *file;
    yaml_node_t *node; /* NULL if the field is absent */
    size_t line;       /* of its key, or else of its parent's; 0 at the top */
    char name[64];     /* such as "T_BS.data" */
} pf_yaml_field;

/* Call pf_yaml_free afterwards, even if the text is not YAML. */
void pf_yaml_parse(pf_yaml_file *file, const char *path, const char *text);
void pf_yaml_free(pf_yaml_file *file);

pf_yaml_field pf_yaml_root(pf_yaml_file *file);
pf_yaml_field pf_yaml_child(const pf_yaml_field *parent, const char *key);

/* Fails with "PATH:LINE: FIELD: " and the message. */
void pf_yaml_fail(const pf_yaml_field *field, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The rest fail on an absent field. This one then gives "". */
const char *pf_yaml_word(const pf_yaml_field *field);

/* Reads from `min` to `max` numbers, and returns how many. They may be a list, a list of rows, or
 * a matrix with `rows`, `cols` and `data`. */
int pf_yaml_numbers(const pf_yaml_field *field, double *numbers, int min, int max);

#endif
