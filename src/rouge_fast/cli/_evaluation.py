"""Scoring an input chunk by chunk, keeping only what the result needs."""

import argparse
import re
import warnings
from array import array
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack

from rouge_fast._engine import exact_sum
from rouge_fast.cli._errors import InputError, warn
from rouge_fast.cli._input.pairs import PairReader, Pairs, joined
from rouge_fast.cli._oddities import Oddities
from rouge_fast.cli._options import build_scorer, in_command_line_terms, option_paths
from rouge_fast.cli._progress import Progress
from rouge_fast.cli._rules import Key, Rules, Scored, ScorerRules

_ROW = re.compile(r"\b(predictions|references)\[(\d+)\](?:\[\d+\])?|\brow (\d+)")


class Tally:
    """One system's scores: exact sums, and the items' own scores for the parts to `keep`."""

    def __init__(self, keep: Collection[str] = ()) -> None:
        self._keep = keep
        self._sums: dict[Key, int] = {}  # in units of the smallest float, 2**-1074
        self.count = 0
        self.items: dict[Key, array[float]] = {}
        self.reported = Scored({})

    def add(self, scored: Scored, count: int) -> None:
        self.count += count
        self.reported = scored._replace(columns={})
        for key, values in scored.columns.items():
            self._sums[key] = self._sums.get(key, 0) + exact_sum(values)
            if key[1] in self._keep:
                self.items.setdefault(key, array("d")).frombytes(values.cast("B"))

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(metric for metric, _ in self._sums))

    def means(self) -> dict[Key, float]:
        """The same floats as `Scores.mean()` of all the items, however they were cut up."""
        return {key: total / (1 << 1074) / self.count for key, total in self._sums.items()}

    def figures(self) -> Mapping[Key, float]:
        """What the scorer reports for a whole corpus."""
        return self.reported.figures or self.means()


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
    from rouge_fast.cli._dialects import chosen_rules

    return chosen_rules(arguments)


def evaluate(
    reader: PairReader, rules: Rules, arguments: argparse.Namespace, keep: Collection[str] = ()
) -> list[Tally]:
    """Score every system, and write --per-item if it was given."""
    tallies = [Tally(keep) for _ in reader.systems]
    locator, oddities = Locator(), Oddities(reader.systems)
    with ExitStack() as stack:
        per_item = None
        if arguments.per_item is not None:
            from rouge_fast.cli._per_item import per_item_file

            inputs = [*reader.paths, *option_paths(arguments)]
            per_item = stack.enter_context(
                per_item_file(arguments.per_item, reader.systems, inputs)
            )
        progress = stack.enter_context(Progress("Scoring"))
        chunks: Iterable[Pairs] = reader if rules.streams else [joined(reader)]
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


class Locator:
    """Restates the library's errors and warnings in terms of files, lines and options."""

    def __init__(self) -> None:
        self._warned: set[str] = set()

    def score(self, rules: Rules, pairs: Pairs, system: int) -> Scored:
        with warnings.catch_warnings(record=True) as caught:
            try:
                scored = rules.score(pairs.predictions[system], pairs.references)
            except (ValueError, ImportError) as error:
                raise InputError(_restated(str(error), pairs, system)) from None
        for warning in caught:
            message = str(warning.message)
            # This one judges from a sample, so among many chunks some would give it by chance.
            if pairs.start and message.startswith("rougeLsum"):
                continue
            if not isinstance(rules, ScorerRules):  # the advice is of options that a dialect fixes
                message = message.partition("; ")[0]
            # Chunk after chunk gives the same warning, with other details at its end.
            kind = _ROW.sub("", message)[:40]
            if kind not in self._warned:
                self._warned.add(kind)
                warn(_restated(message, pairs, system))
        return scored


def _restated(message: str, pairs: Pairs, system: int) -> str:
    def place(match: re.Match[str]) -> str:
        if match[3]:
            return f"item {pairs.start + int(match[3]) + 1}"
        return pairs.place(int(match[2]), system if match[1] == "predictions" else -1)

    return _ROW.sub(place, in_command_line_terms(message))
