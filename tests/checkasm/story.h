/* The description of the case in hand, which is shown only if the case fails. */
#ifndef TESTS_CHECKASM_STORY_H
#define TESTS_CHECKASM_STORY_H

#include <perframe/options.h>

void story_add(const char *format, ...) __attribute__((format(printf, 1, 2)));
void story_add_options(const pf_op *op, const void *options);

/* For dropping the details of what went well. */
size_t story_length(void);
void story_cut(size_t length);

/* Prints what there is, and forgets it. A signal handler may call this. */
void story_tell(void);

#endif
