"""Sub-pixel corners against the truth, beside OpenCV's cornerSubPix."""

import cv2
import numpy as np
import pytest

WIDTH, HEIGHT = 400, 300
SQUARE = 31.7
MARGIN = 10
REACH = 2


def on_board(points, tilt):
    """Along the board's own axes, on which corners lie at the multiples of SQUARE."""
    return points @ np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])


def photograph_board(tilt, blur, noise, generator):
    samples = 6
    xs, ys = ((np.arange(side * samples) + 0.5) / samples - 0.5 for side in (WIDTH, HEIGHT))
    squares = np.floor(on_board(np.stack(np.meshgrid(xs, ys), axis=-1), tilt) / SQUARE)
    fine = 40 + 170 * (squares.sum(axis=-1) % 2)
    sharp = fine.reshape(HEIGHT, samples, WIDTH, samples).mean(axis=(1, 3))
    levels = cv2.GaussianBlur(sharp, (0, 0), blur) + generator.normal(0, noise, sharp.shape)
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def errors_of(points, tilt):
    squares = on_board(points, tilt) / SQUARE
    return SQUARE * np.linalg.norm(squares - np.rint(squares), axis=1)


@pytest.mark.parametrize(("blur", "noise"), [(0.5, 0), (0.8, 2), (1.2, 4)])
@pytest.mark.parametrize("tilt", [0.03, 0.3, 0.75])
def test_corners_are_as_true_as_opencvs(library, generator, tilt, blur, noise):
    image = photograph_board(tilt, blur, noise, generator)
    mask = np.zeros_like(image)
    mask[MARGIN:-MARGIN, MARGIN:-MARGIN] = 1
    whole = library.detect(image, mask, quality=0.3)["position"].copy()
    ours = library.detect(image, mask, quality=0.3, subpixel=1)["position"]
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 0.001)
    theirs = cv2.cornerSubPix(image, whole.copy(), (5, 5), (-1, -1), criteria)

    assert np.linalg.norm(ours - whole, axis=1).max() <= REACH

    # Blur pushes a few of the detector's maxima further from a crossing than a corner may move.
    within_reach = errors_of(whole, tilt) < REACH - 0.2
    assert within_reach.sum() > 80
    our_error = errors_of(ours, tilt)[within_reach].mean()
    their_error = errors_of(theirs, tilt)[within_reach].mean()
    assert our_error < 0.1
    assert our_error <= their_error + 0.01
