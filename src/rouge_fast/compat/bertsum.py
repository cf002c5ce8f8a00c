"""The rule by which BertSum and PreSumm label sentences for extractive training.

It differs from `Scorer.select_sentences`: only ASCII letters and digits count, case matters,
n-grams are sets, and no bigram spans two chosen sentences.
"""

import operator
from collections.abc import Iterable, Sequence

from rouge_fast._scoring.oracle import select_as_bertsum

__all__ = ["greedy_selection"]

# The original deletes these characters, so "don't" becomes "dont" and a tab joins two words.
_DELETED = bytes(code for code in range(128) if not (chr(code).isalnum() or chr(code) == " "))


def greedy_selection(
    doc_sent_list: Iterable[Sequence[str]],
    abstract_sent_list: Iterable[Sequence[str]],
    summary_size: int,
) -> list[int]:
    """Choose up to `summary_size` sentences, each raising ROUGE-1 F + ROUGE-2 F the most.

    Parameters
    ----------
    doc_sent_list, abstract_sent_list
        The sentences of the document and of its abstract, each a list of tokens.
    summary_size
        The most sentences to choose.

    Returns
    -------
    list of int
        Indices into `doc_sent_list`. As in the original, they are sorted only if there are
        `summary_size` of them, and otherwise come in the order in which they were chosen.

    Examples
    --------
    >>> document = [["rain", "fell"], ["all", "went", "home"], ["the", "match", "was", "off"]]
    >>> abstract = [["the", "match", "was", "off", "as", "rain", "fell"]]
    >>> greedy_selection(document, abstract, 2)
    [0, 2]
    >>> greedy_selection(document, abstract, 3)
    [2, 0]
    """
    limit = max(operator.index(summary_size), 0)
    abstract = b" ".join(_clean(abstract_sent_list, "abstract_sent_list"))
    lines = [abstract, *_clean(doc_sent_list, "doc_sent_list"), b""]
    chosen = select_as_bertsum(b"\n".join(lines), limit)
    return sorted(chosen) if len(chosen) == limit else chosen


def _clean(sentences: Iterable[Sequence[str]], name: str) -> list[bytes]:
    lines = []
    for i, tokens in enumerate(sentences):
        if isinstance(tokens, str):
            raise TypeError(f"{name}[{i}] must be a list of tokens, not a str; split it first")
        lines.append(" ".join(tokens).encode("ascii", "ignore").translate(None, _DELETED))
    return lines
