"""Makes Y4M streams, and compares runs on different inputs."""

from collections.abc import Iterable

import numpy as np

from .command import Command, read_rows


def y4m_header(width: int, height: int, parameters: str = "F20:1 Cmono") -> bytes:
    return f"YUV4MPEG2 W{width} H{height} {parameters}\n".encode()


def y4m_frame(luma: np.ndarray) -> bytes:
    return b"FRAME\n" + luma.astype(luma.dtype.newbyteorder("<")).tobytes()


def y4m(frames: Iterable[np.ndarray], parameters: str = "F20:1 Cmono") -> bytes:
    images = list(frames)
    height, width = images[0].shape
    return y4m_header(width, height, parameters) + b"".join(map(y4m_frame, images))


def tracks_of(cli: Command, *words: object) -> list[dict[str, str]]:
    """A run's rows without their timestamps, which depend on the kind of input."""
    cli.run("track", *words, "-o", "tracks.csv")
    rows = read_rows("tracks.csv")
    assert len(rows) > 100
    return [row | {"timestamp_ns": ""} for row in rows]


def timestamps_of(path: str = "tracks.csv") -> list[int]:
    return list({row["frame"]: int(row["timestamp_ns"]) for row in read_rows(path)}.values())
