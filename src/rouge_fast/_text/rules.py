"""Checks the options that turn a text into tokens and sentences, and applies them in Python.

The core applies the built-in rules itself. Extras and users' functions go through this module.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

from rouge_fast import _core
from rouge_fast._text import extras
from rouge_fast._text.editing import TextEdits
from rouge_fast._text.segments import stretches, words_among, words_by_sentence
from rouge_fast._utils.errors import unknown_name

Tokenizer = str | Callable[[str], Iterable[Hashable]] | None
Stemmer = str | Callable[[Any], Hashable] | None
Splitter = str | Callable[[str], Iterable[str]]

BUILT_IN = ("unicode", "ascii", "char", "whitespace")  # the core numbers them in this order
SEGMENTERS = {
    "jieba": extras.jieba_segmenter,
    "rjieba": extras.rjieba_segmenter,
    "icu": extras.icu_segmenter,
}
STOP_LISTS = {"smart": extras.smart_stop_words}
UNICODE_VERSION = "18.0"
PUNCTUATION_VERSION = 1
_RULE_VERSION = f"v3-{UNICODE_VERSION}"  # of the normal form, and of what makes a token
_NO_LIMIT = 2**31 - 1
_edits = lru_cache(maxsize=32)(TextEdits)


def split_at_punctuation(text: str) -> list[str]:
    return [text[start:stop] for start, stop in pairwise([0, *_core.sentence_ends(text)])]


def _split_without_line_feeds(text: str) -> list[str]:
    return [sentence.removesuffix("\n") for sentence in split_at_punctuation(text)]


_BUILT_IN_SPLITTERS = {
    "newline": extras.Segmenter(lambda text: text.split("\n"), "newline"),
    "punctuation": extras.Segmenter(split_at_punctuation, f"punctuation-{PUNCTUATION_VERSION}"),
    "none": extras.Segmenter(lambda text: [text], "none"),
}
_EXTRA_SPLITTERS = {"punkt": extras.punkt_splitter, "sentencex": extras.sentencex_splitter}
CORE_SPLITTERS = ("newline", "punctuation")
SPLITTERS = (*_BUILT_IN_SPLITTERS, *_EXTRA_SPLITTERS)


def splitter(rule: Splitter) -> extras.Segmenter:
    """Return a sentence splitter, given by name or as a function, and its label for the signature.

    The sentences of "none" and "punkt" may contain line feeds.
    """
    if callable(rule):
        return extras.Segmenter(rule, _describe(rule))
    if rule not in SPLITTERS:
        raise unknown_name("sentences", rule, SPLITTERS, "or a callable")
    return _BUILT_IN_SPLITTERS.get(rule) or _EXTRA_SPLITTERS[rule]()


def normal_form(text: str) -> str:
    """Return the normal form that the segmenters get: NFKC with case folding."""
    return _core.normal_form(text.replace("\u200b", " "))


def _describe(function: object) -> str:
    function = getattr(function, "func", function)  # see through functools.partial
    named = function if hasattr(function, "__qualname__") else type(function)
    module = getattr(named, "__module__", None) or "builtins"
    return f"custom({module}.{named.__qualname__})"


def _first(items: Any, count: int) -> list[Any]:
    """Copy the first items to a new list, since a user's function may reuse its own list."""
    if type(items) is list:
        return items[:count]
    if hasattr(items, "tolist"):
        items = (items if len(items) <= count else items[:count]).tolist()
    return list(islice(items, count))


def plain_tokens(tokens: list[Any], noun: str = "a token") -> list[Any]:
    """Make each ready token a str or an int. Items of a tensor, for example, hash differently."""
    if set(map(type, tokens)) <= {str, int}:
        return tokens
    for token in tokens:
        if not isinstance(token, str) and not hasattr(token, "__index__"):
            raise TypeError(f"{noun} must be a str or an int, not {type(token).__name__}")
    return [token if isinstance(token, str) else operator.index(token) for token in tokens]


def _listed(result: Any, source: str, items: str, count: int = _NO_LIMIT) -> list[Any]:
    """Return the result of a user's function as a list. Refuse a str, a dict or a set."""
    if type(result) is list:
        return result[:count]
    if isinstance(result, (str, bytes, Mapping, Set)) or not isinstance(result, Iterable):
        raise TypeError(f"{source} must return a list of {items}, not {type(result).__name__}")
    return _first(result, count)


class TextRules:
    """Says how a text is read. `options` are the checked `Options` of a scorer."""

    def __init__(self, options: Any) -> None:
        limits = options.limit_words, options.limit_bytes
        self.edits = _edits(options.clean, options.language, *limits)
        self.tokenizer: Tokenizer = (tokenizer := options.tokenizer)
        self.stemmer: Stemmer = options.stemmer
        self.sentences: Splitter = options.sentences
        self.built_in: int | None = None
        self.segmenter: extras.Segmenter | None = None
        self._tokenizer_label = self._choose_tokenizer(tokenizer)
        self.jieba = self.segmenter.native if self.segmenter else None
        self.stem, self._stemmer_label = self._choose_stemmer(self.stemmer)
        self.split, self._splitter_label, punkt = splitter(self.sentences)
        self.punkt = None if self.built_in is None else punkt
        if self.sentences == "punctuation" and callable(tokenizer):
            self.split = _split_without_line_feeds  # It may make a token of a line feed.
        self.max_tokens = _NO_LIMIT  # a stop word may have any number of tokens
        self._stop_list = options.stopwords if isinstance(options.stopwords, str) else None
        words = STOP_LISTS[self._stop_list]() if self._stop_list else options.stopwords
        self.stop_words = stops = self._normalise_stop_words(words)
        self.skipped = stops.union(options.ignore_id) if options.ignore_id else stops
        # The core skips those that an array of 64-bit ids could hold.
        ids = self.skipped if tokenizer is None else ()
        self.ignored_ids = [i for i in ids if isinstance(i, int) and -(2**63) <= i < 2**63]
        self.max_tokens = options.max_tokens

    def _choose_tokenizer(self, tokenizer: Tokenizer) -> str:
        if tokenizer is None:
            return "none"
        if isinstance(tokenizer, str) and tokenizer in BUILT_IN:
            self.built_in = BUILT_IN.index(tokenizer)
            return f"{tokenizer}-{_RULE_VERSION}" if tokenizer in ("unicode", "char") else tokenizer
        if isinstance(tokenizer, str) and tokenizer in SEGMENTERS:
            self.segmenter = SEGMENTERS[tokenizer]()
            return f"{self.segmenter.label}+unicode-{_RULE_VERSION}"
        if callable(tokenizer):
            return _describe(tokenizer)
        raise unknown_name("tokenizer", tokenizer, [*BUILT_IN, *SEGMENTERS], "a callable or None")

    def _choose_stemmer(self, stemmer: Stemmer) -> tuple[Callable[[Any], Hashable] | None, str]:
        if stemmer is None:
            return None, "none"
        if callable(stemmer):
            return stemmer, _describe(stemmer)
        if stemmer == "porter":
            return _core.stem_porter, "porter"
        if stemmer in extras.SNOWBALL_LANGUAGES:
            return extras.snowball_stemmer(stemmer)
        names = ["porter", *extras.SNOWBALL_LANGUAGES]
        raise unknown_name("stemmer", stemmer, names, "a callable or None")

    def _normalise_stop_words(self, words: Iterable[Hashable] | None) -> frozenset[Hashable]:
        if words is None:
            return frozenset()
        if self.tokenizer is None:
            return frozenset(plain_tokens(list(words), "a stop word"))
        found: set[Hashable] = set()
        for word in words:
            if isinstance(word, str):
                word = self.edits.respell(word) if self.edits.respell else word
                found.update(self.cut(word)[0])
                if self.segmenter:  # It may cut the word differently inside a text.
                    found.add(normal_form(word))
            elif callable(self.tokenizer):
                found.add(word)
            else:
                raise TypeError(f"stopwords must be strings, but one is {word!r}")
        return frozenset(found)

    def is_cut_natively(self, by_sentence: bool) -> bool:
        """Return whether the core can find the tokens and sentences, whatever the stemmer is."""
        has_tokenizer = self.built_in is not None or self.jieba is not None
        has_splitter = self.sentences in CORE_SPLITTERS or self.punkt is not None
        return has_tokenizer and (has_splitter or not by_sentence)

    def is_native(self, by_sentence: bool) -> bool:
        """Return whether the core can read texts without calling Python."""
        return self.is_cut_natively(by_sentence) and self.stemmer in (None, "porter")

    def cut(self, text: Any) -> tuple[list[Any], bool]:
        """Return the tokenizer's own tokens, and whether it dropped most letters."""
        if self.built_in is not None:
            return _core.split_tokens(text, self.built_in, self.max_tokens)
        if callable(self.tokenizer):
            return self.listed_tokens(self.tokenizer(text)), False
        if self.segmenter:
            tokens = []
            for stretch in stretches(text):
                normal = normal_form(stretch)
                tokens += words_among(self.segmenter.cut(normal), normal)
                _core.check_length(len(tokens), self.max_tokens)
            return tokens, False
        count = self.max_tokens + 1
        while True:  # Padding does not count against the limit.
            tokens = plain_tokens(_first(text, count))
            if len(tokens) > self.max_tokens:
                n_skipped = sum(map(self.skipped.__contains__, tokens))
                _core.check_length(len(tokens) - n_skipped, self.max_tokens)
            if len(tokens) < count:
                return tokens, False
            count *= 2

    def listed_tokens(self, result: Any) -> list[Any]:
        """Check what the user's tokenizer returned, and return it as a new list."""
        tokens = _listed(result, "the tokenizer", "tokens", self.max_tokens + 1)
        if tokens and isinstance(tokens[0], list):
            raise TypeError("the tokenizer must return a flat list of tokens, not nested lists")
        _core.check_length(len(tokens), self.max_tokens)
        return tokens

    def cut_sentences(self, text: str) -> list[str]:
        sentences = _listed(self.split(text), "the sentence splitter", "strings")
        for sentence in sentences:
            if not isinstance(sentence, str):
                raise TypeError(f"the sentence splitter must return strings, not {sentence!r}")
        return [sentence for sentence in sentences if sentence]

    def cut_each(self, sentences: list[str], whole: list[Any]) -> list[list[Any]]:
        """Return the tokens of each sentence of a text. `whole` is what `cut` gave for the text."""
        if self.segmenter and not callable(self.sentences):  # Avoid segmenting the text twice.
            grouped = words_by_sentence(whole, map(normal_form, sentences))
            if grouped is not None:
                return grouped
        cuts, n_tokens = [], 0
        for sentence in sentences:
            cuts.append(self.cut(sentence)[0])
            n_tokens += len(cuts[-1])
            _core.check_length(n_tokens, self.max_tokens)
        return cuts

    def labels(self) -> dict[str, str]:
        """Return how the signature names the options that may be functions, lists or extras."""
        stop_words = self._stop_list or "none"
        if self.stop_words and not self._stop_list:
            from hashlib import sha256

            listing = "\n".join(sorted(map(_spell, self.stop_words)))
            digest = sha256(listing.encode("utf-8", "surrogatepass")).hexdigest()
            stop_words = f"{len(self.stop_words)}-{digest[:12]}"
        return {
            "tokenizer": self._tokenizer_label,
            "stemmer": self._stemmer_label,
            "stopwords": stop_words,
            "sentences": self._splitter_label,
        }


def _spell(token: Hashable) -> str:
    """Write a token without `repr`, whose result depends on the Python version."""
    return f"'{token}" if isinstance(token, str) else str(token)
