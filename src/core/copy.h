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
    bool has_half_rows; /* I420: as many rows again follow, of half the size and half the stride */
} pf_copy_args;

/* The copy of those half rows. */
PF_INLINE pf_copy_args pf_copy_of_half_rows(pf_copy_args copy)
{
    copy.from.data = pf_view_row(copy.from, copy.rows);
    copy.to.data = pf_view_row(copy.to, copy.rows);
    copy.from.stride /= 2;
    copy.to.stride /= 2;
    copy.row_size /= 2;
    copy.has_half_rows = false;
    return copy;
}

/* Whether every row starts at a multiple of `size`, on both sides. */
PF_INLINE bool pf_copy_is_aligned(pf_copy_args copy, size_t size)
{
    const uintptr_t starts = (uintptr_t)copy.from.data | (uintptr_t)copy.to.data;
    return (starts | copy.from.stride | copy.to.stride) % size == 0;
}

PF_INLINE size_t pf_list_bytes_in_use(pf_view list)
{
    return sizeof(pf_list_header) + (size_t)pf_view_count(list) * list.stride;
}

#endif
