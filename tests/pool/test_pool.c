/* Sharing out parts. A fault here tends to hang, which the test's time limit turns into a failure.
 */
#include "backends/cpu/pool.h"
#include "os/os.h"
#include "support/random.h"
#include "support/test.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_PARTS = 3000,
    MILLISECOND = 1000000,
};

static pf_pool *start_pool(int threads)
{
    pf_error error;
    pf_pool *pool = pf_pool_create(threads);
    assert_non_null(pool);
    assert_ok(pf_pool_start(pool, &error), error);
    return pool;
}

static void run_one_step(pf_pool *pool, pf_part_function function, const void *args, int parts)
{
    pf_job *job = pf_pool_begin_frame(pool);
    pf_pool_run(pool, job, function, args, parts);
    pf_pool_end_frame(pool, job);
}

/* Every part once ------------------------------------------------------------------------------ */

/* The counts are not atomic, so that ThreadSanitizer checks the order between steps. */
static void count_visits(const void *args, int first, int end)
{
    int *visits = (int *)args;
    for (int i = first; i < end; i++)
        visits[i]++;
    if (first % 64 == 1)
        pf_os_yield();
}

typedef struct submitter {
    pf_pool *pool;
    test_random random;
    int frame_count;
    int wrong_parts;
} submitter;

static void submit_step(submitter *self, pf_job *job)
{
    const int most = random_int(&self->random, 0, 1) ? 20 : MOST_PARTS;
    const int parts = random_int(&self->random, 1, most);
    int visits[MOST_PARTS + 1] = {0};
    pf_pool_run(self->pool, job, count_visits, visits, parts);
    for (int i = 0; i <= most; i++)
        self->wrong_parts += visits[i] != (i < parts);
}

/* The pauses catch workers spinning, falling asleep and sleeping. */
static void *submit_frames(void *argument)
{
    submitter *self = argument;
    for (int frame = 0; frame < self->frame_count; frame++) {
        pf_job *job = pf_pool_begin_frame(self->pool);
        for (int step = 0; step < 5; step++)
            submit_step(self, job);
        pf_pool_end_frame(self->pool, job);
        if (frame % 4 == 0)
            pf_os_sleep_ns(random_int(&self->random, 0, 100000));
    }
    return NULL;
}

TEST(every_part_is_done_once)
{
    static const int thread_counts[] = {1, 2, 3, 7, 16, 100};
    for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
        submitter self = {start_pool(thread_counts[i]), {i}, test_repeats(100), 0};
        submit_frames(&self);
        pf_pool_destroy(self.pool);
        assert_int_equal(self.wrong_parts, 0);
    }
}

TEST(more_submitters_than_jobs_share_a_pool)
{
    pf_pool *pool = start_pool(4);
    submitter submitters[PF_POOL_JOBS + 3];
    pthread_t threads[COUNT_OF(submitters)];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        submitters[i] = (submitter){pool, {i}, test_repeats(60), 0};
        assert_int_equal(pthread_create(&threads[i], NULL, submit_frames, &submitters[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    pf_pool_destroy(pool);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(submitters[i].wrong_parts, 0);
}

TEST(frames_do_not_wait_for_absent_workers)
{
    submitter self = {pf_pool_create(16), {0}, 20, 0};
    submit_frames(&self);
    pf_pool_destroy(self.pool);
    assert_int_equal(self.wrong_parts, 0);
}

static void note_ends(const void *args, int first, int end)
{
    ((int *)args)[first] = end;
}

TEST(a_list_far_below_its_capacity_still_splits)
{
    enum {
        THREADS = 4,
        CAPACITY = 100000
    };
    int *ends = test_alloc(CAPACITY * sizeof *ends);
    pf_pool *pool = start_pool(THREADS);
    run_one_step(pool, note_ends, ends, CAPACITY);
    pf_pool_destroy(pool);

    for (int in_use = 64; in_use <= CAPACITY; in_use *= 2) {
        for (int first = 0; first < in_use; first = ends[first])
            assert_in_range(ends[first] - first, 1, in_use / (2 * THREADS));
    }
    free(ends);
}

/* The workers ---------------------------------------------------------------------------------- */

/* A step in which each part waits for all the others, and so needs a thread of its own. */
typedef struct meeting {
    int size;
    bool (*check_worker)(void);
    pthread_t host;
    atomic_int arrivals;
    atomic_int checks_passed;
} meeting;

static void meet(const void *args, int first, int end)
{
    meeting *self = (meeting *)args;
    atomic_fetch_add(&self->arrivals, 1);
    while (atomic_load(&self->arrivals) < self->size)
        pf_os_sleep_ns(MILLISECOND / 10);
    if (!pthread_equal(pthread_self(), self->host) && self->check_worker())
        atomic_fetch_add(&self->checks_passed, end - first);
}

static void assert_of_every_worker(pf_pool *pool, int threads, bool (*check)(void))
{
    meeting self = {.size = threads, .check_worker = check, .host = pthread_self()};
    run_one_step(pool, meet, &self, threads);
    assert_int_equal(atomic_load(&self.checks_passed), threads - 1);
}

static bool blocks_signals_but_not_faults(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return sigismember(&blocked, SIGINT) && sigismember(&blocked, SIGTERM) &&
           sigismember(&blocked, SIGALRM) && !sigismember(&blocked, SIGSEGV);
}

TEST(workers_leave_signals_to_the_program)
{
    pf_pool *pool = start_pool(3);
    assert_false(blocks_signals_but_not_faults());
    assert_of_every_worker(pool, 3, blocks_signals_but_not_faults);
    pf_pool_destroy(pool);
}

static bool has_a_megabyte_of_stack(void)
{
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size >= 1 << 20;
}

TEST(workers_have_large_stacks)
{
    pf_pool *pool = start_pool(3);
    assert_of_every_worker(pool, 3, has_a_megabyte_of_stack);
    pf_pool_destroy(pool);
}

static bool outlast_the_owners_spin(void)
{
    pf_os_sleep_ns(MILLISECOND);
    return true;
}

TEST(sleeping_workers_and_owners_are_woken)
{
    pf_pool *pool = start_pool(16);
    for (int frame = 0; frame < test_repeats(50); frame++) {
        assert_of_every_worker(pool, 16, outlast_the_owners_spin);
        pf_os_sleep_ns(frame * 4000);
    }
    pf_pool_destroy(pool);
}

static int64_t processor_time_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

/* One spinning thread would use all of the pause. */
static void assert_idle_for_a_pause(void)
{
    const int64_t pause = 200 * MILLISECOND;
    const int64_t before = processor_time_ns();
    pf_os_sleep_ns(pause);
    assert_in_range(processor_time_ns() - before, 0, pause / 10);
}

TEST(idle_workers_use_no_processor)
{
    pf_pool *pool = start_pool(4);
    assert_of_every_worker(pool, 4, outlast_the_owners_spin);
    assert_idle_for_a_pause();

    /* Nor while a frame's own thread is held up. */
    pf_job *job = pf_pool_begin_frame(pool);
    assert_of_every_worker(pool, 4, outlast_the_owners_spin);
    assert_idle_for_a_pause();
    pf_pool_end_frame(pool, job);
    pf_pool_destroy(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_is_done_once),
        cmocka_unit_test(more_submitters_than_jobs_share_a_pool),
        cmocka_unit_test(frames_do_not_wait_for_absent_workers),
        cmocka_unit_test(a_list_far_below_its_capacity_still_splits),
        cmocka_unit_test(workers_leave_signals_to_the_program),
        cmocka_unit_test(workers_have_large_stacks),
        cmocka_unit_test(sleeping_workers_and_owners_are_woken),
        cmocka_unit_test(idle_workers_use_no_processor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
