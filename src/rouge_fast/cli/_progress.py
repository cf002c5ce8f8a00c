"""A progress bar on standard error, for long work on a terminal."""

import sys
import time
from typing import Any

from rouge_fast._utils.progress import Silent

_DELAY_SECONDS = 0.5  # Shorter work is not worth the time that importing rich takes.


class Progress(Silent):
    """Show a bar once the work has lasted a while, and erase it at the end."""

    def __init__(self, description: str, unit: str = "pairs") -> None:
        super().__init__(description, unit)
        self._due = time.monotonic() + _DELAY_SECONDS
        self._state: dict[str, Any] = {"total": None, "done": ""}
        self._bar: Any = None
        self._timer: Any = None

    def __enter__(self) -> "Progress":
        if sys.stderr is not None and sys.stderr.isatty():
            import threading

            self._lock = threading.Lock()
            # The timer shows the bar for work that is one long step and makes no update.
            self._timer = threading.Timer(2 * _DELAY_SECONDS, self._show)
            self._timer.start()
        return self

    def __exit__(self, *details: object) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer.join()
        if self._bar is not None:
            self._bar.stop()

    def update(self, done: int, fraction: float | None) -> None:
        if self._timer is None:
            return
        total = None if fraction is None else 1
        self._state = {"total": total, "completed": fraction, "done": f"{done:,} {self.unit}"}
        if time.monotonic() >= self._due:
            self._show()

    def _show(self) -> None:
        with self._lock:
            if self._bar is None:
                self._start()
            self._bar.update(self._bar.task_ids[0], **self._state)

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
