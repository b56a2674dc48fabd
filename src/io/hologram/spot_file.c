#include "io/files.h"
#include "io/hologram/table.h"
#include "io/text.h"

#include <perframe/hologram_io.h>

#include <jansson.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>

enum {
    MAX_ROWS = 1 << 20,
    MAX_HEADER_ROW = 1000,
    MAX_HEADER_END = 1 << 20, /* in bytes from the start */
};

static const pf_size_limit size_limit = {64, "a list of spots"};

typedef enum field {
    X,
    Y,
    Z,
    INTENSITY,
    FRAME,
    ID,
    FIELDS,
} field;

static const char *const field_names[FIELDS] = {"x", "y", "z", "intensity", "frame", "id"};

typedef struct listed_spot {
    pf_spot spot;
    int32_t frame;
    int32_t place;
    int line;
} listed_spot;

struct pf_spot_file {
    pf_spot_file_info info;
    listed_spot *entries; /* by frame, then by place */
    size_t count;
    char unknown_column[PF_CELL_SIZE];
};

typedef struct reading {
    pf_spot_file *file;
    pf_table_reader table;
    pf_table_row row;
    int columns[FIELDS]; /* -1 for one that is absent */
    int column_count;
    int32_t far_size[2];
    json_t *places; /* by id; it serves as a hash table */
} reading;

/* The header ----------------------------------------------------------------------------------- */

/* Cuts the unit off a name such as "x (px)", and returns it. NumPy writes a # before the first. */
static const char *split_name(char *cell)
{
    const size_t start = strspn(cell, "# ");
    memmove(cell, cell + start, strlen(cell + start) + 1);
    char *unit = strpbrk(cell, "([");
    if (!unit)
        return "";
    char *end = unit;
    while (end > cell && end[-1] == ' ')
        end--;
    *end = '\0';
    unit[1 + strcspn(unit + 1, ")]")] = '\0';
    return unit + 1;
}

static field field_named(const char *name)
{
    field found = X;
    while (found < FIELDS && !pf_text_same_word(name, field_names[found]))
        found++;
    return found;
}

static int kept_cells(const pf_table_row *row)
{
    return row->count < PF_TABLE_COLUMNS ? row->count : PF_TABLE_COLUMNS;
}

/* With spaces between cells, a sentence such as "x and y of the traps" is no header. */
static bool is_header(pf_table_row row, char separator)
{
    bool has[FIELDS + 1] = {false};
    for (int column = 0; column < kept_cells(&row); column++) {
        split_name(row.cells[column]);
        has[field_named(row.cells[column])] |= row.cells[column][0] != '\0';
    }
    return has[X] && has[Y] && !(separator == ' ' && has[FIELDS]);
}

static bool reach_header(reading *r)
{
    const pf_table_reader start = r->table;
    for (const char *separator = ";\t, "; *separator; separator++) {
        r->table = start;
        r->table.separator = *separator;
        for (int i = 0; i < MAX_HEADER_ROW && pf_table_next(&r->table, &r->row); i++) {
            if (is_header(r->row, *separator))
                return true;
        }
    }
    return false;
}

/* A row may be as long as the file, so `text` is cut short while each separator is tried. */
static pf_status find_header(reading *r, char *text, pf_error *error)
{
    char *cut = text + strnlen(text, MAX_HEADER_END);
    const char follower = *cut;
    *cut = '\0';
    const bool is_found = reach_header(r) && (r->table.next < cut || follower == '\0');
    *cut = follower;
    if (is_found)
        return PF_OK;
    return pf_fail(error, PF_ERROR_INPUT,
                   "%s: no line names the columns x and y, within the first %d lines and %d MiB; "
                   "start the list with one like x,y,intensity",
                   r->table.path, MAX_HEADER_ROW, MAX_HEADER_END >> 20);
}

static bool is_pixel_unit(const char *unit)
{
    return !*unit || pf_text_same_word(unit, "px") || pf_text_same_word(unit, "pixel") ||
           pf_text_same_word(unit, "pixels");
}

static pf_status read_header(reading *r, pf_error *error)
{
    pf_table_row *row = &r->row;
    if (row->count > PF_TABLE_COLUMNS)
        return pf_table_fail(&r->table, row->line, error,
                             "there are %d columns, but the most is %d", row->count,
                             PF_TABLE_COLUMNS);
    const int skipped = r->table.separator == ' ' && strcmp(row->cells[0], "#") == 0;
    r->column_count = row->count - skipped;
    for (int i = 0; i < FIELDS; i++)
        r->columns[i] = -1;
    for (int column = 0; column < r->column_count; column++) {
        char *name = row->cells[column + skipped];
        const char *unit = split_name(name);
        const field found = field_named(name);
        if (found == FIELDS && !*r->file->unknown_column)
            memcpy(r->file->unknown_column, name, PF_CELL_SIZE);
        if (found == FIELDS)
            continue;
        if (r->columns[found] >= 0)
            return pf_table_fail(&r->table, row->line, error, "two columns are named %s", name);
        if (found <= Z && !is_pixel_unit(unit))
            return pf_table_fail(&r->table, row->line, error,
                                 "%s is in \"%s\", but must be in far-field pixels", name, unit);
        r->columns[found] = column;
    }
    return PF_OK;
}

/* Rows ----------------------------------------------------------------------------------------- */

static const char *cell_of(const reading *r, field wanted)
{
    const int column = r->columns[wanted];
    return column >= 0 && column < r->row.count ? r->row.cells[column] : "";
}

static pf_status check_numbers(const reading *r, const double *numbers, pf_error *error)
{
    const int line = r->row.line;
    for (field axis = X; axis <= Y; axis++) {
        const double half = r->far_size[axis] / 2.0;
        if (numbers[axis] < -half || (float)numbers[axis] >= half)
            return pf_table_fail(&r->table, line, error,
                                 "%s is %s, outside the %dx%d far field; it counts from the zero "
                                 "order, and must be at least %g and under %g",
                                 field_names[axis], cell_of(r, axis), r->far_size[X],
                                 r->far_size[Y], -half, half);
    }
    if (fabs(numbers[Z]) > r->far_size[X])
        return pf_table_fail(&r->table, line, error, "z is %s, but must be from -%d to %d",
                             cell_of(r, Z), r->far_size[X], r->far_size[X]);
    if (numbers[INTENSITY] < 0)
        return pf_table_fail(&r->table, line, error, "intensity is %s, but cannot be negative",
                             cell_of(r, INTENSITY));
    if (numbers[FRAME] < 0 || numbers[FRAME] > INT32_MAX || numbers[FRAME] != floor(numbers[FRAME]))
        return pf_table_fail(&r->table, line, error,
                             "frame is %s, but must be a whole number from 0", cell_of(r, FRAME));
    return PF_OK;
}

static pf_status place_by_id(reading *r, int32_t *place, pf_error *error)
{
    const char *id = cell_of(r, ID);
    if (!*id)
        return pf_table_fail(&r->table, r->row.line, error, "id is empty");
    if (strlen(id) == PF_CELL_SIZE - 1)
        return pf_table_fail(&r->table, r->row.line, error,
                             "id is longer than the limit of %d bytes", PF_CELL_SIZE - 2);

    const json_t *known = json_object_get(r->places, id);
    *place = known ? (int32_t)json_integer_value(known) : (int32_t)json_object_size(r->places);
    if (*place == PF_MAX_SPOTS)
        return pf_table_fail(&r->table, r->row.line, error, "there are more than %d ids",
                             PF_MAX_SPOTS);
    if (!known && json_object_set_new_nocheck(r->places, id, json_integer(*place)) != 0)
        return pf_fail_memory(error, r->table.path);
    return PF_OK;
}

static pf_status fail_too_many(const reading *r, int line, pf_error *error)
{
    return pf_table_fail(&r->table, line, error,
                         "there are more than %d spots; an image target can have more",
                         PF_MAX_SPOTS);
}

static pf_status read_entry(reading *r, listed_spot *read, pf_error *error)
{
    if (r->row.count > r->column_count)
        return pf_table_fail(&r->table, r->row.line, error,
                             "there are %d cells, but the header has %d", r->row.count,
                             r->column_count);
    double numbers[ID] = {[INTENSITY] = 1};
    for (field i = X; i < ID; i++) {
        const bool is_given = r->columns[i] >= 0 && (i != Z || *cell_of(r, Z));
        if (is_given && pf_table_number(&r->table, &r->row, r->columns[i], field_names[i],
                                        &numbers[i], error) != PF_OK)
            return PF_ERROR_INPUT;
    }
    if (check_numbers(r, numbers, error) != PF_OK)
        return PF_ERROR_INPUT;
    *read = (listed_spot){
        .spot = {(float)numbers[X], (float)numbers[Y], (float)numbers[Z],
                 (float)numbers[INTENSITY]},
        .frame = (int32_t)numbers[FRAME],
        .line = r->row.line,
    };
    return r->places ? place_by_id(r, &read->place, error) : PF_OK;
}

static pf_status read_entries(reading *r, pf_error *error)
{
    pf_spot_file *file = r->file;
    const int header_line = r->row.line;
    if (r->columns[ID] >= 0 && r->columns[FRAME] >= 0) {
        r->places = json_object();
        if (!r->places)
            return pf_fail_memory(error, r->table.path);
    }
    int in_frame = 0; /* rows in a run; a frame whose rows are scattered is counted once sorted */
    for (size_t room = 0; pf_table_next(&r->table, &r->row);) {
        if (pf_table_is_comment(&r->row))
            continue;
        if (file->count == MAX_ROWS)
            return pf_table_fail(&r->table, r->row.line, error,
                                 "there are more than %d rows; split the frames among files",
                                 MAX_ROWS);
        if (file->count == room) {
            room = 2 * room + 256;
            listed_spot *grown = realloc(file->entries, room * sizeof *grown);
            if (!grown)
                return pf_fail_memory(error, r->table.path);
            file->entries = grown;
        }
        listed_spot *added = &file->entries[file->count++];
        const pf_status status = read_entry(r, added, error);
        if (status != PF_OK)
            return status;
        in_frame = in_frame > 0 && added->frame == added[-1].frame ? in_frame + 1 : 1;
        if (in_frame > PF_MAX_SPOTS)
            return fail_too_many(r, added->line, error);
    }
    if (file->count == 0)
        return pf_table_fail(&r->table, header_line, error, "no spots follow the header");
    return PF_OK;
}

/* Frames --------------------------------------------------------------------------------------- */

static int compare_entries(const void *first, const void *second)
{
    const listed_spot *a = first;
    const listed_spot *b = second;
    if (a->frame != b->frame)
        return a->frame < b->frame ? -1 : 1;
    return a->place != b->place ? a->place - b->place : a->line - b->line;
}

static int compare_positions(const void *first, const void *second)
{
    const pf_spot *a = &((const listed_spot *)first)->spot;
    const pf_spot *b = &((const listed_spot *)second)->spot;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->z > b->z) - (a->z < b->z);
}

static void keep_key(void *key)
{
    (void)key;
}

/* Moving spots may cross, but a still one that is listed twice is a mistake. */
static pf_status check_apart(const reading *r, pf_error *error)
{
    void *tree = NULL;
    pf_status status = PF_OK;
    for (size_t i = 0; r->columns[FRAME] < 0 && i < r->file->count && status == PF_OK; i++) {
        const listed_spot *added = &r->file->entries[i];
        const listed_spot *const *found = tsearch(added, &tree, compare_positions);
        if (!found)
            status = pf_fail_memory(error, r->table.path);
        else if (*found != added)
            status =
                pf_table_fail(&r->table, added->line, error,
                              "this spot is in the same place as that of line %d", (*found)->line);
    }
    tdestroy(tree, keep_key);
    return status;
}

static pf_status settle_frame(const reading *r, listed_spot *first, const listed_spot *end,
                              pf_error *error)
{
    bool has_light = false;
    for (listed_spot *at = first; at < end; at++) {
        if (!r->places)
            at->place = (int32_t)(at - first);
        if (at->place >= PF_MAX_SPOTS)
            return fail_too_many(r, at->line, error);
        if (at > first && at->place == at[-1].place)
            return pf_table_fail(&r->table, at->line, error, "line %d has the same frame and id",
                                 at[-1].line);
        has_light |= at->spot.intensity > 0;
    }
    if (!has_light)
        return pf_table_fail(&r->table, first->line, error, "every spot%s has intensity 0",
                             r->columns[FRAME] < 0 ? "" : " of this frame");
    pf_spot_file_info *info = &r->file->info;
    if ((size_t)end[-1].place >= info->capacity)
        info->capacity = (size_t)end[-1].place + 1;
    info->frame_count++;
    return PF_OK;
}

static pf_status settle_frames(const reading *r, pf_error *error)
{
    pf_spot_file *file = r->file;
    qsort(file->entries, file->count, sizeof *file->entries, compare_entries);
    file->info.first_frame = file->entries[0].frame;
    const listed_spot *last = file->entries + file->count;
    for (listed_spot *first = file->entries, *end = first; first < last; first = end) {
        while (end < last && end->frame == first->frame)
            end++;
        if (first > file->entries && first->frame - 1 != first[-1].frame)
            return pf_table_fail(&r->table, first->line, error,
                                 "this is frame %d, but frame %d has no spots; number the frames "
                                 "without gaps",
                                 first->frame, first[-1].frame + 1);
        if (settle_frame(r, first, end, error) != PF_OK)
            return PF_ERROR_INPUT;
    }
    return PF_OK;
}

pf_spot_file *pf_spot_file_read(const char *path, int32_t far_width, int32_t far_height,
                                pf_error *error)
{
    char *text;
    if (pf_text_read(path, size_limit, &text, error) != PF_OK)
        return NULL;
    reading r = {
        .file = calloc(1, sizeof *r.file),
        .table = {.path = path, .next = text},
        .far_size = {far_width, far_height},
    };
    if (!r.file)
        pf_fail_memory(error, path);
    const bool is_read = r.file && find_header(&r, text, error) == PF_OK &&
                         read_header(&r, error) == PF_OK && read_entries(&r, error) == PF_OK &&
                         check_apart(&r, error) == PF_OK && settle_frames(&r, error) == PF_OK;
    json_decref(r.places);
    free(text);
    if (!is_read) {
        pf_spot_file_destroy(r.file);
        return NULL;
    }
    r.file->info.unknown_column = *r.file->unknown_column ? r.file->unknown_column : NULL;
    return r.file;
}

void pf_spot_file_destroy(pf_spot_file *file)
{
    if (file)
        free(file->entries);
    free(file);
}

const pf_spot_file_info *pf_spot_file_info_of(const pf_spot_file *file)
{
    return &file->info;
}

void pf_spot_file_frame(const pf_spot_file *file, size_t frame, pf_spot *spots)
{
    memset(spots, 0, file->info.capacity * sizeof *spots);
    if (frame >= file->info.frame_count)
        return;
    const int64_t number = file->info.first_frame + (int64_t)frame;
    size_t first = 0;
    for (size_t end = file->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (file->entries[middle].frame < number)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < file->count && file->entries[i].frame == number; i++)
        spots[file->entries[i].place] = file->entries[i].spot;
}
