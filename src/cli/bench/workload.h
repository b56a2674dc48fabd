/* One case, compiled for one device, with its inputs in place for both turns. */
#ifndef CLI_BENCH_WORKLOAD_H
#define CLI_BENCH_WORKLOAD_H

#include "bench/cases.h"

#include <perframe/pipeline.h>

typedef struct workload workload;

workload *workload_create(const bench_case *spec, const footage *clip, pf_device *device,
                          bool stage_detail, pf_error *error);

/* Accepts NULL. */
void workload_destroy(workload *load);

pf_pipeline *workload_pipeline(const workload *load);

/* Runs the next frame, and gives the time from pf_submit to the return of pf_wait. */
pf_status workload_time(workload *load, double *elapsed_us, pf_error *error);

/* Runs the next frame of both, and fails unless all their outputs have the same bytes. */
pf_status workload_compare(workload *load, workload *reference, pf_error *error);

/* Runs a frame of each turn, and counts its results as the case's tally says. */
pf_status workload_count(workload *load, uint32_t counts[TURNS], pf_error *error);

#endif
