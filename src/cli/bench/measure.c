#include "bench/measure.h"

#include "numbers.h"
#include "process.h"

#include <perframe/ledger.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Both turns twice, so that state carried between frames is checked too. */
    CHECKED_FRAMES = 2 * TURNS,
    FEWEST_FRAMES = 20,
};

typedef struct schedule {
    double warm_up_us;
    int frames;
    double budget_us; /* ends the timing early, though never before FEWEST_FRAMES */
} schedule;

/* An idle GPU takes a few hundred milliseconds to raise its clocks. */
static const schedule gpu_schedule = {.warm_up_us = 500e3, .frames = 1000, .budget_us = INFINITY};
static const schedule cpu_schedule = {.warm_up_us = 100e3, .frames = 300, .budget_us = 10e6};

pf_status measure_check(workload *load, const bench_case *spec, const footage *clip,
                        pf_error *error)
{
    pf_device_options options;
    pf_device_defaults(&options, sizeof options);
    options.threads = 1;
    options.simd = PF_SIMD_NONE;
    pf_device *cpu = pf_device_open_with("cpu", &options, error);
    if (!cpu)
        return error->status;

    workload *reference = workload_create(spec, clip, cpu, false, error);
    pf_status status = reference ? PF_OK : error->status;
    for (int i = 0; i < CHECKED_FRAMES && status == PF_OK; i++)
        status = workload_compare(load, reference, error);
    workload_destroy(reference);
    pf_device_close(cpu);
    return status;
}

static schedule schedule_for(const workload *load, int frames)
{
    const char *device = pf_device_name(pf_pipeline_device(workload_pipeline(load)));
    schedule plan = strcmp(device, "cpu") == 0 ? cpu_schedule : gpu_schedule;
    if (frames > 0) {
        plan.frames = frames;
        plan.budget_us = INFINITY;
    }
    return plan;
}

static pf_status run_frame(workload *load, double *elapsed_us, pf_error *error)
{
    pf_status status = workload_time(load, elapsed_us, error);
    return status == PF_OK ? interrupt_check(error) : status;
}

static pf_status warm_up(workload *load, double duration_us, pf_error *error)
{
    double end = clock_us() + duration_us;
    pf_status status = PF_OK;
    for (int i = 0; status == PF_OK && (i < TURNS || clock_us() < end); i++) {
        double ignored;
        status = run_frame(load, &ignored, error);
    }
    pf_ledger_clear(workload_pipeline(load));
    return status;
}

pf_status measure_time(workload *load, int frames, timing *result, pf_error *error)
{
    schedule plan = schedule_for(load, frames);
    double *times = calloc((size_t)plan.frames, sizeof *times);
    if (!times)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory for %d frames", plan.frames);

    pf_status status = warm_up(load, plan.warm_up_us, error);
    double end = clock_us() + plan.budget_us;
    int count = 0;
    while (status == PF_OK && count < plan.frames && (count < FEWEST_FRAMES || clock_us() < end))
        status = run_frame(load, &times[count++], error);

    result->frames = count;
    result->median_us = percentile(times, (size_t)count, 0.5);
    result->p99_us = percentile(times, (size_t)count, 0.99);
    free(times);
    return status;
}
