#include "support/guard.h"

#include "support/test.h"

#include <sys/mman.h>
#include <unistd.h>

guarded_buffer guarded_alloc(size_t size, guard_side side)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t usable = (size + page - 1) / page * page;
    const size_t total = page + usable + page;

    uint8_t *mapping = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED || mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) != 0)
        test_fail("cannot map %zu guarded bytes", size);

    const size_t start = side == GUARD_BEFORE ? page : page + usable - size;
    return (guarded_buffer){mapping + start, mapping, total};
}

void guarded_free(guarded_buffer *buffer)
{
    munmap(buffer->mapping, buffer->mapping_size);
    *buffer = (guarded_buffer){0};
}
