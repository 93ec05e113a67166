"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn


@contextmanager
def progress_bar(title: str, total: int, shown: bool, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount, note="")`. The bar is drawn only on a terminal, and wiped at the end."""
    console = Console(stderr=True)
    heading, remark = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[note]}"))
    columns = heading, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), remark
    console.quiet = not (shown and console.is_terminal)  # an older rich prints a blank line even when disabled
    with Progress(*columns, console=console, transient=True, disable=console.quiet, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total, completed=done, note="")
        yield lambda amount, note="": bar.update(task, advance=amount, note=note)
