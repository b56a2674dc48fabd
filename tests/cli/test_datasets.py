"""The small EuRoC recording again, laid out as TUM-VI and KITTI are."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from .command import Command, column, read_image
from .recording import BASELINE, DEPTH, FOCAL_LENGTH, HEIGHT, TIMESTAMPS, WIDTH, Recording
from .videos import timestamps_of, tracks_of

CX, CY = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
IDENTITY = "1 0 0 0 1 0 0 0 1"

# The colour pair is twice as wide, so a depth shows which cameras were taken.
KITTI_POSITIONS = [0, BASELINE, -BASELINE / 2, 1.5 * BASELINE]


def median_depth(rows: list[dict[str, str]]) -> float:
    return float(np.nanmedian(column(rows, "depth")))


def camchain() -> str:
    camera = f"""  camera_model: pinhole
  intrinsics: [{FOCAL_LENGTH}, {FOCAL_LENGTH}, {CX}, {CY}]
  distortion_model: radtan
  distortion_coeffs: [0, 0, 0, 0]
  resolution: [{WIDTH}, {HEIGHT}]
"""
    pose = f"  T_cn_cnm1: [[1, 0, 0, {-BASELINE}], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]\n"
    return f"cam0:\n{camera}cam1:\n{camera}{pose}"


def projection(position: float) -> str:
    return f"{FOCAL_LENGTH} 0 {CX} {-FOCAL_LENGTH * position} 0 {FOCAL_LENGTH} {CY} 0 0 0 1 0"


def cam_to_cam(raw_width: int, rectified_width: int) -> str:
    """The raw cameras' focal length is three times the rectified ones'."""
    text = "calib_time: 09-Jan-2012 13:57:47\ncorner_dist: 9.950000e-02\n"
    for number, position in enumerate(KITTI_POSITIONS):
        text += f"""S_0{number}: {raw_width} {HEIGHT}
K_0{number}: {3 * FOCAL_LENGTH} 0 {CX} 0 {3 * FOCAL_LENGTH} {CY} 0 0 1
D_0{number}: 0 0 0 0 0
R_0{number}: {IDENTITY}
T_0{number}: {-position} 0 0
S_rect_0{number}: {rectified_width} {HEIGHT}
R_rect_0{number}: {IDENTITY}
P_rect_0{number}: {projection(position)}
"""
    return text


def copy_images(recording: Recording, number: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    for index, path in enumerate(recording.right if number % 2 else recording.left):
        shutil.copy(path, folder / f"{index:010}.png")


@pytest.fixture
def drive(recording: Recording) -> Path:
    folder = Path("2011_09_26/drive_sync")
    for number in range(4):
        camera = folder / f"image_0{number}"
        copy_images(recording, number, camera / "data")
        times = (f"2011-09-26 13:02:25.{frame}6438944{number}\n" for frame in range(4))
        (camera / "timestamps.txt").write_text("".join(times))
    (folder.parent / "calib_cam_to_cam.txt").write_text(cam_to_cam(WIDTH + 50, WIDTH))
    return folder


@pytest.fixture
def odometry(recording: Recording) -> Path:
    folder = Path("sequences/00")
    for number in range(4):
        copy_images(recording, number, folder / f"image_{number}")
    (folder / "times.txt").write_text("0.000000e+00\n1.037359e-01\n2.073381e-01\n3.110752e-01\n")
    rows = (f"P{number}: {projection(x)}\n" for number, x in enumerate(KITTI_POSITIONS))
    (folder / "calib.txt").write_text("".join(rows))
    return folder


def test_tum_vi(cli: Command, recording: Recording) -> None:
    pair = tracks_of(cli, recording.folder)
    right = tracks_of(cli, recording.folder / "mav0/cam1")
    for path in recording.left + recording.right:
        cv2.imwrite(str(path), read_image(path).astype(np.uint16) * 257)
    for path in recording.calibrations:
        path.unlink()
    (recording.folder / "dso").mkdir()
    (recording.folder / "dso/camchain.yaml").write_text(camchain())

    assert tracks_of(cli, recording.folder) == pair
    assert tracks_of(cli, recording.folder / "mav0") == pair
    assert tracks_of(cli, recording.folder / "mav0/cam1") == right
    assert timestamps_of() == TIMESTAMPS
    assert "both an input" in cli.fail("track", "recording", "-o", "recording/dso/camchain.yaml")


def test_a_kitti_drive_is_rectified_and_has_the_left_cameras_times(
    cli: Command, drive: Path
) -> None:
    assert median_depth(tracks_of(cli, drive)) == pytest.approx(DEPTH, rel=0.01)
    assert timestamps_of() == [1317042145_064389440 + frame * 100_000_000 for frame in range(4)]


def test_an_unrectified_kitti_drive_is_known_by_its_size(cli: Command, drive: Path) -> None:
    calibration = drive.parent / "calib_cam_to_cam.txt"
    calibration.write_text(cam_to_cam(WIDTH, WIDTH - 50))
    assert median_depth(tracks_of(cli, drive)) == pytest.approx(3 * DEPTH, rel=0.01)
    calibration.write_text(cam_to_cam(WIDTH + 50, WIDTH - 50))
    assert "calib_cam_to_cam.txt" in cli.fail("track", drive)


def test_a_kitti_odometry_sequence(cli: Command, odometry: Path) -> None:
    assert median_depth(tracks_of(cli, odometry)) == pytest.approx(DEPTH, rel=0.01)
    assert timestamps_of() == [0, 103_735_900, 207_338_100, 311_075_200]
    assert cli.report("track", odometry, "--mono")["calibrated"]


@pytest.mark.parametrize(("layout", "prefix"), [("drive", "image_0"), ("odometry", "image_")])
def test_kittis_colour_pair(
    cli: Command, request: pytest.FixtureRequest, layout: str, prefix: str
) -> None:
    folder = request.getfixturevalue(layout)
    named = tracks_of(cli, folder / f"{prefix}2", "--right", folder / f"{prefix}3")
    assert median_depth(named) == pytest.approx(2 * DEPTH, rel=0.01)
    for number in (0, 1):
        shutil.rmtree(folder / f"{prefix}{number}")
    assert tracks_of(cli, folder) == named
