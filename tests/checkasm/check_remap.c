#include "checks.h"
#include "draw.h"
#include "story.h"
#include "vision/run.h"
#include "vision/scene.h"

static const pf_format pixel_formats[] = {PF_GRAY8, PF_GRAY8, PF_RGB8, PF_BGR8, PF_RGBA8};

/* Turned, scaled and shifted, with a few strays. Vector code has short cuts for smooth maps. */
static void draw_smooth_map(const pf_image *map, extent source, test_random *random)
{
    static const double slopes[] = {0, 0, 0.01, -0.05, 0.3, -1};
    static const double scales[] = {1, 1, 1, 0.97, 1.1, 0.5, 2, 5, -1};
    const double slope = random_item(random, slopes);
    const double scale = random_item(random, scales);
    const double centre_x = (source.width - 1) / 2.0 + random_int(random, -12, 12) / 4.0;
    const double centre_y = (source.height - 1) / 2.0 + random_int(random, -12, 12) / 4.0;
    for (int y = 0; y < map->height; y++) {
        pf_point *row = (pf_point *)image_at(map, 0, y);
        for (int x = 0; x < map->width; x++) {
            const double right = x - (map->width - 1) / 2.0;
            const double down = y - (map->height - 1) / 2.0;
            row[x].x = (float)(centre_x + scale * right - slope * down);
            row[x].y = (float)(centre_y + scale * down + slope * right);
            if (random_int(random, 0, 199) == 0)
                draw_points(&row[x], 1, source, random);
        }
    }
}

void check_remap(trial *self)
{
    const pf_op *op = find_op("remap");
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    const extent source = draw_size(random_int(random, 0, 60), random);
    const pf_format format = random_item(random, pixel_formats);
    story_add(" from %dx%d %s", source.width, source.height, pf_format_name(format));

    pf_image images[] = {image_noise(source.width, source.height, format, random_bits(random)),
                         image_new(size.width, size.height, PF_XY32F)};
    if (random_int(random, 0, 1))
        draw_smooth_map(&images[1], source, random);
    else
        draw_points(images[1].data, size.width * size.height, source, random);

    pf_graph *graph = pf_graph_create();
    const pf_value image = input_like(graph, "image", &images[0]);
    const pf_value map = self->number % 3 == 2 ? pf_constant_image(graph, &images[1])
                                               : input_like(graph, "map", &images[1]);
    const pf_value result = pf_remap(graph, image, map, NULL);
    pf_output(graph, "result", result);

    trial_compile(self, graph);
    trial_frame(self, (frame_inputs){.images = images});
    trial_set(self, result, "border", random_int(random, 1, 255));
    change_live_options(self, op, result);
    trial_frame(self, (frame_inputs){.images = images});
    image_free(&images[0]);
    image_free(&images[1]);
}

void check_rectify(trial *self)
{
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    const extent source = draw_size(random_int(random, 0, 60), random);
    const pf_format format = random_item(random, pixel_formats);
    const pf_lens lens = (pf_lens)(self->number % LENS_COUNT);
    story_add(" from %dx%d %s", source.width, source.height, pf_format_name(format));

    const pf_rig rig = skewed_rig(source.width, source.height, lens);
    pf_camera to = parallel_rig(size.width, size.height).left;
    to.fx *= random_real(random, 0.2, 3);
    to.fy *= random_real(random, 0.2, 3);
    pf_remap_options options;
    pf_remap_defaults(&options, sizeof options);
    options.border = random_int(random, 0, 255);

    pf_image image = image_noise(source.width, source.height, format, random_bits(random));
    pf_graph *graph = pf_graph_create();
    const pf_value input = input_like(graph, "image", &image);
    pf_output(graph, "result", pf_rectify(graph, input, &rig.left, rig.rotation, &to, &options));

    trial_compile(self, graph);
    trial_frame(self, (frame_inputs){.images = &image});
    image_free(&image);
}
