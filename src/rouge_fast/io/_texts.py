"""Chooses the field of each wanted text, such as the prediction, and reads its values."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count, islice, product, repeat
from typing import Any

from rouge_fast._text import chats
from rouge_fast._text.printed import parse_printed
from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.io import _fields, _table
from rouge_fast.io._fields import CHAT, FieldSpec, as_list, is_id, layouts_of, listed, plain
from rouge_fast.io._files import natural_order
from rouge_fast.io._formats import FilePlan
from rouge_fast.io._table import Missing, Path, Table, field_at, find_path, kind_of

_NUMBER = r"(?i)[-\d.e]*|true|false"
_WEAK_PARTS = "label|ref|generated|highlight"  # as in `source_ref` and `time_generated`
_NO_ANSWER = r"(?i)judge|grader|critic|(file|path|url)s?$"  # as in `judge.response`
_CHAT_MARK = r"""["'](assistant|choices|candidates)["']"""
_OUTPUT = r"\[?\{'(summary|translation|generated)_text': "  # of a pipeline of transformers
_LISTS_IN_A_ROW = 10  # Fewer printed lists among plain references are taken for text.
# Python cannot read these back: an SDK's response, an array of NumPy, and LangChain's message.
_UNREADABLE = r"\w*(Completion|Message|Response)\w*\(\w+=|\{'\w+': array\(|content=.* \w+_kwargs="
_ALL = ("[", "{", "(", "b")  # how a printed value may start
_TEXT_KEYS = ("text", "content", "value", "output", "answer", "message")
_LABELS = "role|from|type|name|system|object|model|status|index|.*reason|.*fingerprint|.*tier|tags?"


def choose_texts(head: Table, plan: FilePlan) -> list[list[Path]]:
    """Return the paths for each spec, or raise if there is none or a doubt."""
    specs, names = plan.specs, head.names()
    found = {i: _given(head, spec) for i, spec in enumerate(specs) if spec.given}
    every = list(_table.samples_by_path(head)) if len(found) < len(specs) else []
    while wanted := {i: spec for i, spec in enumerate(specs) if i not in found}:
        taken = [path for paths in found.values() for path in paths if path]
        free = [p for p in every if not any(p[: len(t)] == t[: len(p)] for t in taken)]
        choice = next(_choices(head, wanted, free, taken), None)
        if not choice and len(specs) == 1 and len(only := plan.beside_ids(names)) == 1:
            # If it has the other side's name, the files were probably swapped. F would hide that.
            is_swapped = _fields.fit([_fields.PREDICTION, _fields.REFERENCE], only)[1]
            choice = None if is_swapped and specs[0].is_scored else (0, [(only[0],)])
        if not choice:
            missing = list(wanted.values())
            problem = _fields.no_usual_field(missing, list(map(".".join, every)))
            raise head.error(0, problem, missing[0].option)
        found[choice[0]] = choice[1]
    return [found[i] for i in range(len(specs))]


def _given(head: Table, spec: FieldSpec) -> list[Path]:
    """One of several fields may first appear in a later record."""
    paths = [find_path([*head.names(), *head.labels], given) for given in spec.given]
    if not any(paths) or (None in paths and head.records is None):
        raise no_field(head, spec.given[paths.index(None)], spec.option)
    return [path or tuple(name.split(".")) for path, name in zip(paths, spec.given, strict=True)]


def no_field(head: Table, name: str, option: str) -> Exception:
    problem = f"there is no field {name!r}; the fields are {listed(head.names())}"
    return head.error(0, f"{problem}; choose with {spell_option(option)}", option)


def _choices(head: Table, wanted: dict[int, FieldSpec], free: list[Path], taken: Any) -> Any:
    """Yield the fields that fit the texts which are still wanted, the surest first."""
    for part, is_clear, (i, spec) in product(range(4), (True, False), wanted.items()):
        patterns = spec.usual if is_clear else spec.doubtful if len(wanted) == 1 else ()
        named = (_named(head, spec, free, pattern, part, len(wanted) == 1) for pattern in patterns)
        paths = next(filter(None, named), [])
        first = field_at(head, paths[0]) if paths else ()
        is_plain = any(type(v) is str and not isinstance(parse_printed(v), dict) for v in first)
        layouts = layouts_of(head.names()) if not (part or is_plain) else ()
        for each, given in ((e, p) for e in layouts for p in getattr(e, spec.noun, "").split()):
            path = () if given == "." else find_path(head.names(), given)
            values = [v for v in field_at(head, path or ()) if path or chats.is_completion(v)]
            # A known layout may lead into a field with a clear name, but does not replace it.
            if path not in (None, *taken) and (not is_clear or [(path or ())[:1]] == paths[:1]):
                have_failed = each.is_batch and all(map(_is_missing, values))
                if have_failed or holds_text([value for value in values if value != []], spec):
                    yield i, [path]
        yield from [(i, paths)] if paths else ()


def _named(
    head: Table, spec: FieldSpec, free: list[Path], pattern: str, part: int, is_last: bool
) -> list[Path]:
    """Return the fields in which that one of their `name_parts` fits the pattern."""

    def is_class(path: Path) -> bool:
        return 2 * len(set(map(str, field_at(head, path)))) <= head.size

    def fitting(pattern: str) -> Iterator[Path]:
        for path in (path for path in free if part or len(path) == 1):
            name = _fields.name_parts(".".join(path))[part]
            is_weak = spec.matching([name], _WEAK_PARTS) or re.search(_NO_ANSWER, ".".join(path))
            if spec.matching([name], pattern) and not (part and is_weak):
                column, is_label = field_at(head, path), spec.family(name) == "label"
                is_sure = not part and pattern in spec.usual and not is_label
                are_numbers = all(re.fullmatch(_NUMBER, str(value)) for value in column)
                is_other = are_numbers and (part or (is_label and is_class(path)))
                if is_sure or (not is_other and any(_is_answer(value, spec) for value in column)):
                    yield path

    paths = list(fitting(pattern))
    paths = [path for path in paths if len(path) == min(map(len, paths))]
    if paths and spec.family(paths[0][-1]) == "label" and (is_last or is_class(paths[0])):
        paths += fitting(_fields.EITHER)  # The label may be a class, and not the reference.
    names = list(map(".".join, paths))
    if len(set(map(spec.family, names))) > 1:
        problem = f"any of {listed(names)} could be the {spec.noun}"
        raise head.error(0, f"{problem}; choose with {spell_option(spec.option)}", spec.option)
    return list(dict(zip(map(plain, names), paths, strict=True)).values())


class TextField:
    """The fields that hold one wanted text. How their values are read is decided from `head`."""

    def __init__(self, spec: FieldSpec, paths: list[Path], head: Table, parses: bool) -> None:
        self.spec, self.paths, self._head = spec, paths, head
        self.allows_missing = False  # a null or a failed request gives None, and no error
        self._is_checked, self._n_read, self._list_rows = parses and spec.is_scored, 0, list[int]()
        is_plural = any(layout.prints_lists for layout in layouts_of(head.names()))
        is_plural |= len(paths[0]) != 1 or plain(paths[0][0]).endswith("s")
        texts = [v for path in paths for v in field_at(head, path) if isinstance(v, str) and v]
        parsed = [value for value in map(parse_printed, texts) if not isinstance(value, str)]
        answers = [value for value in parsed if _is_answer(value, spec)]
        are_lists = spec.many and (is_plural or not spec.is_scored or 2 * len(answers) > len(texts))
        n_others = sum(not (spec.many and _is_text_list(value)) for value in answers)
        self.is_printed = self._is_checked and 2 * n_others > len(texts)
        if self._is_checked and texts and all(re.match(_UNREADABLE, t) for t in texts):
            problem = "this field holds printed objects of Python; save their texts, or save JSON"
            raise head.error(0, problem, spec.option)
        has_lists = are_lists or spec.sentence_lists or spec.matching(paths[0][-1:], CHAT)
        self._starts = _ALL if self.is_printed else ("[", "(") if parses and has_lists else ()
        is_batch = any(layout.is_batch for layout in layouts_of(head.names()))
        values = [*parsed, *field_at(head, paths[0])] if is_batch else []
        self._are_responses = any(map(chats.is_completion, values))
        lists = list(filter(_is_text_list, self._values(head, paths[0])))
        words = [word.strip() for each in lists for word in each]
        if "type=rouge-n" in paths[0] and any(re.search(r"\{\{.*\}\}|^file://", w) for w in words):
            hint = f"name its variable, as in {spell_option(spec.option, 'vars.NAME')}"
            raise head.error(0, f"the assertion holds a template or a path; {hint}", spec.option)
        are_many = len("".join(words)) < 8 * len(words) and len(words) >= 4 * len(lists)
        self._are_tokens = are_many and not any(" " in word for word in words)
        if self._are_tokens and spec.noun == "reference" and not (spec.sentence_lists or is_plural):
            one = spell_option("sentence_lists", True)
            many = spell_option(spec.option, f"{paths[0][0]}.*")
            hint = f"if they are one text's tokens, give {one}, and if each is a reference, {many}"
            raise head.error(0, f"{paths[0][0]!r} holds lists of words; {hint}", "sentence_lists")

    def _values(self, table: Table, path: Path) -> Sequence[Any]:
        column, starts = field_at(table, path), self._starts
        if self._are_responses:  # Vertex AI may leave the response of a failed request blank.
            column = [{} if value == "" else value for value in column]
        if not starts:
            return column
        read = (parse_printed(v) if type(v) is str and v.startswith(starts) else v for v in column)
        # Among printed answers, any other text is a note of a failure, or was cut short.
        return [Missing if self.is_printed and type(v) is str and v else v for v in read]

    def read(self, table: Table) -> Sequence[Any]:
        spec, paths = self.spec, self.paths
        if spec.many and not spec.given and len(paths[0]) == 1:  # Later records may have more.
            family, known = spec.family(paths[0][0]), {plain(path[0]) for path in paths}
            names = set[str]().union(*table.records or [table.columns])
            more = {plain(name): name for name in names if spec.family(name) == family}
            paths = paths + [(more[n],) for n in sorted(more.keys() - known, key=natural_order)]
        first, *others = columns = [self._values(table, path) for path in paths]
        # Most tables hold only texts, or only lists of texts, and need no work on each record.
        types = set() if others else set(map(type, first))
        if self._is_checked and not self.is_printed:
            strings = first if types == {str} else [v if type(v) is str else "" for v in first]
            self._check_plain(table, strings)
        if types == {list} and spec.many and not spec.sentence_lists and all(first):
            types = set(map(type, chain.from_iterable(first)))
        if types == {str}:
            return first
        rows = enumerate(zip(*columns, strict=True))
        return [self._texts(table, row, list(zip(paths, each, strict=True))) for row, each in rows]

    def _check_plain(self, table: Table, texts: Sequence[str]) -> None:
        """Refuse a printed chat among plain texts, and references that turn into printed lists."""
        spec, name, rows = self.spec, ".".join(self.paths[0]), self._list_rows
        for row in compress(count(), map(str.startswith, texts, repeat(("[", "{")))):
            text = texts[row]
            if spec.many and not spec.given and _is_text_list(parse_printed(text)):
                rows[:] = [*rows[1 - _LISTS_IN_A_ROW :], self._n_read + row]
            value = parse_printed(text) if re.search(_CHAT_MARK, text) else text
            is_chat = re.match(_OUTPUT, text) or chats.is_chat(value) or chats.is_completion(value)
            if is_chat or (len(rows) == _LISTS_IN_A_ROW == rows[-1] - rows[0] + 1):
                hint = f"to score it as it is, give {spell_option('input_format', 'lines')}"
                if table.source.has_fields:
                    each, whole = (spell_option(spec.option, name + end) for end in (".*", ""))
                    hint = f"to read each printed value, give {each}"
                    hint += "" if is_chat else f", or else {whole}"
                problem = f"this is a printed {'answer' if is_chat else 'list'}, unlike the first"
                raise table.error(row, f"{problem} texts; {hint}", spec.option)
        self._n_read += table.size

    def _texts(self, table: Table, row: int, values: list[tuple[Path, Any]]) -> Any:
        spec, texts = self.spec, []
        # Null, or an empty cell, stands for a reference that this item lacks.
        present = [each for each in values if not _is_missing(each[1])] or values[:1]
        for path, value in [e for e in present if e[1] != "" or not spec.many] or present[:1]:
            is_tokens = spec.sentence_lists and self._are_tokens and _is_text_list(value)
            try:
                texts.append(as_texts([value] if is_tokens else value, spec))
            except InputError as error:
                if self.allows_missing and _is_missing(value, error):
                    return None
                problem = self._problem(table.part(row, row + 1), path, value, error)
                raise table.error(row, problem, spec.option) from None
        every = list(chain.from_iterable(map(as_list, texts)))
        return texts[0] if len(texts) == 1 else every if spec.many else "\n".join(every)

    def _problem(self, record: Table, path: Path, value: Any, error: InputError) -> str:
        """Say what is wrong with a value. All advice is first tried on the first records."""
        spec, name = self.spec, repr(".".join(path)) if path else "this record"
        problem = f"{name} {error.problem}"
        if value is _table.Repeated:
            return f"there are two fields named {name}; rename or remove one"
        if _is_missing(value, error):
            if isinstance(error, chats.FailedRequest):
                problem = error.problem
            elif reason := _table.spell_value(record.field("error")[0]):
                problem = f"this request failed ({reason[:100]})"
            elif value is Missing and self.is_printed:
                problem = f"{name} is not a printed answer, unlike in most records"
            elif value == {}:
                problem = f"this request failed, as {name} is empty"
            elif value is Missing:
                problem = f"this record has no {name}; its fields are {listed(record.names())}"
            hint = 'write "" for an empty text, or remove the record'
            if set(map(type, field_at(self._head, path))) == {type(Missing)} and spec.given:
                return f"{problem}; choose another field with {spell_option(spec.option)}"
            return f"{problem}; {missing_hint() if spec.noun == 'prediction' else hint}"
        tried, hints = [self._head, record], []
        if _works(spec._replace(sentence_lists=True), path, tried):
            flag = spell_option("sentence_lists", True)
            hints.append(f"if it holds the sentences or tokens of one text, give {flag}")
        every = "*" if spec.many or spec.noun == "text" else "0"
        leaves = dict(islice(chain(_texts_inside(value, every), _texts_inside(value, "0")), 100))
        inner = (path + steps for steps in sorted(leaves, key=leaves.__getitem__, reverse=True))
        if part := ".".join(next((p for p in inner if p != path and _works(spec, p, tried)), ())):
            hints.append(f"to use only a part, give {spell_option(spec.option, part)}")
        other = f"store it as a string, or choose another field with {spell_option(spec.option)}"
        return "; ".join([problem, *(hints or [other])])


def missing_hint() -> str:
    skip, zero = spell_option("missing", "skip"), spell_option("missing", "zero")
    return f"give {skip} to leave such items out, or {zero} to score them as 0"


def as_texts(value: Any, spec: FieldSpec) -> str | list[str]:
    """Return the text of a value or, if `spec.many`, perhaps several. Raise if it has none."""
    is_list, text = isinstance(value, list), None
    if is_list and spec.sentence_lists:
        if spec.many and value and all(map(_is_sentences, value)):
            return [_join_sentences(item) or "" for item in value]
        text = _join_sentences(value)
    elif _is_text_list(value) and (len(value) == 1 or spec.many):
        return (value or "") if spec.many else value[0]
    try:
        if spec.convert and isinstance(value, list | dict):  # A list holds the parts of one text.
            text = _join_sentences(value) if (chat := spec.convert(value)) is None else chat
        elif text is None and spec.many and is_list and not chats.is_one_answer(value):
            answers: Any = [None if isinstance(v, list) else chats.answer_of(v) for v in value]
            text = None if None in answers else answers
        elif text is None:
            text = chats.answer_of(value)
    except TypeError as error:
        raise InputError(f"cannot be read: {error}") from None
    if text is not None:
        return text
    odd = [f"holds {kind_of(v)}" for v in (value if is_list else ()) if not isinstance(v, str)]
    raise InputError(f"{odd[0] if odd else f'is {kind_of(value)}'}, not a text")


def holds_text(column: Sequence[Any], spec: FieldSpec) -> bool:
    """Return whether some value is a list of texts or an answer, even a failed one."""
    for value in column:
        try:
            return _is_text_list(value) or as_texts(value, spec) is not None
        except InputError as error:
            if isinstance(error, chats.SeveralChoices | chats.FailedRequest):
                return True
    return False


def _is_answer(value: Any, spec: FieldSpec) -> bool:
    """An object of one text under any other name may be what the model was asked to write."""
    if isinstance(value, dict) and len(value) == 1 and str in map(type, value.values()):
        return any(_fields.is_text_name(name) or name in _TEXT_KEYS for name in value)
    return holds_text([value], spec)


def _works(spec: FieldSpec, path: Path, tables: Sequence[Table]) -> bool:
    """Try a piece of advice. One value for several records is a label, and not their text."""
    texts = []
    for value in chain.from_iterable(field_at(table, path) for table in tables):
        try:
            texts.append(as_texts(parse_printed(value) if type(value) is str else value, spec))
        except InputError as error:
            if not (_is_missing(value, error) and spec.noun == "prediction"):
                return False
    return bool(texts) and not (len(texts) > 3 and all(text == texts[0] for text in texts))


def _is_missing(value: Any, error: InputError | None = None) -> bool:
    return value in (None, Missing, {}) or value != value or isinstance(error, chats.FailedRequest)


def _is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_sentences(value: Any) -> bool:
    """Tell a list of sentences from a list of tokens, which have no spaces in them."""
    if value and _is_text_list(value):
        return 2 * sum(bool(re.search(r"\S \S|\w[。！？]", item)) for item in value) >= len(value)
    return isinstance(value, list) and bool(value) and all(map(_is_text_list, value))


def _join_sentences(value: Any) -> str | None:
    if isinstance(value, list) and all(isinstance(v, str) or _is_text_list(v) for v in value):
        return "\n".join(item if isinstance(item, str) else " ".join(item) for item in value)
    return None


def _texts_inside(value: Any, list_step: str, steps: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield the steps to each answer or text in a value, and a rank. Ids and types are left out."""
    is_answer = isinstance(value, dict) and (chats.is_completion(value) or chats.is_chat(value))
    if is_answer or isinstance(value, str):
        is_usual = any(step in _TEXT_KEYS for step in steps[-2:])
        yield steps, (is_answer, is_usual, "*" in steps, len(value))
    if isinstance(value, list) and value:
        yield from _texts_inside(value[0], "0", (*steps, list_step))
    for key, item in value.items() if isinstance(value, dict) else ():
        if not (is_id(str(key)) or re.fullmatch(_LABELS, plain(str(key)))):
            yield from _texts_inside(item, list_step, (*steps, str(key)))
