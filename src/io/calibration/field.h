/* Reading a document's fields. The first failure is kept and every later one is ignored, so a
 * reader goes straight through and needs no checks. */
#ifndef PF_IO_CALIBRATION_FIELD_H
#define PF_IO_CALIBRATION_FIELD_H

#include "io/calibration/document.h"

typedef struct pf_field {
    pf_document *document;
    const yaml_node_t *node; /* NULL if the field is absent */
    size_t line;             /* of its key, or else of its parent's; 0 if unknown */
    char name[96];           /* such as "T_BS.data" */
} pf_field;

/* A list of keys for pf_field_first_of. */
#define PF_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

pf_field pf_field_root(pf_document *document);
pf_field pf_field_child(const pf_field *parent, const char *key);
bool pf_field_has(const pf_field *parent, const char *key);

/* The child whose key is `stem` followed by a number of at least `digits` digits, as in "cam1". */
pf_field pf_field_numbered(const pf_field *parent, const char *stem, int digits, int number);

/* The first of `keys` that is present. If none is, the absent field has the first one's name. */
pf_field pf_field_first_of(const pf_field *parent, const char *const *keys);

/* Anything but a list has no items. */
int pf_field_item_count(const pf_field *list);
pf_field pf_field_item(const pf_field *list, int index);

/* Fails with "PATH:LINE: FIELD: " and the message. */
void pf_field_fail(const pf_field *field, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The rest fail on an absent field, and then give "" or zeros. */
const char *pf_field_word(const pf_field *field);
double pf_field_number(const pf_field *field);
double pf_field_number_at(const pf_field *parent, const char *key);

/* Reads from `min` to `max` numbers, and returns how many. They may be a list, a list of rows,
 * text with blanks between them, or a matrix with `rows`, `cols` and `data`. */
int pf_field_numbers(const pf_field *field, double *numbers, int min, int max);
int pf_field_count_numbers(const pf_field *field);

#endif
