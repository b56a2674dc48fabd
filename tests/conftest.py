"""Fixtures for every Python test. The environment variables are those in support/test.h."""

import ctypes
import os
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--build-dir", type=Path, default=CHECKOUT / "build", help="the build to be tested"
    )


@pytest.fixture(scope="session")
def build_dir(pytestconfig: pytest.Config) -> Path:
    return Path(pytestconfig.getoption("--build-dir")).resolve()


@pytest.fixture(scope="session")
def perframe(build_dir: Path) -> Path:
    """The command."""
    command = build_dir / "perframe"
    if not command.is_file():
        pytest.fail(f"{command} is missing: run make, or pass --build-dir")
    return command


@pytest.fixture(scope="session")
def data_dir() -> Path:
    """The folder of real data, which holds vision/. Skips the test when it is absent."""
    folder = Path(os.environ.get("PERFRAME_DATA") or CHECKOUT.parent / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real data in {folder}; set PERFRAME_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def gpu() -> None:
    """Skips the test where there is no NVIDIA driver. Tests marked `gpu` get it unasked."""
    try:
        ready = ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        ready = False
    if not ready:
        give_up = pytest.fail if os.environ.get("PERFRAME_REQUIRE_GPU") == "1" else pytest.skip
        give_up("no GPU")


@pytest.fixture(autouse=True)
def _gpu_if_marked(request: pytest.FixtureRequest) -> None:
    if request.node.get_closest_marker("gpu"):
        request.getfixturevalue("gpu")
