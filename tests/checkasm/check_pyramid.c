#include "checks.h"
#include "draw.h"
#include "story.h"
#include "vision/run.h"

void check_pyramid(trial *self)
{
    static const char *const names[PF_MAX_LEVELS] = {"level0", "level1", "level2", "level3",
                                                     "level4", "level5", "level6", "level7"};
    test_random *random = &self->random;
    const extent size = draw_trial_size(self);
    const int levels = PF_MAX_LEVELS - self->number % PF_MAX_LEVELS;
    story_add(" levels=%d", levels);

    pf_image image = draw_gray(size, random);
    pf_graph *graph = pf_graph_create();
    const pf_value pyramid = pf_pyramid(graph, input_like(graph, "image", &image), levels);
    for (int level = 0; level < levels; level++)
        pf_output(graph, names[level], pf_pyramid_level(graph, pyramid, level));

    trial_compile(self, graph);
    trial_frame(self, (frame_inputs){.images = &image});
    image_free(&image);
}
