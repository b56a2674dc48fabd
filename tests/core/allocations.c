#include "allocations.h"

#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long count;
static atomic_bool ignores_other_threads;
static _Thread_local const bool *is_ignored;

static void note_allocation(void)
{
    if (is_ignored ? !*is_ignored : !ignores_other_threads)
        count++;
}

long allocation_count(void)
{
    return count;
}

void allocations_ignore_driver(const bool *is_in_driver)
{
    is_ignored = is_in_driver;
    ignores_other_threads = true;
}

/* The build hides symbols by default, and these have to be found by other libraries. */
#pragma GCC visibility push(default)

#ifdef SANITIZER_OWNS_MALLOC

void __sanitizer_malloc_hook(const volatile void *data, size_t size);

/* A sanitizer allocates on each new thread whenever that first runs, which may be in mid-frame. */
void __sanitizer_malloc_hook(const volatile void *data, size_t size)
{
    (void)data;
    (void)size;
    if (syscall(SYS_gettid) == getpid())
        note_allocation();
}

#else

/* glibc's allocator, under the names that it keeps for wrappers. Its free needs no wrapping. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t items, size_t size);
void *__libc_realloc(void *data, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size);
void *calloc(size_t items, size_t size);
void *realloc(void *data, size_t size);
void *aligned_alloc(size_t alignment, size_t size);
int posix_memalign(void **data, size_t alignment, size_t size);

void *malloc(size_t size)
{
    note_allocation();
    return __libc_malloc(size);
}

void *calloc(size_t items, size_t size)
{
    note_allocation();
    return __libc_calloc(items, size);
}

void *realloc(void *data, size_t size)
{
    note_allocation();
    return __libc_realloc(data, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    note_allocation();
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **data, size_t alignment, size_t size)
{
    *data = aligned_alloc(alignment, size);
    return *data ? 0 : ENOMEM;
}

#endif

#pragma GCC visibility pop
