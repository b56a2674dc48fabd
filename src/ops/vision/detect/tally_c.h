#ifndef PF_OPS_VISION_DETECT_TALLY_C_H
#define PF_OPS_VISION_DETECT_TALLY_C_H

#include "ops/vision/detect/detect_math.h"

static inline void pf_tally_add(const pf_tally *tally, pf_cell cell, int column, int row)
{
    if (tally->keys.data)
        ((pf_key *)tally->keys.data)[(*pf_counter(tally->key_count))++] =
            pf_make_key(cell, column, row);
    else
        pf_counter(tally->row_counts)[pf_cell_y(cell, row)]++;
}

#endif
