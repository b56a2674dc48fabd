/* Every call into the operating system, so that a port replaces one folder. */
#ifndef PF_OS_H
#define PF_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Monotonic. */
int64_t pf_os_now_ns(void);
void pf_os_sleep_ns(int64_t nanoseconds);

/* One turn of a spin loop. */
static inline void pf_os_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

typedef void (*pf_os_function)(void);

/* On failure `*reason` is the loader's message, valid until this thread's next call here. */
void *pf_os_library_open(const char *name, const char **reason);
pf_os_function pf_os_library_function(void *library, const char *name);
void pf_os_library_close(void *library);

/* Reads all of `text` as a number with a decimal point, whatever the locale. */
bool pf_os_parse_number(const char *text, double *number);

void pf_os_cpu_name(char *name, size_t size);

#endif
