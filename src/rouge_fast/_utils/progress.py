"""A progress bar on standard error, for the command's long work on a terminal."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from rouge_fast._utils.errors import IN_COMMAND

_Item = TypeVar("_Item")
_DELAY_SECONDS = 0.5  # Shorter work is not worth the time that importing rich takes.


class Progress:
    """A context manager for one stage of work. Its bar comes after a while, and goes at the end."""

    _bar: Any = None
    _timer: Any = None

    def __init__(self, description: str, unit: str = "pairs") -> None:
        self.description, self.unit = description, unit

    def over(self, items: Sequence[_Item]) -> Iterator[_Item]:
        """Make a loop over the items the whole stage."""
        with self:
            for done, item in enumerate(items, 1):
                yield item
                self.update(done, done / len(items))

    def __enter__(self) -> "Progress":
        if IN_COMMAND.get() and sys.stderr is not None and sys.stderr.isatty():
            import threading

            self._due, self._lock = time.monotonic() + _DELAY_SECONDS, threading.Lock()
            # The timer shows the bar for work that is one long step and makes no update.
            self._timer = threading.Timer(2 * _DELAY_SECONDS, self.update, (0, None))
            self._timer.start()
        return self

    def __exit__(self, *details: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
        if self._bar is not None:
            self._bar.stop()

    def update(self, done: int, fraction: float | None) -> None:
        """Report that `done` units are finished. `fraction` is their share of all, if known."""
        if self._timer is not None and time.monotonic() >= self._due:
            with self._lock:
                if self._bar is None:
                    self._start()
                total, count = None if fraction is None else 1, f"{done:,} {self.unit}" * (done > 0)
                self._bar.update(0, total=total, completed=fraction, done=count)

    def _start(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[done]}"),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._bar.add_task(self.description, total=None, done="")
        self._bar.start()
