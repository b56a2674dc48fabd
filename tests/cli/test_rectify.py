from pathlib import Path

import cv2
import numpy as np
import pytest

from .command import Command, column, read_image, read_rows
from .recording import BASELINE, FOCAL_LENGTH, HEIGHT, WIDTH, Recording, sensor_yaml, texture


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_undistorting_agrees_with_opencv_and_keeps_colour(cli: Command, channels: int) -> None:
    image = np.dstack([texture(seed=seed) for seed in range(channels)]).squeeze()
    cv2.imwrite("raw.png", image)
    Path("lens.yaml").write_text(sensor_yaml(k1=-0.2))
    new = cli.report("rectify", "raw.png", "--calib", "lens.yaml", "-o", "out")
    assert sorted(path.name for path in Path("out").iterdir()) == ["left.png", "left.yaml"]
    assert new["baseline"] is None

    centre_x, centre_y = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
    before = np.array([[FOCAL_LENGTH, 0, centre_x], [0, FOCAL_LENGTH, centre_y], [0, 0, 1]])
    after = np.array([[new["fx"], 0, new["cx"]], [0, new["fy"], new["cy"]], [0, 0, 1]])
    expected = cv2.undistort(image, before, np.array([-0.2, 0, 0, 0]), None, after)
    actual = read_image("out/left.png")
    assert actual.shape == image.shape
    # OpenCV rounds positions to 1/32 pixel, which is worth a level on this texture.
    assert np.abs(actual.astype(int) - expected).max() <= 2


def test_track_reads_the_new_calibration(cli: Command, recording: Recording) -> None:
    recording.calibrations[0].write_text(sensor_yaml(k1=-0.02))
    left, right = recording.left[0], recording.right[0]
    calibration = ["--calib", *recording.calibrations]
    report = cli.report("rectify", left, right, *calibration, "-o", "out")
    assert report["baseline"] == pytest.approx(BASELINE)

    new_calibration = ["--calib", "out/left.yaml", "--calib", "out/right.yaml"]
    cli.run("track", "out/left.png", "--right", "out/right.png", *new_calibration, "-o", "two.csv")
    cli.run("track", left, "--right", right, *calibration, "--rectify", "-o", "one.csv")
    assert np.isfinite(column(read_rows("one.csv"), "depth")).sum() > 50
    assert read_rows("two.csv") == read_rows("one.csv")


def test_the_view_and_its_border_can_be_chosen(cli: Command, recording: Recording) -> None:
    view = ["--width", 320, "--height", 100, "--focal-length", 80, "--border", 77]
    calibration = ["--calib", recording.calibrations[0]]
    table = cli.run("rectify", recording.left[0], *calibration, *view, "-o", "out")
    assert "320x100, focal length 80.00" in table
    image = read_image("out/left.png")
    assert image.shape == (100, 320)
    assert (image[:, :100] == 77).all()
    assert image[40:60, 140:180].std() > 10


def test_a_real_fisheye_pair_gives_a_picture(cli: Command, data_dir: Path) -> None:
    folder = data_dir / "vision" / "fisheye" / "mynteye"
    images = [folder / f"{side}_fisheye_img_0.png" for side in ("left", "right")]
    calibrations = [folder / f"{side}_sensor_fisheye.yaml" for side in ("left", "right")]
    report = cli.report("rectify", *images, "--calib", *calibrations, "-o", "out")
    assert 80 < 2 * np.degrees(np.arctan(report["width"] / 2 / report["fx"])) < 140
    assert (read_image("out/right.png") > 0).mean() > 0.99
