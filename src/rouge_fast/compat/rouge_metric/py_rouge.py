"""rouge-metric's class PyRouge. It raises the same types of errors as the original."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

from rouge_fast._core import Encoder
from rouge_fast._scoring.metrics import ANY_GAP, LSUM, SU, Metric, N, S, W
from rouge_fast.compat import _ports
from rouge_fast.compat._lcs_table import ngrams
from rouge_fast.compat._ports import Counts, Groups, count, ratios

__all__ = ["PyRouge"]

_Text = Sequence[Sequence[Hashable]]
_Columns = list[list[float]]  # the precisions, and the recalls


class PyRouge:
    """Scores the words between spaces. It does not lower-case, clean or stem them.

    Parameters
    ----------
    rouge_n
        The values of N for ROUGE-N. An integer stands for all values from 1 up to it.
    rouge_l, rouge_w, rouge_s, rouge_su
        Whether to compute these metrics. ROUGE-L is summary-level.
    rouge_w_weight
        The weight of ROUGE-W, at least 1.
    skip_gap
        The most words between the two of a skip-bigram, or None for any number.
    multi_ref_mode
        "average" pools the counts of the references. "best" takes the one with the best recall.
    alpha
        The weight of precision in F, from 0 to 1.
    mode
        "individual" gives each item's scores. "average" gives the mean precision and recall, and
        the F of these two means.

    Examples
    --------
    >>> PyRouge(rouge_n=1, rouge_l=False).evaluate(["the cat"], [["the cat sat down"]])
    {'rouge-1': {'r': 0.5, 'p': 1.0, 'f': 0.6666666666666666}}
    """

    def __init__(
        self,
        rouge_n: int | Iterable[int] = (1, 2),
        rouge_l: bool = True,
        rouge_w: bool = False,
        rouge_w_weight: float = 1.2,
        rouge_s: bool = False,
        rouge_su: bool = False,
        skip_gap: int | None = None,
        multi_ref_mode: str = "average",
        alpha: float = 0.5,
        mode: str = "average",
    ) -> None:
        self.rouge_n, self.rouge_l = rouge_n, rouge_l
        self.rouge_w, self.rouge_w_weight = rouge_w, rouge_w_weight
        self.rouge_s, self.rouge_su, self.skip_gap = rouge_s, rouge_su, skip_gap
        self.multi_ref_mode, self.alpha, self.mode = multi_ref_mode, alpha, mode

    @staticmethod
    def _default_sentencizer(text: str) -> list[str]:
        return text.split("\n")

    @staticmethod
    def _default_tokenizer(sent: str) -> list[str]:
        return sent.split()

    def evaluate(
        self,
        hypotheses: Iterable[str],
        multi_references: Iterable[Iterable[str]],
        sentencizer: Callable[[str], Iterable[str]] | None = None,
        tokenizer: Callable[[str], Sequence[Hashable]] | None = None,
    ) -> Any:
        """Score texts.

        Parameters
        ----------
        hypotheses
            The texts to score.
        multi_references
            A list of references for each hypothesis.
        sentencizer
            Cuts a text into sentences. By default each line is one.
        tokenizer
            Cuts a sentence into tokens. The default cuts at whitespace.

        Returns
        -------
        dict or list of dict
            ``{metric: {"r": ..., "p": ..., "f": ...}}``, or a list of these in mode "individual".

        Examples
        --------
        >>> scorer = PyRouge(rouge_su=True, skip_gap=4)
        >>> scorer.evaluate(["a b c"], [["a c b"]])["rouge-su4"]["r"]
        0.6
        """
        texts, given = list(hypotheses), list(multi_references)
        if str in map(type, given):
            row = [*map(type, given)].index(str)
            _ports.warn_of_characters("put it in a list", "multi_references", row)
        groups = [group if type(group) is list else list(group) for group in given]
        cut = self._default_sentencizer if sentencizer is None else sentencizer
        split = self._default_tokenizer if tokenizer is None else tokenizer
        if (
            cut is _DEFAULT_SENTENCIZER
            and (split is _DEFAULT_TOKENIZER or split is str.split)
            and getattr(self.evaluate_tokenized, "__func__", None) is _own_evaluate_tokenized
            and set(map(type, chain(texts, *groups))) == {str}
        ):
            return self._evaluate(texts, groups, are_tokens=False)
        return self.evaluate_tokenized(
            [[*map(split, cut(text))] for text in texts],
            [[[*map(split, cut(text))] for text in group] for group in groups],
        )

    def evaluate_tokenized(
        self, hypotheses: Sequence[_Text], multi_references: Sequence[Sequence[_Text]]
    ) -> Any:
        """Score texts that are already cut into sentences and tokens.

        Parameters
        ----------
        hypotheses, multi_references
            The same as in `evaluate`, but each text is a list of lists of hashable tokens.

        Returns
        -------
        dict or list of dict
            The same as `evaluate` returns.

        Examples
        --------
        >>> PyRouge().evaluate_tokenized([[[1, 2]]], [[[[1, 2], [3, 4]]]])["rouge-l"]["r"]
        0.5
        """
        return self._evaluate(hypotheses, multi_references, are_tokens=True)

    def _evaluate(self, texts: Sequence[Any], references: Sequence[Any], are_tokens: bool) -> Any:
        if len(texts) != len(references):
            raise ValueError(f"got {len(texts)} hypotheses but {len(references)} references")
        if self.mode not in ("individual", "average"):
            raise ValueError(f"Invalid mode {self.mode}: expected (individual, average)")
        metrics = self._metrics() if len(texts) else ()
        columns = self._columns(metrics, texts, references, are_tokens) if metrics else {}
        if self.mode == "individual":
            return self._rows(columns, len(texts))
        return self._rows({name: _means(pair) for name, pair in columns.items()}, 1)[0]

    def _rows(self, columns: dict[str, _Columns], n_rows: int) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{} for _ in range(n_rows)]
        for name, (precisions, recalls) in columns.items():
            fmeasures = _ports.f_scores(precisions, recalls, self.alpha)
            for row, p, r, f in zip(rows, precisions, recalls, fmeasures, strict=True):
                row[name] = {"r": r, "p": p, "f": f}
        return rows

    def _metrics(self) -> tuple[Metric, ...]:
        orders = range(1, self.rouge_n + 1) if isinstance(self.rouge_n, int) else self.rouge_n
        metrics = [Metric(f"rouge-{n}", N, operator.index(n)) for n in orders]
        weight, gap = self.rouge_w_weight, self.skip_gap
        label = gap if gap and gap >= 0 else "*"  # A gap of 0 also gets the label for any gap.
        if self.rouge_l:
            metrics.append(Metric("rouge-l", LSUM))
        if self.rouge_w:
            if weight < 1:
                raise ValueError(f"Invalid weight {weight}: expected >= 1")
            metrics.append(Metric(f"rouge-w-{weight}", W, weight=weight))
        for name, family, is_wanted in ("s", S, self.rouge_s), ("su", SU, self.rouge_su):
            if is_wanted:
                size = operator.index(gap) if gap is not None and 0 <= gap < 2**31 else ANY_GAP
                metrics.append(Metric(f"rouge-{name}{label}", family, size))
        return tuple(metrics)

    def _columns(
        self, metrics: tuple[Metric, ...], texts: Any, references: Any, are_tokens: bool
    ) -> dict[str, _Columns]:
        """Return each metric's precisions and recalls."""
        if self.multi_ref_mode not in ("average", "best"):
            raise ValueError(f"Invalid multi_ref_mode {self.multi_ref_mode}: use average or best")
        if not all(map(len, references)):
            raise ValueError(f"multi_references[{[*map(len, references)].index(0)}] is empty")
        if not 0 <= self.alpha <= 1:
            raise ValueError(f"Invalid alpha {self.alpha}: expected between [0, 1]")
        usual = tuple(metric for metric in metrics if metric.family != N or metric.size > 0)
        if are_tokens:
            encode = Encoder().encode
            encoded = [[encode((), iter(text)) for text in group] for group in references]
            counts, groups = count(usual, [encode((), iter(text)) for text in texts], encoded)
        else:
            counts, groups = count(usual, texts, references)
        found = dict(zip(usual, counts, strict=True))
        columns = {}
        for metric in metrics:
            each = found.get(metric) or _count_in_python(metric.size, texts, references)
            columns[metric.name] = _combine_references(metric, each, groups, self.multi_ref_mode)
        return columns


_DEFAULT_SENTENCIZER, _DEFAULT_TOKENIZER = PyRouge._default_sentencizer, PyRouge._default_tokenizer
_own_evaluate_tokenized = PyRouge.evaluate_tokenized


def _combine_references(metric: Metric, counts: Counts, groups: Groups, rule: str) -> _Columns:
    """Combine each item's references, and return the items' precisions and recalls."""
    if metric.family == W:
        counts = _ports.weighted(counts, metric.weight)
        if isinstance(metric.weight, int):  # Dividing two large integers rounds only once.
            counts = counts._replace(hits=list(map(int, counts.hits)))
    if rule == "best":
        hits, *sizes = _ports.best(counts, ratios(counts.hits, counts.reference_sizes), groups)
    else:
        hits, *sizes = _ports.pooled(counts, groups)
    return [ratios(hits, column, metric.weight) for column in sizes]


def _means(columns: _Columns) -> _Columns:
    return [[_ports.running_sum(column) / len(column)] for column in columns]


def _count_in_python(n: int, texts: Sequence[Any], references: Sequence[Any]) -> Counts:
    """Count for an N below 1. The original accepts that, and the core does not."""

    def tally(text: Any) -> Counter[Hashable]:
        return Counter(ngrams(text.split() if isinstance(text, str) else [*chain(*text)], n))

    pairs = [
        (tally(t), tally(r)) for t, group in zip(texts, references, strict=True) for r in group
    ]
    rows = [((a & b).total(), a.total(), b.total()) for a, b in pairs]
    return Counts(*map(list, zip(*rows, strict=True)))
