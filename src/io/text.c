#include "io/text.h"

#include "io/files.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A day of frames at 30 Hz lists in less. The limit is for a video given in place of a text. */
#define MAX_TEXT_SIZE ((size_t)256 << 20)
#define FIRST_CAPACITY 4096

static pf_status read_all(FILE *file, const char *path, char **text, pf_error *error)
{
    size_t size = 0;
    for (size_t capacity = FIRST_CAPACITY; capacity <= MAX_TEXT_SIZE; capacity *= 2) {
        char *grown = realloc(*text, capacity + 1);
        if (!grown)
            return pf_fail_memory(error, path);
        *text = grown;
        size += fread(grown + size, 1, capacity - size, file);
        grown[size] = '\0';

        if (ferror(file))
            return pf_fail_errno(error, PF_ERROR_INPUT, path, "read");
        if (strlen(grown) != size)
            return pf_fail(error, PF_ERROR_INPUT,
                           "%s: not UTF-8 text: it has zero bytes, as binary and UTF-16 files do",
                           path);
        if (size < capacity)
            return PF_OK;
    }
    return pf_fail(error, PF_ERROR_INPUT, "%s: longer than the limit of %zu MiB for a text", path,
                   MAX_TEXT_SIZE >> 20);
}

pf_status pf_text_read(const char *path, char **text, pf_error *error)
{
    *text = NULL;
    FILE *file;
    pf_status status = pf_file_open(path, &file, error);
    if (status != PF_OK)
        return status;
    status = read_all(file, path, text, error);
    fclose(file);
    if (status != PF_OK) {
        free(*text);
        *text = NULL;
        return status;
    }

    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t mark_size = sizeof byte_order_mark - 1;
    if (strncmp(*text, byte_order_mark, mark_size) == 0)
        memmove(*text, *text + mark_size, strlen(*text) - mark_size + 1);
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

bool pf_text_to_double(const char *text, double *number)
{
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
