#include "io/sequence/file_set.h"

#include <stdlib.h>
#include <sys/stat.h>

#define FIRST_CAPACITY 64

bool pf_file_set_add(pf_file_set *set, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return true;

    if (set->count == set->capacity) {
        const size_t capacity = set->capacity > 0 ? 2 * set->capacity : FIRST_CAPACITY;
        struct pf_file_identity *grown = realloc(set->files, capacity * sizeof *grown);
        if (!grown)
            return false;
        set->files = grown;
        set->capacity = capacity;
    }
    set->files[set->count++] = (struct pf_file_identity){facts.st_dev, facts.st_ino};
    return true;
}

bool pf_file_set_has(const pf_file_set *set, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return false;
    for (size_t i = 0; i < set->count; i++) {
        if (set->files[i].inode == facts.st_ino && set->files[i].device == facts.st_dev)
            return true;
    }
    return false;
}

void pf_file_set_free(pf_file_set *set)
{
    free(set->files);
    *set = (pf_file_set){0};
}
