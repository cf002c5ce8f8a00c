"""The flags that choose how texts are scored."""

import argparse
import os
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from rouge_fast._scoring.options import Options
from rouge_fast._text.rules import STOP_LISTS
from rouge_fast.cli._argument_types import whole_number
from rouge_fast.cli._parser import Parser
from rouge_fast.io._files import TextFile
from rouge_fast.io._options import ReadOptions

_HINTS = Options.__annotations__.items()
_FLAGS = {name: hint.__metadata__[0] for name, hint in _HINTS if hasattr(hint, "__metadata__")}
DIALECT_FLAGS = {
    "eos": "TEXT for rouge155: after a space, it ends a sentence (default: .)",
    "exceptions": "TABLE for rouge155: the irregular forms to stem, full (default) or empty",
    "weight_factor": "NUMBER for py-rouge: ROUGE-W's weight, which changes its ROUGE-L too",
}
_ALL_FLAGS = _FLAGS | DIALECT_FLAGS
FOR_PAIRS = ("metrics", "multi_reference", "limit_words", "limit_bytes")
FOR_EVERY_DIALECT = ("clean", "max_tokens")


def add_scorer_options(parser: Parser, names: Iterable[str] = _FLAGS, *, but: Any = ()) -> None:
    """Add the flags for these options of a `Scorer`, except those in `but`, and --workers."""
    flags = flags_for(name for name in names if name not in but)
    flags["--workers N"] = "threads; -1 is one for each CPU (default: 1)"
    parser.add_flags("scoring", flags, workers={"type": _workers, "default": 1})


def flags_for(names: Iterable[str]) -> dict[str, str]:
    parts = ((name.replace("_", "-"), *_ALL_FLAGS[name].split(" ", 1)) for name in names)
    return {f"--{flag} {value}": what for flag, value, what in parts}


def scorer_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the options that were given, as the library takes them. Others keep their default."""
    values = {name: getattr(arguments, name, None) for name in _ALL_FLAGS}
    keywords = {name: value for name, value in values.items() if value is not None}
    if keywords.get("stemmer") == "none":
        keywords["stemmer"] = None
    if option_paths(arguments):
        options = ReadOptions(encoding=getattr(arguments, "encoding", None))
        with closing(TextFile(keywords["stopwords"], options)) as file:
            keywords["stopwords"] = [word for line in file.lines() for word in line.split()]
    return keywords


def option_paths(arguments: argparse.Namespace) -> list[str]:
    """List the files that these options read, which no output may replace."""
    path = getattr(arguments, "stopwords", None)
    return [] if path is None or (path in STOP_LISTS and not os.path.isfile(path)) else [path]


def _workers(text: str) -> int:
    if not (number := whole_number(-1, 4096)(text)):
        raise argparse.ArgumentTypeError("give 1 or more, or -1 for one for each CPU")
    return number
