#!/usr/bin/env python3
"""Times OpenCV and perframe in turn, on the same frames and threads, and prints the ratios.

OpenCV gets its best configuration: memory allocated once, fixed-point maps, and no flow error.
Nor is it charged for its Python binding, which cannot share pyramids between calls: the ones that
a C++ caller would not build again are timed apart, and taken off.

Needs only NumPy, cv2 and the perframe command.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any  # cv2's own annotations reject the outputs that it accepts

DATASET = "vision/euroc_MH_01_easy/mav0"
TURNS = 2  # the third and fourth pairs
WARM_UP_SECONDS = 0.1
MAX_FEATURES = 1000
WINDOW = (21, 21)
TOP_LEVEL = 3


# The frames ---------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Camera:
    images: list[Array]  # one for each turn
    matrix: Array
    distortion: Array
    body_from_camera: Array


Rig = tuple[Camera, Camera]


def read_camera(folder: Path) -> Camera:
    text = (folder / "sensor.yaml").read_text()

    def numbers(key: str) -> Array:
        found = re.search(rf"\b{key}:\s*\[([^]]*)\]", text)
        if not found:
            sys.exit(f"{folder}/sensor.yaml has no {key}")
        return np.array([float(number) for number in found[1].split(",")])

    fx, fy, cx, cy = numbers("intrinsics")
    paths = sorted((folder / "data").glob("*.png"))[2 : 2 + TURNS]
    return Camera(
        images=[cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths],
        matrix=np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]),
        distortion=numbers("distortion_coefficients"),
        body_from_camera=numbers("data").reshape(4, 4),
    )


def enlarge_to_1080p(camera: Camera) -> Camera:
    """Enlarges to 1920x1226 and keeps the middle rows."""
    height, width = camera.images[0].shape
    scale_x, scale_y = 1920 / width, 1226 / height
    top = (1226 - 1080) // 2
    change = np.array(
        [[scale_x, 0, (scale_x - 1) / 2], [0, scale_y, (scale_y - 1) / 2 - top], [0, 0, 1]]
    )
    images = [cv2.resize(image, (1920, 1226))[top : top + 1080].copy() for image in camera.images]
    return Camera(images, change @ camera.matrix, camera.distortion, camera.body_from_camera)


# OpenCV's side ------------------------------------------------------------------------------------


def keep_freed_memory() -> None:
    """OpenCV allocates inside each call. Left alone, glibc would fault those pages in each time."""
    trim_threshold, mmap_threshold = -1, -3
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 1 << 30)
    libc.mallopt(mmap_threshold, 32 << 20)


class Rectifier:
    def __init__(self, rig: Rig) -> None:
        left, right = self.rig = rig
        size = left.images[0].shape[::-1]
        motion = np.linalg.inv(right.body_from_camera) @ left.body_from_camera
        lenses = (left.matrix, left.distortion, right.matrix, right.distortion)
        plan = cv2.stereoRectify(*lenses, size, motion[:3, :3], motion[:3, 3:], alpha=0)
        self.maps = [
            cv2.initUndistortRectifyMap(
                camera.matrix, camera.distortion, plan[side], plan[2 + side], size, cv2.CV_16SC2
            )
            for side, camera in enumerate(rig)
        ]
        self.views = [[np.empty_like(image) for image in camera.images] for camera in rig]

    def __call__(self, side: int, turn: int) -> Array:
        image = self.rig[side].images[turn]
        return cv2.remap(image, *self.maps[side], cv2.INTER_LINEAR, self.views[side][turn])


class Follower:
    def __init__(self) -> None:
        self.ends = np.empty((MAX_FEATURES, 1, 2), np.float32)
        self.status = np.empty((MAX_FEATURES, 1), np.uint8)
        self.eigenvalues = np.empty((MAX_FEATURES, 1), np.float32)

    def __call__(self, first: Array, second: Array, points: Array) -> Array:
        """Returns which points were followed."""
        count = len(points)
        outputs = (self.ends[:count], self.status[:count], self.eigenvalues[:count])
        criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01)
        skip_error = cv2.OPTFLOW_LK_GET_MIN_EIGENVALS
        return cv2.calcOpticalFlowPyrLK(
            first, second, points, *outputs, WINDOW, TOP_LEVEL, criteria, skip_error
        )[1]


def find_corners(image: Array, min_distance: float) -> Array:
    return cv2.goodFeaturesToTrack(image, MAX_FEATURES, 0.01, min_distance)


@dataclass(frozen=True)
class Work:
    """Each function takes the turn."""

    frame: Callable[[int], Any]
    count: Callable[[int], int]  # what `perframe bench` counts in a frame's result
    binding_overhead: Callable[[int], Any] | None = None  # repeats that part of the frame


def fast(rig: Rig) -> Work:
    images = rig[0].images
    detector = cv2.FastFeatureDetector.create(20)
    # OpenCV applies a mask after finding every corner, so this one spares only their wrapping.
    nowhere = np.zeros_like(images[0])
    return Work(
        frame=lambda turn: detector.detect(images[turn], nowhere),
        count=lambda turn: len(detector.detect(images[turn])),
    )


def corners(rig: Rig) -> Work:
    def frame(turn: int) -> Array:
        return find_corners(rig[0].images[turn], 10)

    return Work(frame, lambda turn: len(frame(turn)))


def flow(rig: Rig) -> Work:
    images = rig[0].images
    points = [find_corners(image, 8) for image in images]
    follow = Follower()

    def frame(turn: int) -> Array:
        return follow(images[1 - turn], images[turn], points[1 - turn])

    return Work(frame, lambda turn: cv2.countNonZero(frame(turn)))


def remap(rig: Rig) -> Work:
    rectify = Rectifier((enlarge_to_1080p(rig[0]), enlarge_to_1080p(rig[1])))
    return Work(
        frame=lambda turn: (rectify(0, turn), rectify(1, turn)),
        count=lambda turn: cv2.countNonZero(rectify(0, turn)),
    )


def stereo_frame(rig: Rig) -> Work:
    rectify = Rectifier(rig)
    in_time, across = Follower(), Follower()
    lefts = [rectify(0, turn) for turn in range(TURNS)]
    points = [find_corners(left, 10) for left in lefts]

    def frame(turn: int) -> Array:
        left, right = rectify(0, turn), rectify(1, turn)
        points[turn] = find_corners(left, 10)
        across(left, right, points[turn])
        return in_time(lefts[1 - turn], left, points[1 - turn])

    def pyramids_built_again(turn: int) -> None:
        cv2.buildOpticalFlowPyramid(lefts[1 - turn], WINDOW, TOP_LEVEL, withDerivatives=True)
        cv2.buildOpticalFlowPyramid(lefts[turn], WINDOW, TOP_LEVEL, withDerivatives=False)

    return Work(frame, lambda turn: cv2.countNonZero(frame(turn)), pyramids_built_again)


@dataclass(frozen=True)
class Case:
    prepare: Callable[[Rig], Work]
    must: float
    goal: float


CASES = {
    "fast-752x480": Case(fast, 1.5, 3),
    "corners-752x480": Case(corners, 3, 6),
    "flow-752x480": Case(flow, 2, 4),
    "remap-1080p": Case(remap, 1.5, 3),
    "stereo-frame-752x480": Case(stereo_frame, 2.5, 5),
}


# Timing -------------------------------------------------------------------------------------------


def time_call(function: Callable[[int], Any], turn: int) -> float:
    start = time.perf_counter_ns()
    result = function(turn)
    elapsed = time.perf_counter_ns() - start
    del result  # only now, so that freeing it is not timed
    return elapsed / 1000


def time_frames(function: Callable[[int], Any], frames: int) -> float:
    warm = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm:
        for turn in range(TURNS):
            function(turn)
    return statistics.median(time_call(function, frame % TURNS) for frame in range(frames))


def run_perframe(name: str, threads: int, options: argparse.Namespace) -> dict[str, Any]:
    command = [str(options.command), "bench", name, "--data", str(options.data), "--json"]
    command += ["--device", "cpu", "--threads", str(threads), "--frames", str(options.frames)]
    try:
        finished = subprocess.run(command, stdout=subprocess.PIPE, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"perframe failed: {error}")
    case: dict[str, Any] = json.loads(finished.stdout)["cases"][0]
    return case


@dataclass(frozen=True)
class Result:
    name: str
    threads: int
    opencv_us: float
    binding_us: float  # already taken off opencv_us
    perframe_us: float
    ratio: float
    round_ratios: list[float]
    must: float
    goal: float
    opencv_counts: list[int]
    perframe_counts: list[int]


def compare(name: str, rig: Rig, threads: int, options: argparse.Namespace) -> Result:
    """Each round times both sides, so that a busy spell tends to slow both."""
    cv2.setNumThreads(threads)
    case = CASES[name]
    work = case.prepare(rig)
    theirs, overheads, reports = [], [], []
    for _ in range(options.rounds):
        extra = work.binding_overhead
        overheads.append(time_frames(extra, options.frames) if extra else 0.0)
        theirs.append(time_frames(work.frame, options.frames) - overheads[-1])
        reports.append(run_perframe(name, threads, options))

    ours = [report["median_us"] for report in reports]
    ratios = [opencv / perframe for opencv, perframe in zip(theirs, ours, strict=True)]
    return Result(
        name=name,
        threads=threads,
        opencv_us=statistics.median(theirs),
        binding_us=statistics.median(overheads),
        perframe_us=statistics.median(ours),
        ratio=statistics.median(ratios),
        round_ratios=ratios,
        must=case.must,
        goal=case.goal,
        opencv_counts=[work.count(turn) for turn in range(TURNS)],
        perframe_counts=reports[0]["counts"],
    )


# The command --------------------------------------------------------------------------------------

ROW = "{:<21} {:>7} {:>10} {:>12} {:>6} {:>12} {:>5} {:>5}  {}"
HEADINGS = ("case", "threads", "OpenCV us", "perframe us", "ratio", "range", "must", "goal", "")


def format_row(result: Result) -> str:
    verdict = "must met" if result.ratio >= result.must else "BELOW MUST"
    return ROW.format(
        result.name,
        result.threads,
        f"{result.opencv_us:.0f}",
        f"{result.perframe_us:.0f}",
        f"{result.ratio:.2f}",
        f"{min(result.round_ratios):.1f}-{max(result.round_ratios):.1f}",
        result.must,
        result.goal,
        "goal met" if result.ratio >= result.goal else verdict,
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def positives(text: str) -> list[int]:
    return [positive(part) for part in text.split(",")]


def parse_options(arguments: Sequence[str]) -> argparse.Namespace:
    checkout = Path(__file__).resolve().parent.parent
    data = os.environ.get("PERFRAME_DATA") or checkout.parent / "shared/data"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; all by default")
    add("--command", default=checkout / "build/perframe", help="the perframe command")
    add("--data", type=Path, default=data, help=f"the folder that holds {DATASET}")
    add("--threads", type=positives, default=[1, 2], metavar="N,...", help="default: 1,2")
    add("--rounds", type=positive, default=5, help="default: 5")
    add("--frames", type=positive, default=60, help="on each side in each round; default: 60")
    add("--json", action="store_true", help="print one JSON object in place of the table")

    options = parser.parse_args(arguments)
    for name in options.cases:
        if name not in CASES:
            parser.error(f"there is no case {name}; the cases are {', '.join(CASES)}")
    if not (options.data / DATASET).is_dir():
        parser.error(f"{options.data} has no {DATASET}; give --data or set PERFRAME_DATA")
    return options


def main() -> None:
    options = parse_options(sys.argv[1:])
    keep_freed_memory()
    folder = options.data / DATASET
    rig = (read_camera(folder / "cam0"), read_camera(folder / "cam1"))
    if not options.json:
        print(f"OpenCV {cv2.__version__}; medians of {options.rounds} rounds")
        print(ROW.format(*HEADINGS).rstrip())

    results = []
    for threads in options.threads:
        for name in options.cases or CASES:
            results.append(compare(name, rig, threads, options))
            if not options.json:
                print(format_row(results[-1]), flush=True)
    if options.json:
        cases = [asdict(result) for result in results]
        print(json.dumps({"opencv": cv2.__version__, "cases": cases}, indent=2))


if __name__ == "__main__":
    main()
