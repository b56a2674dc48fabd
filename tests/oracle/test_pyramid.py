"""Pyramids against OpenCV's pyrDown."""

import cv2
import numpy as np
import pytest


def assert_levels_equal_opencv(library, image):
    expected = image
    for level in range(8):
        np.testing.assert_array_equal(library.pyramid_level(image, level), expected, strict=True)
        expected = cv2.pyrDown(expected)


def test_pictures(library, image):
    assert_levels_equal_opencv(library, image)


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 50), (50, 1), (2, 2), (3, 4), (5, 5), (64, 64), (127, 257), (1081, 1923)]
)
def test_noise_of_awkward_sizes(library, generator, shape):
    assert_levels_equal_opencv(library, generator.integers(256, size=shape, dtype=np.uint8))
