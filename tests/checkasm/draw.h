/* Random sizes, images, points and options. They are the same on every processor, so keep to exact
 * arithmetic, and to one draw in an expression: compilers order arguments differently. */
#ifndef TESTS_CHECKASM_DRAW_H
#define TESTS_CHECKASM_DRAW_H

#include "support/synthetic.h"
#include "trial.h"

typedef struct extent {
    int width;
    int height;
} extent;

/* The first numbers give the sizes that are most likely to go wrong. */
extent draw_size(int number, test_random *random);

/* The size for the trial's number, which it adds to the story. */
extent draw_trial_size(trial *self);

/* Smooth texture, noise, thousands of ties, or the greatest possible gradients. */
pf_image draw_gray(extent size, test_random *random);
pf_image draw_mask(extent size, test_random *random);

/* Views of a world are of `size`, from a random place, partly hidden by a flat patch, and now and
 * then exposed differently. */
pf_image draw_world(extent size, test_random *random);
pf_image draw_textured_world(extent size, test_random *random);
pf_image draw_view(const pf_image *world, test_random *random);

/* Mostly inside the image, often on or near its edge, and now and then no number at all. */
void draw_points(pf_point *points, int count, extent size, test_random *random);

const pf_op *find_op(const char *name);

/* These go by the operation's descriptor, so that a new option is covered unasked. */
void draw_options(const pf_op *op, void *options, size_t size, test_random *random);
void change_live_options(trial *self, const pf_op *op, pf_value value);

/* Keeps `drawn` half of the time, which brings in both ends of the range. */
float draw_distance(float drawn, test_random *random);

/* Every window in turn. */
int window_for_case(int number);

#endif
