"""Quality beside slmsuite's, on the same targets."""

import warnings

import numpy as np
import pytest

from .modulator import spot_list
from .optics import at_spots, centred, error_of, far_field, field_of, ripples, uniformity

pytestmark = pytest.mark.slow  # Python cannot load a sanitized library

SIDE = 128


@pytest.fixture(scope="module")
def slmsuite():
    """Gives the 8-bit levels that it finds for a target's intensities."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that CuPy is missing
        algorithms = pytest.importorskip("slmsuite.holography.algorithms")

    def optimize(target, method, side=SIDE, **flags):
        start = np.random.default_rng(1).uniform(-np.pi, np.pi, (side, side))
        peer = algorithms.Hologram(np.sqrt(target), phase=start, slm_shape=(side, side))
        with warnings.catch_warnings():
            # It divides by the target's dark pixels, and newer NumPy warns of its `where=`.
            warnings.simplefilter("ignore")
            peer.optimize(method, maxiter=30, verbose=False, **flags)
        return np.round(peer.get_phase() * (128 / np.pi)).astype(int) % 256

    return optimize


@pytest.mark.parametrize("side", [SIDE, SIDE // 2], ids=["unpadded", "padded"])
@pytest.mark.parametrize("noise_factor", [1.5, 1.2, 1])
def test_mraf_has_no_more_error_at_the_same_efficiency(hologram, slmsuite, noise_factor, side):
    target = centred(ripples(48, 48), (64, 64))
    whole = centred(target, (SIDE, SIDE))
    signal = centred(np.ones_like(target, bool), whole.shape)

    def judge(levels):
        picture = far_field(field_of(levels), whole.shape)
        return picture[whole > 0].sum(), error_of(picture[signal], whole[signal])

    with_noise = np.where(signal, whole, np.nan)
    efficiency, error = judge(slmsuite(with_noise, "GS", side, mraf_factor=noise_factor))
    sizes = {"width": side, "height": side, "padded_width": SIDE, "padded_height": SIDE}
    ours = judge(
        hologram(target, method="mraf", efficiency=efficiency + 0.015, **sizes).run().levels
    )
    assert ours[0] >= efficiency
    assert ours[1] <= error


def test_gs_comes_as_close_to_a_dense_target(hologram, slmsuite):
    target = ripples(SIDE, SIDE)
    theirs, ours = (
        error_of(far_field(field_of(levels)), target)
        for levels in (slmsuite(target, "GS"), hologram(target).run().levels)
    )
    assert ours == pytest.approx(theirs, rel=0.05)


def test_irregular_spots_are_as_good(hologram, slmsuite, generator):
    x, y = (generator.permutation(100)[:60] - 50 for _ in range(2))
    spots = spot_list(x, y)
    target = np.zeros((SIDE, SIDE))
    target[y + SIDE // 2, x + SIDE // 2] = 1
    theirs, ours = (
        at_spots(far_field(field_of(levels)), spots)
        for levels in (
            slmsuite(target, "WGS-Kim"),
            hologram(spots, width=SIDE, height=SIDE).run().levels,
        )
    )
    assert ours.sum() == pytest.approx(theirs.sum(), abs=0.01)
    assert uniformity(ours) >= uniformity(theirs) - 0.001
