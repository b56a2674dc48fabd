#include "io/hologram/table.h"

#include "io/text.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define MINUS_SIGN "\xE2\x88\x92"

static bool ends_line(char c)
{
    return c == '\0' || c == '\n' || c == '\r';
}

/* Takes a line's end as one character, and plain forms for those that word processors put in. */
static char take(pf_table_reader *table)
{
    static const struct {
        const char *written;
        char meant;
    } forms[] = {
        {"\r\n", '\n'}, {"\r", '\n'}, {"\n", '\n'}, {NO_BREAK_SPACE, ' '}, {MINUS_SIGN, '-'}};
    const bool is_plain = *table->next >= ' ' && *table->next <= '~';
    for (size_t i = 0; !is_plain && i < sizeof forms / sizeof *forms; i++) {
        const size_t length = strlen(forms[i].written);
        if (strncmp(table->next, forms[i].written, length) == 0) {
            table->next += length;
            table->lines_read += forms[i].meant == '\n';
            return forms[i].meant;
        }
    }
    return *table->next++;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n';
}

/* The usual cell, which is kept as it is written. For any other, the reader does not move. */
static bool read_plain_cell(pf_table_reader *table, char cell[PF_CELL_SIZE])
{
    const char separator = table->separator;
    const char *next = table->next;
    size_t length = 0;
    for (; length + 1 < PF_CELL_SIZE && *next > '"' && *next <= '~' && *next != separator; next++)
        cell[length++] = *next;
    if (*next != separator && !ends_line(*next))
        return false;
    cell[length] = '\0';
    table->next = next;
    return true;
}

/* Stops before the separator or the line's end. A quote that is never closed is a letter. */
static void read_cell(pf_table_reader *table, char cell[PF_CELL_SIZE])
{
    while (*table->next == ' ')
        table->next++;
    if (read_plain_cell(table, cell))
        return;

    bool is_quoted = *table->next == '"' && strchr(table->next + 1, '"');
    table->next += is_quoted;
    size_t length = 0;
    while (*table->next &&
           (is_quoted || (*table->next != table->separator && !ends_line(*table->next)))) {
        const char c = take(table);
        if (is_quoted && c == '"') {
            is_quoted = *table->next == '"';
            if (!is_quoted)
                continue;
            table->next++;
        }
        if (length + 1 < PF_CELL_SIZE && (length > 0 || !is_space(c)))
            cell[length++] = is_space(c) ? ' ' : c;
        else if (!is_space(c))
            cell[length - 1] = '~';
    }
    while (length > 0 && cell[length - 1] == ' ')
        length--;
    cell[length] = '\0';
}

bool pf_table_next(pf_table_reader *table, pf_table_row *row)
{
    row->count = 0;
    while (*table->next && row->count == 0) {
        row->line = table->lines_read + 1;
        bool has_more = true;
        for (int column = 0; has_more; column++) {
            char dropped[PF_CELL_SIZE];
            char *cell = column < PF_TABLE_COLUMNS ? row->cells[column] : dropped;
            read_cell(table, cell);
            if (*cell)
                row->count = column + 1;
            has_more = *table->next && take(table) != '\n';
        }
    }
    return row->count > 0;
}

bool pf_table_is_comment(const pf_table_row *row)
{
    const char *cell = row->cells[0];
    return cell[0] == '#' && cell[1] != '#' && !(cell[1] >= 'A' && cell[1] <= 'Z');
}

pf_status pf_table_fail(const pf_table_reader *table, int line, pf_error *error, const char *format,
                        ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    pf_fail(error, PF_ERROR_INPUT, "%s: line %d: %s", table->path, line, cause);
    return PF_ERROR_INPUT;
}

/* Such as 1,234 and -12,345, but not 0,125. */
static bool may_have_thousands(const char *text)
{
    text += strspn(text, "+-");
    const size_t digits = strspn(text, "0123456789");
    return *text != '0' && digits >= 1 && digits <= 3 && text[digits] == ',' &&
           strlen(text + digits) == 4;
}

pf_status pf_table_number(pf_table_reader *table, const pf_table_row *row, int column,
                          const char *name, double *number, pf_error *error)
{
    const char *cell = column < row->count ? row->cells[column] : "";
    if (!*cell)
        return pf_table_fail(table, row->line, error, "%s is empty", name);

    char pointed[PF_CELL_SIZE];
    const char *text = cell;
    const char *comma = strchr(cell, ',');
    if (comma) {
        text = memcpy(pointed, cell, strlen(cell) + 1);
        pointed[comma - cell] = '.';
    }
    if (!pf_text_to_double(text, number) || fabs(*number) > FLT_MAX)
        return pf_table_fail(table, row->line, error, "%s is \"%s\", which is not a finite number",
                             name, cell);
    if (comma && table->separator == ',' && may_have_thousands(cell))
        return pf_table_fail(table, row->line, error,
                             "%s is \"%s\", whose comma may mark decimals or thousands; write it "
                             "with a point, or with no mark",
                             name, cell);

    if (comma)
        table->comma_line = row->line;
    else if (strchr(text, '.'))
        table->point_line = row->line;
    if (table->comma_line && table->point_line)
        return pf_table_fail(table, row->line, error,
                             "%s is \"%s\", but line %d has a decimal %s; use one mark throughout",
                             name, cell, comma ? table->point_line : table->comma_line,
                             comma ? "point" : "comma");
    return PF_OK;
}
