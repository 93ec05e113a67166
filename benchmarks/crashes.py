"""Kill training and a study at random moments, and fill the disk under them. Each must end as an unbroken run does.

    python benchmarks/crashes.py KILLS [SMALL_DISK]

SMALL_DISK is an empty file system of at most 64 MB, such as `mount -t tmpfs -o size=16m none DIR` makes.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

SMALL = 64 * 2**20
TRAINING = "updates=150 deals=32 hidden=16 critic_hidden=16 teacher=basic look_ahead=0.5 save_every=3 monitor_deals=50"
JOBS = {
    "training": ["train", "euchre", "play", "--resume", *(f"--set={pair}" for pair in TRAINING.split())],
    "study": ["study", "pitch", "published", "--full", "--scale", "0.004"],
}
ENDLESS = (
    "compare pitch net ladder --play own --deals 9999999 --workers 1",
    "compare pitch best net --play own --workers 2",
    "train euchre play --out run",
)


def start(job: list[str], folder: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-m", "offjack.app.main", *job, "--out", str(folder), "--workers", "1"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def saved(folder: Path) -> dict[str, bytes]:
    """A job's own files. Its curves hold clock times, and are left out."""
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def touched(folder: Path) -> int:
    """When a job last took the folder's lock, or made a file."""
    with suppress(FileNotFoundError):
        return max(path.stat().st_mtime_ns for path in (folder, folder / ".lock"))
    return 0


def finish(job: list[str], folder: Path) -> dict[str, bytes]:
    with start(job, folder) as process:
        complaint = process.communicate()[1]
    assert process.returncode == 0, complaint
    return saved(folder)


def interrupt(job: list[str], folder: Path, seconds: float, mishap: Callable[[subprocess.Popen], None]) -> str | None:
    """Let a job work for so long, and then have a mishap. Returns its complaint, or None if it ended first."""
    before, kept = touched(folder), saved(folder).keys()
    with start(job, folder) as process:
        while touched(folder) == before and process.poll() is None:
            time.sleep(0.01)
        time.sleep(seconds)
        mishap(process)
        complaint = process.communicate(timeout=60)[1]
    assert kept <= saved(folder).keys(), "a saved file was lost"
    return complaint if process.returncode else None


def fill(disk: Path, process: subprocess.Popen) -> None:
    """Take all the space, and whatever the job frees, until it stops."""
    with (disk / "filler").open("wb", buffering=0) as filler:
        deadline = time.monotonic() + 60
        while process.poll() is None and time.monotonic() < deadline:
            try:
                filler.write(bytes(4096))
            except OSError:
                time.sleep(0.005)


def check(name: str, job: list[str], kills: int, disk: Path | None) -> None:
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        whole = finish(job, Path(scratch, "whole"))
        times = [path.stat().st_mtime for path in Path(scratch, "whole").iterdir()]
        seconds, killed, runs = max(times) - min(times), 0, 0
        while killed < kills:
            folder, runs = Path(scratch, str(runs)), runs + 1
            while killed < kills and interrupt(job, folder, rng.uniform(0, seconds / 6), subprocess.Popen.kill) == "":
                killed += 1
            assert finish(job, folder) == whole
    print(f"{name}: {killed} kills in {runs} runs, and each ended in the same {len(whole)} files", flush=True)
    if disk:
        complaints = []
        for share in (0.0, 0.05, 0.1):
            complaints.append(interrupt(job, disk / name, share * seconds, partial(fill, disk)))
            (disk / "filler").unlink()
        stops = [complaint for complaint in complaints if complaint is not None]
        assert stops, "the job ended before the disk was full"
        assert all("No space left" in stop and stop.count("\n") == 1 for stop in stops), stops
        assert finish(job, disk / name) == whole
        shutil.rmtree(disk / name)
        print(
            f"{name}: {len(stops)} full disks were each named in one line, and it ended in the same files", flush=True
        )


def time_ctrl_c(command: str) -> None:
    """At several moments of a command: while it imports, compiles with no cache, and works."""
    waits = []
    for moment, cold in product((0.5, 2, 4, 7), (False, True)):
        with tempfile.TemporaryDirectory() as folder:
            words = [sys.executable, "-m", "offjack.app.main", *command.split()]
            settings = os.environ | ({"NUMBA_CACHE_DIR": folder} if cold else {})
            with subprocess.Popen(words, cwd=folder, env=settings, stderr=subprocess.PIPE, text=True) as process:
                time.sleep(moment)
                process.send_signal(signal.SIGINT)
                sent, complaint = time.perf_counter(), process.communicate()[1]
            assert process.returncode == 130 and "Traceback" not in complaint, complaint
            waits.append(time.perf_counter() - sent)
    print(f"{command}: Ctrl-C took at most {max(waits):.2f} s", flush=True)


if __name__ == "__main__":
    small_disk = Path(sys.argv[2]) if len(sys.argv) > 2 else None
    if small_disk and (shutil.disk_usage(small_disk).total > SMALL or any(small_disk.iterdir())):
        sys.exit(f"{small_disk} would be filled up: name an empty file system of at most 64 MB")
    for title, words in JOBS.items():
        check(title, words, int(sys.argv[1]), small_disk)
    for command in ENDLESS:
        time_ctrl_c(command)
