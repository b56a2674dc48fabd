/* The CPU device's threads. They help the threads that submit frames, which never depend on them:
 * a frame whose helpers are asleep, busy or descheduled is done by its own thread.
 *
 * Every call but pf_pool_destroy is safe from several threads at once. */
#ifndef PF_CPU_POOL_H
#define PF_CPU_POOL_H

#include "backends/cpu/job.h"

#include <perframe/base.h>

enum {
    PF_POOL_JOBS = 8 /* the frames that get help at one time */
};

typedef struct pf_pool pf_pool;

/* `threads` counts the submitting one. None starts yet. NULL means out of memory. */
pf_pool *pf_pool_create(int threads);
void pf_pool_destroy(pf_pool *pool);

/* Starts the workers that are not running yet. */
pf_status pf_pool_start(pf_pool *pool, pf_error *error);

/* A frame's steps run between these two, which keep the workers alert. The job is NULL when there
 * is no help to be had; the other calls accept that. */
pf_job *pf_pool_begin_frame(pf_pool *pool);
void pf_pool_end_frame(pf_pool *pool, pf_job *job);

/* Calls `function` on ranges that cover each of the parts once, and returns when all are done. */
void pf_pool_run(pf_pool *pool, pf_job *job, pf_part_function function, const void *args,
                 int parts);

#endif
