"""`rouge-fast run`: runs a command whose Python processes get the drop-ins."""

import argparse
import os
import sys
import tempfile
import textwrap
from collections.abc import Sequence

from rouge_fast import compat
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli import _child
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import show
from rouge_fast.cli._streams import tell
from rouge_fast.compat import _environment
from rouge_fast.compat._switch import TOKENIZERS, checked_names, verify
from rouge_fast.compat._switch.packages import PACKAGES

_EXAMPLES = """\
  rouge-fast run -- python evaluate.py
  rouge-fast run --verify -- lm_eval --model hf --tasks truthfulqa_gen
  rouge-fast run --status"""

_DEFAULT_EVERY = 100
_DIFFERENCES_SHOWN = 3
# A shell gives these statuses for a command that it cannot start, or cannot find.
_NOT_EXECUTABLE = 126
_NOT_FOUND = 127


def _parser() -> Parser:
    what = f"Run a command in which rouge-fast does the work of {', '.join(PACKAGES)}."
    description = textwrap.fill(f"{what} The exit status is the command's.")
    parser = Parser("run", description=description, examples=_EXAMPLES)
    parser.usage = "%(prog)s [options] -- COMMAND ..."
    flags = {
        "--verify": "repeat a sample of the calls on the installed originals; exit with 1 if any"
        " differs, or if none could be checked",
        "--every N": "with --verify, check every Nth call after each process's first"
        f" {verify.FIRST_CALLS} (default: {_DEFAULT_EVERY})",
        "--status": "say what each import would give, and exit",
        "command COMMAND": argparse.SUPPRESS,
    }
    parser.add_flags("", flags, every={"type": int}, command={"nargs": argparse.REMAINDER})
    add_switch_options(parser)
    return parser


def add_switch_options(parser: Parser) -> None:
    flags = {
        "--only NAMES": "replace only these imports, separated by commas",
        "--force": "also replace forks and unknown versions, although their scores may differ",
        "--tokenizer NAME": "ascii (default), or unicode: rouge_score then reads every script",
    }
    parser.add_flags("", flags, tokenizer={"choices": TOKENIZERS, "default": "ascii"})


def chosen_names(options: argparse.Namespace) -> list[str]:
    given = None if options.only is None else [name.strip() for name in options.only.split(",")]
    try:
        return checked_names(given, options.tokenizer)
    except InputError as error:
        raise error._at(place="--only") from None


def main(argv: list[str]) -> int:
    """Run the subcommand. Where possible, the user's command replaces this process."""
    parser = _parser()
    options = parser.parse_args(argv)
    command = options.command[1:] if options.command[:1] == ["--"] else options.command
    names = chosen_names(options)
    if options.every is not None and (options.every < 1 or not options.verify):
        parser.error("--every takes a number of 1 or more, and needs --verify")
    if options.verify and options.tokenizer != "ascii":
        parser.error(
            "--verify cannot check --tokenizer unicode, because the original has no such tokenizer"
            " to compare with; verify a run without it"
        )
    if options.status:
        if command:
            parser.error("--status takes no command")
        compat.install(names, force=options.force, tokenizer=options.tokenizer)
        show(status_text())
        compat.uninstall()
        return 0
    if not command or not command[0]:
        parser.error("give the command to run, as in: rouge-fast run -- python evaluate.py")

    environment = dict(os.environ)
    spelled = _environment.spell_options(names, options.force, options.tokenizer)
    _environment.add_switch(environment, spelled)
    sys.stdout.flush()  # What a sitecustomize has printed comes before the program's output.
    try:
        if options.verify:
            status = _verify(command, environment, options.every or _DEFAULT_EVERY)
        elif os.name == "posix":
            status = _child.replace_process(command, environment)
        else:
            status = _child.wait_for(command, environment)
    except OSError as error:
        tell(f"rouge-fast: error: cannot run {command[0]}: {error.strerror}")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
    return _child.exit_by_signal(-status) if status < 0 else status


def status_text() -> str:
    statuses = compat.status().items()
    return "\n".join(f"{name} -> {x.dropin or 'left alone'}: {x.reason}" for name, x in statuses)


def _verify(command: list[str], environment: dict[str, str], every: int) -> int:
    with tempfile.TemporaryDirectory(prefix="rouge-fast-", ignore_cleanup_errors=True) as folder:
        settings = {_environment.VERIFY_LOG: folder, _environment.EVERY: str(every)}
        status = _child.wait_for(command, environment | settings)
        entries = verify.read_log(folder)
    passed = _report(entries)
    return status or (0 if passed else 1)


def _report(entries: Sequence[verify.Entry]) -> bool:
    """Say what was checked, and return whether that is a pass."""
    equal, different, overflows, unchecked = (
        [entry for entry in entries if entry.outcome == outcome]
        for outcome in ("equal", "different", "overflow", "unchecked")
    )
    for entry in different[:_DIFFERENCES_SHOWN]:
        tell(f"rouge-fast: {entry.function} differs from the original:")
        for line in entry.detail.split("\n"):
            tell(line)
    for entry in sorted(set(unchecked)):
        reason = f"its original cannot run: {entry.detail}"
        tell(f"rouge-fast: {entry.function} was not checked, as {reason}")
    if not (equal or different or overflows):
        reason = "no replaced scorer with an installed original was called"
        tell(f"rouge-fast: checked 0 calls: {reason}")
        return False

    summary = f"checked {counted(len(equal) + len(different), 'call')}: {len(different):,} differed"
    if overflows:
        summary += f"; the original overflowed on {len(overflows):,} more"
    if seconds := sum(entry.dropin_seconds for entry in equal):
        speed_up = sum(entry.original_seconds for entry in equal) / seconds
        summary += f"; speed-up after the first call {speed_up:,.1f}x"
    tell(f"rouge-fast: {summary}")
    # A check of jieba or NLTK does not make up for a scorer that could not be checked.
    evidence = [x for x in equal if not (unchecked and x.function.startswith(("jieba.", "nltk.")))]
    return bool(evidence) and not different
