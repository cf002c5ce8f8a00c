"""Turns what users pass as texts and batches into what the core reads."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, KeysView, Mapping, Sequence, Set
from itertools import filterfalse
from typing import Any

from rouge_fast import _core
from rouge_fast._core import Column, Tokens
from rouge_fast._engine.arrays import borrow_column, is_table
from rouge_fast._engine.text.rules import TextRules, TooLongError

_MAX_CACHED_STEMS = 200_000


def as_rows(batch: Any, name: str) -> tuple[Any, ...]:
    """Return the items of any ordered iterable, as plain Python objects where it can give them."""
    if type(batch) in (list, tuple):
        return tuple(batch)
    if isinstance(batch, (str, bytes, bytearray)):
        raise TypeError(
            f"{name} must be a list of texts, not one {type(batch).__name__}; put it in a list"
        )
    if isinstance(batch, Column):
        rows = map(batch.row, range(len(batch)))
        return tuple(texts[0] if len(texts) == 1 else texts for texts in rows)
    if is_table(batch):
        raise TypeError(f"{name} must be a list of texts, not a table; pass one of its columns")
    if isinstance(batch, (Mapping, Set)) and not isinstance(batch, KeysView):
        raise TypeError(
            f"{name} must be texts in order, not a {type(batch).__name__}; pass a list of them"
        )
    if getattr(batch, "ndim", 1) == 0 or not (
        isinstance(batch, Iterable) or hasattr(batch, "__getitem__")
    ):
        raise TypeError(f"{name} must be a list of texts, not {describe(batch)}")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(batch, method):
            return tuple(getattr(batch, method)())
    return tuple(batch)


def describe(value: object) -> str:
    """Name what stands in place of a text."""
    if value is None:
        return "None"
    name = type(value).__name__
    if name in ("NAType", "NaTType"):  # of pandas
        return name.removesuffix("Type")
    return "NaN" if name.startswith("float") and value != value else name


def _hint_for(value: object, place: str) -> str:
    """What to do about a value that should have been a str."""
    if describe(value) in ("None", "NaN", "NA", "NaT"):
        return 'use "" for a missing text'
    if isinstance(value, (bytes, bytearray)):
        return "decode it first"
    if isinstance(value, Mapping):
        return "pass the field that holds the text"
    if hasattr(value, "as_py"):
        return "pass the Arrow array itself, not its scalars"
    if _is_sequence(value):
        several = "references= for several, or " if place == "reference" else ""
        return f"use {several}tokenizer=None for ready tokens"
    if isinstance(value, Iterable):
        return "give several references, or ready tokens, as a list"
    return "convert it to one"


def _is_sequence(value: object) -> bool:
    if isinstance(value, (str, bytes, bytearray, Mapping)):
        return False
    return isinstance(value, Sequence) or (
        hasattr(value, "__len__") and hasattr(value, "__array__") and getattr(value, "ndim", 1) > 0
    )


def _checked_stem(stem: Any, token: Hashable) -> Hashable:
    """A look-up such as `dict.get` gives None for every unknown word, and those would all match."""
    if type(stem) is str or stem is token:
        return stem
    if stem is None or not isinstance(stem, Hashable):
        raise TypeError(
            f"the stemmer returned {stem!r} for {token!r}; it must return one token, which may be"
            " the one that it was given"
        )
    return stem


class Preparer:
    """Prepares the texts of one call or one index. Only its own results can be compared.

    Parameters
    ----------
    rules
        The scorer's text options.
    by_sentence
        Whether a metric needs sentences.
    """

    def __init__(self, rules: TextRules, by_sentence: bool) -> None:
        self.rules = rules
        self.is_native = rules.is_native(by_sentence)
        self.dropped_letters = False  # by the "ascii" tokenizer, in Python's hands
        self._by_sentence = by_sentence and rules.tokenizer is not None
        self._encoder = _core.Encoder(typed=rules.tokenizer is None)
        self._stems: dict[Hashable, Hashable] = {}
        self._seen: dict[str, Tokens] = {}

    def check(self, text: Any, place: str) -> None:
        if self.rules.tokenizer is None:
            if not _is_sequence(text):
                raise TypeError(
                    f"{place} is {describe(text)}, but with tokenizer=None each text is a list"
                    " of tokens"
                )
        elif not isinstance(text, str):
            raise TypeError(f"{place} is {describe(text)}, not a str; {_hint_for(text, place)}")

    def refine(self, tokens: list[Any]) -> list[Any]:
        """Remove the stop words and the ignored ids, and stem the rest."""
        skipped, stem, stems = self.rules.skipped, self.rules.stem, self._stems
        if skipped:
            tokens = list(filterfalse(skipped.__contains__, tokens))
        if stem is None:
            return tokens
        if len(stems) > _MAX_CACHED_STEMS:
            stems.clear()
        for token in tokens:
            if token not in stems:
                stems[token] = _checked_stem(stem(token), token)
        return [stems[token] for token in tokens]

    def tokens(self, text: Any) -> list[Any]:
        """The tokens of a whole text that get scored."""
        tokens, dropped_letters = self.rules.cut(text)
        self.dropped_letters |= dropped_letters
        return self.refine(tokens)

    def _encode(self, text: str) -> Tokens:
        rules = self.rules
        tokens, dropped_letters = rules.cut(text)
        self.dropped_letters |= dropped_letters
        if not self._by_sentence or (rules.sentences == "newline" and "\n" not in text and text):
            return self._encoder.encode(self.refine(tokens))
        sentences = rules.cut_each(rules.cut_sentences(text), tokens)
        return self._encoder.encode(self.refine(tokens), list(map(self.refine, sentences)))

    def text(self, text: Any, place: str, *, remember: bool = True) -> str | Tokens:
        """Check one text, and tokenize it unless the core can.

        With `remember`, an equal text is not tokenized again.
        """
        self.check(text, place)
        if self.is_native:
            return text  # type: ignore[no-any-return]
        if self.rules.tokenizer is None:
            try:
                return self._encoder.encode(self.tokens(text))
            except TypeError as error:
                raise TypeError(f"{place}: {error}") from None
            except TooLongError as error:
                raise ValueError(f"{place}: {error}") from None
        try:
            ready = self._seen.get(text) or self._encode(text)
        except TooLongError as error:
            raise ValueError(f"{place}: {error}") from None
        if remember:
            self._seen[text] = ready
        return ready

    def group(self, texts: Any, place: str) -> tuple[str | Tokens, ...]:
        """Prepare the references of one prediction."""
        rows = as_rows(texts, place)
        if not rows:
            raise ValueError(f'{place} is empty; give at least one reference, if only ""')
        return tuple(self.text(text, f"{place}[{i}]") for i, text in enumerate(rows))

    def _is_group(self, item: Any) -> bool:
        if self.rules.tokenizer is not None:
            return _is_sequence(item)
        return _is_sequence(item) and len(item) > 0 and _is_sequence(next(iter(item)))

    def column(self, batch: Any, name: str, *, grouped: bool = False) -> Column:
        """Prepare a batch, whose rows may hold several texts if `grouped`."""
        if self.is_native and isinstance(batch, Column):
            return batch
        ids = self.rules.tokenizer is None
        if self.is_native or ids:
            borrowed = borrow_column(batch, name, ids=ids, grouped=grouped)
            if borrowed is not None:
                return borrowed
        rows = as_rows(batch, name)
        column = Column.from_objects(rows, grouped) if self.is_native else None
        if column is None:
            ready = tuple(
                self.group(item, f"{name}[{i}]")
                if grouped and self._is_group(item)
                else self.text(item, f"{name}[{i}]")
                for i, item in enumerate(rows)
            )
            column = Column.from_objects(ready, grouped)
        assert column is not None  # every row has been checked
        return column
