"""The scorers of texts and of files.

They raise AssertionError where the originals use `assert`, because callers catch it.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from rouge_fast._core import PltrdyDialect
from rouge_fast.compat.rouge import rouge_score

__all__ = ["FilesRouge", "Rouge", "rouge_score"]

_Path = str | os.PathLike[str]
_Metrics = dict[str, Callable[..., dict[str, Any]]]

_ROUGE_N: _Metrics = {f"rouge-{n}": partial(rouge_score.rouge_n, n=n) for n in range(1, 6)}


def _known(names: Iterable[str], available: Iterable[str], kind: str) -> list[str]:
    lowered = [name.lower() for name in names]
    for name in lowered:
        if name not in available:
            raise ValueError(f"Unknown {kind} '{name}'")
    return lowered


class _BaseRouge:
    """What `Rouge` shares with its fork in rouge_chinese."""

    DEFAULT_METRICS: ClassVar[list[str]]
    DEFAULT_STATS: ClassVar[list[str]]
    AVAILABLE_METRICS: ClassVar[_Metrics]
    AVAILABLE_STATS: ClassVar[list[str]] = ["r", "p", "f"]

    #: The originals read the four tables above from `Rouge` by name, never from a subclass.
    _TABLES: ClassVar[type["_BaseRouge"]]
    _DIALECT: ClassVar[PltrdyDialect]
    _ORIGINAL_METRICS: ClassVar[_Metrics]

    def __init__(
        self,
        metrics: Iterable[str] | None = None,
        stats: Iterable[str] | None = None,
        return_lengths: bool = False,
        raw_results: bool = False,
        exclusive: bool = True,
    ) -> None:
        self.return_lengths, self.raw_results = return_lengths, raw_results
        self.exclusive = exclusive
        tables = self._TABLES
        if metrics is None:
            self.metrics = tables.DEFAULT_METRICS
        else:
            self.metrics = _known(metrics, tables.AVAILABLE_METRICS, "metric")
        if raw_results:
            self.stats = ["hyp", "ref", "overlap"]
        elif stats is None:
            self.stats = tables.DEFAULT_STATS
        else:
            self.stats = _known(stats, tables.AVAILABLE_STATS, "stat")

    def get_scores(
        self, hyps: Any, refs: Any, avg: bool = False, ignore_empty: bool = False
    ) -> Any:
        """Score a hypothesis against a reference, or a list of them against a list.

        Parameters
        ----------
        hyps, refs
            Two texts, or two sequences of texts of the same type and length.
        avg
            Whether to return the mean over the pairs.
        ignore_empty
            Whether to leave out the pairs in which a text has no characters.

        Returns
        -------
        list or dict
            ``{metric: {stat: value}}`` for each pair, or only once with `avg`.

        Examples
        --------
        >>> from rouge_fast.compat.rouge import Rouge
        >>> Rouge(["rouge-1"], ["r"]).get_scores(["a b", "c"], ["a b", "d"], avg=True)
        {'rouge-1': {'r': 0.5}}
        """
        if isinstance(hyps, str):
            hyps, refs = [hyps], [refs]
        elif not (ignore_empty or isinstance(hyps, type(refs))):
            raise AssertionError(f"hyps is {type(hyps).__name__} but refs is {type(refs).__name__}")
        elif not ignore_empty and len(hyps) != len(refs):
            raise AssertionError(f"got {len(hyps)} hyps but {len(refs)} refs")
        if ignore_empty:
            pairs = [pair for pair in zip(hyps, refs, strict=False) if all(map(len, pair))]
            if not pairs:
                raise ValueError("no pair is left once those with an empty text are ignored")
            hyps, refs = zip(*pairs, strict=True)
        return self._get_avg_scores(hyps, refs) if avg else self._get_scores(hyps, refs)

    def _get_scores(self, hyps: Sequence[str], refs: Sequence[str]) -> Any:
        if self._has_own_rules() and (rows := self._DIALECT.score(self, hyps, refs, False)):
            return rows
        return [dict(row) for row in self._python_rows(hyps, refs, raw_results=self.raw_results)]

    def _get_avg_scores(self, hyps: Sequence[str], refs: Sequence[str]) -> Any:
        if self._has_own_rules() and (means := self._DIALECT.score(self, hyps, refs, True)):
            return means
        sums = {metric: dict.fromkeys(self.stats, 0) for metric in self.metrics}
        if self.return_lengths:
            sums["lengths"] = {"hyp": 0, "ref": 0}
        for row in self._python_rows(hyps, refs):
            for metric, values in row:  # a metric that is named twice is added twice
                for stat, value in values.items():
                    sums[metric][stat] += value
        return {
            metric: {stat: total / len(hyps) for stat, total in totals.items()}
            for metric, totals in sums.items()
        }

    def _python_rows(
        self, hyps: Sequence[str], refs: Sequence[str], **options: bool
    ) -> Iterator[list[tuple[str, dict[str, Any]]]]:
        """Score in Python. This follows a caller's patches, and raises the original's errors."""
        for pair in zip(hyps, refs, strict=False):
            hyp, ref = (
                [" ".join(x.split()) for x in self._sentence_pieces(text) if len(x)]
                for text in pair
            )
            row = []
            for metric in self.metrics:
                function = self._TABLES.AVAILABLE_METRICS[metric]
                values = function(hyp, ref, exclusive=self.exclusive, **options)
                row.append((metric, {stat: values[stat] for stat in self.stats}))
            if self.return_lengths:
                lengths = {"hyp": len(" ".join(hyp).split()), "ref": len(" ".join(ref).split())}
                row.append(("lengths", lengths))
            yield row

    def _sentence_pieces(self, text: str) -> list[str]:
        return text.split(".")

    def _has_own_rules(self) -> bool:
        """Return whether the caller has left the metrics and the sentence rule unchanged."""
        return self._TABLES.AVAILABLE_METRICS == self._ORIGINAL_METRICS


class Rouge(_BaseRouge):
    """Scores the words between spaces. Case matters, and every full stop ends a sentence.

    Parameters
    ----------
    metrics
        From "rouge-1" to "rouge-5" and "rouge-l". By default 1, 2 and l.
    stats
        From "r", "p" and "f". By default all.
    return_lengths
        Add the number of words on each side, under "lengths".
    raw_results
        Give the counts "hyp", "ref" and "overlap" in place of `stats`.
    exclusive
        Count each distinct n-gram once.

    Examples
    --------
    >>> Rouge().get_scores("the cat sat", "the cat")[0]["rouge-2"]
    {'r': 1.0, 'p': 0.5, 'f': 0.6666666622222223}
    """

    _DIALECT = rouge_score._ROUGE
    _ORIGINAL_METRICS = _ROUGE_N | {"rouge-l": rouge_score.rouge_l_summary_level}

    DEFAULT_METRICS: ClassVar = ["rouge-1", "rouge-2", "rouge-l"]
    DEFAULT_STATS: ClassVar = ["r", "p", "f"]
    AVAILABLE_METRICS: ClassVar = dict(_ORIGINAL_METRICS)


Rouge._TABLES = Rouge


class FilesRouge:
    """Scores two files that have one text on each line.

    Parameters
    ----------
    *args, **kwargs
        The options of `Rouge`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("hyp.txt").write_text("a b"), Path("ref.txt").write_text("a c")
    >>> FilesRouge().get_scores("hyp.txt", "ref.txt", avg=True)["rouge-1"]["r"]
    0.5
    """

    _SCORER: ClassVar[type[_BaseRouge]] = Rouge

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.rouge = self._SCORER(*args, **kwargs)

    def get_scores(
        self, hyp_path: _Path, ref_path: _Path, avg: bool = False, ignore_empty: bool = False
    ) -> Any:
        """Score each line of one UTF-8 file against the same line of another.

        Parameters
        ----------
        hyp_path, ref_path
            The files of hypotheses and of references.
        avg, ignore_empty
            The same as in `Rouge.get_scores`.

        Returns
        -------
        list or dict
            The result of `Rouge.get_scores` for the lines.

        Examples
        --------
        >>> from pathlib import Path
        >>> from rouge_fast.compat.rouge import FilesRouge
        >>> _ = Path("hyp.txt").write_text("a b"), Path("ref.txt").write_text("a c")
        >>> FilesRouge(["rouge-1"], ["r"]).get_scores("hyp.txt", "ref.txt")
        [{'rouge-1': {'r': 0.5}}]
        """
        self._check_files(hyp_path, ref_path)
        hyps, refs = _lines(hyp_path), _lines(ref_path)
        return self.rouge.get_scores(hyps, refs, avg=avg, ignore_empty=ignore_empty)

    def _check_files(self, hyp_path: _Path, ref_path: _Path) -> None:
        counts = []
        for path in hyp_path, ref_path:
            if not os.path.isfile(path):
                raise AssertionError(f"{path} is not a file")
            with open(path, "rb") as file:
                counts.append(sum(1 for _ in file))
        if counts[0] != counts[1]:
            raise AssertionError(f"{hyp_path} has {counts[0]} lines but {ref_path} has {counts[1]}")


def _lines(path: _Path) -> list[str]:
    # This differs from the originals on purpose. They keep a byte-order mark, and drop the last
    # character of a file even if it is not a line break.
    with open(path, encoding="utf-8-sig") as file:
        try:
            return [line.removesuffix("\n") for line in file]
        except UnicodeDecodeError as error:
            error.reason += f" in {path}; save the file as UTF-8"
            raise
