/* Uploading and downloading at once.
 *
 * An upload's read requests cross the bus in the same direction as a download's data. A download at
 * full speed fills the queue there, and the upload all but stops. So uploads count their bytes on a
 * meter, and downloads keep step with it. That needs no clock, and no knowledge of the bus. */
#ifndef PF_BACKENDS_CUDA_DUPLEX_H
#define PF_BACKENDS_CUDA_DUPLEX_H

#include "core/copy.h"

/* In device memory. */
typedef struct pf_upload_meter {
    uint32_t bytes; /* wraps */
    uint32_t running_warps;
} pf_upload_meter;

typedef struct pf_duplex_args {
    pf_copy_args copy;
    pf_upload_meter *meter;
    float pace; /* the bytes uploaded for each one downloaded */
} pf_duplex_args;

#endif
