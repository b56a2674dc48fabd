#include <perframe/base.h>

typedef struct format_facts {
    const char *name;
    size_t pixel_size;
    size_t sample_size;
} format_facts;

static format_facts facts_of(pf_format format)
{
    switch (format) {
    case PF_GRAY8:
        return (format_facts){"gray8", 1, 1};
    case PF_RGB8:
        return (format_facts){"rgb8", 3, 1};
    case PF_BGR8:
        return (format_facts){"bgr8", 3, 1};
    case PF_RGBA8:
        return (format_facts){"rgba8", 4, 1};
    case PF_GRAY16:
        return (format_facts){"gray16", 2, 2};
    case PF_XY32F:
        return (format_facts){"xy32f", 8, 4};
    }
    return (format_facts){"unknown", 0, 0};
}

size_t pf_format_pixel_size(pf_format format)
{
    return facts_of(format).pixel_size;
}

const char *pf_format_name(pf_format format)
{
    return facts_of(format).name;
}

size_t pf_format_sample_size(pf_format format)
{
    return facts_of(format).sample_size;
}
