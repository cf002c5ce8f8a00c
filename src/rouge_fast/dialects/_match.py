"""Searches the dialects' declared options for the settings that give a paper's figures.

There are over a thousand settings, so most are ruled out on samples. A setting's figures are
estimated as those of its dialect's defaults on all items, plus the difference that the setting
makes on the sample. Only the settings that could still match, and the closest others, are scored on
all items.
"""

import math
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from rouge_fast._engine.inputs import as_rows
from rouge_fast._engine.text.rules import splitter
from rouge_fast._metrics import parse_metric
from rouge_fast._results import Score, Scores
from rouge_fast._scorer import Scorer
from rouge_fast._utils.arguments import as_float
from rouge_fast._utils.errors import InputError, collected_warnings
from rouge_fast._utils.progress import Silent
from rouge_fast.dialects._base import Dialect, score_items, without_nan
from rouge_fast.dialects._registry import OWN, dialect_class, get, is_chinese, names, options_of
from rouge_fast.io._fields import as_list

TOLERANCE = 0.02  # In points. Papers truncate, and the Perl script's mean is resampled.

_SAMPLE_SIZES = (128, 512, 2048)
_STANDARD_ERRORS = 4.5
_N_CLOSEST = 10
_ENOUGH_FULL_RUNS = 10  # The search stops after this many, if it has found a match.
_MOST_FULL_RUNS = 30


class Setting(NamedTuple):
    """A dialect and the options that differ from its defaults."""

    dialect: str
    options: tuple[tuple[str, Any], ...]


@dataclass
class _Candidate:
    setting: Setting
    metrics: tuple[str, ...]  # The dialect's name for each published figure.
    measure: str
    estimate: float = math.inf  # This is the distance.
    low: float = 0.0  # The true distance is not below this.
    error: float = math.inf  # This is the standard error of an estimate from a sample.
    scores: dict[str, Score] = field(default_factory=dict)


def match(
    *, predictions: Any, references: Any, published: Mapping[str, float], workers: int = 1
) -> list[dict[str, Any]]:
    """Find the dialects and options whose scores are closest to a paper's figures.

    Parameters
    ----------
    predictions, references
        The paper's own outputs and their references, as for `Scorer.score_batch`.
    published
        The paper's figures from 0 to 100, by metric. ``"rougeL"`` may turn out to be Lsum.
    workers
        The number of threads, or -1 for every usable CPU.

    Returns
    -------
    list of dict
        The closest settings first, and the simplest first among equals. ``distance`` is the largest
        difference in points from a published figure, after rounding as the paper did; up to 0.02
        is a match. ``dialect``, ``metrics`` and ``options`` are the arguments of `get`, ``flags``
        are the same for ``rouge-fast score``, and ``scores`` is what that command gives.
        ``measure`` says which part of the scores the paper reports, and ``figures`` holds it.

    Examples
    --------
    >>> texts = {"predictions": ["the children ran"], "references": ["a child ran off"]}
    >>> [best, *_] = match(**texts, published={"rouge1": 57.14})
    >>> best["flags"], best["distance"]
    (['--dialect', 'rouge155', '--metrics', 'rouge1'], 0.0)
    """
    return Search(predictions, references, published, {}, workers).run(Silent)


class Search:
    """One search. The options in `fixed` are given to every dialect that has them."""

    def __init__(
        self,
        predictions: Any,
        references: Any,
        published: Mapping[str, float],
        fixed: Mapping[str, Any],
        workers: int,
    ) -> None:
        self.published = _checked_figures(published)
        self._decimals = (
            max(len(f"{x:.4f}".rstrip("0").partition(".")[2]) for x in self.published.values()) or 1
        )
        self._predictions = as_rows(predictions, "predictions")
        rows = as_rows(references, "references")
        with collected_warnings():  # This refuses bad texts, with their rows.
            Scorer(["rouge1"], **fixed).score_corpus(predictions=self._predictions, references=rows)
        self._references = [row if isinstance(row, str) else list(row) for row in rows]
        self._order = random.Random(0).sample(range(len(rows)), len(rows))
        self._fixed, self._workers = fixed, workers
        # Each text is split into sentences once for each rule, and scored once for each setting.
        self._splitter = cache(lambda name: splitter(name)._replace(cut=cache(splitter(name).cut)))
        self._score = cache(self._score_uncached)
        self.left_out: list[str] = []  # These say what could not be tried, and why.
        self.n_settings = 0

    def run(self, progress: type[Silent]) -> list[dict[str, Any]]:
        count = len(self._order)
        candidates = list(self._candidates())
        if not candidates:
            raise InputError(f"no dialect has all of {', '.join(self.published)}", option="match")
        self.n_settings = len(candidates)
        for size in [size for size in _SAMPLE_SIZES if 2 * size < count]:
            with progress(f"Trying settings on {size:,} items", "settings") as stage:
                for done, candidate in enumerate(candidates, 1):
                    self._estimate(candidate, size)
                    stage.update(done, done / len(candidates))
            candidates.sort(key=lambda each: each.estimate)
            candidates = [
                c for i, c in enumerate(candidates) if c.low <= TOLERANCE or i < _N_CLOSEST
            ]
            # Those within a standard error are as likely as each other, so the simplest go first.
            candidates.sort(key=lambda c: (c.estimate * (c.estimate > c.error), _complexity(c)))
            # An exact match rules out every setting that is less simple, but for a few to list.
            best = replace(candidates[0])
            self._estimate(best, count)
            if best.estimate == 0:
                simpler = [c for c in candidates[_N_CLOSEST:] if _complexity(c) < _complexity(best)]
                candidates = candidates[:_N_CLOSEST] + simpler

        finished: list[_Candidate] = []
        settings: set[Setting] = set()
        with progress("Scoring the closest on all items", "settings") as stage:
            for candidate in candidates:
                found = bool(finished) and min(each.estimate for each in finished) <= TOLERANCE
                is_costly = candidate.error < math.inf and candidate.setting not in settings
                if is_costly and len(settings) >= (_ENOUGH_FULL_RUNS if found else _MOST_FULL_RUNS):
                    continue
                settings.add(candidate.setting)
                self._estimate(candidate, count)
                finished += [candidate] * bool(candidate.scores)
                stage.update(len(finished), len(finished) / len(candidates))
        finished.sort(key=lambda each: (each.estimate, _complexity(each)))
        closest: list[_Candidate] = []
        for candidate in finished:
            if len(closest) < _N_CLOSEST and not any(_adds_nothing(candidate, c) for c in closest):
                closest.append(candidate)
        return list(map(self._describe, closest))

    def _candidates(self) -> Iterator[_Candidate]:
        texts = [*self._predictions, *(text for row in self._references for text in as_list(row))]
        longest = {
            "limit_words": max(len(text.split()) for text in texts),
            "limit_bytes": max(len(text.encode(errors="replace")) for text in texts),
        }
        # These options cannot change the published metrics on these texts.
        idle = {"multi_reference"} if len(texts) == 2 * len(self._predictions) else set()
        if not any(re.match("rouge[LW]", metric) for metric in self.published):
            idle |= {"sentences", "weight_factor"}
        chinese = is_chinese(texts)
        for name in [*names()[1:], OWN]:
            readings = list(product(*(_readings(name, metric) for metric in self.published)))
            if not readings or (
                name != OWN and dialect_class(name).tokenizer == "jieba" and not chinese
            ):
                continue
            axes = []
            for keyword, option in options_of(name).items():
                values = (
                    ()
                    if keyword in idle or keyword in self._fixed
                    else option.choices
                    if option.usual is None
                    else option.usual
                )
                tried = [
                    ((keyword, value),)
                    for value in values
                    if value != option.default
                    and (keyword not in longest or value < longest[keyword])
                    and (value != "jieba" or chinese)
                    and self._works(Setting(name, ((keyword, value),)))
                ]
                axes.append([(), *tried])
            for parts in product(*axes) if self._works(Setting(name, ())) else ():
                setting = Setting(name, sum(parts, ()))
                if _is_sensible(dict(setting.options)):
                    measures = Score._fields if name == OWN else dialect_class(name).measures
                    for metrics, measure in product(readings, measures):
                        yield _Candidate(setting, metrics, measure)

    def _works(self, setting: Setting) -> bool:
        """Return whether the packages and data that a setting needs are installed."""
        try:
            self._scorer(setting).score_batch(predictions=["a"], references=["a"])
        except (ImportError, LookupError, InputError):
            what = " ".join(f"{keyword} {value}" for keyword, value in setting.options)
            self.left_out += {what or setting.dialect} - set(self.left_out)
            return False
        return True

    def _scorer(self, setting: Setting, **options: Any) -> Any:
        name = setting.dialect
        metrics = [each for metric in self.published for each in _readings(name, metric)]
        scorer = get(name, metrics, **self._options(setting), **options)
        if isinstance(scorer, Dialect) and scorer._splitter:
            scorer._splitter = self._splitter(scorer.settings["sentences"])
        return scorer

    def _options(self, setting: Setting) -> dict[str, Any]:
        known = self._fixed if setting.dialect == OWN else options_of(setting.dialect)
        return {k: v for k, v in self._fixed.items() if k in known} | dict(setting.options)

    def _score_uncached(
        self, setting: Setting, size: int
    ) -> tuple[Scores, dict[str, Score]] | None:
        """Score a sample, or all items in their own order. Return None where the original fails."""
        rows = sorted(self._order[:size])
        texts = ([side[row] for row in rows] for side in (self._predictions, self._references))
        # On a sample the plain mean stands in for a bootstrap mean, which takes longer to find.
        is_quick = size < len(self._order) and "resamples" in options_of(setting.dialect)
        scorer = self._scorer(setting, resamples=1) if is_quick else self._scorer(setting)
        try:
            with collected_warnings():
                items, corpus, _ = score_items(scorer, next(texts), next(texts), self._workers)
        except InputError:
            return None
        return items, without_nan(items.mean()) if is_quick or not corpus else corpus

    def _estimate(self, candidate: _Candidate, size: int) -> None:
        """Set the candidate's distance and its bounds, from the first `size` items of the order."""
        count, default = len(self._order), Setting(candidate.setting.dialect, ())
        scored = self._score(candidate.setting, size)
        if scored is None:
            candidate.estimate = candidate.low = math.inf
            return

        def figure(corpus: Mapping[str, Score], metric: str) -> float:
            return 100 * float(getattr(corpus[metric], candidate.measure))

        targets = list(zip(candidate.metrics, self.published.values(), strict=True))
        if size == count:
            candidate.scores = {metric: scored[1][metric] for metric in candidate.metrics}
            candidate.estimate = max(self._gap(figure(scored[1], m), value) for m, value in targets)
            return
        sample, whole = self._score(default, size), self._score(default, count)
        gaps, margins = [], []
        for metric, value in targets:
            changes, estimate = (
                getattr(scored[0][metric], candidate.measure),
                figure(scored[1], metric),
            )
            if sample and whole:
                changes = changes - getattr(sample[0][metric], candidate.measure)
                estimate += figure(whole[1], metric) - figure(sample[1], metric)
            gaps.append(abs(estimate - value))
            # The second term allows for a rare large change that the sample lacks.
            margin = _STANDARD_ERRORS * 100 * changes.std() / math.sqrt(size) + 100 / size
            margins.append(margin + 10.0**-self._decimals)
        candidate.estimate = max(gaps)
        candidate.low = max(gap - margin for gap, margin in zip(gaps, margins, strict=True))
        candidate.error = max(margins) / _STANDARD_ERRORS

    def _gap(self, figure: float, published: float) -> float:
        """Return the difference after rounding or truncating the figure as the paper may have."""
        scale = 10**self._decimals
        units = figure * scale
        nearest = min(
            abs(whole - round(published * scale))
            for whole in (round(units), math.floor(units + 1e-9))
        )
        return float(nearest / scale)

    def _describe(self, candidate: _Candidate) -> dict[str, Any]:
        name, options = candidate.setting.dialect, self._options(candidate.setting)
        metrics = list(dict.fromkeys(candidate.metrics))
        flags = ["--dialect", name] * (name != OWN) + ["--metrics", ",".join(metrics)]
        for keyword, value in options.items():
            text = (
                ",".join(value) if isinstance(value, list) else "none" if value is None else value
            )
            flags += [f"--{keyword.replace('_', '-')}", str(text)]
        flags += ["--measure", candidate.measure] * (candidate.measure != "fmeasure")
        return {
            "flags": flags,
            "scores": {metric: score._asdict() for metric, score in candidate.scores.items()},
            "distance": candidate.estimate,
            "dialect": name,
            "metrics": metrics,
            "options": options,
            "measure": candidate.measure,
            "figures": {
                published: 100 * getattr(candidate.scores[metric], candidate.measure)
                for published, metric in zip(self.published, candidate.metrics, strict=True)
            },
        }


def _readings(dialect: str, metric: str) -> list[str]:
    """List the dialect's metrics that a paper may have printed under this name."""
    pattern = ".*" if dialect == OWN else dialect_class(dialect).metric_pattern
    if metric == "rougeLsum" and not re.fullmatch(pattern, metric):
        return ["rougeL"] * dialect_class(dialect).l_is_summary_level
    alike = {"rougeL": ["rougeL", "rougeLsum"], "rougeW-1.2": ["rougeW"]}.get(metric, [metric])
    return [name for name in alike if re.fullmatch(pattern, name)]


def _is_sensible(options: Mapping[str, Any]) -> bool:
    """Leave out two limits at once, and a table of irregular forms without a stemmer."""
    two_limits = options.get("limit_words") and options.get("limit_bytes")
    return not two_limits and not ("exceptions" in options and "stemmer" in options)


def _adds_nothing(candidate: _Candidate, simpler: _Candidate) -> bool:
    """Return whether the candidate only adds options that change no score of these texts."""
    (dialect, options), (other_dialect, other_options) = candidate.setting, simpler.setting
    same = (dialect, candidate.measure, candidate.scores) == (
        other_dialect,
        simpler.measure,
        simpler.scores,
    )
    return same and set(other_options) <= set(options)


def _complexity(candidate: _Candidate) -> tuple[int, int]:
    """Count the options to name. Among equals, the better-known dialect comes first."""
    setting = candidate.setting
    n_options = len(setting.options) + (candidate.measure != "fmeasure")
    return n_options, [*names()[1:], OWN].index(setting.dialect)


def _checked_figures(published: Mapping[str, float]) -> dict[str, float]:
    """Return the figures in points, under our names: "ROUGE-L" and "R-L" become "rougeL"."""
    if not isinstance(published, Mapping) or not published:
        raise TypeError('published must map metrics to figures, as in {"rouge1": 44.16}')
    figures = {}
    for name, value in published.items():
        kind = re.sub(r"^R(OUGE)?[-_ ]?", "", str(name).strip().upper()).replace("LSUM", "Lsum")
        metric = parse_metric(f"rouge{kind}" if kind != str(name).upper() else name).name
        figures[metric] = as_float(value, f"the figure for {name}")
        if not 0 <= figures[metric] <= 100:
            raise InputError(f"the figure for {name} is {value}, not from 0 to 100", option="match")
    if len(figures) < len(published):
        raise InputError("two of the figures are for the same metric; give one", option="match")
    scale = 100 if max(figures.values()) <= 1 else 1  # Some papers print 0.4416.
    return {metric: round(scale * value, 4) for metric, value in figures.items()}
