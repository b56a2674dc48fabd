#include "io/text.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static size_t count_line_ends(const pf_contents *file)
{
    size_t count = 0;
    for (size_t i = 0; i < file->size; i++)
        count +=
            (file->bytes[i] == '\n') | ((file->bytes[i] == '\r') & (file->bytes[i + 1] != '\n'));
    return count;
}

static pf_status check_text(const char *path, const pf_contents *file, pf_error *error)
{
    if (memchr(file->bytes, '\0', file->size))
        return pf_fail(error, PF_ERROR_INPUT,
                       "%s: not UTF-8 text: it has zero bytes, as binary and UTF-16 files do",
                       path);
    if (file->size > PF_MAX_LINES && count_line_ends(file) > PF_MAX_LINES)
        return pf_fail(error, PF_ERROR_INPUT, "%s: longer than the limit of %d lines", path,
                       PF_MAX_LINES);
    return PF_OK;
}

pf_status pf_text_read(const char *path, pf_size_limit limit, char **text, pf_error *error)
{
    *text = NULL;
    pf_contents file = {0};
    pf_status status = pf_contents_read(&file, path, limit, error);
    if (status == PF_OK)
        status = check_text(path, &file, error);
    if (status != PF_OK) {
        free(file.bytes);
        return status;
    }

    *text = (char *)file.bytes;
    const size_t mark_size = strlen(BYTE_ORDER_MARK);
    if (strncmp(*text, BYTE_ORDER_MARK, mark_size) == 0)
        memmove(*text, *text + mark_size, file.size - mark_size + 1);
    return PF_OK;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool pf_text_same_word(const char *a, const char *b)
{
    for (; lower_case(*a) == lower_case(*b); a++, b++) {
        if (*a == '\0')
            return true;
    }
    return false;
}

/* Both calls affect this thread alone. The "C" locale is built in, so making it cannot fail. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

/* Such as -12.375. Its digits and its power of ten are exact doubles, so their quotient is rounded
 * just as strtod would round it, in a fraction of the time. */
static bool read_short_decimal(const char *text, double *number)
{
    const bool is_negative = *text == '-';
    bool has_point = false;
    int digit_count = 0;
    int64_t digits = 0;
    int64_t divisor = 1;
    for (text += is_negative; *text; text++) {
        if (*text == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (*text < '0' || *text > '9' || ++digit_count > DBL_DIG)
            return false;
        digits = 10 * digits + (*text - '0');
        divisor *= has_point ? 10 : 1;
    }
    const double size = (double)digits / (double)divisor;
    *number = is_negative ? -size : size;
    return digit_count > 0;
}

bool pf_text_to_double(const char *text, double *number)
{
    if (read_short_decimal(text, number))
        return true;
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return false;
    const locale_t previous = enter_c_locale();
    char *end;
    *number = strtod(text, &end);
    leave_c_locale(previous);
    return end != text && *end == '\0' && isfinite(*number);
}

pf_number_text pf_text_from_double(double number)
{
    pf_number_text result;
    const locale_t previous = enter_c_locale();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, NULL) == number)
            break;
    }
    leave_c_locale(previous);

    if (!strchr(result.text, '.')) {
        char *exponent = result.text + strcspn(result.text, "e");
        memmove(exponent + 2, exponent, strlen(exponent) + 1);
        exponent[0] = '.';
        exponent[1] = '0';
    }
    return result;
}
