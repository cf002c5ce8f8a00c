"""The `rouge-fast` command: finds the subcommand, and turns what goes wrong into one message."""

import errno
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from rouge_fast import RougeWarning, __version__
from rouge_fast._utils.errors import IN_COMMAND, InputError
from rouge_fast.cli._streams import OUTPUT_IS_CLOSED, discard_unwritten, tell

__all__ = ["main"]

# Each is a module of this package with a `main(argv) -> int`, imported only when it is called.
_COMMANDS = {
    "score": "score predictions against references",
    "compare": "test whether systems really differ",
    "report": "write an HTML page that shows where the scores come from",
    "dialects": "score the same texts under the rules of other ROUGE scorers",
    "dedup": "drop texts that nearly repeat earlier ones",
    "nearest": "find the best matches of each text in a corpus",
    "contamination": "find test items that have leaked into training data",
    "run": "run a program with its ROUGE packages replaced by rouge-fast",
    "switch": "turn that replacement on or off for this whole environment",
    "rouge155": "stand in for ROUGE-1.5.5.pl, with its arguments and output",
}

_HELP = """\
usage: rouge-fast COMMAND [options]

Exact, fast ROUGE.

commands:
{commands}

examples:
  rouge-fast score -p predictions.txt -r references.txt
  rouge-fast score pairs.jsonl --stemmer porter --confidence
  rouge-fast compare -r references.txt -p baseline.txt -p system.txt

'rouge-fast COMMAND --help' lists a command's options; 'rouge-fast --version' gives the version."""

_OUTPUT_FLAGS = ("-o", "--output", "--per-item", "--dropped", "--matches")
# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command.

    Parameters
    ----------
    argv
        The arguments after ``rouge-fast``. By default, those of the process.

    Returns
    -------
    int
        The exit status.

    Examples
    --------
    >>> main(["--version"])
    rouge-fast ...
    0
    """
    arguments = list(sys.argv[1:] if argv is None else argv)
    if sys.stderr is None:  # It is closed, and `print` would then write messages to the result.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if sys.stdout is None:
        if arguments[:1] != ["run"]:
            return _fail(OUTPUT_IS_CLOSED)
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    naming = IN_COMMAND.set(True)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", RougeWarning)
            tell_once = cache(tell)
            warnings.showwarning = lambda message, *_: tell_once(f"rouge-fast: warning: {message}")
            try:
                return _dispatch(arguments)
            finally:
                sys.stdout.flush()  # A closed pipe or a full disk must raise here.
    except (InputError, ImportError) as error:  # The second names a package to install.
        return _fail(str(error))
    except OSError as error:
        if _is_closed_pipe(error):
            discard_unwritten(sys.stdout)
            return _PIPE_CLOSED
        if error.filename is not None:
            return _fail(f"{error.filename or 'an empty file name'}: {error.strerror}")
        discard_unwritten(sys.stdout)
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _fail(str(error.strerror or error))
        # Every other file that a command writes puts its name in the error.
        others = " or a temporary file" * (arguments[0] != "score")
        return _fail(f"standard output{others}: {error.strerror}")
    except MemoryError:
        return _fail("out of memory", status=1)
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        IN_COMMAND.reset(naming)


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else None
    if name in _COMMANDS:
        if name != "run":  # Its arguments are those of another program.
            _refuse_pattern_as_output(arguments)
        status: int = import_module(f"{__name__}.{name}").main(arguments[1:])
        return status
    if name == "help" and len(arguments) > 1:
        return _dispatch([arguments[1], "--help"])
    if name in ("-V", "--version"):
        print(f"rouge-fast {__version__}")
        return 0
    if name in (None, "help", "-h", "--help"):
        commands = "\n".join(f"  {command:<15}{what}" for command, what in _COMMANDS.items())
        print(_HELP.format(commands=commands), file=sys.stdout if name else sys.stderr)
        return 0 if name else 2
    raise InputError(f"unknown command {name!r}; start with one of {', '.join(_COMMANDS)}")


def _refuse_pattern_as_output(arguments: list[str]) -> None:
    """The shell turns `-o *.jsonl` into an output that is really the first of the inputs."""
    words = [part for word in arguments for part in _flag_and_value(word) if part != "--"]
    for flag, output, following in zip(words, words[1:], words[2:], strict=False):
        if flag in _OUTPUT_FLAGS and os.path.isfile(output) and os.path.exists(following):
            paths = map(os.path.abspath, (output, following))
            if len({(os.path.dirname(path), os.path.splitext(path)[1]) for path in paths}) == 1:
                raise InputError(
                    f"{flag} would replace {output}, which looks like one of the inputs that follow"
                    f" it; put {flag} and the output's name after the inputs"
                )


def _flag_and_value(word: str) -> list[str]:
    if word.startswith("-o") and word != "-o":
        return ["-o", word[2:].removeprefix("=")]
    return word.split("=", 1) if word.startswith("--") else [word]


def _fail(message: str, status: int = 2) -> int:
    tell(f"rouge-fast: error: {message}")
    return status


def _is_closed_pipe(error: OSError) -> bool:
    # Windows reports a write to a closed pipe as an invalid argument.
    is_invalid_write = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid_write)
