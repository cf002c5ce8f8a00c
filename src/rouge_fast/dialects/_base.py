"""The class from which the dialects derive, and the options that they declare."""

import re
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial, reduce
from itertools import accumulate, chain, pairwise
from operator import add
from typing import Any, ClassVar, NamedTuple

from rouge_fast._scoring.method import Method, Scored, without_nan
from rouge_fast._scoring.metrics import parse_metrics
from rouge_fast._scoring.options import DEFAULT_MAX_TOKENS, check_limit
from rouge_fast._scoring.results import Score, Scores
from rouge_fast._scoring.scorer import Scorer, quiet_copy
from rouge_fast._text.editing import TextEdits
from rouge_fast._text.inputs import as_rows
from rouge_fast._text.markup import cleaning_names
from rouge_fast._text.rules import Tokenizer, splitter
from rouge_fast._utils.errors import IN_COMMAND, InputError, spell_option, warn
from rouge_fast._version import __version__
from rouge_fast.io._fields import as_list

References = Sequence[str | list[str]]


class Option(NamedTuple):
    """An option that a dialect takes."""

    default: Any
    choices: tuple[Any, ...] = ()  # These are all its values, unless this is empty.
    signed: str = "changed"  # The signature names it "always", "never" or when it is "changed".
    usual: tuple[Any, ...] | None = None  # `match` tries these values. By default, all choices.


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
# The Perl script and its ports add up the counts of several references.
POOLED = Option("pooled", ("pooled", "best", "mean", "first"))
_PUBLIC = ("metrics", "signature", "score_batch", "score_corpus")  # as in `BatchScorer`
_LIMITS = ("limit_words", "limit_bytes")
# `closest` passes these options on to `Scorer`.
_SHARED_OPTIONS = ("stopwords", "sentences", "max_tokens", *_LIMITS)


class Dialect(Method):
    """Follows another scorer. A subclass declares what that scorer offers, and defines `_score`."""

    name: ClassVar[str]
    description: ClassVar[str]  # It says why the numbers differ from those of other scorers.
    default_metrics: ClassVar[Sequence[str]] = ("rouge1", "rouge2", "rougeL")
    metric_pattern: ClassVar[str] = "rouge([1-9]|L|Lsum)"
    metrics_in_words: ClassVar[str] = "rouge1 to rouge9, rougeL and rougeLsum"
    options: ClassVar[Mapping[str, Option]] = COMMON_OPTIONS
    # `_score` is given several references only under these values of `multi_reference`.
    own_reference_rules: ClassVar[Sequence[str]] = ()
    applies_limits: ClassVar[bool] = False  # If so, `_score` cuts the texts as its original does.
    sentence_end: ClassVar[str] = "\n"
    # These two describe the `Scorer` that is most like the dialect.
    tokenizer: ClassVar[str] = "whitespace"
    l_is_summary_level: ClassVar[bool] = True

    def __init__(self, metrics: Iterable[str] | None = None, **options: Any) -> None:
        self.metrics = self._checked_metrics(self.default_metrics if metrics is None else metrics)
        for name, value in options.items():
            self._check_choice(name, value)
        self.settings = {name: option.default for name, option in self.options.items()} | options
        settings = self.settings
        clean = cleaning_names(settings["clean"], ())
        limits = {name: check_limit(name, settings[name]) for name in _LIMITS}
        settings |= {"clean": ",".join(clean) or None, **{n: limits[n] or 0 for n in _LIMITS}}
        self.given_options = {name: settings[name] for name in options}
        self._edits = TextEdits(clean, None, **({} if self.applies_limits else limits))
        self.splitter = splitter(settings["sentences"]) if settings.get("sentences") else None
        if settings["multi_reference"] not in (*self.own_reference_rules, "first"):
            self.average = "mean"
        if "sentences" not in self.options:  # It may not split words at a line break either.
            self.sentence_separator = " "
        self.signature = "|".join(self._signature_parts())
        Scorer(["rouge1"], max_tokens=settings["max_tokens"])  # This refuses a bad limit.

    def _checked_metrics(self, metrics: Iterable[str]) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(metrics)) if isinstance(metrics, Iterable) else ()
        if isinstance(metrics, str) or not names or not all(isinstance(n, str) for n in names):
            parse_metrics(metrics if isinstance(metrics, str) else names)  # This raises the error.
        for name in names:
            if not re.fullmatch(self.metric_pattern, name):
                hint = f"choose from {self.metrics_in_words}"
                if name == "rougeLsum" and self.l_is_summary_level:
                    hint = "give rougeL, which it computes sentence by sentence"
                raise InputError(f"{self.name} has no metric {name!r}; {hint}", option="metrics")
        return names

    def _check_choice(self, name: str, value: object) -> None:
        if (choices := self.options[name].choices) and value not in choices:
            *others, last = dict.fromkeys(map(_spell if IN_COMMAND.get() else repr, choices))
            listed = f"{', '.join(others)} or {last}" if others else last
            problem = f"in the dialect {self.name}, {spell_option(name)} can only be {listed}"
            raise InputError(problem, option=name)

    def _counting_tokenizer(self) -> Tokenizer:
        """Return the tokenizer whose tokens count against `max_tokens`."""
        return self.tokenizer

    def _signature_parts(self) -> list[str]:
        parts = [f"rouge-fast:{__version__}", f"dialect:{self.name}"]
        parts.append(f"metrics:{','.join(self.metrics)}")
        values = self.settings | ({"sentences": self.splitter.label} if self.splitter else {})
        for name, (default, _, signed, _) in self.options.items():
            if signed == "always" or (signed == "changed" and values[name] != default):
                parts.append(f"{name}:{_spell(values[name])}")
        return parts

    @cached_property
    def closest(self) -> Scorer:  # type: ignore[override]
        renamed = {"rougeL": "rougeLsum"} if self.l_is_summary_level else {}
        metrics = tuple(renamed.get(metric, metric) for metric in self.metrics)
        own = {name: self.settings[name] for name in _SHARED_OPTIONS if self.settings.get(name)}
        if self.settings["stemmer"] == "porter":  # Any other would need an extra here.
            own["stemmer"] = "porter"
        if self.settings["multi_reference"] != "first":
            own["multi_reference"] = self.settings["multi_reference"]
        own = {"sentences": "newline", "clean": ("none", *self._edits.clean)} | own
        return quiet_copy(Scorer(tokenizer=self.tokenizer, **own), metrics=metrics)

    def score_batch(self, *, predictions: Any, references: Any, workers: int = 1) -> Scores:
        return self._score_and_warn(predictions, references, workers).items

    def score_corpus(
        self, *, predictions: Any, references: Any, workers: int = 1
    ) -> dict[str, Score]:
        if not len((scored := self._score_and_warn(predictions, references, workers)).items):
            raise InputError("there are no predictions to score", side="predictions")
        return scored.corpus or without_nan(scored.items.mean())

    def _score_and_warn(self, predictions: Any, references: Any, workers: int) -> Scored:
        scored = self.score_items(predictions, references, workers)
        for warning in scored.warnings:
            warn(warning)
        return scored

    def __setattr__(self, name: str, value: object) -> None:
        if name in _PUBLIC and hasattr(self, name):
            raise AttributeError(f"a scorer's {name} cannot be changed; get a new scorer")
        super().__setattr__(name, value)

    def __dir__(self) -> Iterable[str]:
        return _PUBLIC

    def __reduce__(self) -> tuple[Any, ...]:
        from rouge_fast.dialects import get

        return partial(get, **self.given_options), (self.name, self.metrics)

    def __repr__(self) -> str:
        return f"<Dialect {self.signature}>"

    def score_items(self, predictions: Any, references: Any, workers: int) -> Scored:
        """Check and edit the texts, and score them under the rule for several references."""
        texts, groups = self._checked_texts(predictions, references)
        if not texts:
            return Scored(self._as_scores([]))
        if self._edits or self.splitter:
            texts = [self._edit(text, "predictions") for text in texts]
            edit = partial(self._edit, side="references")
            groups = [edit(g) if isinstance(g, str) else list(map(edit, g)) for g in groups]
        rule = self.settings["multi_reference"]
        if rule in self.own_reference_rules:
            return self._score(texts, groups, workers)
        lists = list(map(as_list, groups))
        if rule == "first" or max(map(len, lists)) == 1:
            scored = self._score(texts, [group[0] for group in lists], workers)
            is_plain = self.average == "mean"
            return scored._replace(corpus=None, intervals=None) if is_plain else scored
        pairs = [[(text, each) for each in group] for text, group in zip(texts, lists, strict=True)]
        return score_and_combine(self._score, pairs, rule, workers)

    def _checked_texts(self, predictions: Any, references: Any) -> tuple[Sequence[str], References]:
        """Return both sides as plain sequences. A `Scorer` words the errors in doubtful input."""
        texts, groups = as_rows(predictions, "predictions"), as_rows(references, "references")
        every = [*texts, *chain.from_iterable(g if type(g) is list and g else [g] for g in groups)]
        are_plain = len(texts) == len(groups) and set(map(type, every)) == {str}
        if are_plain and max(map(len, every)) < self.settings["max_tokens"]:
            return texts, groups
        limits = {name: getattr(self._edits, name) for name in _LIMITS}
        plain = {"metrics": ("rouge1",), "stemmer": None, "stopwords": None, **limits}
        checker = quiet_copy(self.closest, tokenizer=self._counting_tokenizer(), **plain)
        checker.score_batch(predictions=texts, references=groups)
        return texts, [g if isinstance(g, str) else list(as_rows(g, "references")) for g in groups]

    def _edit(self, text: str, side: str) -> str:
        """Clean and cut a text, and make the dialect see only the chosen splitter's sentences."""
        edit, end = self._edits.for_argument(side), self.sentence_end
        text = edit(text) if edit else text
        if self.splitter is None:
            return text
        return end.join([sentence.replace(end, " ") for sentence in self.splitter.cut(text)])

    def _score(self, predictions: Sequence[str], references: References, workers: int) -> Scored:
        raise NotImplementedError

    def _as_scores(self, columns: Iterable[Iterable[float]]) -> Scores:
        """Pack the precisions, recalls and F-measures of each metric in turn."""
        data = b"".join(array("d", column) for column in columns)
        return Scores(self.metrics, (len(data) // (24 * len(self.metrics)),), data, self.signature)


def score_and_combine(
    score: Callable[..., Scored], pairs: Sequence[list[tuple[Any, Any]]], rule: str, workers: int
) -> Scored:
    """Score the `pairs` of each item, and make one row of them.

    The rule "best" takes the first pair with the highest F, and "mean" takes the mean.
    """
    item_of_row = [item for item, each in enumerate(pairs) for _ in each]
    try:
        scores, _, _, warnings = score(*zip(*chain(*pairs), strict=True), workers)
    except InputError as error:
        row = error.row and item_of_row[error.row]
        raise InputError(error.problem, side=error.side, row=row, option=error.option) from None
    for warning in warnings:
        warning.row = warning.row and item_of_row[warning.row]

    spans = list(pairwise([0, *accumulate(map(len, pairs))]))
    data = array("d")
    for metric in scores.metrics:
        columns = [column.cast("d").tolist() for column in scores._columns(metric)]
        if rule == "best":
            rows = [max(range(*span), key=columns[2].__getitem__) for span in spans]
            data.extend(column[row] for column in columns for row in rows)
        else:  # The values are added in order, as the core does. The built-in sum would not.
            data.extend(reduce(add, column[a:b]) / (b - a) for column in columns for a, b in spans)
    combined = Scores(scores.metrics, (len(pairs),), data.tobytes(), scores.signature)
    return Scored(combined, warnings=warnings)


def _spell(value: object) -> str:
    return "none" if value is None else str(value)
