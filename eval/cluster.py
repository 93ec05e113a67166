"""The pool's shards, on a Ray cluster."""

import logging
import os
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from offjack.envs.errors import InputError, needs_extra, quote
from offjack.eval.pool import Pool, Result, Shard, in_order, torch_threads

PATIENCE = 20  # seconds


class Cluster(Pool):
    """Every node needs offjack installed. A shard lost with its worker is run again, with the same result."""

    def __init__(self, address: str) -> None:
        super().__init__()
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        with needs_extra("ray", "--ray"):
            import ray
        if not ray.is_initialized():
            _connect(ray, address)
        self._task = ray.remote(num_cpus=1, max_retries=10)(_run)

    def map(self, work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        ray = sys.modules["ray"]
        job = ray.put(work)
        started = (partial(ray.get, self._task.remote(job, shard)) for shard in shards)
        for result in in_order(started, ahead=8 * max(int(ray.cluster_resources().get("CPU", 1)), 1)):
            if isinstance(result, InputError):
                raise result
            yield result


def _run(work: Callable[[Shard], Result], shard: Shard) -> Result | InputError:
    """Our own errors come back as values, so that Ray does not bury their one line in its traceback."""
    try:
        with torch_threads(1):
            return work(shard)
    except InputError as error:
        return error


def _connect(ray: Any, address: str) -> None:
    """Ray by itself would retry a dead address for many minutes."""
    mend = "check the address, and that `ray start --head` has been run there"
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        if address != "auto":
            if not (place.hostname and place.port):
                raise InputError(f"{quote(address)} is not a Ray address: write HOST:PORT, or auto")
            socket.create_connection((place.hostname, place.port), timeout=5).close()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"no Ray cluster answers at {quote(address)} ({error}): {mend}") from None

    outcome: list[object] = []

    def join() -> None:
        try:
            outcome.append(ray.init(address, logging_level=logging.ERROR, log_to_driver=False))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=join, daemon=True)
    thread.start()
    thread.join(PATIENCE)
    if not outcome or isinstance(outcome[0], Exception):
        cause = str(outcome[0]).partition("\n")[0] if outcome else f"no reply in {PATIENCE} seconds"
        raise InputError(f"cannot join a Ray cluster at {quote(address)} ({cause}): {mend}")
