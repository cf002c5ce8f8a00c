"""Checks the texts and batches that users pass, and converts them for the core."""

from collections.abc import Iterable, Iterator, KeysView, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any

from rouge_fast import _core
from rouge_fast._core import Column, Encoder, Plan, RowEncoder, Tokens
from rouge_fast._text.arrays import borrow_column, extension_rows, is_table
from rouge_fast._text.rules import CORE_SPLITTERS, TextRules
from rouge_fast._utils.errors import InputError

_Index = int | None
_SIDES = {"prediction": "predictions", "reference": "references"}


def as_rows(batch: Any, name: str) -> tuple[Any, ...]:
    """Return the items of any ordered iterable. An array's items become plain Python objects."""
    if type(batch) in (list, tuple):
        return tuple(batch)
    wanted = f"{name} must be a list of texts"
    if isinstance(batch, (str, bytes, bytearray)):
        raise TypeError(f"{wanted}, not one {type(batch).__name__}; put it in a list")
    if isinstance(batch, Column):
        rows = map(batch.row, range(len(batch)))
        return tuple(texts[0] if len(texts) == 1 else texts for texts in rows)
    if is_table(batch):
        raise TypeError(f"{wanted}, not a table; pass one of its columns")
    if isinstance(batch, (Mapping, Set)) and not isinstance(batch, KeysView):
        raise TypeError(f"{name} must be texts in order, not a {describe(batch)}; pass a list")
    if (values := extension_rows(batch, name)) is not None:
        return tuple(values)
    is_iterable = isinstance(batch, Iterable) or hasattr(batch, "__getitem__")
    if getattr(batch, "ndim", 1) == 0 or not is_iterable:
        raise TypeError(f"{wanted}, not {describe(batch)}")
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(batch, method):
            return tuple(getattr(batch, method)())
    return tuple(batch)


def describe(value: object) -> str:
    """Return the name of a value's type, or "None", "NaN", "NA" or "NaT" for a missing value."""
    if value is None:
        return "None"
    name = type(value).__name__
    if name in ("NAType", "NaTType"):  # of pandas
        return name.removesuffix("Type")
    return "NaN" if name.startswith("float") and value != value else name


def _spell_place(name: str, row: int | None = None, member: int | None = None) -> str:
    return name + "".join(f"[{index}]" for index in (row, member) if index is not None)


def _place_fields(name: str, row: int | None = None, member: int | None = None) -> dict[str, Any]:
    place = _spell_place(name, row, member) if row is None or member is not None else None
    return {"side": _SIDES.get(name, name), "row": row, "place": place}


def locate(error: InputError, name: str, row: int | None = None, member: int | None = None) -> None:
    """Add a place to the error for a text over `max_tokens`. Leave a user's own error unchanged."""
    if error.option == "max_tokens" and error.side is None:
        error._at(**_place_fields(name, row, member))


def _hint_for(value: object, place: str) -> str:
    """Return advice on a value that should have been a str."""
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


class Preparer:
    """Prepares the texts of one call or one index. Only its own results can be compared.

    Where a method takes `name`, `row` and `member`, they give the text's place for errors.
    `encoder` knows whether "ascii" has dropped most letters of a text that was tokenized here.
    """

    def __init__(self, rules: TextRules, by_sentence: bool, plan: Plan | None = None) -> None:
        self.rules = rules
        self.is_native = rules.is_native(by_sentence)
        self.is_direct = self.is_native and rules.edits.only_cleans  # The core gets texts as given.
        tokenizer = rules.tokenizer
        self._by_sentence = by_sentence = by_sentence and tokenizer is not None
        self.encoder = Encoder(tokenizer is None, rules.skipped, rules.stem, rules.ignored_ids)
        self._edits = rules.edits or None
        self._seen: dict[str, Tokens] = {}
        self._rows: RowEncoder | None = None
        if isinstance(tokenizer, str):
            if plan and not self.is_native and rules.is_cut_natively(by_sentence):
                self._rows = RowEncoder(self.encoder, plan, list, None, rules.max_tokens)
        elif not by_sentence or rules.sentences in CORE_SPLITTERS:
            split, listed = rules.split if by_sentence else None, rules.listed_tokens
            self._rows = RowEncoder(self.encoder, tokenizer, listed, split, rules.max_tokens)

    def check(self, text: Any, name: str, row: _Index = None, member: _Index = None) -> None:
        """Raise TypeError unless `text` is a str or, with tokenizer=None, a sequence."""
        if _is_sequence(text) if self.rules.tokenizer is None else isinstance(text, str):
            return
        found = f"{(place := _spell_place(name, row, member))} is {describe(text)}"
        if self.rules.tokenizer is None:
            raise TypeError(f"{found}, but with tokenizer=None each text is a list of tokens")
        raise TypeError(f"{found}, not a str; {_hint_for(text, place)}")

    def cut(self, text: Any) -> list[Any]:
        """Return the tokenizer's own tokens of a whole text, and note if it dropped letters."""
        tokens, dropped_letters = self.rules.cut(text)
        self.encoder.dropped_letters |= dropped_letters
        return tokens

    def _encode(self, text: Any) -> Tokens:
        rules, tokens = self.rules, self.cut(text)
        if not self._by_sentence or (sentences := rules.cut_sentences(text)) == [text]:
            return self.encoder.encode(tokens)
        return self.encoder.encode(tokens, rules.cut_each(sentences, tokens))

    def add_place(self, error: Exception, name: str, row: int | None, member: int | None) -> None:
        """Add the place to an error, unless it may come from a user's function."""
        if isinstance(error, InputError):
            locate(error, name, row, member)
        elif isinstance(error, TypeError) and self.rules.tokenizer is None:
            raise TypeError(f"{_spell_place(name, row, member)}: {error}") from None

    def text(
        self, text: Any, name: str, row: _Index = None, member: _Index = None, remember: bool = True
    ) -> str | Tokens:
        """Check one text, and tokenize it unless the core can.

        With `remember`, an equal text is not tokenized again.
        """
        if type(text) is not str or self.rules.tokenizer is None:
            self.check(text, name, row, member)
        if self._edits is not None and (edit := self._edits.for_argument(name)):
            text = edit(text)
        if self.is_native:
            return text  # type: ignore[no-any-return]
        if not remember:
            self.encoder.release_texts()
        try:
            if self._rows is not None and self._rows.accepts(text):
                return self._rows.encode(text, self._seen if remember else None)
            if self.rules.tokenizer is None:
                return self._encode(text)
            ready = self._seen.get(text) or self._encode(text)
        except (InputError, TypeError) as error:
            self.add_place(error, name, row, member)
            raise
        if remember:
            self._seen[text] = ready
        return ready

    def group(self, texts: Any, name: str, row: int | None = None) -> tuple[str | Tokens, ...]:
        """Prepare the references of one prediction."""
        members = self._members(texts, name, row)
        return tuple(self.text(text, name, row, i) for i, text in enumerate(members))

    @staticmethod
    def _members(texts: Any, name: str, row: int | None) -> tuple[Any, ...]:
        if not (members := as_rows(texts, _spell_place(name, row))):
            raise InputError(_core.NO_REFERENCES, **_place_fields(name, row))
        return members

    def is_group(self, item: Any) -> bool:
        if self.rules.tokenizer is not None:
            return _is_sequence(item)
        return _is_sequence(item) and len(item) > 0 and _is_sequence(next(iter(item)))

    def gains_from_blocks(self, predictions: Any, references: Any) -> bool:
        """Return whether to prepare and score a batch in blocks of rows.

        Arrays of ids need no preparing. A slow tokenizer should get each distinct text only once.
        """
        if self.rules.tokenizer is None:
            return type(predictions) in (list, tuple) and type(references) in (list, tuple)
        return self._rows is not None and not callable(self.rules.tokenizer)

    def start_block(self) -> None:
        """Forget the texts so far. They cannot be compared with those that follow."""
        self._seen.clear()
        self.encoder.forget_texts()

    def column(self, batch: Any, name: str, *, grouped: bool = False, first: int = 0) -> Column:
        """Prepare a batch, whose rows may hold several texts if `grouped`.

        If the batch is a block of a larger one, `first` is the number of its first row.
        """
        column = self.uncleaned_column(batch, name, grouped=grouped, first=first)
        clean = self.rules.edits.remove_markup
        if not self.is_direct or clean is None:
            return column
        try:
            hinted = clean.hinted_rows(column)
        except InputError as error:
            raise error._at(side=name) from None
        if not hinted:
            return column
        rows = list(batch if type(batch) in (list, tuple) else as_rows(column, name))
        for row in hinted:
            texts = list(map(clean, column.row(row)))
            rows[row] = texts if len(texts) > 1 else texts[0]
        return self.uncleaned_column(tuple(rows), name, grouped=grouped)

    def uncleaned_column(
        self, batch: Any, name: str, *, grouped: bool = False, first: int = 0
    ) -> Column:
        """Do the work of `column`, but if `is_direct`, leave the markup for the core to find."""
        ids = self.rules.tokenizer is None
        column = None
        if self.is_direct and isinstance(batch, Column):
            column = batch
        elif self.is_direct and type(batch) is list:
            column = Column.from_objects(batch, False)
        elif self.is_direct or ids:
            column = borrow_column(batch, name, ids=ids, grouped=grouped)
        if column is not None:
            return column
        rows = as_rows(batch, name)
        if not self.is_direct:
            column = Column.from_objects(self._prepare_rows(rows, name, grouped, first), grouped)
        elif (column := Column.from_objects(rows, grouped)) is None:
            column = Column.from_objects(self._check_rows(rows, name, grouped), grouped)
        assert column is not None  # Every row has been checked.
        return column

    def _check_rows(self, rows: tuple[Any, ...], name: str, grouped: bool) -> tuple[object, ...]:
        checked = []
        for row, item in enumerate(rows):
            if grouped and self.is_group(item):
                item = self._members(item, name, row)
                for member, text in enumerate(item):
                    self.check(text, name, row, member)
            else:
                self.check(item, name, row)
            checked.append(item)
        return tuple(checked)

    def _prepare_rows(
        self, rows: tuple[Any, ...], name: str, grouped: bool, first: int
    ) -> tuple[object, ...]:
        def prepare(item: Any, row: int) -> object:
            if grouped and self.is_group(item):
                return self.group(item, name, first + row)
            return self.text(item, name, first + row)

        def fail(error: Exception, row: int, member: _Index) -> None:
            self.add_place(error, name, first + row, member)

        if self._rows is None:
            return tuple([prepare(item, row) for row, item in enumerate(rows)])
        edit = self.rules.edits.for_argument(name)
        return self._rows.encode_rows(rows, grouped, self._seen, edit, prepare, fail)

    @contextmanager
    def temporary_words(self) -> Iterator[None]:
        """Forget, at the end of the block, the words and texts that were first seen in it."""
        seen, self._seen = self._seen, {}
        n_words = self.encoder.count_words()
        try:
            yield
        finally:
            self._seen = seen
            self.encoder.forget_words(n_words)
