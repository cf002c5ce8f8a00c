"""The metrics as functions of two lists of sentences."""

from collections.abc import Sequence  # noqa: I001
from typing import Any

from rouge_fast.compat.rouge.rouge_score import (  # noqa: F401
    _ROUGE_CHINESE, Ngrams, _get_ngrams, _get_word_ngrams, _lcs, _len_lcs, _recon_lcs, _score,
    _split_into_words, _union_lcs, f_r_p_rouge_n, multi_rouge_n, rouge_n,
)  # fmt: skip

__all__ = ["Ngrams", "f_r_p_rouge_n", "multi_rouge_n", "rouge_l_summary_level", "rouge_n"]


def rouge_l_summary_level(
    evaluated_sentences: Sequence[str],
    reference_sentences: Sequence[str],
    raw_results: bool = False,
    exclusive: bool = True,
    **_: object,
) -> dict[str, Any]:
    """Compute ROUGE-L of the whole texts.

    Parameters
    ----------
    evaluated_sentences, reference_sentences
        The sentences of the two texts. Single spaces separate their words.
    raw_results
        Whether to return the counts in place of the scores.
    exclusive
        It has no effect.

    Returns
    -------
    dict
        The scores "f", "p" and "r", or the counts "hyp", "ref" and "overlap".

    Examples
    --------
    >>> rouge_l_summary_level(["a b", "c"], ["c", "a b"], raw_results=True)["overlap"]
    2
    """
    sides = evaluated_sentences, reference_sentences
    return _score(_ROUGE_CHINESE, sides, 0, raw_results, exclusive)
