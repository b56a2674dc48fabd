#include "io/sequence/image_list.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_CAPACITY 64

void pf_image_list_free(pf_image_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->images[i].path);
    free(list->images);
    *list = (pf_image_list){0};
}

static bool make_room(pf_image_list *list)
{
    if (list->count < list->capacity)
        return true;
    const size_t capacity = list->capacity > 0 ? 2 * list->capacity : FIRST_CAPACITY;
    pf_listed_image *grown = realloc(list->images, capacity * sizeof *grown);
    if (!grown)
        return false;
    list->images = grown;
    list->capacity = capacity;
    return true;
}

pf_status pf_image_list_add(pf_image_list *list, const char *folder, const char *name,
                            int64_t timestamp_ns, pf_error *error)
{
    if (!make_room(list))
        return pf_fail_memory(error, name);
    char *path = folder ? pf_path_join(folder, name) : strdup(name);
    if (!path)
        return pf_fail_memory(error, name);
    list->images[list->count++] = (pf_listed_image){path, timestamp_ns};

    if (access(path, R_OK) != 0)
        return pf_fail_errno(error, PF_ERROR_INPUT, path, "open");
    return PF_OK;
}

static size_t keep_shared(pf_image_list *list, const pf_image_list *other)
{
    size_t kept = 0;
    size_t next = 0;
    for (size_t i = 0; i < list->count; i++) {
        const pf_listed_image image = list->images[i];
        while (next < other->count && other->images[next].timestamp_ns < image.timestamp_ns)
            next++;
        if (next < other->count && other->images[next].timestamp_ns == image.timestamp_ns)
            list->images[kept++] = image;
        else
            free(image.path);
    }
    const size_t dropped = list->count - kept;
    list->count = kept;
    return dropped;
}

size_t pf_image_list_pair(pf_image_list *left, pf_image_list *right)
{
    const size_t dropped = keep_shared(left, right);
    return dropped + keep_shared(right, left);
}
