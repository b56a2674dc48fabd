"""Remapping against bilinear sampling in double precision, on noise: the hardest case for it."""

import cv2
import numpy as np
import pytest

from .library import EQUIDISTANT, PINHOLE, Camera

WIDTH, HEIGHT = 321, 243

LENSES = {
    "radial-tangential": (PINHOLE, [-0.283, 0.074, 1.9e-4, 1.8e-5]),
    "rational": (PINHOLE, [0.9, 0.2, 1e-3, -2e-3, 0.01, 1.2, 0.4, 0.05]),
    "tilted": (PINHOLE, [-0.1, 0.02, 1e-3, 2e-3, 0, 0, 0, 0, 2e-3, -1e-3, 3e-3, 1e-3, 0.02, -0.01]),
    "fisheye": (EQUIDISTANT, [-0.013, 0.021, -0.012, 0.002]),
}


@pytest.fixture(params=[(), (3,), (4,)], ids=["gray", "rgb", "rgba"])
def noise(request, generator):
    return generator.integers(256, size=(HEIGHT, WIDTH, *request.param), dtype=np.uint8)


def sample(image, positions, border):
    x, y = np.moveaxis(positions.astype(np.float64), -1, 0)
    pixels = np.atleast_3d(image)
    total = np.zeros((*x.shape, pixels.shape[2]))
    for row in (np.floor(y), np.floor(y) + 1):
        for column in (np.floor(x), np.floor(x) + 1):
            inside = (row >= 0) & (row < HEIGHT) & (column >= 0) & (column < WIDTH)
            levels = np.full_like(total, border)
            levels[inside] = pixels[row[inside].astype(int), column[inside].astype(int)]
            weight = (1 - abs(x - column)) * (1 - abs(y - row))
            total += weight[..., None] * levels
    return total


def assert_within_one_level(actual, exact):
    error = np.atleast_3d(actual) - exact
    assert abs(error).max() <= 1
    assert abs(error.mean()) < 0.02, "rounding must not darken or brighten the image"


@pytest.mark.parametrize("border", [0, 201])
def test_remap(library, generator, noise, border):
    positions = generator.uniform((-3, -3), (WIDTH + 2, HEIGHT + 2), (211, 307, 2))
    positions = positions.astype(np.float32)
    assert_within_one_level(
        library.remap(noise, positions, border), sample(noise, positions, border)
    )


def matrix_of(camera):
    return np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])


def exact_map(source, rotation, target):
    """By OpenCV's projection, in double precision; its ready-made maps are single."""
    x, y = np.meshgrid(np.arange(target.width), np.arange(target.height))
    pixels = np.stack([x, y, np.ones_like(x)], axis=-1).reshape(-1, 1, 3)
    rays = pixels @ np.linalg.inv(matrix_of(target)).T @ rotation
    distortion = np.array(source.distortion[: source.coefficient_count])
    project = cv2.fisheye.projectPoints if source.lens == EQUIDISTANT else cv2.projectPoints
    positions, _ = project(rays, np.zeros(3), np.zeros(3), matrix_of(source), distortion)
    return positions.reshape(target.height, target.width, 2)


@pytest.mark.parametrize("lens", LENSES)
def test_rectify(library, noise, lens):
    model, distortion = LENSES[lens]
    source = Camera(
        model, WIDTH, HEIGHT, len(distortion), 230.3, 229.1, 158.2, 124.7, (*distortion,)
    )
    target = Camera(PINHOLE, 350, 230, 0, 200.0, 200.0, 171.5, 117.25)
    rotation, _ = cv2.Rodrigues(np.array([0.03, -0.05, 0.02]))

    exact = sample(noise, exact_map(source, rotation, target), 0)
    assert_within_one_level(library.rectify(noise, source, rotation, target), exact)
