/* perframe bench: times the cases, and reports each as it ends. */
#include "bench/measure.h"
#include "commands.h"
#include "help.h"
#include "process.h"
#include "report.h"
#include "running.h"

#include <string.h>

typedef struct bench_request {
    common_options common;
    word_list names;
    const char *data;
    int frames;
    bool detail;
} bench_request;

typedef struct bench_run {
    const bench_request *request;
    pf_device *device;
    footage clips[FOOTAGE_KINDS];
    bool has_heading;
    json_t *device_report;
    json_t *case_reports;
} bench_run;

typedef struct case_result {
    const bench_case *spec;
    timing time;
    uint32_t counts[TURNS];
    workload *plain;
    workload *detailed; /* NULL without --detail */
} case_result;

static const bench_case *find_case(const char *name)
{
    for (const bench_case *spec = bench_cases; spec->name; spec++) {
        if (strcmp(spec->name, name) == 0)
            return spec;
    }
    return NULL;
}

static pf_status check_names(const word_list *names, pf_error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        if (!find_case(names->words[i])) {
            return pf_fail(error, PF_ERROR_ARGUMENT,
                           "unknown case '%s'; 'perframe bench --help' lists them",
                           names->words[i]);
        }
    }
    return PF_OK;
}

/* The cases that were named, or else all. NULL past the last. */
static const bench_case *chosen_case(const word_list *names, size_t index)
{
    if (names->count > 0)
        return index < names->count ? find_case(names->words[index]) : NULL;
    return bench_cases[index].name ? &bench_cases[index] : NULL;
}

static pf_status make_footage(bench_run *run, pf_error *error)
{
    const char *data = run->request->data;
    footage *small = &run->clips[FOOTAGE_752X480];
    pf_status status = data ? footage_read(small, data, error) : footage_render(small, error);
    if (status == PF_OK)
        status = footage_enlarge(&run->clips[FOOTAGE_1080P], small, error);
    if (status == PF_OK)
        status = footage_checkerboard(&run->clips[FOOTAGE_CHECKERBOARD], error);
    return status;
}

static const char *footage_name(const bench_request *request)
{
    return request->data ? "EuRoC MH_01_easy" : "built-in scene";
}

static pf_status measure_case(const bench_run *run, case_result *result, pf_error *error)
{
    const bench_case *spec = result->spec;
    const footage *clip = &run->clips[spec->footage];
    int frames = run->request->frames;

    result->plain = workload_create(spec, clip, run->device, false, error);
    if (!result->plain || measure_check(result->plain, spec, clip, error) != PF_OK ||
        measure_time(result->plain, frames, &result->time, error) != PF_OK ||
        workload_count(result->plain, result->counts, error) != PF_OK)
        return error->status;
    if (!run->request->detail)
        return PF_OK;

    /* Stage detail has a cost, so it gets a pass of its own. */
    result->detailed = workload_create(spec, clip, run->device, true, error);
    if (!result->detailed)
        return error->status;
    timing ignored;
    return measure_time(result->detailed, frames, &ignored, error);
}

static void print_case(bench_run *run, const case_result *result)
{
    const pf_pipeline *pipeline = workload_pipeline(result->plain);
    if (!run->has_heading) {
        report_print_device(stdout, pipeline);
        printf("Frames: %s%s\n", footage_name(run->request),
               run->request->data ? "" : " (the published figures need --data)");
    }
    if (!run->has_heading || result->detailed) {
        printf("\n%-28s %-7s %10s %10s %7s %10s  %s\n", "case", "device", "median us", "p99 us",
               "frames", "device MB", "results in the two turns");
    }
    run->has_heading = true;

    printf("%-28s %-7s %10.1f %10.1f %7d %10.1f  %u, %u %s\n", result->spec->name,
           pf_device_name(pf_pipeline_device(pipeline)), result->time.median_us,
           result->time.p99_us, result->time.frames,
           (double)pf_pipeline_memory(pipeline, PF_MEMORY_DEVICE) / 1e6, result->counts[0],
           result->counts[1], result->spec->tally->unit);
    if (result->detailed)
        report_print_ledger(stdout, workload_pipeline(result->detailed), true);
    fflush(stdout);
}

static pf_status record_case(bench_run *run, const case_result *result, pf_error *error)
{
    const pf_pipeline *pipeline = workload_pipeline(result->plain);
    if (!run->device_report)
        run->device_report = report_device(pipeline);

    json_t *ledger = result->detailed ? report_ledger(workload_pipeline(result->detailed)) : NULL;
    // clang-format off
    json_t *report = json_pack("{ss ss sf sf si s[II] ss sI so*}",
        "name", result->spec->name,
        "device", pf_device_name(pf_pipeline_device(pipeline)),
        "median_us", result->time.median_us,
        "p99_us", result->time.p99_us,
        "frames", result->time.frames,
        "counts", (json_int_t)result->counts[0], (json_int_t)result->counts[1],
        "counted", result->spec->tally->unit,
        "device_bytes", (json_int_t)pf_pipeline_memory(pipeline, PF_MEMORY_DEVICE),
        "ledger", ledger);
    // clang-format on
    if (json_array_append_new(run->case_reports, report) != 0)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory for the report");
    return PF_OK;
}

static pf_status run_case(bench_run *run, const bench_case *spec, pf_error *error)
{
    progress_show("%s", spec->name);
    case_result result = {.spec = spec};
    pf_status status = measure_case(run, &result, error);
    progress_clear();

    if (status != PF_OK)
        pf_fail(error, status, "%s: %s", spec->name, error->message);
    else if (run->request->common.json)
        status = record_case(run, &result, error);
    else
        print_case(run, &result);
    workload_destroy(result.detailed);
    workload_destroy(result.plain);
    return status;
}

static pf_status run_cases(bench_run *run, pf_error *error)
{
    const bench_request *request = run->request;
    pf_status status = make_footage(run, error);
    const bench_case *spec;
    for (size_t i = 0; status == PF_OK && (spec = chosen_case(&request->names, i)); i++)
        status = run_case(run, spec, error);
    if (status != PF_OK || !request->common.json)
        return status;

    json_t *results =
        json_pack("{ss sO}", "data", footage_name(request), "cases", run->case_reports);
    return report_print_json("bench", json_incref(run->device_report), results, error);
}

static pf_status bench(const bench_request *request, pf_error *error)
{
    pf_status status = check_names(&request->names, error);
    if (status != PF_OK)
        return status;
    bench_run run = {.request = request, .device = open_device(&request->common, error)};
    if (!run.device)
        return error->status;

    run.case_reports = json_array();
    status = run_cases(&run, error);
    json_decref(run.case_reports);
    json_decref(run.device_report);
    for (int kind = 0; kind < FOOTAGE_KINDS; kind++)
        footage_destroy(&run.clips[kind]);
    pf_device_close(run.device);
    return status;
}

static void print_cases(void)
{
    puts("\nCases:");
    for (const bench_case *spec = bench_cases; spec->name; spec++)
        help_print_entry(spec->name, spec->summary);
}

pf_status bench_command(int argc, char **argv, pf_error *error)
{
    bench_request request = {0};
    const flag flags[] = {
        {"data", .value = "DIR", .text = &request.data,
         .help = "the folder that holds vision/euroc_MH_01_easy; without it, the cases run on the "
                 "built-in scene"},
        {"frames", .value = "N", .integer = &request.frames, .min = 1, .max = 10e6,
         .help = "time N frames (default: 1000 on a GPU; on the CPU 300, or as many as fit in 10 "
                 "seconds)"},
        {"detail", .is_on = &request.detail,
         .help = "run each case again with a ledger row for each stage, and print that ledger"},
        {0},
    };
    const command_syntax syntax = {
        .usage = "bench [CASE...] [OPTION...]",
        .about = "Times the named cases, or all of them, from submitting a frame to having its "
                 "result, with one frame in flight. A case whose first frames differ in any byte "
                 "from those of the plain C reference fails the run.",
        .example = "bench stereo-frame-752x480 --data data/ --device cuda --detail",
        .flags = flags,
        .common = &request.common,
        .operands = &request.names,
        .print_more_help = print_cases,
    };
    pf_status status = arguments_parse(&syntax, argc, argv, error);
    if (status == PF_OK)
        status = bench(&request, error);
    arguments_free(&syntax);
    return status;
}
