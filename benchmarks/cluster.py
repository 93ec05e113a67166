"""What Ray costs: `offjack compare` on two local cores, then on a cluster of two nodes with one core each.

Each time is that of the whole command, with its start-up. The cluster is the tests' own, on loopback.
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from loopback import HEAD, Loopback, loopback_only

JOBS = {"euchre expert basic --play own": 512, "pitch ladder ladder4": 1_000_000}  # and the deals of a trial run


def timed(network: Loopback, job: str, deals: int, *options: str) -> tuple[float, str]:
    start = time.perf_counter()
    finished = network.run(
        sys.executable, "-m", "offjack.app.main", "compare", *job.split(), f"--deals={deals}", *options
    )
    if finished.returncode:
        sys.exit(finished.stderr)
    return time.perf_counter() - start, finished.stdout


def deals_for(network: Loopback, job: str, seconds: float) -> int:
    """About how many deals two local cores play in this time."""
    timed(network, job, 1)  # compiles, if need be
    start_up, trial = timed(network, job, 1)[0], timed(network, job, JOBS[job], "--workers=2")[0]
    return max(int(JOBS[job] * seconds / max(trial - start_up, 0.1)), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=65, help="about how long each job is to take locally")
    seconds = parser.parse_args().seconds
    with loopback_only() as network:
        sizes = {job: deals_for(network, job, seconds) for job in JOBS}
        local = {job: timed(network, job, deals, "--workers=2") for job, deals in sizes.items()}
        network.start_head()
        network.start_worker()
        for job, deals in sizes.items():
            (here, expected), (there, printed) = local[job], timed(network, job, deals, f"--ray={HEAD}")
            if printed != expected:
                sys.exit(f"{job}: the cluster printed\n{printed}instead of\n{expected}")
            print(f"{job} --deals {deals}: local {here:.1f} s, Ray {there:.1f} s, overhead {there / here - 1:+.1%}")


if __name__ == "__main__":
    main()
