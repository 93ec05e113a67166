"""A run's curves, for TensorBoard.

Its own writer works in a thread, where a full disk would bring a traceback and not our one line.
"""

import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class Curves:
    """Whatever an earlier start of the run drew from `first_step` on is wiped."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"
        self._waiting = io.BytesIO()
        self._note(file_version="brain.Event:2")
        self._note(step=first_step, session_log=SessionLog(status=SessionLog.START))

    def add(self, step: int, figures: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items()]
        self._note(step=step, summary=Summary(value=values))

    def save(self) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with self._path.open("ab") as file:
            file.write(self._waiting.getvalue())
        self._waiting = io.BytesIO()

    def _note(self, **content: Any) -> None:
        RecordWriter(self._waiting).write(Event(wall_time=time.time(), **content).SerializeToString())
