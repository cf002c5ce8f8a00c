"""Reads back a list, an object or bytes that a program has printed into a text."""

import json
import re
import warnings
from contextlib import suppress
from typing import Any

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
# These match a list of texts as JSON, Python and NumPy print it.
_ITEM = rf"(?:{_STRING}|None|null|nan|NaN)"
_LIST = rf"\[(?=[^'\"]*['\"])\s*{_ITEM}(?:(?:\s*,\s*|\s+){_ITEM})*\s*\]"
_TUPLE = rf"\((?:{_STRING}, ?)+{_STRING}?\)"
_LONGEST_PRINTED = 1 << 22  # Python's parser takes a hundred times the size of a text.


def parse_printed(text: str) -> Any:
    """Return the list, the object or the bytes that were printed into a text, or else the text."""
    if text.startswith(("[", "{", "(", "b'", 'b"')) and len(text) <= _LONGEST_PRINTED:
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            if re.fullmatch(f"{_LIST}|{_TUPLE}", text):
                return [_literal(i) if i[0] in "'\"" else None for i in re.findall(_ITEM, text)]
            value = _literal(text) if re.match(r"\[\s*[\[{\]]|\{\s*['\"]|b", text) else text
            return value if isinstance(value, list | dict | bytes) else text
    return text


def _literal(text: str) -> Any:
    import ast

    with suppress(ValueError):
        return text[1:-1] if text[0] in "'\"" and "\\" not in text else json.loads(text)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of an unknown escape.
        return ast.literal_eval(text)
