"""A drop-in for Hugging Face's `evaluate.load("rouge")`."""

import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from rouge_fast.compat.rouge_score import _bootstrap
from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer

__all__ = ["Rouge", "compute", "load"]

_DEFAULT_TYPES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_RESAMPLES = 1000
_CONFIDENCE = 0.95


def load(
    path: str = "rouge",
    config_name: str | None = None,
    module_type: str | None = None,
    process_id: int = 0,
    num_process: int = 1,
    *,
    seed: int | None = None,
    **ignored: Any,
) -> "Rouge":
    """Return the metric, as `evaluate.load("rouge")` does, but with nothing to download.

    Parameters
    ----------
    path
        It must be "rouge". Load other metrics with evaluate itself.
    process_id, num_process
        Only one process is supported. With several, gather the texts before you add them.
    seed
        Seeds the bootstrap of every `compute`. By default it is read now from NumPy's global
        generator, so the same texts get the same result in each evaluation of a training run.
    config_name, module_type, **ignored
        evaluate's options for downloads and cache files have no effect.

    Returns
    -------
    Rouge
        The metric, with `compute`, `add` and `add_batch`.

    Examples
    --------
    >>> rouge = load("rouge")
    >>> float(rouge.compute(predictions=["the cat sat"], references=["the cat ran"])["rouge2"])
    0.5
    """
    if path not in ("rouge", "evaluate-metric/rouge"):
        raise ValueError(f'rouge-fast has only "rouge"; load {path!r} with evaluate itself')
    if (process_id, num_process) != (0, 1):
        hint = "gather the texts in one process, for example with accelerator.gather_for_metrics"
        raise ValueError(f"only num_process=1 is supported; {hint}")
    return Rouge(seed)


class Rouge:
    """The metric that `load` returns. It collects pairs until `compute` is called.

    Parameters
    ----------
    seed
        The same as in `load`.

    Examples
    --------
    >>> rouge = load("rouge")
    >>> rouge.add_batch(predictions=["a b", "c"], references=["a b", "d"])
    >>> rouge.compute(use_aggregator=False)["rouge1"]
    [1.0, 0.0]
    """

    name = "rouge"

    def __init__(self, seed: int | None = None) -> None:
        self.seed = _chosen_seed(seed)
        self._predictions: list[str] = []
        self._references: list[Any] = []

    def add(
        self,
        *,
        prediction: str | None = None,
        reference: str | Iterable[str] | None = None,
        predictions: str | None = None,
        references: str | Iterable[str] | None = None,
    ) -> None:
        """Keep one pair for the next `compute`.

        Parameters
        ----------
        prediction
            A text.
        reference
            A text, or a list of texts. All pairs must use the same form.
        predictions, references
            Other names for the same two, as in evaluate.

        Examples
        --------
        >>> load("rouge").add(prediction="a b", reference=["a", "b"])
        """
        text: Any = prediction if predictions is None else predictions
        target = reference if references is None else references
        self.add_batch(predictions=[text], references=[target])

    def add_batch(self, *, predictions: Iterable[str], references: Iterable[Any]) -> None:
        """Keep several pairs for the next `compute`.

        Parameters
        ----------
        predictions, references
            The same as in `rouge_fast.compat.evaluate.compute`.

        Examples
        --------
        >>> load("rouge").add_batch(predictions=["a b", "c"], references=["a", "c"])
        """
        candidates, targets = _checked_pairs(predictions, references, self._references)
        self._predictions += candidates
        self._references += targets

    def compute(
        self,
        *,
        predictions: Iterable[str] | None = None,
        references: Iterable[Any] | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Score the pairs that were added and those that are given, and then forget them.

        Parameters
        ----------
        predictions, references, **options
            The same as in `rouge_fast.compat.evaluate.compute`, but without `seed`.

        Returns
        -------
        dict
            For each type, a number or a list of numbers.

        Examples
        --------
        >>> rouge = load("rouge")
        >>> rouge.add(prediction="cats", reference="cat")
        >>> rouge.compute(rouge_types=["rouge1"], use_stemmer=True, use_aggregator=False)
        {'rouge1': [1.0]}
        """
        candidates, targets = self._predictions, self._references
        if predictions is not None or references is not None:
            more = _checked_pairs(predictions, references, targets)
            candidates, targets = candidates + more[0], targets + more[1]
        elif not targets:
            raise ValueError("there is nothing to score; pass the texts, or call add_batch first")
        result = compute(predictions=candidates, references=targets, seed=self.seed, **options)
        self._predictions, self._references = [], []
        return result

    def __len__(self) -> int:
        return len(self._predictions)

    def _feature_names(self) -> list[str]:
        """Let `evaluate.combine` take this metric."""
        return ["predictions", "references"]


def compute(
    *,
    predictions: Iterable[str],
    references: Iterable[str] | Iterable[Iterable[str]],
    rouge_types: Sequence[str] | None = None,
    use_aggregator: bool = True,
    use_stemmer: bool = False,
    tokenizer: Callable[[str], Sequence[Hashable]] | None = None,
    seed: int | None = None,
) -> dict[str, Any]:
    """Give the result of `evaluate.load("rouge", seed=seed).compute(...)`.

    Parameters
    ----------
    predictions
        The texts to score.
    references
        For each prediction a text, or for each a list of texts, of which the best counts.
    rouge_types
        By default "rouge1", "rouge2", "rougeL" and "rougeLsum".
    use_aggregator
        Give the median of 1,000 bootstrap means of F. Otherwise, give each prediction's F.
    use_stemmer
        Reduce words to their Porter stems. It has no effect if `tokenizer` is given.
    tokenizer
        Turns a text into tokens.
    seed
        Seeds the bootstrap. By default it is read from NumPy's global generator on each call, so
        the result can move between calls. `load` reads it only once. The generator is not moved.

    Returns
    -------
    dict
        For each type, a number or a list of numbers.

    Examples
    --------
    >>> result = compute(predictions=["the cat sat"], references=["the cat ran"])
    >>> float(result["rouge2"])
    0.5
    """
    candidates, targets = _checked_pairs(predictions, references)
    if not targets:
        raise IndexError("predictions and references are empty; give at least one pair")

    scorer = RougeScorer(
        _DEFAULT_TYPES if rouge_types is None else rouge_types,
        use_stemmer=use_stemmer,
        tokenizer=None if tokenizer is None else types.SimpleNamespace(tokenize=tokenizer),
    )
    score = scorer.score if isinstance(targets[0], str) else scorer.score_multi
    scores = list(map(score, targets, candidates))

    if not use_aggregator:
        return {name: [row[name].fmeasure for row in scores] for name in scores[0]}
    generator = np.random.MT19937()
    np.random.RandomState(generator).seed(_chosen_seed(seed))  # the legacy way of seeding
    result = {}
    for name in scores[0]:
        matrix = _bootstrap.stack([row[name] for row in scores])
        _, median, _ = _bootstrap.percentiles(matrix, _RESAMPLES, _CONFIDENCE, generator)
        result[name] = median[2]
    return result


# Bad input raises ValueError, as in evaluate. Every row is checked here. evaluate checks only the
# first, and then scores a list as its repr, or a string as a list of characters.
def _checked_pairs(
    predictions: Any, references: Any, earlier: Sequence[Any] = ()
) -> tuple[list[str], list[Any]]:
    """Return both sides as lists. The references must have the form of the `earlier` ones."""
    candidates = _texts(predictions, "predictions")
    targets = _items(references, "references")
    if len(candidates) != len(targets):
        counts = f"predictions ({len(candidates)}) and references ({len(targets)})"
        raise ValueError(f"Mismatch in the number of {counts}")
    if not targets or isinstance((earlier or targets)[0], str):
        return candidates, _texts(targets, "references")
    return candidates, [_texts(group, f"references[{row}]") for row, group in enumerate(targets)]


def _items(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise ValueError(f"{name} must be a list of texts, not {type(values).__name__}")
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def _texts(values: Any, name: str) -> list[str]:
    texts = _items(values, name)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"{name}[{row}] must be a text, not {type(text).__name__}")
    return texts


def _chosen_seed(seed: int | None) -> int:
    """Return the seed, or else read one from NumPy's global generator without moving it."""
    if seed is not None:
        return seed
    state: Any = np.random.get_state()
    key, position = state[1], state[2]
    return int(key[position % len(key)])
