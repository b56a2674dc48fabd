#include "backends/cpu/job.h"

#include "core/util.h"
#include "os/os.h"

#define OWNER_SLEEPS (1U << 31)

enum {
    /* Last ranges are short, so a thread that takes longer has probably lost its processor. The
     * owner then gives up its own, which the system can hand to that thread. */
    OWNER_SPIN_NS = 100000,
};

typedef struct range {
    int first;
    int end;
} range;

static uint64_t pack(range parts)
{
    return (uint64_t)parts.end << 32 | (uint32_t)parts.first;
}

static range unpack(uint64_t word)
{
    return (range){(int)(uint32_t)word, (int)(word >> 32)};
}

void pf_job_post(pf_job *job, pf_part_function function, const void *args, int parts)
{
    job->function = function;
    job->args = args;
    const int shortest = pf_clamp(parts / (16 * job->lane_count), 1, 8);
    atomic_store_explicit(&job->shortest_range, shortest, memory_order_relaxed);
    atomic_store_explicit(&job->unfinished, (unsigned)parts, memory_order_relaxed);

    /* Rounding up gives the first part to the owner, the one thread that is sure to come. */
    range lane = {0, 0};
    for (int i = 0; i < job->lane_count; i++) {
        lane.first = lane.end;
        lane.end = (int)(((int64_t)parts * (i + 1) + job->lane_count - 1) / job->lane_count);
        atomic_store_explicit(&job->lanes[i].untaken, pack(lane), memory_order_release);
    }
}

/* Ranges shrink toward a lane's end, so that threads finish together. They are also small beside
 * the parts before them, because a list's items may end anywhere short of its capacity. */
static int next_length(const pf_job *job, range untaken)
{
    const int left = untaken.end - untaken.first;
    const int balanced = pf_min(left / 4, untaken.first / (2 * job->lane_count));
    const int shortest = atomic_load_explicit(&job->shortest_range, memory_order_relaxed);
    return pf_min(pf_max(balanced, shortest), left);
}

/* The word says all there is to know of a lane. So if a thread stalls here, and its exchange
 * succeeds on an equal word of a later step, it has rightly taken parts of that step. */
static bool take(const pf_job *job, pf_lane *lane, range *taken)
{
    uint64_t word = atomic_load_explicit(&lane->untaken, memory_order_relaxed);
    for (;;) {
        const range untaken = unpack(word);
        if (untaken.first == untaken.end)
            return false;
        *taken = (range){untaken.first, untaken.first + next_length(job, untaken)};
        const uint64_t rest = pack((range){taken->end, untaken.end});
        if (atomic_compare_exchange_weak_explicit(&lane->untaken, &word, rest, memory_order_acquire,
                                                  memory_order_relaxed))
            return true;
    }
}

void pf_job_help(pf_job *job, int own_lane)
{
    unsigned done = 0;
    for (int i = 0; i < job->lane_count; i++) {
        pf_lane *lane = &job->lanes[(own_lane + i) % job->lane_count];
        range taken;
        while (take(job, lane, &taken)) {
            job->function(job->args, taken.first, taken.end);
            done += (unsigned)(taken.end - taken.first);
        }
    }
    if (done > 0 && atomic_fetch_sub(&job->unfinished, done) == (done | OWNER_SLEEPS))
        pf_os_wake_all(&job->unfinished);
}

void pf_job_wait(pf_job *job)
{
    if (atomic_load(&job->unfinished) == 0)
        return;
    const int64_t deadline = pf_os_now_ns() + OWNER_SPIN_NS;
    while (pf_os_now_ns() < deadline) {
        if (atomic_load(&job->unfinished) == 0)
            return;
        pf_os_relax();
    }

    atomic_fetch_or(&job->unfinished, OWNER_SLEEPS);
    unsigned unfinished;
    while ((unfinished = atomic_load(&job->unfinished)) != OWNER_SLEEPS)
        pf_os_sleep_while(&job->unfinished, unfinished);
}
