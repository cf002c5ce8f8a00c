"""ROUGE as a reward for reinforcement learning.

A model in training will exploit what a metric ignores. docs/recipes.md lists the known cases.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any

from rouge_fast._scoring.results import Score, Scores
from rouge_fast._scoring.scorer import Scorer, stored_scorer
from rouge_fast._text.chats import is_chat, last_answer
from rouge_fast._text.inputs import as_rows, describe
from rouge_fast._text.model_marks import ANY_OPENING, OPENING, remove_reasoning, unwrap
from rouge_fast._utils.errors import InputError, unknown_name
from rouge_fast._utils.parallel import count_workers

__all__ = ["RougeReward"]


class RougeReward:
    """A reward function for TRL's ``GRPOTrainer``. It can be pickled.

    Parameters
    ----------
    metrics
        A metric's name, or several, whose scores are averaged.
    reference_column
        The data set's column of references. Each is a text, a list of texts or a chat. For None
        or an empty list the reward is None, which tells TRL to skip this function for the row.
    measure
        ``"fmeasure"``, ``"precision"`` or ``"recall"``.
    name
        The name under which TRL logs the reward. The default is like ``"rougeL_fmeasure"``.
    extract
        A function from a completion's text to the part that is scored. If it returns None, the
        completion earns 0. It gets the text without reasoning, but still sees ``<answer>`` tags.
    workers
        The number of threads, or -1 for every usable CPU.
    **options
        Those of `Scorer`. With ``tokenizer=None`` the references are token ids, and
        ``completion_ids`` are scored in place of the texts. These include the end token, so
        `ignore_id` must then be its id, or ``[]``.

    Examples
    --------
    >>> reward = RougeReward("rougeL", reference_column="answer")
    >>> reward(completions=["the cat sat", "a dog"], answer=["the cat sat", "the cat sat"])
    [1.0, 0.0]
    >>> reward(completions=[[{"role": "assistant", "content": "a cat"}]], answer=["the cat"])
    [0.5]
    >>> RougeReward()(completions=["<think>a</think>b", "<think>b</think>a"], reference=["a", "a"])
    [0.0, 1.0]
    """

    def __init__(
        self,
        metrics: str | Iterable[str] = "rougeL",
        *,
        reference_column: str = "reference",
        measure: str = "fmeasure",
        name: str | None = None,
        extract: Callable[[str], str | None] | None = None,
        workers: int = 1,
        **options: Any,
    ) -> None:
        self._scorer = Scorer([metrics] if isinstance(metrics, str) else metrics, **options)
        if measure not in Score._fields:
            raise unknown_name("measure", measure, Score._fields)
        if not isinstance(reference_column, str):
            raise TypeError(f"reference_column must be a column's name, not {reference_column!r}")
        if name is not None and not (isinstance(name, str) and name):
            raise TypeError(f"name must be a text that is not empty, not {name!r}")
        if extract is not None and not callable(extract):
            raise TypeError(f"extract must be a function from text to text, not {extract!r}")
        count_workers(workers)
        if self._scores_ids and extract is not None:
            problem = "extract works on texts, but tokenizer=None scores token ids; use one of them"
            raise InputError(problem, option="extract")
        if self._scores_ids and options.get("ignore_id") is None:
            raise InputError(
                "a finished completion ends in the model's end token, which would lower its reward;"
                " pass ignore_id=tokenizer.eos_token_id, or ignore_id=[] if the ids have none",
                option="ignore_id",
            )
        self._column, self._measure = reference_column, measure
        self._extract, self._workers = extract, workers
        # TRL logs each reward function under this name.
        self.__name__ = name or self._default_name()

    @property
    def _scores_ids(self) -> bool:
        return self._scorer._options.tokenizer is None

    def _default_name(self) -> str:
        return "_".join([*self._scorer.metrics, self._measure])

    @property
    def signature(self) -> str:
        """The scorer's signature, the measure, and the name of any `extract` function."""
        signature = f"{self._scorer.signature}|measure:{self._measure}"
        if self._extract is not None:
            signature += f"|extract:{getattr(self._extract, '__name__', 'custom')}"
        return signature

    def __call__(self, /, *, completions: Iterable[Any], **columns: Any) -> list[float | None]:
        """Score each completion against its reference.

        Parameters
        ----------
        completions
            Texts or chats. Of a chat, only the assistant's last message is scored. One without
            such a message, or with more than `max_tokens` tokens, earns 0.
        **columns
            The data set's columns. Only the column of references is read, and `prompts`: a text
            that ends in ``<think>`` opens the completion's block of reasoning.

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
        rows = as_rows(columns[self._column], self._column)
        filler: Any = [] if self._scores_ids else ""
        if self._scores_ids:
            predictions = columns.get("completion_ids", completions)
            references = [None if _is_empty(row) else row for row in rows]
        else:
            predictions = self._answers(as_rows(completions, "completions"), columns.get("prompts"))
            references = [
                row if type(row) is str else _reference_texts(row, f"{self._column}[{i}]")
                for i, row in enumerate(rows)
            ]
        scores = self._scores(predictions, [filler if r is None else r for r in references], filler)
        totals: Any = sum(getattr(arrays, self._measure) for arrays in scores.values())
        means = (totals / len(scores.metrics)).tolist()
        return [None if row is None else mean for row, mean in zip(references, means, strict=True)]

    def _scores(self, predictions: Any, references: list[Any], empty: Any) -> Scores:
        """Score a batch. A completion that is too long must not end the training."""
        while True:
            try:
                return self._scorer.score_batch(
                    predictions=predictions, references=references, workers=self._workers
                )
            except InputError as error:
                if (error.option, error.side) != ("max_tokens", "predictions") or error.row is None:
                    raise
                predictions = list(as_rows(predictions, "completions"))
                predictions[error.row] = empty

    def _answers(self, completions: Iterable[Any], prompts: object) -> list[str]:
        """Return the text to score of each completion."""
        texts = [
            row if isinstance(row, str) else _answer(row, f"completions[{i}]")
            for i, row in enumerate(completions)
        ]
        clean = self._scorer._options.clean
        opening = ANY_OPENING if "reasoning" in clean else OPENING if "auto" in clean else None
        if opening and isinstance(prompts, list | tuple) and len(prompts) == len(texts):
            tags = (_last_tag(opening, prompt) for prompt in prompts)
            texts = [tag + text for tag, text in zip(tags, texts, strict=True)]
        if self._extract is None:
            return texts
        for name, remove in ("auto", unwrap), ("reasoning", remove_reasoning):
            if name in clean:
                texts = [remove(text, keep_answer_tags=True) for text in texts]
        texts = ["" if text is None else text for text in map(self._extract, texts)]
        for i, text in enumerate(texts):
            if not isinstance(text, str):
                problem = f"extract returned {describe(text)} for completions[{i}]"
                raise TypeError(f"{problem}; it must return a str, or None for no answer")
        return texts

    def _missing_column(self, columns: Iterable[str]) -> InputError:
        offered = ", ".join(map(repr, columns)) or "the keywords that you pass"
        hint = f"set reference_column to one of {offered}"
        if self._column in ("prompt", "completion"):
            hint = "TRL does not pass on a column of that name, so rename or copy it"
        return InputError(f"there is no column {self._column!r} of references; {hint}")

    def _own_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"reference_column": self._column, "measure": self._measure}
        # A program may also assign to `__name__`.
        given = {"name": self.__name__, "extract": self._extract, "workers": self._workers}
        usual = {"name": self._default_name(), "extract": None, "workers": 1}
        return options | {name: value for name, value in given.items() if value != usual[name]}

    def __getstate__(self) -> dict[str, Any]:
        return {**self._scorer.__getstate__(), **self._own_options()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._scorer = stored_scorer(state)
        self._column, self._measure = state["reference_column"], state["measure"]
        self._extract, self._workers = state.get("extract"), state.get("workers", 1)
        self.__name__ = state.get("name") or self._default_name()

    def __repr__(self) -> str:
        own = ", ".join(f"{name}={value!r}" for name, value in self._own_options().items())
        return f"RougeReward({repr(self._scorer).removeprefix('Scorer(')[:-1]}, {own})"


def _answer(completion: Any, place: str) -> str:
    """Return the assistant's last message. A model may end its turn without writing one."""
    try:
        return "" if completion is None else last_answer(completion, place)
    except InputError:
        return ""


def _last_tag(opening: str, prompt: object) -> str:
    """Return the reasoning tag in which a prompt ends. A chat does not show its template's tag."""
    pattern = rf"(?:{opening})(?:<\|message\|>)?(?=\s*\Z)"
    found = re.search(pattern, prompt[-100:]) if isinstance(prompt, str) else None
    return found[0] if found else ""


def _reference_texts(row: Any, place: str) -> Any:
    """Return the text of a chat, or None for an empty list. The scorer checks anything else."""
    if isinstance(row, Mapping) or is_chat(row):
        return last_answer(row, place)
    return None if _is_empty(row) and not isinstance(row, str) else row


def _is_empty(row: Any) -> bool:
    return isinstance(row, Sized) and getattr(row, "ndim", 1) > 0 and len(row) == 0
