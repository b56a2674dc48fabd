"""The tracker's switches and shorthands, and the columns that a back end reads."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from .command import Command, column, read_image
from .recording import FOCAL_LENGTH, HEIGHT, STEP, WIDTH, Recording
from .videos import tracks_of


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("--subpixel", "--subpixel=1"),
        ("--no-refill", "--refill 0"),
        ("--grid 4x3", "--grid-columns 4 --grid-rows 3"),
    ],
)
def test_a_shorthand_before_the_input(
    cli: Command, recording: Recording, short: str, long: str
) -> None:
    common = [recording.folder, "--max-features", 60]
    rows = tracks_of(cli, *short.split(), *common)
    assert rows == tracks_of(cli, *long.split(), *common)
    assert rows != tracks_of(cli, *common)


def test_ransac_ends_tracks_that_move_on_their_own(cli: Command, recording: Recording) -> None:
    # Three walls at different depths fix the geometry, against which a patch slides down.
    wall = read_image(recording.left[0])
    bands = np.array_split(wall, 3)
    moved = np.vstack([np.roll(band, 1 + 2 * i, axis=1) for i, band in enumerate(bands)])
    moved[55:95, 80:130] = wall[51:91, 80:130]
    cv2.imwrite("moved.png", moved)

    words = ["track", recording.left[0], "moved.png", "--calib", recording.calibrations[0]]
    lost = cli.report(*words, "--ransac")["tracks"]["lost"]
    assert lost["outlier"] > 0
    assert lost == cli.report(*words, "--ransac-threshold", 1)["tracks"]["lost"]
    assert "outlier" not in cli.report(*words)["tracks"]["lost"]
    assert f"outlier {lost['outlier']}" in cli.run(*words, "--ransac", "-o", "tracks.csv")


def test_clahe_comes_after_rectifying_in_both_images(cli: Command, recording: Recording) -> None:
    pair = [recording.left[0], recording.right[0]]
    view = ["--calib", *recording.calibrations, "--focal-length", 140]
    cli.run("rectify", *pair, *view, "-o", "flat")
    flat = [
        "flat/left.png",
        "--right",
        "flat/right.png",
        "--calib",
        *sorted(Path().glob("flat/*l")),
    ]
    clahe = ["--clahe", "--clip-limit", 4, "--tile-columns", 4]
    rows = tracks_of(cli, pair[0], "--right", pair[1], *view, "--rectify", *clahe, "--draw", "out")
    assert rows == tracks_of(cli, *flat, *clahe)
    assert rows != tracks_of(cli, *flat, "--clahe")

    # Were the right image left as it is, the same image twice would not match in place.
    same = tracks_of(cli, pair[0], "--right", pair[0], *clahe)
    assert np.nanmedian(abs(column(same, "x") - column(same, "right_x"))) < 1e-3


@pytest.mark.parametrize("flags", [[], ["--mono"]])
def test_bearings_velocities_and_residuals(
    cli: Command, recording: Recording, flags: list[str]
) -> None:
    rows = tracks_of(cli, recording.folder, *flags)
    x, y = column(rows, "x") - (WIDTH - 1) / 2, column(rows, "y") - (HEIGHT - 1) / 2
    rays = np.stack([x, y, np.full_like(x, FOCAL_LENGTH)])
    bearings = np.stack([column(rows, f"bearing_{axis}") for axis in "xyz"])
    assert bearings == pytest.approx(rays / np.linalg.norm(rays, axis=0), abs=1e-5)

    old = [row for row in rows if row["age"] != "0"]
    assert np.median(column(old, "velocity_x")) == pytest.approx(-STEP, abs=0.01)
    assert np.median(column(old, "velocity_y")) == pytest.approx(0, abs=0.01)
    assert np.median(column(old, "residual")) < 1


def test_without_a_calibration_bearings_are_empty(cli: Command, recording: Recording) -> None:
    rows = tracks_of(cli, *recording.left)
    assert {row[f"bearing_{axis}"] for row in rows for axis in "xyz"} == {""}
