/* Smooth marks on a PF_RGB8 image. Whatever falls outside it is left out. */
#ifndef CLI_DRAW_CANVAS_H
#define CLI_DRAW_CANVAS_H

#include <perframe/base.h>

typedef struct colour {
    uint8_t red;
    uint8_t green;
    uint8_t blue;
} colour;

/* From blue at 0 through green and yellow to orange at 1, all bright enough for a dark picture. */
colour colour_ramp(double position);

/* A part of a canvas, with coordinates of its own. It must lie inside. */
pf_image canvas_part(const pf_image *canvas, int left, int top, int width, int height);

/* Copies a gray image of the canvas's size, dimmed so that marks stand out. */
void draw_backdrop(const pf_image *canvas, const pf_image *gray);

void draw_box(const pf_image *canvas, int left, int top, int width, int height, colour paint);

/* A line with round ends; a dot if they coincide. `opacity` is from 0 to 1. */
void draw_stroke(const pf_image *canvas, pf_point from, pf_point to, double radius, colour paint,
                 double opacity);

/* A dot with a dark rim, which shows on any background. */
void draw_dot(const pf_image *canvas, pf_point centre, double radius, colour paint);

void draw_cross(const pf_image *canvas, pf_point centre, float radius, colour paint);

#endif
