"""CLAHE against OpenCV's createCLAHE."""

import cv2
import numpy as np
import pytest


def assert_equals_opencv(library, image, tiles, clip_limit):
    expected = cv2.createCLAHE(clip_limit, tiles).apply(image)
    actual = library.clahe(image, tile_columns=tiles[0], tile_rows=tiles[1], clip_limit=clip_limit)
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("clip_limit", [0, 0.5, 3, 40])
@pytest.mark.parametrize("tiles", [(8, 8), (1, 1), (5, 3), (64, 17)])
def test_clahe_equals_opencvs(library, image, tiles, clip_limit):
    assert_equals_opencv(library, image, tiles, clip_limit)


@pytest.mark.parametrize("size", [(256, 128), (257, 128), (256, 135), (263, 129), (9, 11), (3, 2)])
def test_even_and_uneven_sizes_are_tiled_as_in_opencv(library, image, size):
    assert_equals_opencv(library, image[: size[1], : size[0]].copy(), (8, 8), 3)


@pytest.mark.parametrize("level", [0, 100, 255])
def test_a_flat_image_comes_out_as_in_opencv(library, level):
    assert_equals_opencv(library, np.full((120, 160), level, np.uint8), (8, 8), 3)
