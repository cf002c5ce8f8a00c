"""Gives the core the Punkt model of the installed NLTK, wherever both find the same sentences.

Importing NLTK takes half a second. So until the program has done that, this module reads NLTK's
data itself. Whatever is unusual about NLTK, its data or a text is left to NLTK.
"""

import os
import sys
import zlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from rouge_fast._core import Punkt, fingerprint
from rouge_fast._utils.errors import import_extra

_QUOTES = r"\u2018\u2019\u201c\u201d\xab\xbb"


class _Rules(NamedTuple):
    library: str  # the module that runs NLTK's patterns
    quotes: str = ""  # these act as the ASCII quotes do

    @property
    def closers(self) -> str:
        return rf"""["\')\]}}{self.quotes}]"""


# The key is the CRC-32 of nltk/tokenize/punkt.py, because users edit installed files.
_RELEASES = {
    0xB1A6ECBB: _Rules("re"),  # 3.9.1
    0x10044761: _Rules("re"),  # 3.9.2
    0x110F3D20: _Rules("re"),  # 3.9.3
    0xB3022ABD: _Rules("re"),  # 3.9.4
    0x59933B9D: _Rules("re"),  # 3.10.0 and 3.10.1
    0xEAC59243: _Rules("re", _QUOTES),  # 3.10.2
    0xA9FDA263: _Rules("re", _QUOTES),  # 3.10.3
    0x25A036EE: _Rules("regex", _QUOTES),  # 3.10.4
}
_FILES = ("abbrev_types.txt", "collocations.tab", "sent_starters.txt", "ortho_context.tab")
# For each language: the state of NLTK, its table of cases, and the core's copy of both.
_copies: dict[str, tuple[object, object, Punkt | None]] = {}


@cache
def rules_in(package_folder: str) -> _Rules | None:
    """Return the rules of the NLTK in a folder, or None if they are not known."""
    try:
        source = Path(package_folder, "tokenize", "punkt.py").read_bytes()
    except OSError:
        return None
    return _RELEASES.get(zlib.crc32(source.replace(b"\r\n", b"\n")))


def _installed_rules() -> _Rules | None:
    spec = find_spec("nltk")
    return rules_in(os.path.dirname(spec.origin)) if spec and spec.origin else None


def _native(rules: _Rules, *tables: Any) -> Punkt:
    stops = rf"""[()\[\]{{}}";*:@'?!{rules.quotes}]"""
    kinds = (r"\s", r"\d", r"[^\W\d]", stops, rules.closers, r'[()\[\]{}"`:;&#*@,-]')
    library = import_module(rules.library)
    return Punkt(tuple(library.compile(kind).match for kind in kinds), *tables)


def _data_folders() -> list[str]:
    """Return the start of `nltk.data.path`, as it is when NLTK is imported."""
    named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    beside_python = [os.path.join(sys.prefix, x, "nltk_data") for x in ("", "share", "lib")]
    system = [f"/usr/{x}/nltk_data" for x in ("share", "local/share", "lib", "local/lib")]
    own = map(os.path.expanduser, [*named, "~/nltk_data"])
    return [*own, *beside_python, *(system if os.name == "posix" else [])]


def _read_lines(file: Path, root: Path) -> list[str]:
    """Raise ValueError for a file that some releases of NLTK refuse, or read in their own way."""
    if sys.platform != "win32":
        for status in (x.stat() for x in (file, *file.parents) if x.is_relative_to(root)):
            if status.st_mode & 0o022 or status.st_uid not in (0, os.geteuid()):
                raise ValueError("other users can change the file")
    text = file.read_bytes().decode()
    lines = text.splitlines()
    if text.startswith("\ufeff") or "\n".join(lines) != text.removesuffix("\n"):
        raise ValueError("the file has a byte-order mark or unusual line ends")
    return lines


@cache
def _from_files(language: str) -> Punkt | None:
    if not ((rules := _installed_rules()) and language.isalpha()):
        return None
    for root in map(Path, _data_folders()):
        folder = root / "tokenizers" / "punkt_tab" / language
        if folder.exists() or root.is_file():  # NLTK can also look into a zip file
            try:
                words, pairs, starters, cases = (_read_lines(folder / x, root) for x in _FILES)
                seen = {word: int(bits) for word, bits in (line.split("\t") for line in cases)}
                return _native(rules, words, [line.split("\t") for line in pairs], starters, seen)
            except (OSError, ValueError, ImportError):
                break
    return None


def _is_defined_in(function: object, *packages: str) -> bool:
    return getattr(function, "__globals__", {}).get("__name__", "").partition(".")[0] in packages


def _from_tokenizer(tokenizer: Any) -> Punkt | None:
    rules, variables, tables = _installed_rules(), tokenizer._lang_vars, tokenizer._params
    if not (
        rules
        and _is_defined_in(tokenizer.tokenize, "nltk")
        and type(variables).__module__ == "nltk.tokenize.punkt"
        and variables.sent_end_chars == (".", "?", "!")
        and variables.re_boundary_realignment.pattern == rules.closers + r"+?(?:\s+|(?=--)|$)"
    ):
        return None
    words = tables.abbrev_types, tables.collocations, tables.sent_starters
    try:
        return _native(rules, *words, tables.ortho_context)
    except (TypeError, ValueError):  # The tables hold something other than words.
        return None


def shared_punkt(language: str = "english") -> Punkt | None:
    """Return the core's copy of what `nltk.sent_tokenize` does now, or None if it has none."""
    if "nltk" not in sys.modules:
        return _from_files(language)
    try:
        nltk = sys.modules["nltk"]
        tokenizer = nltk.tokenize._get_punkt_tokenizer(language)
        variables, tables = tokenizer._lang_vars, tokenizer._params
        # A program can change any of these between two calls.
        state = (
            nltk.sent_tokenize,
            tokenizer.tokenize,
            variables,
            variables.sent_end_chars,
            variables.re_boundary_realignment,
            fingerprint(tables.abbrev_types, tables.collocations, tables.sent_starters),
        )
    except (AttributeError, LookupError, TypeError):
        return None
    copied_state, copied_cases, punkt = _copies.get(language, (None, None, None))
    if state != copied_state or tables.ortho_context is not copied_cases:
        is_usual = _is_defined_in(nltk.sent_tokenize, "nltk", "rouge_fast")
        punkt = _from_tokenizer(tokenizer) if is_usual else None
        _copies[language] = state, tables.ortho_context, punkt
    return punkt


def sent_tokenize(text: Any, *language: Any) -> list[str]:
    """Return `nltk.sent_tokenize(text, *language)`."""
    if type(text) is str and (punkt := shared_punkt(*language)):
        return punkt.split(text)
    sentences: list[str] = import_nltk().sent_tokenize(text, *language)
    return sentences


def own_splitter() -> tuple[Callable[[str], list[str]], Punkt | None]:
    """Return a splitter for English with a model of its own, and that model if the core has it."""
    if "nltk" in sys.modules or not (punkt := _from_files("english")):
        module = import_nltk().tokenize.punkt
        if not hasattr(module, "PunktTokenizer"):
            raise ImportError('the "punkt" splitter needs NLTK 3.9 or later: pip install -U nltk')
        tokenizer = module.PunktTokenizer("english")
        if not (punkt := _from_tokenizer(tokenizer)):
            return tokenizer.tokenize, None
    return punkt.split, punkt


def import_nltk() -> Any:
    return import_extra("nltk", "punkt", "Punkt")
