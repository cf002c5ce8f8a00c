"""Run another program so that signals and its exit status pass through this one."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys

_FORWARDED = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGBREAK")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT", "SIGBREAK")


def replace_process(command: list[str], environment: dict[str, str]) -> int:
    for name in "SIGPIPE", "SIGXFSZ":  # Python ignores these, and the command would inherit that
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    os.execvpe(command[0], command, environment)


def wait_for(command: list[str], environment: dict[str, str]) -> int:
    program = shutil.which(command[0]) or command[0]  # Windows finds scripts only this way
    waiting: list[int] = []

    def queue_signal(number: int, frame: object) -> None:
        # The terminal has already sent Ctrl-C to the command. A second one would interrupt
        # the command's handling of the first.
        if signal.Signals(number).name not in _FROM_KEYBOARD or not _owns_keyboard():
            waiting.append(number)

    numbers = [getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)]
    previous = {number: signal.getsignal(number) for number in numbers}
    try:
        for number, handler in previous.items():
            if handler is not signal.SIG_IGN:  # the command must inherit an ignored signal
                signal.signal(number, queue_signal)
        child = subprocess.Popen([program, *command[1:]], env=environment, close_fds=False)
        for number in numbers:
            signal.signal(number, queue_signal)
        while True:
            while waiting:
                child.send_signal(waiting.pop(0))
            # A wait without a timeout would miss a signal that came just before it.
            with contextlib.suppress(subprocess.TimeoutExpired):
                return child.wait(0.05)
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


def exit_by_signal(number: int) -> int:
    """End by the signal that ended the command, so that a shell or a scheduler sees it."""
    with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    return 128 + number
