"""Scoring an input chunk by chunk, keeping only what the result needs."""

import argparse
from collections.abc import Collection, Iterable
from contextlib import ExitStack

from rouge_fast._utils.errors import InputError
from rouge_fast.cli._locator import Locator
from rouge_fast.cli._options import build_scorer, option_paths
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._tally import Tally
from rouge_fast.dialects._base import Rules, ScorerRules
from rouge_fast.evaluation._input_checks import InputChecks
from rouge_fast.io._pairs import Chunk, PairReader, joined


def add_evaluation_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("other scorers' rules")
    group.add_argument(
        "--dialect",
        metavar="NAME",
        help="score as another package does: rouge-score, rouge155 (the Perl script), rouge, "
        "rouge-chinese, rouge-chinese+jieba, rouge-metric or pycocoevalcap",
    )
    group.add_argument(
        "--eos", metavar="TEXT", help="for rouge155: after a space, it ends a sentence (default: .)"
    )
    group.add_argument(
        "--exceptions",
        choices=("full", "empty"),
        metavar="TABLE",
        help="for rouge155: its stemmer's table of irregular forms, full (default) or empty as in "
        "some installations",
    )


def build_rules(arguments: argparse.Namespace) -> Rules:
    if arguments.eos is not None and arguments.dialect != "rouge155":
        raise InputError("--eos is for --dialect rouge155; otherwise give --sentence-marker")
    if arguments.eos == "":
        raise InputError("--eos is empty; put it in quotes, as in '</t>'")
    if arguments.exceptions is not None and arguments.dialect != "rouge155":
        raise InputError("--exceptions is for --dialect rouge155; leave it out")
    if arguments.dialect in (None, "rouge-fast"):
        return ScorerRules(build_scorer(arguments), arguments.workers)
    from rouge_fast.dialects._registry import chosen_rules

    return chosen_rules(arguments)


def evaluate(
    reader: PairReader, rules: Rules, arguments: argparse.Namespace, keep: Collection[str] = ()
) -> list[Tally]:
    """Score every system, and write --per-item if it was given."""
    tallies = [Tally(keep) for _ in reader.systems]
    locator, oddities = Locator(), InputChecks(reader.systems)
    with ExitStack() as stack:
        per_item = None
        if arguments.per_item is not None:
            from rouge_fast.cli._per_item import per_item_file

            inputs = [*reader.paths, *option_paths(arguments)]
            per_item = stack.enter_context(
                per_item_file(arguments.per_item, reader.systems, inputs)
            )
        progress = stack.enter_context(Progress("Scoring"))
        chunks: Iterable[Chunk] = reader if rules.streams else [joined(reader)]
        for pairs in chunks:
            results = [locator.score(rules, pairs, system) for system in range(len(tallies))]
            for tally, scored in zip(tallies, results, strict=True):
                tally.add(scored, pairs.size)
            oddities.add(pairs)
            if per_item:
                per_item.write(pairs, [scored.columns for scored in results])
            progress.update(pairs.start + pairs.size, reader.fraction_read())
    oddities.warn()
    return tallies
