"""The metrics as functions of two lists of sentences."""

from functools import partial

from rouge_fast.compat import _pltrdy_metrics
from rouge_fast.compat._pltrdy_helpers import (  # noqa: F401
    Ngrams,
    _get_ngrams,
    _get_word_ngrams,
    _lcs,
    _len_lcs,
    _recon_lcs,
    _split_into_words,
    _union_lcs,
)
from rouge_fast.compat._pltrdy_metrics import f_r_p_rouge_n, multi_rouge_n, rouge_n

__all__ = ["Ngrams", "f_r_p_rouge_n", "multi_rouge_n", "rouge_l_summary_level", "rouge_n"]

rouge_l_summary_level = partial(_pltrdy_metrics.rouge_l, _pltrdy_metrics.ROUGE)
