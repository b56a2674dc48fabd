/* An ordinary file is written beside its place and renamed. What cannot be renamed over, such as a
 * pipe, is spooled to a nameless file and copied out. */
#include "io/outputs.h"

#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Outputs and folders are listed newest first, the order in which they are undone. */
typedef struct output {
    struct output *next;
    FILE *stream;    /* NULL once closed; a spool stays open */
    char *temporary; /* NULL unless it is an ordinary file, and once renamed */
    char *place;     /* of an ordinary file: absolute, with symbolic links followed */
    char *backup;    /* a second name for the older file, during the commit */
    bool is_live;
    bool is_spooled;
    bool replaces;
    char path[];
} output;

typedef struct folder {
    struct folder *next;
    char path[];
} folder;

struct pf_outputs {
    output *files;
    void *destinations; /* the same files in a search tree, since there may be one for each frame */
    folder *folders;
    unsigned next_name;
    pf_error first_error;
};

pf_outputs *pf_outputs_create(void)
{
    return calloc(1, sizeof(pf_outputs));
}

static const char *destination_of(const output *file)
{
    if (file->place)
        return file->place;
    return pf_names_standard_output(file->path) ? "standard output" : file->path;
}

static int compare_destinations(const void *first, const void *second)
{
    return strcmp(destination_of(first), destination_of(second));
}

static void discard(output *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    if (file->backup)
        unlink(file->backup);
    free(file->temporary);
    free(file->backup);
    free(file->place);
    free(file);
}

static void empty(pf_outputs *outputs, bool keep_folders)
{
    while (outputs->files) {
        output *file = outputs->files;
        outputs->files = file->next;
        tdelete(file, &outputs->destinations, compare_destinations);
        discard(file);
    }
    while (outputs->folders) {
        folder *made = outputs->folders;
        outputs->folders = made->next;
        if (!keep_folders)
            rmdir(made->path);
        free(made);
    }
    outputs->first_error.status = PF_OK;
}

void pf_outputs_destroy(pf_outputs *outputs)
{
    if (!outputs)
        return;
    empty(outputs, false);
    free(outputs);
}

static pf_status check_arguments(const pf_outputs *outputs, const char *path, pf_error *error)
{
    if (!path || path[0] == '\0')
        return pf_fail(error, PF_ERROR_ARGUMENT, "an output's path is empty");
    return outputs ? PF_OK : pf_fail_memory(error, path);
}

/* Folders -------------------------------------------------------------------------------------- */

static pf_status make_folder(pf_outputs *outputs, const char *path, size_t length, pf_error *error)
{
    folder *made = calloc(1, sizeof *made + length + 1);
    if (!made)
        return pf_fail_memory(error, path);
    memcpy(made->path, path, length);

    if (mkdir(made->path, 0777) == 0) {
        made->next = outputs->folders;
        outputs->folders = made;
        return PF_OK;
    }
    const int cause = errno;
    pf_status status = PF_OK;
    if (!pf_path_is_folder(made->path)) {
        errno = cause;
        status = pf_fail_errno(error, PF_ERROR_OUTPUT, made->path, "make the folder");
    }
    free(made);
    return status;
}

pf_status pf_outputs_folder(pf_outputs *outputs, const char *path, pf_error *error)
{
    pf_status status = check_arguments(outputs, path, error);
    for (size_t length = 0; status == PF_OK && path[length] != '\0';) {
        length += strspn(path + length, "/");
        length += strcspn(path + length, "/");
        status = make_folder(outputs, path, length, error);
    }
    return status;
}

/* Opening -------------------------------------------------------------------------------------- */

bool pf_names_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
           strcmp(path, "/dev/fd/1") == 0;
}

/* A descriptor may lead to an ordinary file, but renaming would part the file from its holder. */
static bool names_descriptor(const char *path)
{
    static const char *const prefixes[] = {"/dev/stderr", "/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof prefixes / sizeof prefixes[0]; i++) {
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return pf_names_standard_output(path);
}

/* A descriptor of its own, so that closing it leaves the program's standard output open. */
static FILE *share_standard_output(void)
{
    fflush(stdout);
    const int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

static pf_status open_directly(output *file, pf_error *error)
{
    const bool is_standard = pf_names_standard_output(file->path);
    file->stream = is_standard ? share_standard_output() : fopen(file->path, "abe");
    if (!file->stream)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, destination_of(file), "write");
    return PF_OK;
}

static pf_status open_spool(output *file, pf_error *error)
{
    file->is_spooled = true;
    file->stream = tmpfile();
    if (!file->stream)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, file->path, "make a temporary file");
    return PF_OK;
}

/* Not mkstemp, whose files ignore the umask. */
static pf_status open_temporary(pf_outputs *outputs, output *file, pf_error *error)
{
    const char *slash = strrchr(file->place, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->place) : 0;
    for (;;) {
        char *name;
        if (asprintf(&name, "%.*s.perframe-%ld-%u.tmp", folder_length, file->place, (long)getpid(),
                     outputs->next_name++) < 0)
            return pf_fail_memory(error, file->path);
        file->stream = fopen(name, "wbxe");
        if (file->stream) {
            file->temporary = name;
            return PF_OK;
        }
        const bool is_taken = errno == EEXIST;
        if (!is_taken)
            pf_fail_errno(error, PF_ERROR_OUTPUT, file->path, "write");
        free(name);
        if (!is_taken)
            return PF_ERROR_OUTPUT;
    }
}

/* realpath for a file that does not exist yet. */
static char *resolve_new(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *parent = slash ? strndup(path, (size_t)(slash + 1 - path)) : strdup(".");
    char *resolved = parent ? realpath(parent, NULL) : NULL;
    char *place = resolved ? pf_path_join(resolved, slash ? slash + 1 : path) : NULL;
    free(resolved);
    free(parent);
    return place;
}

static pf_status open_output(pf_outputs *outputs, output *file, pf_error *error)
{
    pf_status (*const open_special)(output *, pf_error *) =
        file->is_live ? open_directly : open_spool;
    if (pf_names_standard_output(file->path))
        return open_special(file, error);

    struct stat older;
    file->replaces = stat(file->path, &older) == 0;
    if (file->replaces && S_ISDIR(older.st_mode))
        return pf_fail(error, PF_ERROR_OUTPUT, "%s: cannot write: it is a folder", file->path);
    if (file->replaces ? access(file->path, W_OK) != 0 : errno != ENOENT)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, file->path, "write");
    if (file->replaces && (!S_ISREG(older.st_mode) || names_descriptor(file->path)))
        return open_special(file, error);

    file->place = file->replaces ? realpath(file->path, NULL) : resolve_new(file->path);
    if (!file->place)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, file->path, "write");
    const pf_status status = open_temporary(outputs, file, error);
    if (status == PF_OK && file->replaces)
        fchmod(fileno(file->stream), older.st_mode & 0777); /* FAT has no modes to keep */
    return status;
}

static pf_status claim_destination(pf_outputs *outputs, output *file, pf_error *error)
{
    output *const *holder = tsearch(file, &outputs->destinations, compare_destinations);
    if (!holder)
        return pf_fail_memory(error, file->path);
    if (*holder != file)
        return pf_fail(error, PF_ERROR_ARGUMENT, "%s: another output goes there already",
                       file->place ? file->path : destination_of(file));
    return PF_OK;
}

static FILE *add_output(pf_outputs *outputs, const char *path, bool is_live, pf_error *error)
{
    if (check_arguments(outputs, path, error) != PF_OK)
        return NULL;
    const size_t path_size = strlen(path) + 1;
    output *file = calloc(1, sizeof *file + path_size);
    if (!file) {
        pf_fail_memory(error, path);
        return NULL;
    }
    memcpy(file->path, path, path_size);
    file->is_live = is_live;

    if (open_output(outputs, file, error) != PF_OK ||
        claim_destination(outputs, file, error) != PF_OK) {
        discard(file);
        return NULL;
    }
    file->next = outputs->files;
    outputs->files = file;
    return file->stream;
}

FILE *pf_outputs_open(pf_outputs *outputs, const char *path, pf_error *error)
{
    return add_output(outputs, path, false, error);
}

FILE *pf_outputs_open_live(pf_outputs *outputs, const char *path, pf_error *error)
{
    return add_output(outputs, path, true, error);
}

/* Closing -------------------------------------------------------------------------------------- */

static pf_status keep_error(pf_outputs *outputs, const pf_error *cause, pf_error *error)
{
    if (outputs->first_error.status == PF_OK)
        outputs->first_error = *cause;
    return pf_fail(error, cause->status, "%s", cause->message);
}

static pf_status finish(pf_outputs *outputs, output *file, pf_error *error)
{
    if (!file->stream)
        return PF_OK;

    /* A stream forgets why an earlier write failed. Writing again finds the cause once more. */
    const bool has_failed = ferror(file->stream);
    errno = EIO;
    if (has_failed)
        putc('\0', file->stream);
    bool is_whole = fflush(file->stream) == 0 && !has_failed;
    if (is_whole && !file->is_spooled) {
        is_whole = fclose(file->stream) == 0;
        file->stream = NULL;
    }
    if (is_whole)
        return PF_OK;

    pf_error cause;
    pf_fail_errno(&cause, PF_ERROR_OUTPUT, file->path, "write");
    return keep_error(outputs, &cause, error);
}

pf_status pf_outputs_close(pf_outputs *outputs, FILE *stream, pf_error *error)
{
    for (output *file = outputs && stream ? outputs->files : NULL; file; file = file->next) {
        if (file->stream == stream)
            return finish(outputs, file, error);
    }
    return pf_fail(error, PF_ERROR_ARGUMENT, "the stream is not open in this set of outputs");
}

/* Committing ----------------------------------------------------------------------------------- */

static bool copy_stream(FILE *from, FILE *to)
{
    if (fseek(from, 0, SEEK_SET) != 0)
        return false;
    char block[BUFSIZ];
    size_t size;
    do {
        size = fread(block, 1, sizeof block, from);
        if (ferror(from) || fwrite(block, 1, size, to) != size)
            return false;
    } while (size == sizeof block);
    return fflush(to) == 0;
}

static pf_status deliver_spool(const output *file, pf_error *error)
{
    const bool is_standard = pf_names_standard_output(file->path);
    const char *name = destination_of(file);
    FILE *to = is_standard ? stdout : fopen(file->path, "abe");
    if (!to)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, name, "write");

    pf_status status = PF_OK;
    if (!copy_stream(file->stream, to))
        status = pf_fail_errno(error, PF_ERROR_OUTPUT, name, "write");
    if (!is_standard)
        fclose(to);
    return status;
}

/* Best effort: a file system without hard links cannot take a replacement back. */
static void back_up(output *file)
{
    char *name;
    if (asprintf(&name, "%s.old", file->temporary) < 0)
        return;
    if (link(file->place, name) == 0)
        file->backup = name;
    else
        free(name);
}

static pf_status put_in_place(output *file, pf_error *error)
{
    if (file->replaces)
        back_up(file);
    if (rename(file->temporary, file->place) != 0)
        return pf_fail_errno(error, PF_ERROR_OUTPUT, file->path, "write");
    free(file->temporary);
    file->temporary = NULL;
    return PF_OK;
}

static void take_back(const output *file)
{
    if (!file->place || file->temporary)
        return;
    if (file->backup)
        rename(file->backup, file->place);
    else if (!file->replaces)
        unlink(file->place);
}

static output *reversed(output *files)
{
    output *result = NULL;
    while (files) {
        output *file = files;
        files = file->next;
        file->next = result;
        result = file;
    }
    return result;
}

/* Spools go first: they are the likelier to fail, and a reader that hangs up may end the program.
 */
static pf_status publish(output *oldest, pf_error *error)
{
    pf_status status = PF_OK;
    for (output *file = oldest; file && status == PF_OK; file = file->next) {
        if (file->is_spooled)
            status = deliver_spool(file, error);
    }
    for (output *file = oldest; file && status == PF_OK; file = file->next) {
        if (file->place)
            status = put_in_place(file, error);
    }
    return status;
}

pf_status pf_outputs_commit(pf_outputs *outputs, pf_error *error)
{
    if (!outputs)
        return pf_fail_memory(error, "outputs");
    for (output *file = outputs->files; file; file = file->next)
        finish(outputs, file, NULL);

    pf_status status = outputs->first_error.status;
    if (status != PF_OK) {
        pf_fail(error, status, "%s", outputs->first_error.message);
    } else {
        output *oldest = reversed(outputs->files);
        status = publish(oldest, error);
        outputs->files = reversed(oldest);
    }

    for (output *file = outputs->files; file && status != PF_OK; file = file->next)
        take_back(file);
    empty(outputs, status == PF_OK);
    return status;
}

static pf_status write_into(pf_outputs *outputs, const char *path, pf_file_writer writer,
                            const void *content, pf_error *error)
{
    pf_error cause;
    FILE *stream = pf_outputs_open(outputs, path, &cause);
    if (!stream)
        return pf_fail(error, cause.status, "%s", cause.message);

    const pf_status written = writer(stream, content, &cause);
    const pf_status closed = pf_outputs_close(outputs, stream, error);
    if (closed != PF_OK || written == PF_OK)
        return closed;
    pf_fail(&cause, written, "%s: %s", path, cause.message);
    return keep_error(outputs, &cause, error);
}

pf_status pf_outputs_write(pf_outputs *outputs, const char *path, pf_file_writer writer,
                           const void *content, pf_error *error)
{
    if (outputs)
        return write_into(outputs, path, writer, content, error);

    pf_outputs alone = {0};
    pf_status status = write_into(&alone, path, writer, content, error);
    if (status == PF_OK)
        status = pf_outputs_commit(&alone, error);
    empty(&alone, false);
    return status;
}
