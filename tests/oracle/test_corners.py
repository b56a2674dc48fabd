"""Corners against OpenCV's FastFeatureDetector and goodFeaturesToTrack."""

import cv2
import numpy as np
import pytest

from .library import FAST, HARRIS, SHI_TOMASI

HARRIS_K = 0.04


def mask_for(image):
    """Hides the strongest corner's surroundings, a band, and a comb of single columns."""
    mask = np.full_like(image, 1)
    _, _, _, strongest = cv2.minMaxLoc(cv2.cornerMinEigenVal(image, 3))
    cv2.circle(mask, strongest, 60, (0,), cv2.FILLED)
    mask[100:140] = 0
    mask[200:, ::7] = 0
    return mask


def assert_fast_equals_opencv(library, image, threshold, mask=None):
    keypoints = cv2.FastFeatureDetector.create(threshold, True).detect(image, mask)
    corners = library.detect(
        image, mask, detector=FAST, threshold=threshold, max_features=0, min_distance=0
    )
    expected = np.array([(*point.pt, point.response) for point in keypoints]).reshape(-1, 3)
    actual = np.column_stack([corners["position"], corners["score"]])
    np.testing.assert_array_equal(actual, expected)
    return len(corners)


@pytest.mark.parametrize("threshold", [1, 7, 20, 35])
def test_fast_has_the_same_corners_scores_and_order(library, image, threshold):
    assert assert_fast_equals_opencv(library, image, threshold) > 0


def test_fast_with_a_mask(library, image):
    assert assert_fast_equals_opencv(library, image, 10, mask_for(image)) > 0


@pytest.mark.parametrize("shape", [(6, 6), (7, 7), (7, 200), (200, 7), (33, 65), (97, 131)])
@pytest.mark.parametrize("levels", [2, 4, 256])
@pytest.mark.parametrize("threshold", [1, 84, 127])
def test_fast_on_noise_with_ties_and_extremes(library, generator, shape, levels, threshold):
    noise = generator.integers(levels, size=shape) * (255 // (levels - 1))
    assert_fast_equals_opencv(library, noise.astype(np.uint8), threshold)


@pytest.mark.parametrize("detector", [SHI_TOMASI, HARRIS], ids=["shi-tomasi", "harris"])
@pytest.mark.parametrize("masked", [False, True], ids=["whole", "masked"])
@pytest.mark.parametrize(
    ("cap", "quality", "distance"), [(1000, 0.01, 10), (100, 0.001, 25), (0, 0.02, 0), (0, 0.01, 3)]
)
def test_good_features_are_opencvs(library, image, detector, masked, cap, quality, distance):
    mask = mask_for(image) if masked else np.ones_like(image)
    theirs = cv2.goodFeaturesToTrack(
        image, cap, quality, distance, mask=mask, useHarrisDetector=detector == HARRIS, k=HARRIS_K
    )
    ours = library.detect(
        image,
        mask if masked else None,
        detector=detector,
        max_features=cap,
        quality=quality,
        min_distance=distance,
        harris_k=HARRIS_K,
    )

    shared = set(map(tuple, theirs.reshape(-1, 2))) & set(map(tuple, ours["position"]))
    assert len(shared) >= 0.98 * len(theirs)
    assert len(shared) >= 0.98 * len(ours)


@pytest.mark.parametrize(
    "harris_k", [None, 0.04, 0.15], ids=["shi-tomasi", "harris", "harris-0.15"]
)
def test_scores_are_on_opencvs_scale(library, image, harris_k):
    if harris_k is None:
        scores = cv2.cornerMinEigenVal(image, 3)
        corners = library.detect(image, detector=SHI_TOMASI)
    else:
        scores = cv2.cornerHarris(image, 3, 3, harris_k)
        corners = library.detect(image, detector=HARRIS, harris_k=harris_k)

    x, y = corners["position"].astype(int).T
    assert len(corners) > 10
    np.testing.assert_allclose(corners["score"], scores[y, x], rtol=1e-3)
