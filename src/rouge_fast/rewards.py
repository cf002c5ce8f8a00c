"""ROUGE as a reward for reinforcement learning.

A model in training will exploit what a metric ignores. docs/recipes.md lists the known cases.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rouge_fast._engine.inputs import as_rows, describe
from rouge_fast._results import Score
from rouge_fast._scorer import Scorer
from rouge_fast._utils.errors import InputError, unknown_name
from rouge_fast._utils.parallel import count_workers

__all__ = ["RougeReward"]

_REASONING_PARTS = ("reasoning", "reasoning_text", "thinking")


class RougeReward:
    """A reward function for TRL's ``GRPOTrainer``. It can be pickled.

    Parameters
    ----------
    metrics
        A metric's name, or several, whose scores are averaged.
    reference_column
        The data set's column of references. Each is a text, a list of texts or a chat. Where it
        is None so is the reward, which tells TRL that this function does not apply to the row.
    measure
        ``"fmeasure"``, ``"precision"`` or ``"recall"``.
    workers
        The number of threads, or -1 for every usable CPU.
    **options
        Those of `Scorer`. With ``tokenizer=None`` the references are token ids, and
        ``completion_ids`` are scored in place of the texts.

    Examples
    --------
    >>> reward = RougeReward("rougeL", reference_column="answer")
    >>> reward(completions=["the cat sat", "a dog"], answer=["the cat sat", "the cat sat"])
    [1.0, 0.0]
    >>> reward(completions=[[{"role": "assistant", "content": "a cat"}]], answer=["the cat"])
    [0.5]
    """

    def __init__(
        self,
        metrics: str | Iterable[str] = "rougeL",
        *,
        reference_column: str = "reference",
        measure: str = "fmeasure",
        workers: int = 1,
        **options: Any,
    ) -> None:
        if measure not in Score._fields:
            raise unknown_name("measure", measure, Score._fields)
        if not isinstance(reference_column, str):
            raise TypeError(f"reference_column must be a column's name, not {reference_column!r}")
        count_workers(workers)
        self._scorer = Scorer([metrics] if isinstance(metrics, str) else metrics, **options)
        self._column = reference_column
        self._measure = measure
        self._workers = workers
        self._scores_ids = options.get("tokenizer", "") is None
        # TRL logs each reward function under this name.
        self.__name__ = "_".join([*self._scorer.metrics, measure])

    @property
    def signature(self) -> str:
        """The scorer's signature, and the measure."""
        return f"{self._scorer.signature}|measure:{self._measure}"

    def __call__(self, /, *, completions: Iterable[Any], **columns: Any) -> list[float | None]:
        """Score each completion against its reference.

        Parameters
        ----------
        completions
            Texts or chats. Of a chat, only the assistant's last message is scored.
        **columns
            The data set's columns. Only the column of references is read.

        Returns
        -------
        list of float or None
            A reward from 0 to 1 for each completion, or None where it has no reference.

        Examples
        --------
        >>> RougeReward()(completions=["a b", "c"], reference=["a d", None])
        [0.5, None]
        """
        if self._column not in columns:
            raise self._missing_column(columns)
        references = as_rows(columns[self._column], self._column)
        filler: Any = [] if self._scores_ids else ""
        if self._scores_ids:
            predictions = columns.get("completion_ids", completions)
        else:
            rows = as_rows(completions, "completions")
            predictions = [_completion_text(row, i) for i, row in enumerate(rows)]
            references = tuple(
                _reference_texts(row, self._column, i) for i, row in enumerate(references)
            )
        scores = self._scorer.score_batch(
            predictions=predictions,
            references=[filler if row is None else row for row in references],
            workers=self._workers,
        )
        totals: Any = sum(getattr(arrays, self._measure) for arrays in scores.values())
        means = (totals / len(scores.metrics)).tolist()
        return [None if row is None else mean for row, mean in zip(references, means, strict=True)]

    def _missing_column(self, columns: Iterable[str]) -> InputError:
        offered = ", ".join(map(repr, columns)) or "the keywords that you pass"
        hint = f"set reference_column to one of {offered}"
        if self._column in ("prompt", "completion"):
            hint = "TRL does not pass on a column of that name, so rename or copy it"
        return InputError(f"there is no column {self._column!r} of references; {hint}")

    def __getstate__(self) -> dict[str, Any]:
        own = {"reference_column": self._column, "measure": self._measure, "workers": self._workers}
        return {**self._scorer.__getstate__(), **own}

    def __setstate__(self, options: dict[str, Any]) -> None:
        RougeReward.__init__(self, **options)

    def __repr__(self) -> str:
        scorer_arguments = repr(self._scorer).removeprefix("Scorer(")[:-1]
        workers = "" if self._workers == 1 else f", workers={self._workers}"
        return (
            f"RougeReward({scorer_arguments}, reference_column={self._column!r},"
            f" measure={self._measure!r}{workers})"
        )


def _as_list(row: Any) -> Any:
    """Put a single dict in a list, and turn the array in a pandas cell into a list."""
    if isinstance(row, Mapping):
        return [row]
    return row.tolist() if getattr(row, "ndim", 0) else row


def _holds_dicts(row: Any) -> bool:
    return isinstance(row, (list, tuple)) and all(isinstance(item, Mapping) for item in row)


def _completion_text(row: Any, index: int) -> str:
    if isinstance(row, str):
        return row
    messages = _as_list(row)
    if not _holds_dicts(messages):
        raise TypeError(f"completions[{index}] is {describe(row)}, not a str or a list of messages")
    return _last_answer(messages, f"completions[{index}]") if messages else ""


def _reference_texts(row: Any, column: str, index: int) -> Any:
    """Return the text of a chat. Return anything else as it is, for the scorer to check."""
    if isinstance(row, str):
        return row
    row = _as_list(row)
    return _last_answer(row, f"{column}[{index}]") if _holds_dicts(row) and row else row


def _last_answer(messages: Sequence[Mapping[str, Any]], place: str) -> str:
    if not all(message.keys() & {"role", "content"} for message in messages):
        raise TypeError(f'{place} has a dict without "role" or "content"; pass its text')
    answers = [message for message in messages if message.get("role", "assistant") == "assistant"]
    if not answers:
        raise InputError(f'{place} has no message whose role is "assistant"; pass its text')
    content = answers[-1].get("content")
    if content is None or isinstance(content, str):  # a call of a tool has none
        return content or ""
    parts = _as_list(content)
    if not _holds_dicts(parts):
        raise TypeError(
            f"the content of {place} is {describe(content)}, not a str or a list of parts"
        )
    texts = (part.get("text") for part in parts if part.get("type") not in _REASONING_PARTS)
    return "\n".join(text for text in texts if isinstance(text, str))
