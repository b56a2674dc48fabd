/* One step's parts, shared out among whichever threads turn up.
 *
 * The parts are dealt into a lane for each thread, so that a thread meets the same rows, still in
 * its cache, step after step and frame after frame. One that has emptied its lane takes from the
 * others. Nothing belongs to a thread until it has taken it, so nobody waits for an absent one. */
#ifndef PF_CPU_JOB_H
#define PF_CPU_JOB_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    PF_CACHE_LINE = 128 /* x86 fetches its 64-byte lines in pairs */
};

typedef void (*pf_part_function)(const void *args, int first, int end);

typedef struct pf_lane {
    alignas(PF_CACHE_LINE) _Atomic uint64_t untaken; /* a range: first, and end in the top half */
} pf_lane;

typedef struct pf_job {
    alignas(PF_CACHE_LINE) pf_lane *lanes;
    int lane_count;
    atomic_int shortest_range;

    /* Only for a thread that has taken parts, which keeps the job from ending under it. */
    pf_part_function function;
    const void *args;

    alignas(PF_CACHE_LINE) atomic_uint unfinished; /* parts, and a flag while the owner sleeps */
} pf_job;

/* The owner posts, helps and waits, in that order, as often as it likes. */
void pf_job_post(pf_job *job, pf_part_function function, const void *args, int parts);
void pf_job_wait(pf_job *job);

/* Does parts until none is left to take. Any thread may call it at any time. */
void pf_job_help(pf_job *job, int own_lane);

#endif
