"""A small EuRoC dataset with known truth: a textured wall that slides past an ideal rig."""

from pathlib import Path

import cv2
import numpy as np

WIDTH, HEIGHT = 200, 150
FOCAL_LENGTH = 160.0
BASELINE = 0.1
DISPARITY = 8
DEPTH = FOCAL_LENGTH * BASELINE / DISPARITY
STEP = 3  # pixels to the left in each frame
TIMESTAMPS = [1403636579763555584 + 50_000_001 * frame for frame in range(4)]


def texture(width: int = WIDTH, height: int = HEIGHT, seed: int = 0) -> np.ndarray:
    noise = np.random.default_rng(seed).normal(size=(height, width))
    fine, coarse = (cv2.GaussianBlur(noise, (0, 0), sigma) for sigma in (1.5, 6))
    return np.clip(128 + 30 * (fine / fine.std() + coarse / coarse.std()), 0, 255).astype(np.uint8)


def sensor_yaml(x: float = 0, k1: float = 0, size: tuple[int, int] = (WIDTH, HEIGHT)) -> str:
    width, height = size
    return f"""sensor_type: camera
T_BS:
  cols: 4
  rows: 4
  data: [1, 0, 0, {x}, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
resolution: [{width}, {height}]
camera_model: pinhole
intrinsics: [{FOCAL_LENGTH}, {FOCAL_LENGTH}, {(width - 1) / 2}, {(height - 1) / 2}]
distortion_model: radial-tangential
distortion_coefficients: [{k1}, 0, 0, 0]
"""


class Recording:
    def __init__(self, folder: Path, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self.folder = folder
        cameras = [folder / "mav0" / name for name in ("cam0", "cam1")]
        self.calibrations = [camera / "sensor.yaml" for camera in cameras]
        self.left, self.right = (
            [camera / "data" / f"{time}.png" for time in TIMESTAMPS] for camera in cameras
        )

        width, height = size
        wall = texture(width + DISPARITY + STEP * len(TIMESTAMPS), height)
        listing = "".join(f"{time},{time}.png\n" for time in TIMESTAMPS)
        for index, camera in enumerate(cameras):
            (camera / "data").mkdir(parents=True)
            (camera / "data.csv").write_text("#timestamp [ns],filename\n" + listing)
            self.calibrations[index].write_text(sensor_yaml(x=index * BASELINE, size=size))
            for frame, path in enumerate((self.left, self.right)[index]):
                start = STEP * frame + DISPARITY * index
                cv2.imwrite(str(path), wall[:, start : start + width])
