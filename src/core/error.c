#include <perframe/base.h>

#include <stdarg.h>
#include <stdio.h>

const char *pf_version(void)
{
    return PF_VERSION;
}

pf_status pf_fail(pf_error *error, pf_status status, const char *format, ...)
{
    if (!error)
        return status;

    /* Through a copy, so that a caller can put words before the error's own message. */
    pf_error filled = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(filled.message, sizeof filled.message, format, arguments);
    va_end(arguments);
    *error = filled;
    return status;
}
