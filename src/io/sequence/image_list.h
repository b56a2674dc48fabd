/* One camera's image files, in the order in which they were taken. */
#ifndef PF_IO_SEQUENCE_IMAGE_LIST_H
#define PF_IO_SEQUENCE_IMAGE_LIST_H

#include <perframe/base.h>

typedef struct pf_listed_image {
    char *path;
    int64_t timestamp_ns;
} pf_listed_image;

/* Starts as all zeros. */
typedef struct pf_image_list {
    pf_listed_image *images;
    size_t count;
    size_t capacity;
    bool has_timestamps; /* if so, they rise */
} pf_image_list;

void pf_image_list_free(pf_image_list *list);

/* Adds `name` in `folder`, or alone if that is NULL. A missing file is an error now, not after an
 * hour's work on the frames before it. */
pf_status pf_image_list_add(pf_image_list *list, const char *folder, const char *name,
                            int64_t timestamp_ns, pf_error *error);

/* Keeps the images whose timestamps are in both lists, and returns how many others there were. */
size_t pf_image_list_pair(pf_image_list *left, pf_image_list *right);

/* Lists a folder's images, chosen by their endings, in natural order: 9.png before 10.png. */
pf_status pf_list_image_folder(const char *folder, pf_image_list *list, pf_error *error);

#endif
