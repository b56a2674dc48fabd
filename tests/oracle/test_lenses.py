"""Projection against OpenCV, and against the papers' formulas for the models that it lacks."""

import ctypes as c

import cv2
import numpy as np
import pytest

from .library import EQUIDISTANT, PINHOLE, Camera

MEI, DOUBLE_SPHERE, EXTENDED_UNIFIED = range(2, 5)
MATRIX = np.array([[410.0, 0, 330], [0, 405, 235], [0, 0, 1]])
STILL = np.zeros(3)


def pinhole(points, coefficients):
    return cv2.projectPoints(points, STILL, STILL, MATRIX, coefficients)[0].reshape(-1, 2)


def equidistant(points, coefficients):
    return cv2.fisheye.projectPoints(points[None], STILL, STILL, MATRIX, coefficients)[0][0]


def mei(points, coefficients):
    """A pinhole that stands xi behind the unit sphere's centre, as in OpenCV's omnidir module."""
    return pinhole(points + np.array([0, 0, coefficients[0]]), coefficients[1:])


def double_sphere(points, coefficients):
    xi, alpha = coefficients
    shifted = points + np.array([0, 0, xi])
    divisor = alpha * np.linalg.norm(shifted, axis=1) + (1 - alpha) * shifted[:, 2]
    return pinhole(np.column_stack([points[:, :2], divisor]), None)


def extended_unified(points, coefficients):
    alpha, beta = coefficients
    x, y, z = points.T
    divisor = alpha * np.sqrt(beta * (x**2 + y**2) + z**2) + (1 - alpha) * z
    return pinhole(np.column_stack([x, y, divisor]), None)


TILTED = [-0.1, 0.02, 1e-3, 2e-3, 0.01, 0.02, 0.01, 3e-3, 2e-3, -1e-3, 3e-3, 1e-3, 0.02, -0.01]

# The lens, its reference, its coefficients, and how many degrees from the axis to try.
CASES = {
    "radial-tangential": (PINHOLE, pinhole, [-0.283, 0.074, 1.9e-4, 1.8e-5], 55),
    "rational": (PINHOLE, pinhole, [0.9, 0.2, 1e-3, -2e-3, 0.01, 1.2, 0.4, 0.05], 55),
    "tilted": (PINHOLE, pinhole, TILTED, 55),
    "equidistant": (EQUIDISTANT, equidistant, [-0.013, 0.021, -0.012, 0.002], 89),
    "mei": (MEI, mei, [1.7, -0.1, 0.4, -8e-4, 7e-4], 120),
    "mirror": (MEI, mei, [0.9, -0.1, 0.02, 1e-3, -1e-3], 120),
    "double-sphere": (DOUBLE_SPHERE, double_sphere, [-0.24, 0.57], 120),
    "extended-unified": (EXTENDED_UNIFIED, extended_unified, [0.63, 1.04], 120),
    "unbounded": (EXTENDED_UNIFIED, extended_unified, [0.4, 0.8], 120),
}


def apply(function, camera, rows, width):
    """Calls pf_camera_project or pf_camera_unproject on each row, all of which must be valid."""
    function.restype = c.c_bool
    results = np.empty((len(rows), width))
    for row, result in zip(np.ascontiguousarray(rows), results, strict=True):
        assert function(c.byref(camera), row.ctypes, result.ctypes), row
    return results


@pytest.mark.parametrize("name", CASES)
def test_both_directions_agree_with_the_reference(library, generator, name):
    lens, reference, coefficients, degrees = CASES[name]
    distortion = (c.c_double * 16)(*coefficients)
    camera = Camera(lens, 640, 480, len(coefficients), 410, 405, 330, 235, distortion)

    angle = generator.uniform(0, np.radians(degrees), 500)
    heading = generator.uniform(0, 2 * np.pi, 500)
    sideways = np.sin(angle)
    bearings = np.column_stack(
        [sideways * np.cos(heading), sideways * np.sin(heading), np.cos(angle)]
    )
    pixels = reference(bearings, np.array(coefficients))

    projected = apply(library.api.pf_camera_project, camera, 3.7 * bearings, 2)
    np.testing.assert_allclose(projected, pixels, rtol=0, atol=1e-8)
    unprojected = apply(library.api.pf_camera_unproject, camera, pixels, 3)
    np.testing.assert_allclose(unprojected, bearings, rtol=0, atol=1e-11)
