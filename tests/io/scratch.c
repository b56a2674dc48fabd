#include "scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct scratch {
    int home;
    test_path folder;
} scratch;

int scratch_enter(void **state)
{
    scratch *place = test_alloc(sizeof *place);
    *state = place;
    const char *parent = getenv("TMPDIR");
    snprintf(place->folder.text, sizeof place->folder.text, "%s/perframe-test-XXXXXX",
             parent ? parent : "/tmp");
    place->home = open(".", O_RDONLY);
    return place->home >= 0 && mkdtemp(place->folder.text) ? chdir(place->folder.text) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts;
    (void)type;
    (void)walk;
    return remove(path);
}

int scratch_leave(void **state)
{
    scratch *place = *state;
    int result = fchdir(place->home);
    if (result == 0)
        result = nftw(place->folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    close(place->home);
    free(place);
    return result;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        test_path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - path), path);
        mkdir(folder.text, 0777);
    }
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        test_fail("cannot write %s", path);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    if (!file || stat(path, &facts) != 0)
        test_fail("cannot read %s", path);
    char *bytes = test_alloc((size_t)facts.st_size + 1);
    assert_int_equal(fread(bytes, 1, (size_t)facts.st_size, file), facts.st_size);
    fclose(file);
    if (size)
        *size = (size_t)facts.st_size;
    return bytes;
}

int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        test_fail("cannot list %s", folder);
    int count = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void assert_file_is(const char *path, const char *text)
{
    char *found = read_bytes(path, NULL);
    assert_string_equal(found, text);
    free(found);
}

void assert_error(const pf_error *error, pf_status status, const char *words)
{
    if (error->status != status || !strstr(error->message, words))
        test_fail("expected status %d and \"%s\", but got %d and \"%s\"", status, words,
                  error->status, error->message);
}
