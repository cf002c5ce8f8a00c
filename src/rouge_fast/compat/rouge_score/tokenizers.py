"""What turns a text into tokens for `RougeScorer`."""

import abc
from collections.abc import Hashable, Sequence
from typing import Any

from rouge_fast.compat.rouge_score import tokenize


class Tokenizer(abc.ABC):
    """An optional base for tokenizers: any object with this method will do."""

    @abc.abstractmethod
    def tokenize(self, text: str) -> Sequence[Hashable]:
        """Split a text into tokens."""
        raise NotImplementedError("a Tokenizer must override tokenize()")


class DefaultTokenizer(Tokenizer):
    """Lower-cased runs of ASCII letters and digits, reduced to Porter stems if `use_stemmer`.

    Examples
    --------
    >>> DefaultTokenizer(use_stemmer=True).tokenize("The cats were running.")
    ['the', 'cat', 'were', 'run']
    """

    def __init__(self, use_stemmer: bool = False) -> None:
        self._stemmer = tokenize._PorterStemmer() if use_stemmer else None

    def tokenize(self, text: str | bytes) -> list[str]:
        """Split a text into tokens."""
        return tokenize.tokenize(text, self._stemmer)


_own_tokenize = DefaultTokenizer.tokenize


def _native_stemming(tokenizer: Any) -> bool | None:
    """Whether the core must stem to give a tokenizer's tokens; None if it cannot give them."""
    try:
        method = tokenizer.tokenize
        if method.__func__ is _own_tokenize:
            return tokenize._native_stemming(method.__self__._stemmer)
    except AttributeError:
        pass
    return None
