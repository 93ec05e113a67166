"""Spreading shards of work over this machine's cores, or over a Ray cluster.

Shards have a fixed size and come back in order, so no result depends on how many workers there are.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from offjack.runtime.errors import whole_number

Shard = TypeVar("Shard")
Result = TypeVar("Result")

MAX_WORKERS = 1024


class Pool:
    """Threads on this machine. Our kernels and torch release the GIL, and nothing needs to be pickled."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)

    def map(self, work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
        """Like the built-in `map`. Only a few shards are in hand at a time, however many there are."""
        with one_torch_thread():
            if self.workers == 1:
                yield from map(work, shards)
                return
            executor = ThreadPoolExecutor(self.workers)
            try:
                started = (executor.submit(work, shard).result for shard in shards)
                yield from in_order(started, ahead=4 * self.workers)
            finally:
                executor.shutdown(cancel_futures=True)


def in_order(started: Iterable[Callable[[], Result]], ahead: int) -> Iterator[Result]:
    """Wait for each started job in turn, with at most `ahead` of them under way."""
    waiting: deque[Callable[[], Result]] = deque()
    for job in started:
        waiting.append(job)
        if len(waiting) >= ahead:
            yield waiting.popleft()()
    while waiting:
        yield waiting.popleft()()


def shards(total: int, size: int, start: int = 0) -> Iterator[range]:
    return (range(first, min(first + size, start + total)) for first in range(start, start + total, size))


def cores() -> int:
    count: Any = getattr(os, "sched_getaffinity", None)
    return len(count(0)) if count else os.cpu_count() or 1


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """Hold torch, if it is loaded, to one thread.

    Its sums then come in a fixed order. And with networks this small, its own threads gain little on an idle
    machine, and are many times slower on a busy one.
    """
    torch: Any = sys.modules.get("torch")
    if torch is None:
        yield
        return
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
