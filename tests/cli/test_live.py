"""Y4M from a pipe, and runs that go on for long."""

import os
import pty
import signal
import subprocess
from pathlib import Path
from typing import IO, Any

import pytest

from .command import Command, read_image, read_rows
from .recording import HEIGHT, WIDTH, Recording, texture
from .videos import y4m, y4m_frame, y4m_header

FEATURES = 20


class LiveRun:
    """`track -`, fed by the test. A run that hangs is ended by an alarm."""

    def __init__(self, cli: Command, *words: object, **options: Any) -> None:
        def prepare() -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell ignores it in background jobs
            signal.alarm(300)

        arguments = [cli.program, "track", "-", "--max-features", FEATURES, *words]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(
            [str(word) for word in arguments], preexec_fn=prepare, **(pipes | options)
        )
        assert self.process.stdin
        assert self.process.stdout
        self.input: IO[Any] = self.process.stdin
        self.output: IO[Any] = self.process.stdout

    def send(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def finish(self) -> int:
        self.process.communicate()
        return self.process.returncode

    def peak_kilobytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0])


def test_standard_input_gives_what_a_file_does(cli: Command, recording: Recording) -> None:
    Path("clip.y4m").write_bytes(y4m(map(read_image, recording.left)))
    cli.run("track", "clip.y4m", "--max-features", FEATURES, "-o", "file.csv")
    run = LiveRun(cli, "-o", "pipe.csv")
    run.send(Path("clip.y4m").read_bytes())
    assert run.finish() == 0
    assert Path("pipe.csv").read_text() == Path("file.csv").read_text()


def test_rows_flow_frame_by_frame(cli: Command) -> None:
    run = LiveRun(cli)
    run.send(y4m([texture()]))
    assert run.output.readline().startswith(b"frame,")
    for frame in range(3):
        rows = [run.output.readline() for _ in range(FEATURES)]
        assert {int(row.split(b",")[0]) for row in rows} == {frame}
        run.send(y4m_frame(texture()))
    assert run.finish() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("rest", [b"", y4m_frame(texture())[:1000]], ids=["idle", "mid-frame"])
def test_an_interrupt_finishes_the_file(cli: Command, number: signal.Signals, rest: bytes) -> None:
    # Nothing survives the blank frame, so its losses show that the run has come that far.
    run = LiveRun(cli, "-o", "tracks.csv", "--lost", "-")
    run.send(y4m([texture(), texture(), 0 * texture()]) + rest)
    while not run.output.readline().startswith(b"2,"):
        assert run.process.poll() is None
    run.process.send_signal(number)
    assert run.process.wait() == 0
    run.finish()
    assert [row["frame"] for row in read_rows("tracks.csv")] == ["0"] * FEATURES + ["1"] * FEATURES
    assert list(Path().iterdir()) == [Path("tracks.csv")]


def test_a_reader_that_hangs_up_ends_the_run(cli: Command) -> None:
    run = LiveRun(cli)
    run.output.close()
    run.send(y4m([texture()]))
    assert run.process.wait() == -signal.SIGPIPE
    run.finish()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "ended before any Y4M header"),
        ("P2 1 1 255 0\n", "not Y4M"),
        ("YUV4MPEG2 W64 H48\n", "no frames"),
        ("YUV4MPEG2 W64 H48\nFRAME\nabc", "frame 0 is cut short"),
    ],
)
def test_a_bad_stream(cli: Command, text: str, cause: str) -> None:
    message = cli.fail("track", "-", "-o", "tracks.csv", input=text)
    assert "standard input: " in message
    assert cause in message


def test_progress_shows_on_a_terminal(cli: Command, recording: Recording) -> None:
    screen, terminal = pty.openpty()
    words = [str(cli.program), "track", str(recording.folder), "-o", "tracks.csv"]
    subprocess.run(words, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"frame 1 of 4" in os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)


def test_memory_stays_flat(cli: Command) -> None:
    # Unrelated frames end most tracks at once, so anything kept for a row or a track adds up.
    frames = b"".join(y4m_frame(texture(seed=seed)) for seed in range(10))
    flags = ["--device", "cpu", "--threads", 1, "--max-steps", 1, "--max-features", 100]
    run = LiveRun(cli, *flags, "-o", "tracks.csv", "--lost", "lost.csv")
    run.send(y4m_header(WIDTH, HEIGHT))
    peaks = []
    for rounds in (10, 100):
        for _ in range(rounds):
            run.send(frames)
        peaks.append(run.peak_kilobytes())
    assert run.finish() == 0
    assert Path("lost.csv").stat().st_size > 2_000_000
    assert peaks[1] - peaks[0] < 500
