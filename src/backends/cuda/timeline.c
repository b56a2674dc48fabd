/* Putting a frame's GPU time stamps on the host's clock.
 *
 * The two clocks drift apart by microseconds a second, so each frame corrects the offset between
 * them. No stamp can be later than the moment the host saw it, or earlier than the launch. The
 * tightest sighting so far sets the offset, and older sightings count for less as they age. The
 * bus's least latency, about a microsecond, thus shows as idle time before the frame's work. */
#include "backends/cuda/executor.h"

enum {
    NS_PER_NS_OF_DRIFT = 5000 /* 200 parts in a million: more than two poor crystals differ */
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void correct_offset(const pf_frame *frame, pf_stamp first, pf_stamp last)
{
    pf_executor *executor = pf_executor_of(frame);
    const pf_gpu_frame *own = pf_gpu_frame_of(frame);
    int64_t offset = executor->clock_measured ? executor->clock_offset : INT64_MAX;
    if (own->was_watching && executor->clock_measured)
        offset += (own->saw_done - executor->clock_measured) / NS_PER_NS_OF_DRIFT;
    if (own->was_watching || !executor->clock_measured)
        executor->clock_measured = own->saw_done;

    const int64_t at_launch = frame->timeline.submit.start - (int64_t)first;
    if (offset < at_launch)
        offset = at_launch;
    if (own->saw_start)
        offset = least(offset, own->saw_start - (int64_t)own->receipt->first_step_started);
    executor->clock_offset = least(offset, own->saw_done - (int64_t)last);
}

/* The end is 0 where it was not stamped. */
static pf_stamp_span stamps_of(const pf_frame *frame, int step, pf_stamp last)
{
    const pf_pipeline *pipeline = frame->pipeline;
    pf_receipt *receipt = pf_gpu_frame_of(frame)->receipt;
    if (step == pipeline->plan.step_count)
        return (pf_stamp_span){receipt->finish_started, last};
    if (pf_executor_of(frame)->steps[step].is_delivered)
        return (pf_stamp_span){receipt->delivery_started, last};

    pf_stamp_span span = pf_receipt_steps(receipt)[step];
    if (step == 0 && pipeline->options.wait == PF_WAIT_BLOCK)
        span.start = receipt->first_step_started;
    return span;
}

static pf_stamp_span span_of_step(const pf_frame *frame, int step, pf_stamp last)
{
    const pf_gpu_step *own = &pf_executor_of(frame)->steps[step];
    if (own->function) {
        const pf_stamp_span span = stamps_of(frame, step, last);
        const pf_stamp finish = pf_gpu_frame_of(frame)->receipt->finish_started;
        return (pf_stamp_span){span.start, span.end ? span.end : finish};
    }
    const pf_stamp end = stamps_of(frame, own->step_after, last).start;
    if (own->step_before < 0)
        return (pf_stamp_span){end, end};
    const pf_stamp_span before = stamps_of(frame, own->step_before, last);
    return (pf_stamp_span){before.end ? before.end : before.start, end};
}

static pf_span on_host_clock(const pf_executor *executor, pf_stamp_span span)
{
    return (pf_span){(int64_t)span.start + executor->clock_offset,
                     (int64_t)span.end + executor->clock_offset};
}

/* A bulk upload lasts from the submission to its node, and a download follows the graph. */
static void stretch_hauls(pf_frame *frame, int64_t graph_ended)
{
    const pf_plan *plan = &frame->pipeline->plan;
    pf_timeline *timeline = &frame->timeline;
    for (int i = 0; i < plan->step_count; i++) {
        if (plan->steps[i].is_bulk && plan->steps[i].port_copy == PF_COPY_IN)
            timeline->steps[i].start = timeline->submit.start;
        else if (plan->steps[i].is_bulk)
            timeline->steps[i] = (pf_span){graph_ended, timeline->work_ended};
    }
}

void pf_cuda_read_timeline(pf_frame *frame)
{
    pf_cuda_await_stamps(frame);
    const pf_executor *executor = pf_executor_of(frame);
    const pf_receipt *receipt = pf_gpu_frame_of(frame)->receipt;
    const int step_count = frame->pipeline->plan.step_count;
    const pf_stamp last =
        receipt->finish_started + (uint32_t)(receipt->done - receipt->finish_started);

    pf_stamp first = receipt->finish_started;
    bool delivers = false;
    for (int i = 0; i < step_count; i++) {
        const pf_stamp start = span_of_step(frame, i, last).start;
        first = start < first ? start : first;
        delivers |= executor->steps[i].is_delivered;
    }
    const bool hauls_out = pf_hauls_out(frame);
    correct_offset(frame, first, hauls_out ? receipt->hauled : last);

    pf_timeline *timeline = &frame->timeline;
    for (int i = 0; i < step_count; i++)
        timeline->steps[i] = on_host_clock(executor, span_of_step(frame, i, last));
    const pf_stamp_span gathering = {receipt->finish_started, receipt->delivery_started};
    timeline->overhead = on_host_clock(executor, gathering);

    /* With no list to deliver, all that the finish does is wake the host. */
    timeline->work_ended = (int64_t)(delivers ? last : gathering.end) + executor->clock_offset;
    if (hauls_out)
        timeline->work_ended = (int64_t)receipt->hauled + executor->clock_offset;
    stretch_hauls(frame, (int64_t)last + executor->clock_offset);
}
