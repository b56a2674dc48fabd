/* Captions, in a font of 5x7 dots that has capitals, digits and a few signs. */
#ifndef CLI_DRAW_TEXT_H
#define CLI_DRAW_TEXT_H

#include "draw/canvas.h"

enum {
    GLYPH_HEIGHT = 7,
    GLYPH_PITCH = 6,
};

/* Writes from left to right. */
typedef struct pen {
    pf_image canvas;
    int x;
    int y;     /* the top of the line */
    int scale; /* pixels for each dot */
} pen;

/* In the manner of printf; moves the pen past the text. */
void pen_write(pen *cursor, colour paint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
