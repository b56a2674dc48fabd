from pathlib import Path

import cv2
import numpy as np
import pytest

from .library import Library

REAL_PAIRS = {
    "MH_01": "euroc_MH_01_easy/mav0/cam0/data/*.png",
    "MH_05": "euroc_MH_05_difficult/mav0/cam0/data/*.png",
    "RubberWhale": "middlebury_flow/RubberWhale/frame*.png",
}


@pytest.fixture(scope="session")
def library(build_dir: Path) -> Library:
    return Library(build_dir / "libperframe.so")


def synthetic_pair() -> list[np.ndarray]:
    """Blobs of many sizes, then the same after a small turn, zoom and shift."""
    generator = np.random.default_rng(1)
    size = (413, 301)
    octaves = [
        cv2.resize(generator.random((cells, cells)), size, interpolation=cv2.INTER_CUBIC)
        for cells in (9, 33, 101)
    ]
    first = np.clip(np.stack(octaves).mean(axis=0) * 400 - 72, 0, 255).astype(np.uint8)
    shift = np.array([[0, 0, 3.3], [0, 0, -2.1]])
    motion = cv2.getRotationMatrix2D((100, 100), 1.0, 1.01) + shift
    return [first, cv2.warpAffine(first, motion, size, borderMode=cv2.BORDER_REFLECT)]


@pytest.fixture(scope="session", params=["synthetic", *REAL_PAIRS])
def frames(request: pytest.FixtureRequest) -> list[np.ndarray]:
    """Two consecutive gray frames."""
    if request.param == "synthetic":
        return synthetic_pair()
    folder = request.getfixturevalue("data_dir") / "vision"
    paths = sorted(folder.glob(REAL_PAIRS[request.param]))[:2]
    if len(paths) < 2:
        pytest.skip(f"{folder} lacks {request.param}")
    return [np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) for path in paths]


@pytest.fixture
def image(frames: list[np.ndarray]) -> np.ndarray:
    return frames[0]


@pytest.fixture
def generator() -> np.random.Generator:
    return np.random.default_rng(1)
