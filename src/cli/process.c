#include "process.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static volatile sig_atomic_t caught_signal;
static bool progress_is_shown;

static void note_signal(int number)
{
    caught_signal = number;
}

void interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* Under nohup, for one, a signal is meant to stay ignored. */
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN)
            continue;

        /* Without SA_RESTART, so that a read from a stalled pipe ends too. */
        struct sigaction action = {.sa_handler = note_signal};
        sigaction(numbers[i], &action, NULL);
    }

    /* A file that outgrows its limit is then an ordinary write error. */
    signal(SIGXFSZ, SIG_IGN);
}

pf_status interrupt_check(pf_error *error)
{
    return caught_signal ? pf_fail(error, PF_ERROR_OUTPUT, "interrupted") : PF_OK;
}

void interrupt_deliver(void)
{
    if (!caught_signal)
        return;
    signal(caught_signal, SIG_DFL);
    raise(caught_signal);
}

double clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

void progress_show(const char *format, ...)
{
    if (!isatty(STDERR_FILENO))
        return;
    char line[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, ERASE_LINE "%s", line);
    progress_is_shown = true;
}

void progress_clear(void)
{
    if (progress_is_shown)
        fputs(ERASE_LINE, stderr);
    progress_is_shown = false;
}
