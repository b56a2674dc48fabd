"""One made-up rig, written as each family's tools would write it."""

import json
from typing import Any

import cv2
import numpy as np

SIZE = [640, 480]
INTRINSICS = [[400.5, 401.0, 320.25, 240.0], [410.5, 411.0, 330.25, 250.0]]
DISTORTIONS = [[-0.25, 0.07, 0.001, 2e-05], [-0.24, 0.06, -0.002, 3e-05]]
ROTATION_VECTOR = np.array([0.01, -0.03, 0.02])
ROTATION = cv2.Rodrigues(ROTATION_VECTOR)[0]
TRANSLATION = np.array([-0.11, 0.002, -0.003])

MATRICES = [np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) for fx, fy, cx, cy in INTRINSICS]
FIVE_TERMS = [np.array([*terms, 0]) for terms in DISTORTIONS]
RECTIFICATION = cv2.stereoRectify(
    MATRICES[0], FIVE_TERMS[0], MATRICES[1], FIVE_TERMS[1], SIZE, ROTATION, TRANSLATION[:, None]
)
RECTIFYING_ROTATIONS, PROJECTIONS = RECTIFICATION[0:2], RECTIFICATION[2:4]


def pose(rotation: Any, translation: Any) -> np.ndarray:
    return np.vstack([np.column_stack([rotation, translation]), [0, 0, 0, 1]])


RIGHT_FROM_LEFT = pose(ROTATION, TRANSLATION)
LEFT_IN_BODY = pose(cv2.Rodrigues(np.array([0.3, 1.1, -0.7]))[0], [0.5, -0.2, 0.1])
IN_BODY = [LEFT_IN_BODY, LEFT_IN_BODY @ np.linalg.inv(RIGHT_FROM_LEFT)]

Files = dict[str, str]


def flat(numbers: Any) -> list[float]:
    return np.ravel(numbers).astype(float).tolist()


def spaced(numbers: Any) -> str:
    return " ".join(map(str, flat(numbers)))


def matrix(numbers: Any) -> dict[str, Any]:
    rows, columns = np.atleast_2d(numbers).shape
    return {"rows": rows, "cols": columns, "data": flat(numbers)}


def yaml(fields: dict[str, Any], indent: str = "") -> str:
    return "".join(
        f"{indent}{key}:\n{yaml(value, indent + '  ')}"
        if isinstance(value, dict)
        else f"{indent}{key}: {value}\n"
        for key, value in fields.items()
    )


def storage(ending: str, **fields: Any) -> str:
    """What OpenCV itself writes."""
    file = cv2.FileStorage(ending, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    file.writeComment("a comment")
    for key, value in fields.items():
        file.write(key, value)
    return file.releaseAndGetString()


def opencv(ending: str = ".yml") -> Files:
    lenses = {"M1": MATRICES[0], "D1": FIVE_TERMS[0], "M2": MATRICES[1], "D2": FIVE_TERMS[1]}
    rig = {"R": ROTATION, "T": TRANSLATION[:, None], "P1": PROJECTIONS[0], "P2": PROJECTIONS[1]}
    return {
        "extrinsics": storage(ending, **rig),
        "intrinsics": storage(ending, image_width=SIZE[0], image_height=SIZE[1], **lenses),
    }


def opencv_with_a_file_for_each_camera() -> Files:
    files = {
        f"camera{i}": storage(".xml", cameraMatrix=MATRICES[i], distCoeffs=FIVE_TERMS[i])
        for i in range(2)
    }
    rig = storage(".yml", R=ROTATION_VECTOR[:, None], T=TRANSLATION[:, None])
    return {**files, "rig": f"{rig}imageSize: {SIZE}\n"}


def ros_yaml() -> Files:
    def camera(i: int) -> dict[str, Any]:
        return {
            "image_width": SIZE[0],
            "image_height": SIZE[1],
            "camera_matrix": matrix(MATRICES[i]),
            "distortion_model": "plumb_bob",
            "distortion_coefficients": matrix(FIVE_TERMS[i]),
            "rectification_matrix": matrix(RECTIFYING_ROTATIONS[i]),
            "projection_matrix": matrix(PROJECTIONS[i]),
        }

    return {"left": yaml(camera(0)), "right": yaml(camera(1))}


def ros_ini() -> Files:
    def section(key: str, numbers: Any) -> str:
        return f"{key}\n" + "".join(f"{spaced(row)}\n" for row in np.atleast_2d(numbers)) + "\n"

    def camera(i: int) -> str:
        return (
            f"# oST version 5.0 parameters\n\n[image]\n\nwidth\n{SIZE[0]}\n\nheight\n{SIZE[1]}\n\n"
            f"[narrow_stereo/{i}]\n\n"
            + section("camera matrix", MATRICES[i])
            + section("distortion", FIVE_TERMS[i])
            + section("rectification", RECTIFYING_ROTATIONS[i])
            + section("projection", PROJECTIONS[i])
        )

    return {"ost": camera(0) + camera(1)}


def kalibr_camera(i: int, **more: Any) -> dict[str, Any]:
    return {
        "camera_model": "pinhole",
        "intrinsics": INTRINSICS[i],
        "distortion_model": "radtan",
        "distortion_coeffs": DISTORTIONS[i],
        "resolution": SIZE,
        **more,
    }


def kalibr() -> Files:
    right = kalibr_camera(1, T_cn_cnm1=RIGHT_FROM_LEFT.tolist())
    return {"camchain": yaml({"cam0": kalibr_camera(0), "cam1": right})}


def openvins() -> Files:
    cameras = {f"cam{i}": kalibr_camera(i, T_imu_cam=IN_BODY[i].tolist()) for i in range(2)}
    return {"chain": "%YAML:1.0\n" + yaml(cameras)}


def euroc() -> Files:
    return {f"sensor{i}": yaml(kalibr_camera(i, T_BS=matrix(IN_BODY[i]))) for i in range(2)}


def named_intrinsics(i: int) -> dict[str, float]:
    return dict(zip(["fx", "fy", "cx", "cy"], INTRINSICS[i], strict=True))


def named_distortion(i: int) -> dict[str, float]:
    return dict(zip(["k1", "k2", "p1", "p2"], DISTORTIONS[i], strict=True))


def orb_slam() -> Files:
    fields: dict[str, Any] = {"Camera.type": '"PinHole"', "Camera.width": 640, "Camera.height": 480}
    for i in range(2):
        for key, value in (named_intrinsics(i) | named_distortion(i)).items():
            fields[f"Camera{i + 1}.{key}"] = value
    fields["Stereo.T_c1_c2"] = matrix(np.linalg.inv(RIGHT_FROM_LEFT))
    return {"settings": "%YAML:1.0\n" + yaml(fields)}


def older_orb_slam() -> Files:
    fields: dict[str, Any] = {"Camera.fx": 435.2, "Camera.bf": 47.9}
    for i, side in enumerate(["LEFT", "RIGHT"]):
        fields[f"{side}.width"], fields[f"{side}.height"] = SIZE
        fields[f"{side}.K"] = matrix(MATRICES[i])
        fields[f"{side}.D"] = matrix(FIVE_TERMS[i])
        fields[f"{side}.R"] = matrix(RECTIFYING_ROTATIONS[i])
        fields[f"{side}.P"] = matrix(PROJECTIONS[i])
    return {"settings": yaml(fields).replace("data: [", "data:[") + "Viewer.PointSize:2\n"}


def vins() -> Files:
    def camera(i: int) -> dict[str, Any]:
        return {
            "model_type": "PINHOLE",
            "image_width": SIZE[0],
            "image_height": SIZE[1],
            "distortion_parameters": named_distortion(i),
            "projection_parameters": named_intrinsics(i),
        }

    config = {f"body_T_cam{i}": matrix(IN_BODY[i]) for i in range(2)}
    return {"config": yaml(config), "cam0": yaml(camera(0)), "cam1": yaml(camera(1))}


def kitti_raw(camera_count: int = 2) -> Files:
    fields = {"calib_time": "01-Jan-2020 12:00:00"}
    for number in range(camera_count):
        i = number % 2
        fields[f"S_0{number}"] = spaced(SIZE)
        fields[f"K_0{number}"] = spaced(MATRICES[i])
        fields[f"D_0{number}"] = spaced(FIVE_TERMS[i])
        fields[f"R_0{number}"] = spaced(ROTATION if i else np.eye(3))
        fields[f"T_0{number}"] = spaced(TRANSLATION if i else np.zeros(3))
        fields[f"S_rect_0{number}"] = "600 400"
        fields[f"P_rect_0{number}"] = spaced(PROJECTIONS[i])
    return {"calib_cam_to_cam": yaml(fields)}


def kitti_odometry() -> Files:
    return {"calib": yaml({f"P{i}": spaced(PROJECTIONS[i]) for i in range(2)})}


def basalt() -> Files:
    def placed(i: int) -> dict[str, float]:
        vector = cv2.Rodrigues(IN_BODY[i][:3, :3])[0].ravel()
        half = np.linalg.norm(vector) / 2
        numbers = flat([*IN_BODY[i][:3, 3], *(vector * np.sin(half) / (2 * half)), np.cos(half)])
        return dict(zip(["px", "py", "pz", "qx", "qy", "qz", "qw"], numbers, strict=True))

    def lens(i: int) -> dict[str, Any]:
        rest = dict.fromkeys(["k3", "k4", "k5", "k6"], 0)
        values = named_intrinsics(i) | named_distortion(i) | rest
        return {"camera_type": "pinhole-radtan8", "intrinsics": values}

    content = {
        "T_imu_cam": [placed(0), placed(1)],
        "intrinsics": [lens(0), lens(1)],
        "resolution": [SIZE, SIZE],
    }
    return {"calib": json.dumps({"value0": content}, indent=4)}


# Each form's family and files.
FORMS: dict[str, tuple[str, Files]] = {
    "opencv-yaml": ("OpenCV", opencv(".yml")),
    "opencv-xml": ("OpenCV", opencv(".xml")),
    "opencv-json": ("OpenCV", opencv(".json")),
    "opencv-apart": ("OpenCV", opencv_with_a_file_for_each_camera()),
    "ros-yaml": ("ROS", ros_yaml()),
    "ros-ini": ("ROS", ros_ini()),
    "kalibr": ("Kalibr", kalibr()),
    "openvins": ("Kalibr", openvins()),
    "euroc": ("EuRoC", euroc()),
    "orb-slam": ("ORB-SLAM3", orb_slam()),
    "older-orb-slam": ("ORB-SLAM3", older_orb_slam()),
    "vins": ("VINS", vins()),
    "kitti": ("KITTI", kitti_raw()),
    "basalt": ("Basalt", basalt()),
}
