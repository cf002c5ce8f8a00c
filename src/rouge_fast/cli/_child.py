"""Runs another program so that signals and its exit status pass through this one."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator

_FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGBREAK")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")


def become(command: list[str], environment: dict[str, str]) -> int:
    for name in "SIGPIPE", "SIGXFSZ":  # Python ignores these, and the command would inherit that
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    os.execvpe(command[0], command, environment)


def wait_for(command: list[str], environment: dict[str, str]) -> int:
    program = shutil.which(command[0]) or command[0]  # Windows finds scripts only this way
    child = subprocess.Popen([program, *command[1:]], env=environment, close_fds=False)
    with _forwarding_signals(child):
        return child.wait()


@contextlib.contextmanager
def _forwarding_signals(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    def forward(number: int, frame: object) -> None:
        # A key press has reached the whole process group, and a second Ctrl-C would cut short
        # the command's handling of the first.
        if signal.Signals(number).name not in _FROM_KEYBOARD or not _owns_keyboard():
            child.send_signal(number)

    numbers = [getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)]
    previous = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _owns_keyboard() -> bool:
    if sys.platform == "win32":
        return True
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def die_of(number: int) -> int:
    """End as the command did, so that a shell or a scheduler sees the signal."""
    with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    return 128 + number
