#include "track/picture.h"

#include "draw/text.h"
#include "images.h"
#include "numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    OLD_AGE = 20,       /* the end of the colours when they show age */
    CAPTION_MARGIN = 3, /* in the font's dots, like the next two */
    CAPTION_LINE = GLYPH_HEIGHT + CAPTION_MARGIN,
    CAPTION_HEIGHT = 2 * CAPTION_LINE + CAPTION_MARGIN,
    GUTTER = 4, /* pixels between the views */
};

static const colour plain = {235, 235, 235};
static const colour lost_red = {255, 60, 90};
static const colour background = {18, 18, 22};

typedef struct drawing {
    const track_picture *picture;
    const tracker *front_end;
    pf_image panels[2];
    double mark_size; /* 1 for a small image, and growing with it */
} drawing;

static pf_point left_of(const pf_track_point *track)
{
    return (pf_point){track->x, track->y};
}

/* Colours -------------------------------------------------------------------------------------- */

/* Inverse depth, which unlike depth spreads a scene's points evenly over the colours. */
static double nearness(const pf_track_point *track)
{
    return isnan(track->depth) ? track->x - track->right_x : 1 / track->depth;
}

static pf_status choose_range(track_picture *picture, pf_list tracks, pf_error *error)
{
    double *values = calloc(tracks.count + 1, sizeof *values);
    if (!values)
        return pf_fail(error, PF_ERROR_MEMORY, "out of memory for the picture");

    size_t count = 0;
    for (size_t i = 0; i < tracks.count; i++) {
        const pf_track_point *track = pf_list_at(tracks, i);
        if (track->stereo == PF_FOUND) {
            values[count++] = nearness(track);
            picture->has_depth = !isnan(track->depth);
        }
    }
    picture->has_range = count > 0;
    picture->farthest = percentile(values, count, 0.03);
    picture->nearest = percentile(values, count, 0.97);
    free(values);
    return PF_OK;
}

static colour colour_of(const track_picture *picture, const pf_track_point *track)
{
    if (track->stereo == PF_NOT_TRIED)
        return colour_ramp((double)track->age / OLD_AGE);
    if (track->stereo != PF_FOUND)
        return plain;
    double range = picture->nearest - picture->farthest;
    return colour_ramp(range > 0 ? (nearness(track) - picture->farthest) / range : 0.5);
}

/* Marks ---------------------------------------------------------------------------------------- */

static void draw_trail(const drawing *work, const trails *history, const pf_track_point *track)
{
    colour paint = colour_of(work->picture, track);
    const pf_track_point *later = track;
    const pf_track_point *earlier;
    for (int ago = 1; (earlier = trails_find(history, track->id, ago)); ago++) {
        double opacity = 0.9 - 0.6 * ago / TRAIL_LENGTH;
        draw_stroke(&work->panels[0], left_of(later), left_of(earlier), 0.55 * work->mark_size,
                    paint, opacity);
        later = earlier;
    }
}

/* The line leads to the track's place in the left image, so it is level in a rectified pair. */
static void draw_disparity(const drawing *work, const pf_track_point *track)
{
    pf_point match = {track->right_x, track->right_y};
    draw_stroke(&work->panels[1], match, left_of(track), 0.45 * work->mark_size,
                colour_of(work->picture, track), 0.6);
}

static void draw_heads(const drawing *work, const pf_track_point *track)
{
    colour paint = colour_of(work->picture, track);
    double radius = (track->age == 0 ? 1.4 : 2.1) * work->mark_size;
    draw_dot(&work->panels[0], left_of(track), radius, paint);
    if (track->stereo == PF_FOUND)
        draw_dot(&work->panels[1], (pf_point){track->right_x, track->right_y}, radius, paint);
}

static void draw_marks(const drawing *work, const trails *history)
{
    pf_list tracks = work->front_end->tracks;
    pf_list lost = work->front_end->lost;

    /* Lines first, so that none hides a point. */
    for (size_t i = 0; i < tracks.count; i++) {
        const pf_track_point *track = pf_list_at(tracks, i);
        draw_trail(work, history, track);
        if (track->stereo == PF_FOUND)
            draw_disparity(work, track);
    }
    for (size_t i = 0; i < tracks.count; i++)
        draw_heads(work, pf_list_at(tracks, i));
    for (size_t i = 0; i < lost.count; i++)
        draw_cross(&work->panels[0], left_of(pf_list_at(lost, i)), 3 * work->mark_size, lost_red);
}

/* The caption ---------------------------------------------------------------------------------- */

static void write_counts(pen cursor, const tracker *front_end, int64_t frame)
{
    unsigned fresh = 0;
    unsigned matched = 0;
    for (size_t i = 0; i < front_end->tracks.count; i++) {
        const pf_track_point *track = pf_list_at(front_end->tracks, i);
        fresh += track->age == 0;
        matched += track->stereo == PF_FOUND;
    }
    pen_write(&cursor, plain, "frame %lld   %u tracks   %u new   ", (long long)frame,
              front_end->tracks.count, fresh);
    pen_write(&cursor, lost_red, "%u lost   ", front_end->lost.count);
    if (front_end->camera_count == 2)
        pen_write(&cursor, plain, "%u matched", matched);
}

static void write_ramp(pen *cursor, const char *quantity, double first, double last)
{
    pen_write(cursor, plain, "%s %.3g ", quantity, first);
    int width = 12 * GLYPH_PITCH * cursor->scale;
    for (int i = 0; i < width; i++) {
        draw_box(&cursor->canvas, cursor->x++, cursor->y, 1, GLYPH_HEIGHT * cursor->scale,
                 colour_ramp((double)i / (width - 1)));
    }
    pen_write(cursor, plain, " %.3g   ", last);
}

static void write_legend(pen cursor, const track_picture *picture, bool is_stereo)
{
    if (!is_stereo) {
        write_ramp(&cursor, "age", 0, OLD_AGE);
        return;
    }
    if (picture->has_depth)
        write_ramp(&cursor, "depth", 1 / picture->farthest, 1 / picture->nearest);
    else if (picture->has_range)
        write_ramp(&cursor, "disparity", picture->farthest, picture->nearest);
    pen_write(&cursor, plain, "white tracks have no match");
}

/* The whole ------------------------------------------------------------------------------------ */

pf_status picture_draw(track_picture *picture, const tracker *front_end, const trails *history,
                       int64_t frame, pf_error *error)
{
    const pf_image *views = front_end->views;
    bool is_stereo = front_end->camera_count == 2;
    int width = views[0].width + (is_stereo ? GUTTER + views[1].width : 0);
    int height = is_stereo && views[1].height > views[0].height ? views[1].height : views[0].height;
    int text_scale = 1 + (width >= 750) + (width >= 2400);
    int caption_height = CAPTION_HEIGHT * text_scale;

    pf_image *canvas = &picture->canvas;
    if (!canvas->data && image_create(canvas, width, height + caption_height, PF_RGB8, error))
        return error->status;
    if (!picture->has_range && choose_range(picture, front_end->tracks, error) != PF_OK)
        return error->status;

    draw_box(canvas, 0, 0, canvas->width, canvas->height, background);
    drawing work = {picture, front_end, .mark_size = fmax(1, views[0].height / 720.0)};
    for (int camera = 0; camera < front_end->camera_count; camera++) {
        const pf_image *view = &views[camera];
        int left = camera * (views[0].width + GUTTER);
        work.panels[camera] = canvas_part(canvas, left, 0, view->width, view->height);
        draw_backdrop(&work.panels[camera], view);
    }
    draw_marks(&work, history);

    int margin = CAPTION_MARGIN * text_scale;
    pen cursor = {*canvas, margin, height + margin, text_scale};
    write_counts(cursor, front_end, frame);
    cursor.y += CAPTION_LINE * text_scale;
    write_legend(cursor, picture, is_stereo);
    return PF_OK;
}

void picture_destroy(track_picture *picture)
{
    image_destroy(&picture->canvas);
}
