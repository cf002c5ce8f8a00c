"""`rouge-fast dialects`: the same texts under every scorer's rules."""

import argparse
import re
from collections.abc import Iterator
from typing import Any

from rouge_fast._output.dialects import dialects_table, match_table
from rouge_fast._scoring.metrics import DEFAULT_METRICS
from rouge_fast._scoring.results import Score
from rouge_fast._utils.errors import InputError
from rouge_fast.cli._argument_types import points
from rouge_fast.cli._input_options import add_input_arguments, open_pairs
from rouge_fast.cli._options import FOR_EVERY_DIALECT, add_scorer_options, scorer_keywords
from rouge_fast.cli._parser import Parser
from rouge_fast.cli._printing import add_output_options, print_result
from rouge_fast.dialects._match import Search
from rouge_fast.evaluation._all_dialects import read_checked, score_by_each_dialect

_DESCRIPTION = """\
Score the same texts as each well-known scorer would, to find which one made a published number.
'rouge-fast score --dialect NAME' then gives that scorer's result in full. With --match, search
their options too for the settings that give a paper's figures."""
_EXAMPLES = """\
  rouge-fast dialects -p predictions.txt -r references.txt
  rouge-fast dialects pairs.jsonl --match 44.16,21.28,40.90
  rouge-fast dialects -r refs.txt -p a.txt --match 44.2,21.3,40.9 -p b.txt --match 42.1,19.6,39.0"""
_SET_BY_MATCH = ("--match", "--format", "--measure", "--clean", "--max-tokens", "--sentence-marker")


def main(argv: list[str]) -> int:
    parser = Parser("dialects", description=_DESCRIPTION, examples=_EXAMPLES)
    add_input_arguments(parser)
    flags = {
        "--match LIST...": "a paper's ROUGE-1, 2 and L, or named figures such as rouge2=21.28; one"
        " for each system",
        "--measure NAME": "fmeasure (default), precision or recall; --match tries all three",
    }
    parser.add_flags("scoring", flags, match={"type": _figures}, measure={"choices": Score._fields})
    add_scorer_options(parser, FOR_EVERY_DIALECT)
    add_output_options(parser, per_item=False)
    arguments = parser.parse_intermixed_args(argv)
    fixed = scorer_keywords(arguments)
    with open_pairs(arguments) as reader:
        if len(reader.systems) != len(arguments.match or [None]):
            hint = "give one system, or one --match for each, in that order"
            raise InputError(f"the systems are {', '.join(reader.systems)}; {hint}")
        chunk = read_checked(reader, fixed)
    if arguments.match:
        keys: list[Any] = reader.systems if len(reader.systems) > 1 else [None]
        texts = dict(zip(keys, chunk.predictions, strict=True))
        paper = dict(zip(keys, arguments.match, strict=True))
        search = Search(texts, chunk.references, paper, fixed, arguments.workers, arguments.measure)
        document = search.run()
        for each in document["matches"]:
            each["flags"] += [f"--sentence-marker={text}" for text in arguments.sentence_marker]
        start = "rouge-fast score" if keys == [None] else "rouge-fast compare --layout paper"
        command = [*start.split(), *_input_arguments(argv)]
        table = match_table(document, search.figures, fixed, command)
    else:
        measure = arguments.measure or "fmeasure"
        document = score_by_each_dialect(chunk, reader, fixed, arguments.workers)
        document["signature"] += f"|measure:{measure}" * (measure != "fmeasure")
        table = dialects_table(document, measure, wraps=arguments.format == "text")
    print_result(arguments, table, document, reader.plan)
    return 0


def _figures(text: str) -> dict[str, str]:
    """Return the figures as they were typed, since a closing zero shows how they were rounded."""
    entries = re.split(r"\s*[,/;&|]\s*|\s+", re.sub(r"\s*[=:]\s*", "=", text.strip()))
    named = [entry.rpartition("=") for entry in entries]
    if not any(name for name, _, _ in named) and len(entries) in (3, 4):
        named = [(m, "=", entry) for m, entry in zip(DEFAULT_METRICS, entries, strict=False)]
    if len({name for name, _, _ in named} - {""}) < len(entries):
        raise argparse.ArgumentTypeError(
            "give ROUGE-1, 2 and L as in 44.16,21.28,40.90, or name each figure once as in"
            " rouge2=21.28"
        )
    for _, _, value in named:
        points(value)  # This refuses what is no number of points.
    return {name: value.removesuffix("%") for name, _, value in named}


def _input_arguments(argv: list[str]) -> Iterator[str]:
    """Yield the arguments that read the same input, without the flags that a match sets."""
    words = iter(argv)
    for word in words:
        flag, has_value, _ = word.partition("=")
        if word == "--":  # More flags will follow, so the paths must do without it.
            yield from (re.sub(r"^-(?=.)", "./-", path) for path in words)
        elif flag not in _SET_BY_MATCH and word != "--json":
            yield word
        elif flag in _SET_BY_MATCH and not has_value:
            next(words)
