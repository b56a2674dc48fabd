import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pytest

from . import calibrations as rig
from .calibrations import FORMS, Files, yaml
from .command import Command, column, read_image, read_rows
from .recording import BASELINE, DEPTH, FOCAL_LENGTH, HEIGHT, WIDTH, Recording


def save(files: Files) -> list[str]:
    """The names have no endings, since only the content may count."""
    for name, text in files.items():
        Path(name).write_bytes(text.encode())
    return list(files)


def changed(form: str, old: str, new: str) -> Files:
    files = FORMS[form][1]
    assert any(old in text for text in files.values())
    return {name: text.replace(old, new) for name, text in files.items()}


def intrinsics(camera: dict[str, Any]) -> list[float]:
    return [camera[key] for key in ("fx", "fy", "cx", "cy")]


def assert_is_the_rig(report: dict[str, Any]) -> None:
    assert len(report["cameras"]) == 2
    for i, camera in enumerate(report["cameras"]):
        assert (camera["model"], camera["width"], camera["height"]) == ("pinhole", *rig.SIZE)
        assert intrinsics(camera) == rig.INTRINSICS[i]
        assert camera["distortion"][:4] == rig.DISTORTIONS[i]
        assert not any(camera["distortion"][4:])
    assert report["rotation"] == pytest.approx(rig.flat(rig.ROTATION), abs=1e-12)
    assert report["translation"] == pytest.approx(rig.flat(rig.TRANSLATION), abs=1e-12)
    assert report["baseline"] == pytest.approx(np.linalg.norm(rig.TRANSLATION), abs=1e-12)


WAYS_OF_SAVING: dict[str, Callable[[str], str]] = {
    "as-written": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "integers": lambda text: re.sub(r"(?<=\d)\.0?(?=[\s,\]<])(?<!:1\.0)", "", text),
    "comment": lambda text: text + ("<!-- 90° -->" if text.startswith("<") else "\n# 90°\n"),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rig(cli: Command, form: str, way: str) -> None:
    family, files = FORMS[form]
    names = save({name: WAYS_OF_SAVING[way](text) for name, text in files.items()})
    report = cli.report("calib", *names)
    assert report["family"] == family
    assert_is_the_rig(report)


@pytest.mark.parametrize("form", ["ros-yaml", "kalibr", "euroc", "orb-slam", "vins", "kitti"])
def test_keys_come_in_any_order(cli: Command, form: str) -> None:
    def reverse(text: str) -> str:
        return "".join(reversed(re.findall(r"^\w.*\n(?: .*\n)*", text, re.MULTILINE)))

    files = {name: reverse(text) for name, text in FORMS[form][1].items()}
    assert_is_the_rig(cli.report("calib", *save(files)))


def test_opencvs_files_come_in_any_order(cli: Command) -> None:
    assert_is_the_rig(cli.report("calib", *reversed(save(rig.opencv()))))


LENSES = {
    "kalibr-omni": (
        "cam0: {camera_model: omni, intrinsics: [1.5, 400, 401, 320, 240],\n"
        "  distortion_model: radtan, distortion_coeffs: [0.1, 0.2, 0.3, 0.4]}",
        ("mei", [1.5, 0.1, 0.2, 0.3, 0.4]),
    ),
    "kalibr-ds": (
        "cam0: {camera_model: ds, intrinsics: [-0.2, 0.6, 400, 401, 320, 240],\n"
        "  distortion_model: none, distortion_coeffs: []}",
        ("double-sphere", [-0.2, 0.6]),
    ),
    "kalibr-eucm": (
        "cam0: {camera_model: eucm, intrinsics: [0.6, 1.1, 400, 401, 320, 240]}",
        ("extended-unified", [0.6, 1.1]),
    ),
    "basalt-ucm": (
        '{"value0": {"intrinsics": [{"camera_type": "ucm", "intrinsics":'
        ' {"fx": 400, "fy": 401, "cx": 320, "cy": 240, "alpha": 0.6}}]}}',
        ("extended-unified", [0.6, 1]),
    ),
    "vins-fisheye": (
        "model_type: KANNALA_BRANDT\nprojection_parameters:\n"
        "  {k2: 0.1, k3: 0.2, k4: 0.3, k5: 0.4, mu: 400, mv: 401, u0: 320, v0: 240}",
        ("equidistant", [0.1, 0.2, 0.3, 0.4]),
    ),
    "ros-message": (
        "distortion_model: equidistant\nD: [0.1, 0.2, 0.3, 0.4, 0]\n"
        "K: [400, 0, 320, 0, 401, 240, 0, 0, 1]\nbinning_x: 0\n---\n",
        ("equidistant", [0.1, 0.2, 0.3, 0.4]),
    ),
    "opencv-fisheye": (
        "fisheye_model: 1\nK: [400, 0, 320, 0, 401, 240, 0, 0, 1]\nD: [0.1, 0.2, 0.3, 0.4]",
        ("equidistant", [0.1, 0.2, 0.3, 0.4]),
    ),
    "opencv-omnidir": (
        "xi: 1.5\nK: [400, 0, 320, 0, 401, 240, 0, 0, 1]\nD: [0.1, 0.2, 0.3, 0.4]",
        ("mei", [1.5, 0.1, 0.2, 0.3, 0.4]),
    ),
}


@pytest.mark.parametrize("name", LENSES)
def test_other_lenses(cli: Command, name: str) -> None:
    text, expected = LENSES[name]
    report = cli.report("calib", *save({"lens": text}), "--size", "640x480")
    (camera,) = report["cameras"]
    assert (camera["model"], camera["distortion"]) == expected
    assert intrinsics(camera) == [400, 401, 320, 240]
    assert "baseline" not in report


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (rig.kitti_odometry(), ["--size", "600x400"]),
        (rig.kitti_raw(), ["--size", "600x400"]),
        (rig.kitti_raw(), ["--already-rectified"]),
        (rig.ros_yaml(), ["--already-rectified"]),
        (rig.opencv(), ["--already-rectified"]),
    ],
)
def test_rectified_geometry(cli: Command, files: Files, flags: list[str]) -> None:
    report = cli.report("calib", *save(files), *flags)
    fx, _, cx, _, _, fy, cy, *_ = rig.flat(rig.PROJECTIONS[0])
    for camera in report["cameras"]:
        assert (intrinsics(camera), camera["distortion"]) == ([fx, fy, cx, cy], [])
    assert report["rotation"] == rig.flat(np.eye(3))
    assert report["translation"] == pytest.approx([-np.linalg.norm(rig.TRANSLATION), 0, 0])


def test_orb_slams_rectified_pair(cli: Command) -> None:
    fields = {f"Camera1.{key}": value for key, value in rig.named_intrinsics(0).items()}
    text = yaml({"Camera.type": "Rectified", "Stereo.b": 0.5, **fields})
    report = cli.report("calib", *save({"settings": text}), "--size", "640x480")
    assert [intrinsics(camera) for camera in report["cameras"]] == [rig.INTRINSICS[0]] * 2
    assert report["translation"] == [-0.5, 0, 0]


def long_chain() -> Files:
    """The rig is cameras 1 and 2, and camera 3 has a model that nothing here knows."""
    cameras = [
        rig.kalibr_camera(1),
        rig.kalibr_camera(0, T_cn_cnm1=rig.LEFT_IN_BODY.tolist()),
        rig.kalibr_camera(1, T_cn_cnm1=rig.RIGHT_FROM_LEFT.tolist()),
        rig.kalibr_camera(0, distortion_model="fov"),
    ]
    return {"chain": yaml({f"cam{i}": camera for i, camera in enumerate(cameras)})}


@pytest.mark.parametrize(
    ("files", "place", "flags"),
    [
        (changed("opencv-yaml", "image_", "x"), "intrinsics: image_width", ["--size", "640x480"]),
        (
            changed("kalibr", "resolution", "x"),
            "camchain:1: cam0.resolution",
            ["--size", "640x480"],
        ),
        (changed("vins", "PINHOLE", "BROWN"), "cam0:1: model_type", ["--model", "pinhole"]),
        (changed("ros-ini", "e-05 0.0", "e-05"), "ost:18: distortion", ["--model", "pinhole"]),
        (long_chain(), "chain:14: cam2", ["--cameras", "1,2"]),
    ],
)
def test_an_ambiguity_names_the_flag_that_settles_it(
    cli: Command, files: Files, place: str, flags: list[str]
) -> None:
    names = save(files)
    message = cli.fail("calib", *names)
    assert message.startswith(f"perframe: {place}: ")
    assert flags[0] in message
    assert_is_the_rig(cli.report("calib", *names, *flags))


def test_cameras_can_be_swapped_or_taken_alone(cli: Command) -> None:
    names = save(rig.kalibr())
    swapped = cli.report("calib", *names, "--cameras", "1,0")
    assert swapped["translation"] == pytest.approx(np.linalg.inv(rig.RIGHT_FROM_LEFT)[:3, 3])
    assert "swapped" in cli.run("calib", *names, "--cameras", "1,0")
    assert "swapped" not in cli.run("calib", *names)
    (alone,) = cli.report("calib", *names, "--cameras", "1")["cameras"]
    assert intrinsics(alone) == rig.INTRINSICS[1]


@pytest.mark.parametrize(
    ("files", "flags", "words"),
    [
        ({}, [], "no file given"),
        (rig.kalibr(), ["--size", "640"], "--size takes WxH"),
        (rig.kalibr(), ["--size", "320x240"], "--size is 320x240, but camchain is for 640x480"),
        (rig.kalibr(), ["--cameras", "1,1"], "two different ones"),
        (rig.kalibr(), ["--cameras", "0,2"], "camchain: there is no camera 2 among 2"),
        (rig.kalibr(), ["--model", "cubic"], 'no lens model "cubic"'),
        (rig.kalibr(), ["--already-rectified"], "do not describe rectified images"),
        (rig.kalibr() | rig.basalt(), [], "calib: is Basalt's, but camchain is Kalibr's"),
        ({"a": rig.opencv()["extrinsics"]}, [], "a: M1: missing"),
        ({"a": rig.vins()["config"]}, [], "cam0_calib"),
        ({"a": rig.ros_yaml()["left"], "b": rig.ros_yaml()["left"]}, [], "the baseline is 0"),
        (changed("kalibr", "T_cn_cnm1", "x"), [], "cam1.T_cn_cnm1: missing"),
        (changed("opencv-xml", "</D1>", ""), [], "not valid XML: mismatched tag"),
        (changed("basalt", '"fy":', "fy:"), [], "calib:28: not valid JSON"),
        (changed("basalt", '"qw": 0', '"qw": 1'), [], "T_imu_cam[0]: qx, qy, qz and qw"),
        (changed("ros-ini", "400.5", "400,5"), [], 'ost:13: camera matrix: "400,5" is not'),
        (
            changed("ros-yaml", "400.5, 0.0", "400.5, 2.0"),
            [],
            "left:3: camera_matrix: has the skew",
        ),
        ({"a": yaml({"K": rig.flat(rig.MATRICES[0].T)})}, [], "a:1: K: must have the rows"),
        ({"a": "<a>" * 100}, [], "nest more than"),
    ],
)
def test_failures_name_their_cause(
    cli: Command, files: Files, flags: list[str], words: str
) -> None:
    assert words in cli.fail("calib", *save(files), *flags)


def test_intrinsics_alone_serve_for_all_but_stereo(cli: Command) -> None:
    names = save({"a": rig.opencv()["intrinsics"]})
    report = cli.report("calib", *names)
    assert [intrinsics(camera) for camera in report["cameras"]] == list(rig.INTRINSICS)
    assert "baseline" not in report

    cv2.imwrite("image.png", np.zeros(rig.SIZE[::-1], np.uint8))
    assert cli.report("track", "image.png", "--calib", *names)["calibrated"]
    assert "a: R: missing" in cli.fail(
        "track", "image.png", "--right", "image.png", "--calib", *names
    )


def test_kitti_defaults_to_its_gray_pair(cli: Command) -> None:
    names = save(rig.kitti_raw(4))
    assert cli.report("calib", *names) == cli.report("calib", *names, "--cameras", "0,1")
    assert cli.report("calib", *names) != cli.report("calib", *names, "--cameras", "1,2")


def test_the_table_shows_where_a_lens_folds(cli: Command) -> None:
    # t - t^3 / 3 peaks at 1 radian, 200 pixels out: a disc that covers 41% of the image.
    text = yaml(
        {"fisheye_model": 1, "K": [300, 0, 320, 0, 300, 240, 0, 0, 1], "D": [-1 / 3, 0, 0, 0]}
    )
    words = ["calib", *save({"lens": text}), "--size", "640x480"]
    assert "Folds 57.3 degrees from the axis" in cli.run(*words)
    assert cli.report(*words)["cameras"][0]["valid_share"] == pytest.approx(0.41, abs=0.02)


def test_track_and_rectify_take_the_same_flags(cli: Command, recording: Recording) -> None:
    """The file has three cameras, no size and a model of an unknown name."""
    camera = {
        "intrinsics": [FOCAL_LENGTH, FOCAL_LENGTH, (WIDTH - 1) / 2, (HEIGHT - 1) / 2],
        "distortion_model": "brown",
        "distortion_coeffs": [0, 0, 0, 0],
        "T_cn_cnm1": rig.pose(np.eye(3), [-BASELINE, 0, 0]).tolist(),
    }
    save({"chain": yaml({f"cam{i}": camera for i in range(3)})})
    flags = ["--calib", "chain", "--cameras", "1,2", "--model", "pinhole"]

    cli.run("track", recording.folder, *flags, "-o", "tracks.csv")
    assert np.nanmedian(column(read_rows("tracks.csv"), "depth")) == pytest.approx(DEPTH, rel=0.01)
    new = cli.report("rectify", recording.left[0], recording.right[0], *flags, "-o", "out")
    assert (new["width"], new["baseline"]) == (WIDTH, pytest.approx(BASELINE))
    assert "need --calib" in cli.fail("track", recording.folder, "--cameras", "0,1")


# Files below vision/, flags, the model, how many coefficients, and the baseline.
REAL = [
    ("calib/opencv_yaml/*", ["--size", "640x480"], "pinhole", 14, 92.055),
    ("calib/opencv_xml/*", ["--size", "640x480"], "pinhole", 14, 64.884),
    ("calib/ros_plumb_bob/*", [], "pinhole", 5, 18.60282 / 305.80511),
    ("calib/ros_equidistant/*", [], "equidistant", 4, 18.50129 / 288.45847),
    ("calib/ros_rational_mislabelled/*", [], "pinhole", 14, None),
    ("calib/ros_ini/*", [], "pinhole", 5, None),
    ("calib/openvins/euroc*", [], "pinhole", 4, 0.110078),
    ("calib/openvins/t265*", [], "equidistant", 4, 0.062741),
    ("calib/kalibr/*", ["--cameras", "2,3"], "pinhole", 4, 0.119783),
    ("calib/orbslam3/EuRoC.yaml", [], "pinhole", 4, 0.110078),
    ("calib/orbslam3/TUM-VI.yaml", [], "equidistant", 4, 0.101087),
    ("calib/vins/cam0_pinhole.yaml", [], "pinhole", 4, None),
    ("calib/vins/cam0_mei.yaml", [], "mei", 5, None),
    ("calib/kitti/*", [], "pinhole", 5, 0.537168),
    ("calib/basalt/euroc*", [], "double-sphere", 2, 0.110232),
    ("calib/basalt/tumvi*", [], "extended-unified", 2, 0.101),
    ("fisheye/tumvi/*.yaml", [], "equidistant", 4, 0.101087),
    ("fisheye/mynteye/*.yaml", [], "equidistant", 4, 0.12031),
    ("euroc_MH_01_easy/mav0/cam?/sensor.yaml", [], "pinhole", 4, 0.110078),
]


def real_files(data_dir: Path, pattern: str) -> list[Path]:
    paths = sorted((data_dir / "vision").glob(pattern))
    if not paths:
        pytest.skip(f"{data_dir} lacks vision/{pattern}")
    return paths


@pytest.mark.parametrize("case", REAL, ids=[case[0] for case in REAL])
def test_real_files_load_with_the_values_they_state(
    cli: Command, data_dir: Path, case: tuple[str, list[str], str, int, float | None]
) -> None:
    pattern, flags, model, coefficient_count, baseline = case
    paths = real_files(data_dir, pattern)
    text = "".join(path.read_text() for path in paths)
    stated = {float(word) for word in re.findall(r"-?\d+\.\d*(?:e[-+]?\d+)?", text)}

    report = cli.report("calib", *paths, *flags)
    assert report.get("baseline") == pytest.approx(baseline, rel=1e-4)
    for camera in report["cameras"]:
        assert (camera["model"], len(camera["distortion"])) == (model, coefficient_count)
        assert {*intrinsics(camera), *camera["distortion"]} <= stated


def test_a_real_fisheye_folds_at_85_degrees(cli: Command, data_dir: Path) -> None:
    (camera,) = cli.report("calib", *real_files(data_dir, "calib/ros_equidistant/left*"))["cameras"]
    assert camera["max_angle_degrees"] == pytest.approx(85, abs=0.5)


@pytest.mark.parametrize(
    "pattern", ["calib/basalt/euroc*", "calib/orbslam3/EuRoC.yaml", "calib/openvins/euroc*"]
)
def test_each_real_calibration_of_euroc_aligns_its_rows(
    cli: Command, data_dir: Path, mh01: Path, pattern: str
) -> None:
    images = [min(mh01.glob(f"mav0/cam{i}/data/*.png")) for i in range(2)]
    cli.run("rectify", *images, "--calib", *real_files(data_dir, pattern), "-o", "out")
    left, right = read_image("out/left.png"), read_image("out/right.png")
    corners = cv2.goodFeaturesToTrack(left, 500, 0.01, 10)
    matches, found, _ = cv2.calcOpticalFlowPyrLK(left, right, corners, corners.copy())
    assert np.median(np.abs(matches - corners)[found == 1][:, 1]) < 0.5
