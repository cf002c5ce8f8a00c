"""A drop-in for Hugging Face's `evaluate.load("rouge")`."""

import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from rouge_fast._engine.compat import legacy_bootstrap
from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer

__all__ = ["compute"]

_DEFAULT_TYPES = ("rouge1", "rouge2", "rougeL", "rougeLsum")
_RESAMPLES = 1000
_CONFIDENCE = 0.95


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
        Seeds the bootstrap. By default it is read from NumPy's global generator, as evaluate
        does on loading. That generator is not moved.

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
    candidates = _texts(predictions, "predictions")
    targets = _items(references, "references")
    if len(candidates) != len(targets):
        raise ValueError(
            f"Mismatch in the number of predictions ({len(candidates)}) "
            f"and references ({len(targets)})"
        )
    if not targets:
        raise IndexError("predictions and references are empty; give at least one pair")

    scorer = RougeScorer(
        _DEFAULT_TYPES if rouge_types is None else rouge_types,
        use_stemmer=use_stemmer,
        tokenizer=None if tokenizer is None else types.SimpleNamespace(tokenize=tokenizer),
    )
    if isinstance(targets[0], str):
        scores = list(map(scorer.score, _texts(targets, "references"), candidates))
    else:
        groups = [_texts(group, f"references[{row}]") for row, group in enumerate(targets)]
        scores = list(map(scorer.score_multi, groups, candidates))

    if not use_aggregator:
        return {name: [row[name].fmeasure for row in scores] for name in scores[0]}
    generator = _seeded_generator(seed)
    result = {}
    for name in scores[0]:
        matrix = legacy_bootstrap.stack([row[name] for row in scores])
        _, median, _ = legacy_bootstrap.percentiles(matrix, _RESAMPLES, _CONFIDENCE, generator)
        result[name] = median[2]
    return result


# Bad input raises ValueError, as in evaluate. Every row is checked here. evaluate checks only the
# first, and then scores a list as its repr, or a string as a list of characters.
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


def _seeded_generator(seed: int | None) -> np.random.BitGenerator:
    if seed is None:
        state: Any = np.random.get_state()
        key, position = state[1], state[2]
        seed = key[position % len(key)]
    generator = np.random.MT19937()
    np.random.RandomState(generator).seed(seed)  # the legacy way of seeding
    return generator
