import cv2
import numpy as np
import pytest

from .command import Command, column, read_rows
from .recording import HEIGHT, WIDTH, texture


@pytest.fixture
def image() -> np.ndarray:
    pixels = texture()
    cv2.imwrite("image.png", pixels)
    return pixels


def detect(cli: Command, *words: object) -> list[tuple[float, ...]]:
    cli.run("detect", *words, "-o", "corners.csv")
    rows = read_rows("corners.csv")
    assert list(rows[0]) == ["x", "y", "score"]
    return [tuple(float(field) for field in row.values()) for row in rows]


@pytest.mark.parametrize("threshold", [10, 30])
def test_fast_gives_opencvs_list(cli: Command, image: np.ndarray, threshold: int) -> None:
    expected = cv2.FastFeatureDetector.create(threshold).detect(image)
    flags = ["--detector=fast", f"--threshold={threshold}", "--max-features=0", "--min-distance=0"]
    assert detect(cli, "image.png", *flags) == [(*point.pt, point.response) for point in expected]


@pytest.mark.parametrize("detector", ["shi-tomasi", "harris"])
def test_other_detectors_agree_with_opencv(cli: Command, image: np.ndarray, detector: str) -> None:
    corners = cv2.goodFeaturesToTrack(image, 1000, 0.05, 6, useHarrisDetector=detector == "harris")
    expected = {(x, y) for x, y in corners.reshape(-1, 2).tolist()}
    flags = ["--detector", detector, "--quality", 0.05, "--min-distance", 6]
    found = {corner[:2] for corner in detect(cli, "image.png", *flags)}
    assert len(found & expected) >= 0.98 * len(found | expected)


@pytest.mark.usefixtures("image")
def test_a_cap_keeps_the_strongest_and_reports_the_overflow(cli: Command) -> None:
    everything = detect(cli, "image.png", "--max-features", 0)
    strongest = sorted(everything, key=lambda corner: -corner[2])[:20]
    assert detect(cli, "image.png", "--max-features", 20) == strongest

    capped = ["detect", "image.png", "--max-features", 20, "-o", "corners.csv"]
    assert f"20, the strongest of {len(everything)}" in cli.run(*capped)
    report = cli.report(*capped)
    assert (report["count"], report["found"], report["overflow"]) == (20, len(everything), True)
    assert not cli.report("detect", "image.png", "--max-features", 0)["overflow"]


@pytest.mark.usefixtures("image")
def test_a_mask_hides_corners(cli: Command) -> None:
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[100:] = 1
    cv2.imwrite("mask.png", mask)
    detect(cli, "image.png", "--mask", "mask.png")
    assert 100 <= column(read_rows("corners.csv"), "y").min() < 110


@pytest.mark.parametrize("name", ["colour.png", "colour.ppm", "gray.pgm", "gray.jpg"])
def test_every_format_gives_the_corners_of_its_grey_levels(cli: Command, name: str) -> None:
    colour = np.dstack([texture(seed=seed) for seed in range(3)])
    cv2.imwrite(name, colour if name.startswith("colour") else colour[..., 0])
    decoded = cv2.imread(name, cv2.IMREAD_COLOR)
    assert decoded is not None
    cv2.imwrite("decoded.png", cv2.cvtColor(decoded, cv2.COLOR_BGR2GRAY))
    assert detect(cli, name) == detect(cli, "decoded.png")
