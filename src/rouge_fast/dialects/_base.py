"""What every scorer of batches offers, and the class from which the dialects derive."""

import re
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Protocol

from rouge_fast._engine.inputs import as_rows
from rouge_fast._engine.text.editing import TextEdits
from rouge_fast._engine.text.rules import splitter
from rouge_fast._metrics import parse_metrics
from rouge_fast._results import Score, Scores
from rouge_fast._scorer import DEFAULT_MAX_TOKENS, Scorer
from rouge_fast._utils.errors import InputError, collected_warnings, spell_option
from rouge_fast._version import __version__
from rouge_fast.dialects._references import score_and_combine
from rouge_fast.io._fields import as_list
from rouge_fast.io._sources import Lines

Key = tuple[str, str]  # A metric and a measure, such as ("rouge1", "recall").
Columns = Mapping[Key, "memoryview[Any]"]  # Each holds a float for each item.
References = Sequence[str | list[str]]


class BatchScorer(Protocol):
    """What `Scorer` and the dialects have in common.

    Examples
    --------
    >>> from rouge_fast import dialects
    >>> scorer = dialects.get("rouge-score", ["rouge2"], stemmer="porter")
    >>> scorer.signature
    'rouge-fast:...|dialect:rouge-score|metrics:rouge2|stemmer:porter'
    """

    @property
    def metrics(self) -> tuple[str, ...]:
        """The names of the metrics, in order."""

    @property
    def signature(self) -> str:
        """The version and every option that can change a number."""

    def score_batch(self, *, predictions: Any, references: Any, workers: int = 1) -> Scores:
        """Score each item.

        Parameters
        ----------
        predictions, references, workers
            The same as in `Scorer.score_batch`.

        Returns
        -------
        Scores
            Each item's scores. A measure that the dialect does not compute is NaN.

        Examples
        --------
        >>> from rouge_fast import dialects
        >>> scorer = dialects.get("pycocoevalcap")
        >>> scorer.score_batch(predictions=["a dog"], references=["a dog"])["rougeL"].fmeasure
        array([1.])
        """

    def score_corpus(
        self, *, predictions: Any, references: Any, workers: int = 1
    ) -> dict[str, Score]:
        """Score all the items, and combine them by the scorer's own kind of average.

        Parameters
        ----------
        predictions, references, workers
            The same as in `Scorer.score_batch`.

        Returns
        -------
        dict
            A `Score` for each metric. A measure that the dialect does not compute is None.

        Examples
        --------
        >>> from rouge_fast import dialects
        >>> scorer = dialects.get("pycocoevalcap")
        >>> scorer.score_corpus(predictions=["a dog"], references=["a dog"])
        {'rougeL': Score(precision=None, recall=None, fmeasure=1.0)}
        """


class Option(NamedTuple):
    """An option that a dialect takes."""

    default: Any
    choices: tuple[Any, ...] = ()  # These are all its values, unless this is empty.
    signed: str = "changed"  # The signature names it "always", "never" or when it is "changed".
    usual: tuple[Any, ...] | None = None  # `match` tries these values. By default, all choices.


class Scored(NamedTuple):
    """The items' scores, and the original's figures if those are not our mean and interval."""

    items: Scores
    corpus: dict[str, Score] | None = None
    intervals: Mapping[Key, tuple[float, float]] | None = None


# `Dialect` applies these options itself, before and around `_score`. The usual limits are those of
# DUC, TAC and CNN/DailyMail.
COMMON_OPTIONS = {
    "stemmer": Option(None, (None,), signed="always"),
    "max_tokens": Option(DEFAULT_MAX_TOKENS, signed="never"),
    "clean": Option(None),
    "limit_words": Option(0, usual=(50, 100, 200, 250)),
    "limit_bytes": Option(0, usual=(75, 275, 665)),
    "multi_reference": Option("best", ("best", "mean", "first")),
}
# A dialect whose original has sentences declares this too. None leaves the texts as they are.
SENTENCES = Option(
    None,
    (None, "newline", "none", "punctuation", "punkt", "sentencex"),
    usual=("none", "punctuation", "punkt"),
)
# These keywords keep `similar_scorer` from editing texts that `score_items` has edited.
UNEDITED = {"clean": None, "limit_words": None, "limit_bytes": None, "sentences": "newline"}


class Dialect:
    """Follows another scorer. A subclass declares what that scorer offers, and defines `_score`."""

    name: ClassVar[str]
    description: ClassVar[str]  # It says why the numbers differ from those of other scorers.
    default_metrics: ClassVar[Sequence[str]] = ("rouge1", "rouge2", "rougeL")
    metric_pattern: ClassVar[str]
    metrics_in_words: ClassVar[str]
    options: ClassVar[Mapping[str, Option]] = COMMON_OPTIONS
    # `_score` is given several references only under these values of `multi_reference`.
    own_reference_rules: ClassVar[Sequence[str]] = ()
    applies_limits: ClassVar[bool] = False  # If so, `_score` cuts the texts as its original does.
    sentence_end: ClassVar[str] = "\n"
    measures: ClassVar[Sequence[str]] = Score._fields
    # For any other average than the plain mean, `_score` needs all the items at once.
    average = "mean"
    # These two describe the `Scorer` that is most like the dialect.
    tokenizer: ClassVar[str] = "whitespace"
    l_is_summary_level: ClassVar[bool] = True

    def __init__(self, metrics: Iterable[str] | None = None, **options: Any) -> None:
        if isinstance(metrics, str):
            parse_metrics(metrics)  # This raises the error that asks for a list.
        self.metrics = tuple(dict.fromkeys(self.default_metrics if metrics is None else metrics))
        for metric in self.metrics or [""]:
            if not re.fullmatch(self.metric_pattern, metric):
                raise InputError(
                    f"{self.name} has no metric {metric!r}; choose from {self.metrics_in_words}",
                    option="metrics",
                )
        self.settings = {name: option.default for name, option in self.options.items()} | options
        for name, value in options.items():
            if (choices := self.options[name].choices) and value not in choices:
                listed = " or ".join(map(_spell, choices))
                raise InputError(
                    f"in the dialect {self.name}, {spell_option(name)} can only be {listed}",
                    option=name,
                )
        clean, words, size = (
            self.settings.get(name) for name in ("clean", "limit_words", "limit_bytes")
        )
        self._edits = TextEdits(clean, limit_words=words, limit_bytes=size)
        self.settings["clean"] = ",".join(self._edits.clean) or None
        if self.applies_limits:
            self._edits = TextEdits(clean)
        sentences = self.settings.get("sentences")
        self._splitter = None if sentences is None else splitter(sentences)
        if self.settings["multi_reference"] not in (*self.own_reference_rules, "first"):
            self.average = "mean"
        self._given = options
        self.signature = "|".join(self._signature_parts())
        self._checker = Scorer(
            ["rouge1"], tokenizer=self.tokenizer, max_tokens=self.settings["max_tokens"]
        )

    def _signature_parts(self) -> list[str]:
        parts = [f"rouge-fast:{__version__}", f"dialect:{self.name}"]
        parts.append(f"metrics:{','.join(self.metrics)}")
        for name, (default, _, signed, _) in self.options.items():
            if signed == "always" or (signed == "changed" and self.settings[name] != default):
                value = (
                    self._splitter.label
                    if self._splitter and name == "sentences"
                    else self.settings[name]
                )
                parts.append(f"{name}:{_spell(value)}")
        return parts

    def similar_scorer(self, metrics: Iterable[str], **options: Any) -> Scorer:
        """Return the `Scorer` whose rules are closest. It counts tokens and marks matches."""
        if self.l_is_summary_level:
            metrics = ["rougeLsum" if metric == "rougeL" else metric for metric in metrics]
        shared = (
            "stopwords",
            "sentences",
            "max_tokens",
            "clean",
            "limit_words",
            "limit_bytes",
        )
        own = {name: self.settings[name] for name in shared if self.settings.get(name)}
        if self.settings["stemmer"] == "porter":  # Any other would need an extra here.
            own["stemmer"] = "porter"
        if self.settings["multi_reference"] != "first":
            own["multi_reference"] = self.settings["multi_reference"]
        return Scorer(metrics, **{"tokenizer": self.tokenizer, **own, **options})

    def score_batch(self, *, predictions: Any, references: Any, workers: int = 1) -> Scores:
        return self.score_items(predictions, references, workers).items

    def score_corpus(
        self, *, predictions: Any, references: Any, workers: int = 1
    ) -> dict[str, Score]:
        scored = self.score_items(predictions, references, workers)
        return scored.corpus or without_nan(scored.items.mean())

    def score_items(self, predictions: Any, references: Any, workers: int) -> Scored:
        """Check the texts, and score them."""
        texts, groups = as_rows(predictions, "predictions"), as_rows(references, "references")
        every = [*texts, *chain.from_iterable(g if type(g) is list and g else [g] for g in groups)]
        if (
            len(texts) != len(groups)
            or set(map(type, every)) != {str}
            or max(map(len, every)) > self.settings["max_tokens"]
        ):
            with collected_warnings():  # Only its errors are wanted.
                self._checker.score_batch(predictions=texts, references=groups)
            groups = tuple(
                g if isinstance(g, str) else list(as_rows(g, "references")) for g in groups
            )
        if not texts:
            return Scored(self._as_scores([[]] * 3 * len(self.metrics)))
        if edit := self._edit(self._edits.prediction):
            texts = tuple(map(edit, texts))
        if edit := self._edit(self._edits.reference):
            groups = tuple(edit(g) if isinstance(g, str) else list(map(edit, g)) for g in groups)
        rule = self.settings["multi_reference"]
        if rule in self.own_reference_rules:
            return self._score(texts, groups, workers)
        lists = list(map(as_list, groups))
        if rule == "first" or max(map(len, lists)) == 1:
            scored = self._score(texts, [group[0] for group in lists], workers)
            return Scored(scored.items) if self.average == "mean" and rule != "first" else scored
        repeated = [text for text, group in zip(texts, lists, strict=True) for _ in group]

        def score() -> Scores:
            return self._score(repeated, list(chain.from_iterable(lists)), workers).items

        return Scored(score_and_combine(score, list(map(len, lists)), rule))

    def _edit(self, first: Callable[[str], str] | None) -> Callable[[str], str] | None:
        """Add the step that makes the dialect see only the chosen splitter's sentences."""
        if self._splitter is None:
            return first
        split, end = self._splitter.cut, self.sentence_end

        def edit(text: str) -> str:
            sentences = split(first(text) if first else text)
            return end.join([sentence.replace(end, " ") for sentence in sentences])

        return edit

    def _score(self, predictions: Sequence[str], references: References, workers: int) -> Scored:
        raise NotImplementedError

    def _as_scores(self, columns: Iterable[Iterable[float]]) -> Scores:
        """Pack the precisions, recalls and F-measures of each metric in turn."""
        data = b"".join(array("d", column) for column in columns)
        return Scores(self.metrics, (len(data) // (24 * len(self.metrics)),), data, self.signature)

    def _as_own(self, scores: Scores) -> Scores:
        """Give the scores of `similar_scorer` this dialect's metric names and signature."""
        return Scores(self.metrics, (len(scores),), scores._data, self.signature)

    def __reduce__(self) -> tuple[Any, ...]:
        from rouge_fast.dialects import get

        return partial(get, **self._given), (self.name, self.metrics)

    def __repr__(self) -> str:
        return f"<Dialect {self.signature}>"


def score_items(scorer: BatchScorer, predictions: Any, references: Any, workers: int) -> Scored:
    if isinstance(scorer, Dialect):
        return scorer.score_items(predictions, references, workers)
    predictions, references = as_batch(predictions), as_batch(references)
    return Scored(
        scorer.score_batch(predictions=predictions, references=references, workers=workers)
    )


def as_batch(texts: Any) -> Any:
    """Return the texts in the form that `Scorer.score_batch` reads fastest."""
    return texts.column if isinstance(texts, Lines) else texts


def columns_of(scores: Scores) -> Columns:
    """Return the columns of the measures that were computed. This does not import NumPy."""
    columns = {
        (metric, measure): column.cast("d")
        for metric in scores.metrics
        for measure, column in zip(Score._fields, scores._columns(metric), strict=True)
    }
    return {key: column for key, column in columns.items() if not column or column[0] == column[0]}


def without_nan(means: Mapping[str, Score]) -> dict[str, Score]:
    """Write None for the measures that were not computed."""
    return {
        metric: Score._make(value if value == value else None for value in score)
        for metric, score in means.items()
    }


def _spell(value: object) -> str:
    return "none" if value is None else str(value)
