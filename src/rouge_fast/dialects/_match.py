"""Searches the dialects' declared options for the settings that give a paper's figures.

There are over a thousand settings, so most are ruled out on samples. A setting's figures are
estimated as those of its dialect's defaults on all items, plus the difference that the setting
makes on the sample. Only the settings that could still match, and the closest others, are scored on
all items. Some of those come closer than the right one by chance, so the simplest match is first.
Each has a cost, which is minus the logarithm of how likely a paper is to use it. Figures that are
equal to the last digit lower it by as much as they would be surprising in a random average.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from rouge_fast._output.dialects import as_flags
from rouge_fast._scoring.method import without_nan
from rouge_fast._scoring.results import Score, Scores
from rouge_fast._scoring.scorer import Scorer, quiet_copy
from rouge_fast._text.inputs import as_rows
from rouge_fast._text.markup import cleaning_names
from rouge_fast._utils.errors import InputError, unknown_name
from rouge_fast._utils.progress import Progress
from rouge_fast.dialects._figures import Figures, bootstrap_noise
from rouge_fast.dialects._registry import OWN, options_of
from rouge_fast.dialects._search_space import DIALECTS, SearchSpace, Setting

TOLERANCE = 0.02  # In points. A random average gets three times its noise, if that is more.

_Result = tuple[Scores, dict[str, Score]]
_RANDOM_AVERAGES = ("rouge-score", "xl-sum", "rouge155")
_OPTION_COST = 4.0
_DIALECT_COSTS = dict.fromkeys(DIALECTS, 5.0) | {"rouge-score": 0.0, "rouge155": 4.5}
_SAMPLE_SIZES = (128, 512, 2048)
_STANDARD_ERRORS = 4.5
_N_CLOSEST = 10
_MOST_FULL_RUNS = 30  # Under 1,000 items, there are as many as take the same time.


class _Candidate:
    gaps: Sequence[float] = ()  # These are its distances on a sample, the largest first.
    error = 0.0  # This is the standard error of a gap.
    n_missed = 0  # This many figures cannot match.
    figures: Sequence[float] = ()  # This and the rest come from all items.
    surprise = 0.0
    rank: tuple[float, ...] = ()
    result: dict[str, Any]

    def __init__(self, setting: Setting, names: Mapping[str, str], measure: str) -> None:
        """`names` has the dialect's name for each of the paper's metrics."""
        self.setting, self.names, self.measure = setting, names, measure

    def complexity(self) -> tuple[float, int, int]:
        """Return its cost, and what breaks a tie. Stemming is free, as half the papers do it."""
        name, options = self.setting
        n_options = sum(key != "stemmer" for key, _ in options) + (self.measure != "fmeasure")
        return _OPTION_COST * n_options + _DIALECT_COSTS[name], DIALECTS.index(name), len(options)

    def turn(self, n_excused: int) -> tuple[Any, ...]:
        """Return when to try it. Within a standard error of the paper, the simplest go first."""
        return self.gaps[n_excused] if self.gaps[n_excused] > self.error else 0, self.complexity()


def match(
    *,
    predictions: Any,
    references: Any,
    published: Mapping[str, Any],
    measure: str | None = None,
    clean: Iterable[str] | None = None,
    max_tokens: int | None = None,
    workers: int = 1,
) -> list[dict[str, Any]]:
    """Find the dialects and options whose scores are closest to a paper's figures.

    Parameters
    ----------
    predictions, references
        The paper's own outputs and their references, as for `Scorer.score_batch`.
    published
        The paper's figures from 0 to 100, by metric. ``"rougeL"`` may turn out to be Lsum. Give a
        figure as a text, such as ``"14.50"``, to keep a closing zero. To find one setting for a
        whole table, give `predictions` and `published` as dicts by system.
    measure
        ``"fmeasure"``, ``"recall"`` or ``"precision"``, if the paper says. By default, all three.
    clean, max_tokens
        The same as in `Scorer`. Every setting that is tried has them.
    workers
        The number of threads, or -1 for every usable CPU.

    Returns
    -------
    list of dict
        The likeliest settings first. ``distance`` is the largest difference in points from a
        published figure, after rounding as the paper did. Up to ``tolerance`` is a match, and
        ``unmatched`` names the figures beyond it. ``dialect``, ``metrics`` and ``options`` are the
        arguments of `get`, ``flags`` are the same for ``rouge-fast score``, and ``scores`` is what
        that command gives. ``measure`` says which part of the scores the paper reports, and
        ``figures`` holds it. For a table, ``scores`` and ``figures`` are dicts by system.

    Examples
    --------
    >>> texts = {"predictions": ["the children ran"], "references": ["a child ran off"]}
    >>> [best, *_] = match(**texts, published={"rouge1": 57.14})
    >>> best["flags"], best["distance"]
    (['--dialect', 'rouge155', '--metrics', 'rouge1'], 0.0)
    """
    given = {"clean": list(cleaning_names(clean, ())), "max_tokens": max_tokens}
    fixed = {name: value for name, value in given.items() if value not in (None, [])}
    search = Search(predictions, references, published, fixed, workers, measure)
    return list(search.run()["matches"])


match.__module__ = "rouge_fast.dialects"


class Search:
    """One search. Every dialect is given the options in `fixed`. A lone system is named None."""

    def __init__(
        self,
        predictions: Any,
        references: Any,
        published: Mapping[str, Any],
        fixed: Mapping[str, Any],
        workers: int,
        measure: str | None = None,
    ) -> None:
        from random import Random

        if measure not in (None, *Score._fields):
            raise unknown_name("measure", measure, Score._fields)
        systems = predictions if isinstance(predictions, Mapping) else {None: predictions}
        table: Mapping[Any, Any] = published if systems is predictions else {None: published}
        if not systems or set(systems) != set(table):
            raise InputError(f"published must have figures for each of the systems {[*systems]}")
        self.figures = Figures({name: table[name] for name in systems})
        self._systems = {name: as_rows(texts, "predictions") for name, texts in systems.items()}
        rows, checker = as_rows(references, "references"), quiet_copy(Scorer(["rouge1"], **fixed))
        for name, texts in self._systems.items():
            try:  # This refuses bad texts, with their rows.
                checker.score_corpus(predictions=texts, references=rows, workers=workers)
            except InputError as error:
                named = InputError(f"in the system {name!r}: {error}")
                raise error if name is None else named from None
        self._references = [row if isinstance(row, str) else list(row) for row in rows]
        self._order = Random(0).sample(range(len(rows)), len(rows))
        self.count, self._workers, self._measure = len(rows), workers, measure
        self._score = cache(self._score_uncached)
        every = [text for texts in self._systems.values() for text in texts]
        self.space = SearchSpace(every, self._references, self.figures.metrics, fixed)

    def run(self) -> dict[str, Any]:
        """Return the JSON of ``rouge-fast dialects --match``."""
        candidates = [_Candidate(*each) for each in self.space if self._measure in (None, each[2])]
        n_searched, points = len(candidates), self.figures.points
        for size in [size for size in _SAMPLE_SIZES if 2 * size < self.count] or [self.count]:
            candidates = self._narrow(candidates, size)
        n_full_runs = _MOST_FULL_RUNS * max(1000, self.count) // self.count
        for n_excused in range(self.figures.n_excused + 1):
            candidates.sort(key=lambda each: each.turn(n_excused))
            settings = [*dict.fromkeys(each.setting for each in candidates)][:n_full_runs]
            for each in Progress("Scoring the closest on all items", "settings").over(candidates):
                if each.setting in settings:
                    self._finish(each)
            finished = sorted((each for each in candidates if each.rank), key=lambda c: c.rank)
            if finished and not finished[0].result["unmatched"]:
                break
        closest: list[_Candidate] = []
        for each in finished:
            if len(closest) < _N_CLOSEST and not any(self._look_alike(each, c) for c in closest):
                closest.append(each)
        n_matching = sum(not each.result["unmatched"] for each in closest)
        return {
            "count": self.count,
            "published": points.get(None, points),
            "tolerance": closest[0].result["tolerance"],
            "found": n_matching > 0,
            "ambiguous": n_matching > 1,
            "searched": n_searched,
            "not_tried": self.space.not_tried,
            "matches": [each.result for each in closest],
        }

    def _narrow(self, candidates: list[_Candidate], size: int) -> list[_Candidate]:
        """Score a sample, and return the candidates that could still match, and the closest."""
        for each in Progress(f"Trying settings on {size:,} items", "settings").over(candidates):
            self._estimate(each, size)
        candidates.sort(key=lambda each: each.turn(0))
        self._finish(best := candidates[0])
        # Only a full match that costs less can beat a match. A few others stay, to be listed.
        n_excused = self.figures.n_excused
        most = (n_excused, math.inf) if best.n_missed else (0, best.rank[1] + best.surprise)
        kept, looks = [], set[tuple[Any, ...]]()
        for each in candidates:
            look = (each.setting.dialect, each.measure, *each.gaps)
            is_listed = len(looks) < _N_CLOSEST and look not in looks
            if is_listed or (each.n_missed, each.complexity()[0]) <= most:
                kept.append(each)
                looks.add(look)
        return kept

    def _score_uncached(self, setting: Setting, system: Any, size: int | None) -> _Result | None:
        """Score a sample, or all items in their own order. Return None where the original fails."""
        rows = sorted(self._order[:size])
        predictions = [self._systems[system][row] for row in rows]
        references = [self._references[row] for row in rows]
        # On a sample the plain mean stands in for a bootstrap mean, which takes longer to find.
        is_quick = size and "resamples" in options_of(setting.dialect)
        method = self.space.method(setting, **({"resamples": 1} if is_quick else {}))
        try:
            items, corpus, *_ = method.score_items(predictions, references, self._workers)
        except InputError:
            return None
        return items, without_nan(items.mean()) if is_quick or not corpus else corpus

    def _estimate(self, candidate: _Candidate, size: int) -> None:
        """Set the candidate's gaps from a sample. Stop at the system that rules it out."""
        setting, measure, count = candidate.setting, candidate.measure, self.count
        unseen = math.sqrt(1 - size / count)  # A sample of everything has no error.
        gaps, candidate.error, candidate.n_missed = [], 0.0, 0
        for system, row in self.figures.points.items():
            if candidate.n_missed > self.figures.n_excused:
                break
            if not (scored := self._score(setting, system, size)):
                gaps, candidate.n_missed = [math.inf] * 2, 2
                break
            sample, whole = (self._score(Setting(setting.dialect), system, n) for n in (size, None))
            for metric, published in row.items():
                name = candidate.names[metric]
                changes = scores = getattr(scored[0][name], measure)
                estimate = getattr(scored[1][name], measure)
                if sample and whole:
                    changes = scores - getattr(sample[0][name], measure)
                    estimate += getattr(whole[1][name], measure) - getattr(sample[1][name], measure)
                # The second term allows for a rare large change that the sample lacks.
                error = 100 * unseen * (changes.std() / size**0.5 + 1 / (size * _STANDARD_ERRORS))
                error = math.hypot(error, bootstrap_noise(scores, count))
                gaps.append(gap := self.figures.distance(100 * estimate, published))
                candidate.error = max(candidate.error, error)
                candidate.n_missed += gap > _STANDARD_ERRORS * error + TOLERANCE
        candidate.gaps = sorted(gaps, reverse=True)

    def _finish(self, candidate: _Candidate) -> None:
        """Score the candidate on all items. It gets no result where the original fails."""
        setting, names, measure = candidate.setting, candidate.names, candidate.measure
        scores, figures, distances, noises = {}, {}, {}, {}
        for system, row in self.figures.points.items():
            if not (scored := self._score(setting, system, None)):
                candidate.n_missed = 2
                return
            scores[system] = {name: scored[1][name]._asdict() for name in names.values()}
            figures[system] = {m: 100 * scores[system][names[m]][measure] for m in row}
            for metric, published in row.items():
                label = metric if system is None else f"{metric} of {system}"
                distances[label] = self.figures.distance(figures[system][metric], published)
                items = getattr(scored[0][names[metric]], measure)
                noises[label] = bootstrap_noise(items, self.count)
        noise = max(noises.values()) * (setting.dialect in _RANDOM_AVERAGES)
        tolerance = max(TOLERANCE, math.ceil(3 * noise * 100) / 100)
        distance = max(distances.values())
        matched = [label for label in distances if distances[label] <= tolerance]
        candidate.n_missed = n_missed = len(distances) - len(matched)
        candidate.surprise = sum(self.figures.surprise(noises[label]) for label in matched)
        cost, *ties = candidate.complexity()
        bonus = 0 if any(distances[label] for label in matched) else candidate.surprise
        # Some unusual setting often gives two figures of three, so that counts for nothing.
        n_excused = self.figures.n_excused * (len(matched) > 2 or cost <= _DIALECT_COSTS[OWN])
        likelihood = (n_missed, cost - bonus) if n_missed <= n_excused else (2, 0)
        candidate.rank = (*likelihood, distance, cost, *ties)
        candidate.figures = [figure for row in figures.values() for figure in row.values()]
        options = {**self.space.fixed, **dict(setting.options)}
        metrics = list(dict.fromkeys(names.values()))
        flags = ["--dialect", setting.dialect] * (setting.dialect != OWN)
        candidate.result = {
            "flags": [*flags, "--metrics", ",".join(metrics), *as_flags(options, measure)],
            "scores": scores.get(None, scores),
            "distance": distance,
            "tolerance": tolerance,
            "unmatched": [label for label in distances if label not in matched],
            "dialect": setting.dialect,
            "metrics": metrics,
            "options": options,
            "measure": measure,
            "figures": figures.get(None, figures),
        }

    def _look_alike(self, one: _Candidate, other: _Candidate) -> bool:
        """Return whether they differ only in options that move no figure by a printed digit."""
        gap = max(abs(a - b) for a, b in zip(one.figures, other.figures, strict=True))
        same = (one.setting.dialect, one.measure) == (other.setting.dialect, other.measure)
        return same and gap < 10.0**-self.figures.decimals
