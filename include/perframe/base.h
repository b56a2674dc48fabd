/* Errors, images and lists: the types that every other header uses. None of these structs grows. */
#ifndef PERFRAME_BASE_H
#define PERFRAME_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PF_API extern "C" __attribute__((visibility("default")))
#else
#define PF_API extern __attribute__((visibility("default")))
#endif

/* The library's version, as "major.minor.patch". */
PF_API const char *pf_version(void);

typedef enum pf_status {
    PF_OK = 0,
    PF_ERROR_ARGUMENT,    /* a bad value, name or order of calls */
    PF_ERROR_INPUT,       /* a file is missing, damaged or inconsistent */
    PF_ERROR_NO_DEVICE,   /* the device that was asked for is absent */
    PF_ERROR_UNSUPPORTED, /* the device or this build lacks a feature */
    PF_ERROR_MEMORY,
    PF_ERROR_DEVICE, /* the driver failed; the pipeline can only be destroyed */
    PF_ERROR_TIMEOUT,
    PF_ERROR_OUTPUT, /* a file could not be written */
} pf_status;

/* Filled by a call that fails and left alone by one that succeeds. Every call accepts NULL. */
typedef struct pf_error {
    pf_status status;
    char message[1020]; /* one line that names the cause */
} pf_error;

/* Fills `error` in the manner of printf and returns `status`. */
PF_API pf_status pf_fail(pf_error *error, pf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

typedef enum pf_format {
    PF_GRAY8 = 1,
    PF_RGB8,
    PF_BGR8,
    PF_RGBA8,
    PF_XY32F,  /* two floats, x then y: a map for pf_remap */
    PF_GRAY16, /* in the host's byte order */
} pf_format;

/* 0 and "unknown" for a value that is no format. */
PF_API size_t pf_format_pixel_size(pf_format format);
PF_API size_t pf_format_sample_size(pf_format format);
PF_API const char *pf_format_name(pf_format format);

#define PF_MAX_IMAGE_SIDE 16384
#define PF_MAX_LIST_CAPACITY (1 << 26)

/* A view of pixels that someone else owns. (0, 0) is the centre of the top-left pixel. */
typedef struct pf_image {
    void *data;
    size_t stride; /* bytes from one row to the next */
    int32_t width;
    int32_t height;
    pf_format format;
    uint32_t reserved;
} pf_image;

/* A view of results. Items gain fields in later releases, so step by `stride`, never by sizeof. */
typedef struct pf_list {
    const void *items;
    size_t stride;
    uint32_t count;
    uint32_t found; /* how many there were before the cap: above `count`, the list overflowed */
} pf_list;

static inline const void *pf_list_at(pf_list list, size_t index)
{
    return (const char *)list.items + index * list.stride;
}

/* How a list starts in memory; its items follow. Only code that reads or writes lists in device
 * memory needs this. */
typedef struct pf_list_header {
    uint32_t count;
    uint32_t found;
    uint32_t reserved[2];
} pf_list_header;

typedef struct pf_point {
    float x;
    float y;
} pf_point;

#endif
