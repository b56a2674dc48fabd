"""Lucas-Kanade against OpenCV's calcOpticalFlowPyrLK."""

import cv2
import numpy as np
import pytest

from .library import FOUND


def opencv_flow(first, second, points, window, levels, min_texture=1e-4, guesses=None):
    """The new positions, and which of them were found inside the image."""
    ends, status, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        points,
        (points if guesses is None else guesses).copy(),
        flags=0 if guesses is None else cv2.OPTFLOW_USE_INITIAL_FLOW,
        winSize=(window, window),
        maxLevel=levels - 1,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01),
        minEigThreshold=min_texture,
    )
    height, width = second.shape
    inside = np.all((ends >= 0) & (ends <= np.array([width - 1, height - 1])), axis=1)
    return ends, (status.ravel() == 1) & inside


@pytest.fixture
def points(image, generator):
    """Corners, moved off the pixel grid as they are after a frame of tracking."""
    corners = cv2.goodFeaturesToTrack(image, 500, 0.01, 10).reshape(-1, 2)
    return (corners + generator.uniform(-0.5, 0.5, corners.shape)).astype(np.float32)


@pytest.mark.parametrize(("window", "levels"), [(21, 4), (9, 5), (15, 4), (31, 3)])
def test_flow_is_close_to_opencvs(library, frames, points, window, levels):
    first, second = frames
    ends, found = opencv_flow(first, second, points, window, levels)
    returns, found_back = opencv_flow(second, first, ends, window, levels)
    theirs = found & found_back & (np.linalg.norm(returns - points, axis=1) < 0.5)

    result = library.flow(
        first,
        second,
        points,
        levels,
        window=window,
        max_steps=30,
        min_step=0.01,
        min_texture=1e-4,
        max_backward_error=0.5,
    )
    ours = result["fate"] == FOUND
    both = ours & theirs
    assert theirs.sum() > 100
    assert both.sum() >= 0.97 * theirs.sum()

    distances = np.linalg.norm(result["position"][both] - ends[both], axis=1)
    assert np.median(distances) < 0.01
    assert np.mean(distances < 0.1) >= 0.97


@pytest.mark.parametrize("levels", [1, 3])
def test_guesses_act_as_opencvs_initial_flow(library, image, points, generator, levels):
    shift = np.array([70.4, -45.7])
    motion = np.column_stack([np.eye(2), shift])
    second = cv2.warpAffine(image, motion, image.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    truth = points + shift
    guesses = (truth + generator.uniform(-2, 2, truth.shape)).astype(np.float32)

    ends, found = opencv_flow(image, second, points, 21, levels, guesses=guesses)
    # A window that overhangs an edge holds pixels that the other image lacks.
    limit = np.array(image.shape[::-1]) - 12
    inside = np.all((np.minimum(points, truth) > 11) & (np.maximum(points, truth) < limit), axis=1)
    theirs = found & inside & (np.linalg.norm(ends - truth, axis=1) < 0.5)
    assert theirs.sum() > 100

    aided = library.flow(image, second, points, levels, guesses)["position"]
    distances = np.linalg.norm(aided - ends, axis=1)[theirs]
    assert np.mean(distances < 0.1) >= 0.97
    assert np.nanmedian(distances) < 0.01

    unaided = library.flow(image, second, points, levels)["position"]
    assert np.mean(np.linalg.norm(unaided - truth, axis=1)[theirs] < 0.5) < 0.5


def test_min_texture_is_on_opencvs_scale(library, image, points):
    _, _, textures = cv2.calcOpticalFlowPyrLK(
        image, image, points, points.copy(), maxLevel=0, flags=cv2.OPTFLOW_LK_GET_MIN_EIGENVALS
    )
    limit = float(np.median(textures))
    _, theirs = opencv_flow(image, image, points, 21, 1, limit)
    ours = library.flow(image, image, points, 1, window=21, min_texture=limit)["fate"] == FOUND

    assert theirs.mean() == pytest.approx(0.5, abs=0.05)
    assert np.mean(ours == theirs) >= 0.97
