"""What `score`, `compare` and `report` share: their flags, and the scoring of their input."""

import argparse
import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from rouge_fast._results import Scores
from rouge_fast._utils.errors import InputError, counted
from rouge_fast.cli._argument_types import level, whole_number
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import add_scorer_options, option_paths, scorer_keywords
from rouge_fast.cli._printing import add_measure_option
from rouge_fast.cli._progress import Progress
from rouge_fast.dialects._base import BatchScorer, columns_of
from rouge_fast.dialects._registry import OWN, dialect_class, get, names
from rouge_fast.evaluation._resampling import DEFAULT_LEVEL, Resampling
from rouge_fast.evaluation._scoring import Evaluation, OnChunk
from rouge_fast.io._pairs import Chunk, PairReader


def add_evaluation_options(parser: argparse.ArgumentParser, *, tests: bool) -> None:
    """Add the flags for input, scoring and statistics. With `tests`, intervals are always given."""
    add_input_arguments(parser)
    add_scorer_options(parser)
    add = parser.add_argument_group("other scorers' rules").add_argument
    add(
        "--dialect",
        default=OWN,
        metavar="NAME",
        help=f"score as another package does: {', '.join(names()[1:])}",
    )
    add(
        "--eos", metavar="TEXT", help="for rouge155: after a space, it ends a sentence (default: .)"
    )
    add(
        "--exceptions",
        choices=("full", "empty"),
        metavar="TABLE",
        help=(
            "for rouge155: its stemmer's table of irregular forms, full (default) or empty as in "
            "some installations"
        ),
    )
    add(
        "--weight-factor",
        type=float,
        metavar="W",
        help="for py-rouge: the weight of ROUGE-W, which changes its ROUGE-L too",
    )
    group = parser.add_argument_group("statistics")
    add_measure_option(group)
    add = group.add_argument
    add("--group-by", metavar="FIELD", help="also show the items by this field, such as language")
    add(
        "--confidence",
        type=level,
        nargs="?",
        const=DEFAULT_LEVEL,
        default=DEFAULT_LEVEL if tests else None,
        metavar="LEVEL",
        help=(
            "the level of the intervals (default: 0.95)"
            if tests
            else "add bootstrap intervals at this level (0.95 if left out)"
        ),
    )
    add(
        "--resamples",
        type=whole_number(1, 10**8),
        metavar="N",
        help=f"how often to resample (default: 1,000{', and 10,000 for a test' * tests})",
    )
    add("--seed", type=whole_number(0, 2**64 - 1), default=0, metavar="N", help="(default: 0)")
    parser.set_defaults(method="permutation")
    if tests:
        add(
            "--name",
            action="append",
            default=[],
            metavar="NAME",
            help="of a system in the table; give one for each, in order",
        )
        add(
            "--method",
            choices=("permutation", "bootstrap"),
            metavar="NAME",
            help="the paired test: permutation (default) or bootstrap",
        )


def parse_arguments(parser: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    """Parse so that in `--confidence pairs.jsonl` the file is not taken for the level."""
    words = list(argv)
    for i, word in enumerate(words[:-1]):
        if word == "--confidence" and not re.fullmatch(r"-?[\d.]+(e-?\d+)?%?", words[i + 1]):
            words[i] = f"--confidence={DEFAULT_LEVEL}"
    return parser.parse_intermixed_args(words)


def build_scorer(arguments: argparse.Namespace) -> BatchScorer:
    keywords = scorer_keywords(arguments)
    if arguments.dialect != OWN:
        for name in {"confidence", "resamples"} & dialect_class(arguments.dialect).options.keys():
            if value := getattr(arguments, name):  # The dialect does its own resampling.
                keywords[name] = value
    return get(arguments.dialect, **keywords)


def resampling_of(arguments: argparse.Namespace) -> Resampling:
    return Resampling(*(getattr(arguments, name) for name in Resampling._fields))


def open_input(arguments: argparse.Namespace, **keywords: Any) -> PairReader:
    if getattr(arguments, "keep_fields", None) and arguments.per_item is None:
        raise InputError("--keep-fields copies fields to the file of items; add --per-item FILE")
    fields = (getattr(arguments, name, None) for name in ("group_by", "system_field"))
    return open_pairs(arguments, columns=[name for name in fields if name is not None], **keywords)


def score_input(
    evaluation: Evaluation,
    reader: PairReader,
    arguments: argparse.Namespace,
    on_chunk: OnChunk | None = None,
) -> None:
    """Score every system, and write --per-item if it was given."""
    with ExitStack() as stack:
        per_item = None
        if arguments.per_item is not None:
            from rouge_fast.cli._per_item import per_item_file

            inputs = [*reader.paths, *option_paths(arguments)]
            names = evaluation.names[: len(reader.systems)]
            per_item = stack.enter_context(
                per_item_file(arguments.per_item, names, inputs, keep_fields=arguments.keep_fields)
            )

        def write(chunk: Chunk, results: list[Scores]) -> None:
            if per_item:
                per_item.write(chunk, list(map(columns_of, results)))
            if on_chunk:
                on_chunk(chunk, results)

        evaluation.read(reader, write, Progress, arguments.group_by)


def system_names(found: list[str], given: list[str]) -> list[str]:
    if given and len(given) != len(found):
        raise InputError(
            f"--name was given {counted(len(given), 'time')}, but the systems are"
            f" {', '.join(found)}; give each a name, in that order"
        )
    return given or found
