"""What `score`, `compare` and `report` share: their flags, and the scoring of their input."""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from rouge_fast._output.tables import shortener
from rouge_fast._scoring.results import Score
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli import _options
from rouge_fast.cli._argument_types import level, whole_number
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import option_paths, scorer_keywords
from rouge_fast.cli._parser import Parser
from rouge_fast.dialects._registry import OWN, names
from rouge_fast.evaluation._baselines import checked_baselines
from rouge_fast.evaluation._files import score_files
from rouge_fast.evaluation._resampling import DEFAULT_LEVEL, METHODS, Resampling
from rouge_fast.evaluation._scoring import Evaluation
from rouge_fast.evaluation._text_checks import TextChecks
from rouge_fast.io._pairs import PairReader

_SYSTEM_FLAGS = {
    "--name NAME...": "a system's name in the table; give one for each, in order",
    "--system-field FIELD": "in one long table, it names each row's system",
    "--baseline LIST": "add rows: lead-3 (any number), oracle and human; these need no system",
    "--source PATH": "the source documents, for lead and oracle",
    "--source-field NAME": "the field that holds the source documents",
}


def add_evaluation_options(parser: Parser, *, tests: bool) -> None:
    """Add the flags for input, scoring and statistics. With `tests`, there are several systems."""
    add_input_arguments(parser)
    _options.add_scorer_options(parser)
    flags = {"--dialect NAME": f"score as another package does: {', '.join(names()[1:])}"}
    parser.add_flags("other scorers' rules", flags | _options.flags_for(_options.DIALECT_FLAGS))
    what = "the level of intervals and tests" if tests else "add bootstrap intervals at this level"
    flags = {
        "--measure NAME": "what tables, tests and gates show: fmeasure (default), precision or"
        " recall",
        "--group-by FIELD": "also show the items by this field, such as language",
        "--confidence LEVEL": f"{what} (default: {DEFAULT_LEVEL})",
        "--resamples N": "how many to draw (default: 1,000, and 10,000 for a test); for rouge155 it"
        " also moves the script's mean",
        "--seed N": "the seed of the resampling (default: 0)",
    }
    if tests:
        flags["--method NAME"] = "the paired test: permutation (default) or bootstrap"
    parser.add_flags(
        "statistics",
        flags,
        measure={"choices": Score._fields, "default": "fmeasure"},
        confidence={"type": level, "nargs": "?", "const": DEFAULT_LEVEL},
        resamples={"type": whole_number(1, 10**8)},
        seed={"type": whole_number(0, 2**64 - 1), "default": 0},
        method={"choices": METHODS},
    )
    if tests:
        parser.add_flags("systems", _SYSTEM_FLAGS)
    parser.set_defaults(dialect=OWN, method=METHODS[0], name=[], baseline=[])
    parser.set_defaults(source=None, source_field=None)


def parse_arguments(parser: Parser, argv: Sequence[str]) -> argparse.Namespace:
    """Parse so that in `--confidence pairs.jsonl` the file is not taken for the level."""
    words = list(argv)
    for i, word in enumerate(words[:-1]):
        if word == "--confidence" and not re.fullmatch(r"-?[\d.]+(e-?\d+)?%?", words[i + 1]):
            words[i] = f"--confidence={DEFAULT_LEVEL}"
    return parser.parse_intermixed_args(words)


def resampling_of(arguments: argparse.Namespace) -> Resampling:
    confidence = arguments.confidence or DEFAULT_LEVEL
    return Resampling(confidence, arguments.resamples, arguments.seed, arguments.method)


@contextmanager
def open_evaluation(
    arguments: argparse.Namespace, *, for_page: bool = False, **options: Any
) -> Iterator[tuple[Evaluation, PairReader]]:
    """Open the input, and give an evaluation of its systems. `options` are for `Evaluation`."""
    method = resampling_of(arguments).dialect(arguments.dialect, **scorer_keywords(arguments))
    has_sources = arguments.source is not None or arguments.source_field is not None
    baselines = checked_baselines(arguments.baseline, has_sources=has_sources)
    options |= {"measure": arguments.measure, "workers": arguments.workers, "baselines": baselines}
    options["checks"] = TextChecks(method, arguments.clean or ())
    resamples = bool(options.get("compares") or arguments.confidence)
    with open_pairs(arguments, keeps_prompts=resamples, needs_system=not baselines) as reader:
        systems = reader.systems
        if arguments.name and len(arguments.name) != len(systems):
            raise InputError(
                f"--name was given {counted(len(arguments.name), 'time')}, but the systems are"
                f" {', '.join(systems) or 'none'}; give each a name, in that order"
            )
        if for_page and arguments.system_field is None:
            systems = list(map(shortener(reader.paths), systems))
        yield Evaluation(method, arguments.name or systems, **options), reader


def score_input(evaluation: Evaluation, reader: PairReader, arguments: argparse.Namespace) -> None:
    """Score every system, and write --per-item if it was given."""
    if arguments.per_item is None:
        if arguments.keep_fields:
            raise InputError("--keep-fields is for the file of items; add --per-item FILE")
        return score_files(evaluation, reader, None)
    if not reader.systems:
        raise InputError("--per-item writes no rows for --baseline; give a system, or leave it out")
    from rouge_fast.cli._per_item import PerItem
    from rouge_fast.io._atomic import output_file

    items = PerItem(arguments.per_item, arguments.name or reader.systems, arguments.keep_fields)
    inputs = [*reader.paths, *option_paths(arguments)]
    with output_file(arguments.per_item, inputs=inputs, binary=True) as file:
        score_files(evaluation, reader, partial(items.write, file))
