"""Scores several systems, a part of the items at a time, and keeps only what the result needs."""

import json
import math
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rouge_fast._output.layouts import AT_EQUAL_LENGTH, HUMAN
from rouge_fast._scoring.method import Key, Method, Scored, columns_of, without_nan
from rouge_fast._scoring.results import Score, Scores, Totals
from rouge_fast._utils.errors import IN_COMMAND, InputError, spell_option, unknown_name, warn
from rouge_fast.evaluation import _baselines
from rouge_fast.evaluation._text_checks import TextChecks


class Items(NamedTuple):
    """Consecutive items. `predictions` holds a column for each system."""

    predictions: Sequence[Any]
    references: Any
    locate: Callable[[Any, int], Any]  # It adds the place to a system's error or warning.
    groups: Sequence[str] | None = None
    sources: Sequence[Any] = ()
    ids: Sequence[Any] | None = None  # This and the rest are shown in a report.
    prompts: Sequence[Any] | None = None
    place: Callable[[int, int], str] = lambda row, system: ""  # It gives the file and line.


class Output(NamedTuple):
    """One system's part of some rows. The human baseline has no `texts` of its own."""

    texts: Any
    lengths: Sequence[float]
    scores: Scores


class SystemScores:
    """One system's exact sums, and each item's scores for the measures in `keep`."""

    def __init__(self, keep: Collection[str] = ()) -> None:
        self._keep = keep
        self._totals = Totals()
        self.items: dict[Key, array[float]] = {}
        self.lengths = array("d")  # Each prediction's token count, if that was asked for.
        self.item_numbers: Sequence[int] | None = None  # Each row's, if rows are samples of items.
        self.n_items = 0  # This is their number.
        # A dialect, or samples, may give other figures than the rows' mean and our interval.
        self.own_corpus: dict[str, Score] | None = None
        self.own_intervals: Mapping[Key, tuple[float, float]] | None = None

    def add(self, scored: Scored, lengths: Iterable[float]) -> None:
        scores, self.own_corpus, self.own_intervals, _ = scored
        self._totals.add(scores)
        self.lengths.extend(lengths)
        for key, values in columns_of(scores).items() if self._keep else ():
            if key[1] in self._keep:
                self.items.setdefault(key, array("d")).frombytes(values.cast("B"))

    def take_as_samples(self, ids: Iterable[Hashable]) -> None:
        """Let the rows of each id count as one item, by their mean."""
        known: dict[Hashable, int] = {}
        numbers = [known.setdefault(each, len(known)) for each in ids]
        if len(known) < len(numbers):
            self.item_numbers, self.n_items = numbers, len(known)
        if len(set(Counter(numbers).values())) == 1:  # The mean of the rows is then that mean.
            return
        if self.own_corpus or len(self._keep) < len(Score._fields):
            raise InputError(
                "the items have unequal numbers of samples; to count each once, by its mean, use"
                f" {'--repeats samples and ' * IN_COMMAND.get()}one scorer that has no average of"
                f" its own, or keep one sample of each{' (--repeats first)' * IN_COMMAND.get()}",
                option="repeats",
            )
        means = {key: math.fsum(self.by_item(key)) / len(known) for key in self.items}
        self.own_corpus = {
            m: Score._make(means.get((m, f)) for f in Score._fields) for m in self.corpus()
        }

    @property
    def count(self) -> int:
        return self._totals.count

    @property
    def length(self) -> float:
        return math.fsum(lengths := self.mean_by_item(self.lengths)) / len(lengths)

    def by_item(self, key: Key) -> Any:
        """Return an array of the scores to resample."""
        return self.mean_by_item(self.items[key])

    def mean_by_item(self, by_row: Any) -> Any:
        """Return an array in which the samples of an item give their mean."""
        import numpy as np

        values, numbers = np.asarray(by_row), self.item_numbers
        return values if numbers is None else np.bincount(numbers, values) / np.bincount(numbers)

    def corpus(self) -> dict[str, Score]:
        """Return the scorer's average over the items."""
        return self.own_corpus or without_nan(self._totals.mean())


class Evaluation:
    """Scores several systems and baselines on the same items, as a whole and by group.

    It keeps each item's scores for the measures in `keep`. With `compares`, it keeps them all,
    the token counts, and the differences at equal length where those are needed.
    """

    def __init__(
        self,
        method: Method,
        names: Sequence[str],
        measure: str = "fmeasure",
        workers: int = 1,
        *,
        baselines: Sequence[str] = (),
        keep: Collection[str] = (),
        compares: bool = False,
        checks: TextChecks | None = None,
    ) -> None:
        if measure not in Score._fields:
            raise unknown_name("measure", measure, Score._fields)
        if measure not in method.measures:
            problem = f"this dialect gives no {measure}; leave out {spell_option('measure')}"
            raise InputError(problem, option="measure")
        self.method, self.baselines, self.measure = method, baselines, measure
        self.names = [*names, *baselines]
        self.human = self.names.index(HUMAN) if HUMAN in baselines else None  # It has no texts.
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise InputError(f"two systems have the name {twice!r}; rename one", option="name")
        self.signature = method.signature + f"|measure:{measure}" * (measure != "fmeasure")
        keep = Score._fields if compares else keep
        self.systems = [SystemScores(keep) for _ in self.names]
        self.groups: dict[str, list[SystemScores]] = {}
        self.reference_lengths = array("d")  # Each item's mean over its references.
        self._keep, self.workers, self._compares, self._checks = keep, workers, compares, checks
        self._rows_of_group: dict[str, array[int]] = {}
        self.warnings: dict[str, Any] = {}  # It has the first warning of each problem.
        self.on_items: Callable[[Items, Sequence[Output]], None] | None = None
        if compares:  # Its imports would delay `score`.
            from rouge_fast.evaluation._equal_length import EqualLengths

            self._equal_lengths = EqualLengths(method, measure, workers)

    @property
    def count(self) -> int:
        return self.systems[0].count

    def heading(self, measure: str | None = None) -> str:
        """Return the heading of a column that holds this measure, by default the chosen one."""
        if (measure := measure or self.measure) != "fmeasure":
            return measure
        beta = self.method.scorer_options.beta
        return {0: "precision", 1: "F", float("inf"): "recall"}.get(beta, f"F{beta:g}")

    def add(self, items: Items) -> list[Scores]:
        """Score the items for each system and baseline, and return those scores."""
        rows_of_group: dict[str, list[int]] = {}
        for row, group in enumerate(items.groups or ()):
            rows_of_group.setdefault(group, []).append(row)
        for group, rows in rows_of_group.items():
            if group not in self.groups:
                self.groups[group] = [SystemScores(self._keep) for _ in self.names]
            if self._keep:
                kept = self._rows_of_group.setdefault(group, array("q"))
                kept.extend(self.count + row for row in rows)
        outputs, references = [], items.references
        for number, system in enumerate(self.systems):
            texts, scored = self._score(number, items)
            lengths = self._lengths(texts, "predictions")
            system.add(scored, lengths)
            outputs.append(Output(None if number == self.human else texts, lengths, scored.items))
            for group, rows in rows_of_group.items():
                part = Scored(_take(scored.items, rows))
                if scored.corpus:  # Such an average cannot be found from the items' scores.
                    sides = [texts[row] for row in rows], [references[row] for row in rows]
                    part = self.method.score_items(*sides, self.workers)
                self.groups[group][number].add(part, [lengths[row] for row in rows if lengths])
        self.reference_lengths.extend(self._lengths(references, "references"))
        if self._compares and len(outputs) > 1:
            self._equal_lengths.add(outputs, references)
        if self.on_items:
            self.on_items(items, outputs)
        return [output.scores for output in outputs]

    def finish(self, ids: Sequence[Hashable]) -> None:
        """End the input. Rows with equal `ids` are the samples of one item."""
        if self._checks:
            self.warnings |= {warning.problem: warning for warning in self._checks.finish()}
        for warning in self.warnings.values():
            warn(warning)
        parts: list[tuple[list[SystemScores], Sequence[int]]] = [(self.systems, range(self.count))]
        parts += [(self.groups[group], rows) for group, rows in self._rows_of_group.items()]
        for systems, rows in parts:
            for system in systems if ids else ():
                system.take_as_samples(ids[row] for row in rows)
        lengths = [system.length for system in self.systems if self._compares]
        for (number, metric), values in self._equal_lengths.finish(lengths) if lengths else ():
            for systems, rows in parts:
                part = array("d", (values[row] for row in rows))
                systems[number].items[metric, AT_EQUAL_LENGTH] = part

    def _score(self, number: int, items: Items) -> tuple[Any, Scored]:
        """Return the texts and the scores of a system or a baseline."""
        method, references = self.method, items.references
        is_system = number < len(items.predictions)

        def locate(problem: Any) -> Any:
            return items.locate(problem, number * is_system)

        try:
            if is_system:
                texts = items.predictions[number]
                scored = method.score_items(texts, references, self.workers)
            else:
                name, sources = self.names[number], items.sources
                texts, scored = _baselines.score(name, sources, references, method, self.workers)
        except InputError as error:
            raise locate(error) from None
        if is_system or number == 0:  # A baseline tells of the references, if no system does.
            for warning in scored.warnings:
                self.warnings.setdefault(warning.problem, locate(warning))
            if self._checks:
                sides = {"predictions": texts} if is_system else {}
                self._checks.add(number, sides | {"references": references}, scored.items, locate)
        return texts, scored

    def _lengths(self, texts: Any, side: str) -> list[float]:
        return self.method.token_counts(texts, side) if self._compares else []


def _take(scores: Scores, rows: list[int]) -> Scores:
    import numpy as np

    data = np.frombuffer(scores._data).reshape(-1, len(scores))[:, rows]
    return Scores(scores.metrics, (len(rows),), data.tobytes(), scores.signature)


def as_labels(values: Iterable[Any], option: str, where: Any = lambda row: {}) -> list[str]:
    """Return the values as the names of groups. `where` gives the place of a row."""
    names = []
    for row, value in enumerate(values):
        if not isinstance(value, str | int | float) or value != value or value == "":
            spelled = json.dumps(value, default=str)[:40]
            problem = (
                f"{spell_option(option)} needs a name or a number for each item, not {spelled};"
                " give this item one, such as 'other'"
            )
            raise InputError(problem, row=row, option=option, **where(row))
        names.append(value if isinstance(value, str) else json.dumps(value))
    return names


def mean_of_groups(groups: Iterable[SystemScores]) -> dict[str, dict[str, float]]:
    """Return as JSON the mean in which every group counts the same, whatever its size."""

    def mean(*values: float | None) -> Any:
        return None if None in values else math.fsum(filter(None, values)) / len(values)

    each = [group.corpus() for group in groups]
    return as_json({m: Score._make(map(mean, *(scores[m] for scores in each))) for m in each[0]})


def as_json(scores: Mapping[str, Score]) -> dict[str, dict[str, float]]:
    return {metric: score._asdict() for metric, score in scores.items()}
