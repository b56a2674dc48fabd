"""Each failure gives one message and leaves no trace; Command.fail checks both."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import cv2
import pytest

from .command import Command, contents
from .recording import TIMESTAMPS, Recording, sensor_yaml, texture

OUTPUTS = ["-o", "tracks.csv", "--lost", "lost.csv", "--draw", "new/folder"]


@pytest.fixture(autouse=True)
def _older_results(tmp_path: Path) -> None:
    (tmp_path / "tracks.csv").write_text("from an earlier run\n")


def spoil(path: Path, how: str) -> None:
    if how == "missing":
        path.unlink()
    elif how == "cut short":
        path.write_bytes(path.read_bytes()[:200])
    elif how == "empty":
        path.write_bytes(b"")
    else:
        cv2.imwrite(str(path), texture(64, 48))


@pytest.mark.parametrize("how", ["missing", "cut short", "empty", "resized"])
@pytest.mark.parametrize("frame", [0, 2])
def test_a_bad_image_in_a_recording(
    cli: Command, recording: Recording, frame: int, how: str
) -> None:
    spoil(recording.right[frame], how)
    message = cli.fail("track", recording.folder, *OUTPUTS)
    assert "cam1" in message
    assert ("64x48" if how == "resized" else recording.right[frame].name) in message


def test_standard_output_gets_no_rows_from_a_failed_run(cli: Command, recording: Recording) -> None:
    spoil(recording.left[3], "cut short")
    assert recording.left[3].name in cli.fail("track", recording.folder)


@pytest.mark.parametrize("how", ["missing", "cut short", "empty"])
def test_a_bad_single_image(cli: Command, recording: Recording, how: str) -> None:
    image = recording.right[0]
    spoil(image, how)
    assert str(image) in cli.fail("detect", image, "-o", "tracks.csv")
    assert str(image) in cli.fail("detect", recording.left[0], "--mask", image, "-o", "tracks.csv")
    calibration = ["--calib", *recording.calibrations]
    assert str(image) in cli.fail("rectify", recording.left[0], image, *calibration, "-o", "new")


def test_a_missing_recording(cli: Command) -> None:
    assert "nowhere" in cli.fail("track", "nowhere", *OUTPUTS)
    assert "nowhere" in cli.fail("bench", "--data", "nowhere")


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        (sensor_yaml(x=0.1, size=(640, 480)), ["640x480", "200x150"]),
        (sensor_yaml(x=0.1).replace("intrinsics", "intrinsic"), ["intrinsics"]),
        ("[", []),
    ],
    ids=["another size", "a missing field", "no YAML"],
)
def test_a_bad_calibration(
    cli: Command, recording: Recording, text: str, causes: list[str]
) -> None:
    recording.calibrations[1].write_text(text)
    left, right, calibrations = recording.left[0], recording.right[0], recording.calibrations
    for message in (
        cli.fail("track", recording.folder, *OUTPUTS),
        cli.fail("track", left, "--right", right, "--calib", *calibrations, *OUTPUTS),
        cli.fail("rectify", left, right, "--calib", *calibrations, "-o", "new"),
    ):
        assert all(cause in message for cause in [*causes, "cam1/sensor.yaml"]), message


def test_too_little_calibration(cli: Command, recording: Recording) -> None:
    assert "--calib" in cli.fail("track", *recording.left, "--rectify", *OUTPUTS)
    only_left = ["--calib", recording.calibrations[0]]
    assert "one camera" in cli.fail("track", recording.folder, *only_left, *OUTPUTS)


def test_a_mask_of_another_size(cli: Command, recording: Recording) -> None:
    cv2.imwrite("mask.png", texture(64, 48))
    message = cli.fail("track", recording.folder, "--mask", "mask.png", *OUTPUTS)
    assert "mask.png: the mask is 64x48, but the image is 200x150" in message


def test_an_output_that_cannot_be_made(cli: Command, recording: Recording) -> None:
    assert "no/t.csv" in cli.fail("track", recording.folder, "--draw", "new", "-o", "no/t.csv")
    assert "tracks.csv" in cli.fail("track", recording.folder, "--draw", "tracks.csv")
    assert "no/demo.png" in cli.fail("demo", "-o", "no/demo.png")
    assert "demo.gif" in cli.fail("demo", "--device", "abacus", "-o", "demo.gif")


def test_an_output_never_replaces_an_input(cli: Command, recording: Recording) -> None:
    recording.left[0].rename("left.png")
    calibration = ["--calib", recording.calibrations[0]]
    assert "both an input" in cli.fail("rectify", "left.png", *calibration, "-o", ".")
    assert "both an input" in cli.fail("detect", "left.png", "-o", "./left.png")
    assert "both an input" in cli.fail("track", "left.png", "-o", "left.png")


@pytest.mark.parametrize("name", ["data.csv", "sensor.yaml", f"data/{TIMESTAMPS[3]}.png"])
@pytest.mark.parametrize("flags", [["-o"], ["--mono", "--lost"]])
def test_an_output_never_replaces_a_datasets_file(
    cli: Command, recording: Recording, name: str, flags: list[str]
) -> None:
    assert "both an input" in cli.fail(
        "track", recording.folder, *flags, f"recording/mav0/cam1/{name}"
    )


def test_a_picture_never_replaces_another_frames_image(cli: Command, recording: Recording) -> None:
    Path("frames").mkdir()
    for index, path in enumerate(recording.left):
        path.rename(f"frames/frame_{index + 1:06}.png")
    assert "both an input" in cli.fail("track", "frames", "--draw", "frames")


def test_running_out_of_room_is_a_failure_while_running(cli: Command, recording: Recording) -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    words = ["track", recording.folder, "-o", "tracks.csv"]
    assert "tracks.csv" in cli.fail(*words, status=1, preexec_fn=limit_file_size)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(
    cli: Command, recording: Recording, number: signal.Signals
) -> None:
    def heed_the_signal() -> None:
        signal.signal(number, signal.SIG_DFL)  # a shell ignores SIGINT in background jobs

    before = contents(Path.cwd())
    frames = [os.path.relpath(path) for path in recording.left] * 2000
    arguments = [str(cli.program), "track", *frames, *OUTPUTS]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, preexec_fn=heed_the_signal) as process:
        while process.poll() is None and not any(Path("new/folder").glob("*")):
            os.sched_yield()
        process.send_signal(number)
        _, messages = process.communicate()
    assert (process.returncode, messages) == (-number, b"")
    assert contents(Path.cwd()) == before


def test_a_pair_of_two_sizes(cli: Command, recording: Recording) -> None:
    cv2.imwrite("small.png", texture(60, 40))
    message = cli.fail("track", recording.left[0], "--right", "small.png", *OUTPUTS)
    assert "small.png: the right image is 60x40, but the left one is 200x150" in message
