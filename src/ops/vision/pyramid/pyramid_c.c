#include "ops/vision/pyramid/pyramid_math.h"

static int filter_row(const uint8_t *row, int centre, int width)
{
    const int far = row[pf_mirror(centre - 2, width)] + row[pf_mirror(centre + 2, width)];
    const int near = row[pf_mirror(centre - 1, width)] + row[pf_mirror(centre + 1, width)];
    return far + 4 * near + 6 * row[centre];
}

static void halve(pf_view source, pf_view target)
{
    static const int weights[] = {1, 4, 6, 4, 1};
    for (int y = 0; y < target.height; y++) {
        for (int x = 0; x < target.width; x++) {
            int sum = 0;
            for (int i = 0; i < 5; i++) {
                const uint8_t *row = pf_view_row(source, pf_mirror(2 * y - 2 + i, source.height));
                sum += weights[i] * filter_row(row, 2 * x, source.width);
            }
            pf_view_row(target, y)[x] = (uint8_t)((sum + 128) >> 8);
        }
    }
}

void pf_pyramid_c(const void *arguments, int first, int end)
{
    (void)first;
    (void)end;
    const pf_pyramid_args *args = arguments;
    pf_view source = pf_level_of(args->source, args->source_level);
    pf_view target = pf_level_of(args->target, args->target_level);
    if (args->copies_source)
        pf_copy_rows(target.data, target.stride, source.data, source.stride, source.width,
                     source.height);
    for (int i = 0; i < args->halvings; i++) {
        target = pf_next_level(target);
        halve(source, target);
        source = target;
    }
}
