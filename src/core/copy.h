/* The one step that the core adds by itself. Each back end supplies its kernel. */
#ifndef PF_CORE_COPY_H
#define PF_CORE_COPY_H

#include <perframe/step.h>

typedef struct pf_copy_args {
    pf_step_header step;
    pf_view from;
    pf_view to;
    uint32_t row_size; /* 0 for a list, of which only the items in use are copied */
    int32_t rows;
} pf_copy_args;

PF_INLINE size_t pf_list_bytes_in_use(pf_view list)
{
    return sizeof(pf_list_header) + (size_t)pf_view_count(list) * list.stride;
}

#endif
