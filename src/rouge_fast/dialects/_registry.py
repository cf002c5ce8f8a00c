"""The rules of other ROUGE scorers. A metric has the name that its own scorer gives it."""

import argparse
import math
import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import rouge_fast
from rouge_fast._engine.text.extras import jieba_segmenter
from rouge_fast._scorer import DEFAULT_MAX_TOKENS
from rouge_fast._utils.errors import InputError, warn
from rouge_fast.cli._options import refusals_as_input_errors, scorer_keywords
from rouge_fast.dialects._base import PARTS, Columns, Key, References, Scored, ScorerRules
from rouge_fast.evaluation._intervals import DEFAULT_LEVEL, DEFAULT_RESAMPLES
from rouge_fast.io._fields import as_list


class Settings(NamedTuple):
    metrics: Sequence[str]
    stemmed: bool = False
    workers: int = 1
    max_tokens: int = DEFAULT_MAX_TOKENS
    eos: str = "."
    exceptions: Literal["full", "empty"] = "full"
    confidence: float = DEFAULT_LEVEL
    resamples: int = DEFAULT_RESAMPLES


class Dialect:
    """`Rules` that follow another scorer. The class says what that scorer offers."""

    name: str
    why: str  # its numbers differ
    usual_metrics: Sequence[str] = ("rouge1", "rouge2", "rougeL")
    valid_metrics: str  # a pattern
    valid_in_words: str
    stemming: Sequence[bool] = (False,)  # the default first
    several_references = True
    streams = True

    def __init__(self, settings: Settings) -> None:
        for metric in settings.metrics or [""]:
            if not re.fullmatch(self.valid_metrics, metric):
                raise InputError(
                    f"{self.name} has no metric {metric!r}; choose from {self.valid_in_words}"
                )
        self.settings = settings
        self.signature = "|".join(self._options())

    def _options(self) -> list[str]:
        return [
            f"rouge-fast:{rouge_fast.__version__}",
            f"dialect:{self.name}",
            f"metrics:{','.join(self.settings.metrics)}",
            f"stemmer:{'porter' if self.settings.stemmed else 'none'}",
        ]

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        raise NotImplementedError

    def _native(self, metrics: Iterable[str], **options: Any) -> ScorerRules:
        """For a scorer whose rules are among the library's own options."""
        scorer = rouge_fast.Scorer(metrics, max_tokens=self.settings.max_tokens, **options)
        return ScorerRules(scorer, self.settings.workers)


class RougeScore(Dialect):
    name = "rouge-score"
    why = (
        "Also Hugging Face's evaluate, which reports a random bootstrap median near this mean. "
        "Reads only a-z and 0-9, so accents split words and other scripts vanish."
    )
    usual_metrics = ("rouge1", "rouge2", "rougeL", "rougeLsum")
    valid_metrics = "rouge([1-9]|L|Lsum)"
    valid_in_words = "rouge1 to rouge9, rougeL and rougeLsum"
    stemming = (False, True)

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        stemmer = "porter" if self.settings.stemmed else None
        rules = self._native(self.settings.metrics, tokenizer="ascii", stemmer=stemmer)
        return rules.score(predictions, references)


class Rouge155(Dialect):
    name = "rouge155"
    why = (
        "The Perl script, as files2rouge runs it. Its rougeL is summary-level, like rougeLsum, "
        "with a sentence ending at each ' .' too. Reads only a-z and 0-9, also stems "
        "irregular forms, pools references and reports a bootstrap mean."
    )
    valid_metrics = r"rouge([1-9]|L|W(-(?=.*[1-9])\d+(\.\d+)?)?|SU?\d*)"
    valid_in_words = "rouge1 to rouge9, rougeL, rougeW, rougeS, rougeSU4 and the like"
    stemming = (True, False)
    streams = False

    def _options(self) -> list[str]:
        return [
            *super()._options(),
            f"eos:{self.settings.eos}",
            f"exceptions:{self.settings.exceptions}",
            f"resamples:{self.settings.resamples}",
        ]

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        from rouge_fast.compat.rouge155 import files2rouge

        settings = self.settings
        common = (
            f"-c {100 * settings.confidence:g} -r {settings.resamples}" + " -m" * settings.stemmed
        )
        columns, figures, intervals = {}, {}, {}
        for flags, metrics in self._runs().items():
            result = files2rouge(
                predictions=predictions,
                references=references,
                options=f"{common} {flags}",
                eos=settings.eos,
                exceptions=settings.exceptions,
                workers=settings.workers,
            )
            for metric in metrics:
                label = f"ROUGE-{metric[5:]}"
                block = result[label] if label in result else next(iter(result.values()))
                for part in PARTS:
                    columns[metric, part] = memoryview(getattr(block.evaluations, part))
                    figures[metric, part], *bounds = getattr(block, part)
                    intervals[metric, part] = (bounds[0], bounds[1])
        ordered = {(m, part): columns[m, part] for m in settings.metrics for part in PARTS}
        return Scored(ordered, {key: figures[key] for key in ordered}, intervals)

    def _runs(self) -> dict[str, list[str]]:
        """The flags for each run of the script, which takes only one weight and one gap."""
        kinds = {metric: metric.removeprefix("rouge") for metric in self.settings.metrics}
        longest = max((int(kind) for kind in kinds.values() if kind.isdigit()), default=1)
        runs: dict[str, list[str]] = {}
        for metric, kind in kinds.items():
            if kind.startswith("W"):
                flags = f"-x -w {kind[2:] or 1.2}"
            elif kind.startswith("S"):
                flags = f"-x -2 {kind.lstrip('SU') or -1}" + " -u" * kind.startswith("SU")
            else:
                flags = f"-n {longest}"
            runs.setdefault(flags, []).append(metric)
        return runs


class Rouge(Dialect):
    name = "rouge"
    why = (
        "Keeps case and punctuation, and counts a repeated n-gram once. Its rougeL is "
        "summary-level, over distinct words, with a sentence ending at every full stop."
    )
    valid_metrics = "rouge[1-5L]"
    valid_in_words = "rouge1 to rouge5 and rougeL"
    several_references = False

    def _original(self) -> Any:
        from rouge_fast.compat.rouge import Rouge

        return Rouge

    def _prepared(self, texts: Iterable[str]) -> Iterable[str]:
        return texts

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        names = {metric: f"rouge-{metric[5:].lower()}" for metric in self.settings.metrics}
        get_scores = self._original()(metrics=list(names.values())).get_scores
        zeros = {name: dict.fromkeys("prf", 0.0) for name in names.values()}
        rows = []
        pairs = zip(
            self._prepared(predictions), self._prepared(self._only(references)), strict=True
        )
        for row, (prediction, reference) in enumerate(pairs):
            try:
                rows += get_scores(prediction, reference)
            except ValueError:
                rows.append(zeros)
                warn(
                    f"{self.name} raises an error for a pair with an empty text, such as "
                    f"the one at predictions[{row}], so those pairs count as 0"
                )
        return Scored(
            {
                (metric, part): _column(row[name][part[0]] for row in rows)
                for metric, name in names.items()
                for part in PARTS
            }
        )

    def _only(self, references: References) -> Iterable[str]:
        for row, (first, *others) in enumerate(map(as_list, references)):
            if others:
                raise ValueError(
                    f"references[{row}]: {self.name} takes one reference, not {len(others) + 1}; "
                    "choose one, as in --reference-field references.0"
                )
            yield first


class RougeChinese(Rouge):
    name = "rouge-chinese"
    why = (
        "As rouge, but its rougeL is over the whole texts and full stops stay with their words. "
        "It splits only at spaces, so Chinese must be segmented first."
    )

    def _original(self) -> Any:
        from rouge_fast.compat.rouge_chinese import Rouge

        return Rouge


class RougeChineseAfterJieba(RougeChinese):
    name = "rouge-chinese+jieba"
    why = "rouge-chinese on jieba's words and punctuation marks, as LLaMA-Factory scores."

    def _options(self) -> list[str]:
        return [*super()._options(), jieba_segmenter().label.replace("-", ":", 1)]

    def _prepared(self, texts: Iterable[str]) -> Iterable[str]:
        cut = jieba_segmenter().cut
        return (" ".join(cut(text)) for text in texts)


class RougeMetric(Dialect):
    name = "rouge-metric"
    why = (
        "Its PyRouge keeps case and punctuation, pools references, and takes F from the mean "
        "precision and recall. Its rougeL is summary-level, like rougeLsum."
    )
    valid_metrics = "rouge([1-9]|L)"
    valid_in_words = "rouge1 to rouge9 and rougeL"
    streams = False

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        ours = {metric: metric.replace("L", "Lsum") for metric in self.settings.metrics}
        rules = self._native(ours.values(), tokenizer="whitespace", multi_reference="pooled")
        scored = rules.score(predictions, references)
        columns: Columns = {(m, p): scored.columns[ours[m], p] for m in ours for p in PARTS}
        figures: dict[Key, float] = {}
        for metric in ours:
            p, r = (math.fsum(columns[metric, part]) / len(predictions) for part in PARTS[:2])
            f = 2 * p * r / (p + r) if p + r else 0.0
            figures |= {(metric, part): value for part, value in zip(PARTS, (p, r, f), strict=True)}
        return Scored(columns, figures)


class Coco(Dialect):
    name = "pycocoevalcap"
    why = (
        "Splits at single spaces and keeps case and punctuation (its Java tokenizer is not run). "
        "Takes the best precision and the best recall among references, and weights recall by 1.2."
    )
    usual_metrics = ("rougeL",)
    valid_metrics = valid_in_words = "rougeL"

    def score(self, predictions: Sequence[str], references: References) -> Scored:
        from rouge_fast.compat.pycocoevalcap import Rouge

        score: Callable[[list[str], list[str]], float] = Rouge().calc_score
        values = map(score, ([text] for text in predictions), map(as_list, references))
        return Scored({("rougeL", "fmeasure"): _column(values)})


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        RougeScore,
        Rouge155,
        Rouge,
        RougeChinese,
        RougeChineseAfterJieba,
        RougeMetric,
        Coco,
    )
}


def chosen_rules(arguments: argparse.Namespace) -> Dialect:
    """What --dialect names. An option that its scorer lacks is refused, never ignored."""
    if arguments.dialect not in DIALECTS:
        raise InputError(
            f"unknown dialect {arguments.dialect!r}; choose from rouge-fast, {', '.join(DIALECTS)}"
        )
    dialect = DIALECTS[arguments.dialect]
    free = {"metrics", "stemmer", *(["max_tokens"] if dialect in (RougeScore, RougeMetric) else [])}
    if fixed := sorted(scorer_keywords(arguments).keys() - free):
        option = "--" + fixed[0].replace("_", "-")
        raise InputError(f"--dialect {dialect.name} has its own rule for {option}; leave one out")
    stemmed = {None: dialect.stemming[0], "porter": True, "none": False}.get(arguments.stemmer)
    if stemmed is None or stemmed not in dialect.stemming:
        choices = "porter or none" if True in dialect.stemming else "none"
        raise InputError(f"with --dialect {dialect.name}, --stemmer can only be {choices}")
    metrics = dialect.usual_metrics if arguments.metrics is None else arguments.metrics
    with refusals_as_input_errors():
        return dialect(
            Settings(
                list(dict.fromkeys(metrics)),
                stemmed,
                arguments.workers,
                arguments.max_tokens or DEFAULT_MAX_TOKENS,
                arguments.eos or ".",
                arguments.exceptions or "full",
                arguments.confidence or DEFAULT_LEVEL,
                arguments.resamples or DEFAULT_RESAMPLES,
            )
        )


def _column(values: Iterable[float]) -> "memoryview[Any]":
    return memoryview(array("d", values))
