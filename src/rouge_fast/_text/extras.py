"""Segmenters, stemmers, sentence splitters and word lists that are loaded on first use."""

import re
import warnings
from _thread import allocate_lock  # threading would slow down every import of the package
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from os.path import dirname, join
from typing import Any, NamedTuple

from rouge_fast._core import Jieba
from rouge_fast._utils.errors import InputError, import_extra, unknown_name

# The names are listed here so that a misspelt one is reported even without PyStemmer.
SNOWBALL_LANGUAGES = (
    "arabic", "armenian", "basque", "catalan", "czech", "danish", "dutch", "dutch_porter",
    "english", "esperanto", "estonian", "finnish", "french", "german", "greek", "hindi",
    "hungarian", "indonesian", "irish", "italian", "lithuanian", "nepali", "norwegian", "persian",
    "polish", "portuguese", "romanian", "russian", "serbian", "sesotho", "spanish", "swedish",
    "tamil", "turkish", "yiddish",
)  # fmt: skip

# NFKC takes these Thai and Lao letters apart, but ICU's dictionaries spell words with them.
_DICTIONARY_LETTERS = {
    "\u0e4d\u0e32": "\u0e33",
    "\u0ecd\u0eb2": "\u0eb3",
    "\u0eab\u0e99": "\u0edc",
    "\u0eab\u0ea1": "\u0edd",
}
_FILTERING_WARNINGS = allocate_lock()


class Segmenter(NamedTuple):
    """Cuts a text into words or sentences."""

    cut: Callable[[str], Any]  # It returns the pieces.
    label: str  # for the signature
    native: Any = None  # the core's own copy of this segmenter, if it has one


def _version(distribution: str) -> str:
    from importlib.metadata import version

    return version(distribution)


def _encodable(text: str) -> str:
    """Replace lone surrogates, which UTF-8 libraries cannot take."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text)


@cache
def load_jieba(jieba: Any) -> Jieba | None:
    """Return the core's copy of this jieba's default cut, or None if it might cut differently."""
    if getattr(jieba, "__version__", None) != "0.42.1":
        return None
    tables = jieba.finalseg
    try:
        with open(join(dirname(jieba.__file__), jieba.DEFAULT_DICT_NAME), "rb") as file:
            words = file.read().decode()
        return Jieba(words, tables.start_P, tables.trans_P, tables.emit_P, tables.MIN_FLOAT)
    except (OSError, ValueError):  # The dictionary has been replaced, and jieba must judge it.
        return None


@cache
def jieba_segmenter() -> Segmenter:
    # Importing jieba gives warnings. The lock keeps two threads from changing the filters at once.
    with _FILTERING_WARNINGS, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        jieba = import_extra("jieba", "jieba", 'the "jieba" tokenizer')
    label = f"jieba-{_version('jieba')}"
    if native := load_jieba(jieba):
        return Segmenter(native.cut, label, native)
    # An instance of our own does not see words that the program adds to jieba. Loading its
    # dictionary here keeps it from logging, and from trusting a cache file that all users share.
    segmenter = jieba.Tokenizer()
    with open(join(dirname(jieba.__file__ or ""), jieba.DEFAULT_DICT_NAME), "rb") as dictionary:
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(dictionary)
    segmenter.initialized = True
    return Segmenter(segmenter.lcut, label)


@cache
def rjieba_segmenter() -> Segmenter:
    module = import_extra("rjieba", "rjieba", 'the "rjieba" tokenizer')
    segment = module.Jieba().cut  # the module's own function would see words that a program adds
    return Segmenter(lambda text: segment(_encodable(text)), f"rjieba-{_version('rjieba')}")


@cache
def icu_segmenter() -> Segmenter:
    icu = import_extra("icu4py", "icu", 'the "icu" tokenizer')
    breaker = import_extra("icu4py.breakers", "icu", 'the "icu" tokenizer').WordBreaker

    def cut(text: str) -> list[str]:
        spellings = [each for each in _DICTIONARY_LETTERS.items() if each[0] in text]
        for parts, whole in spellings:
            text = text.replace(parts, whole)
        pieces = list(breaker(_encodable(text), "und"))
        for parts, whole in spellings:
            pieces = [piece.replace(whole, parts) for piece in pieces]
        return pieces

    return Segmenter(cut, f"icu-{icu.icu_version}+icu4py-{_version('icu4py')}")


@cache
def sentencex_splitter() -> Segmenter:
    segment = import_extra("sentencex", "sentencex", 'the "sentencex" splitter').segment
    # It panics on "B\xa0.", and on any other space of several bytes in that place.
    wide_space = re.compile(r"[^\S\0-\x7f]")

    def cut(text: str) -> list[str]:
        sentences = []
        for line in text.split("\n"):
            pieces = segment("en", wide_space.sub(" ", _encodable(line)))
            edges = [0, *accumulate(map(len, pieces[:-1])), len(line)]
            sentences += [line[start:stop] for start, stop in pairwise(edges)]
        return sentences

    return Segmenter(cut, f"sentencex-{_version('sentencex')}")


@cache
def punkt_splitter() -> Segmenter:
    """Return NLTK's `sent_tokenize` for English. Its data must be installed already."""
    from rouge_fast._text.punkt import own_splitter

    try:
        split, native = own_splitter()
    except (LookupError, OSError) as error:
        raise InputError(
            "NLTK's Punkt data was not found, and rouge-fast downloads nothing; run 'python -m"
            " nltk.downloader punkt_tab', or set NLTK_DATA to a folder that holds"
            " tokenizers/punkt_tab",
            option="sentences",
        ) from error
    return Segmenter(split, f"punkt+nltk-{_version('nltk')}", native)


@cache
def smart_stop_words() -> tuple[str, ...]:
    """Return the stop list of ROUGE-1.5.5. See licenses/smart-stop-list.txt."""
    with open(join(dirname(__file__), "smart_stop_words.txt"), encoding="ascii") as file:
        return tuple(file.read().split())


@cache
def snowball_stemmer(language: str) -> tuple[Callable[[str], str], str]:
    """Return the stemmer, and its label for the signature."""
    import threading

    module = import_extra("Stemmer", "snowball", f"the {language!r} stemmer")
    if language not in module.algorithms():
        raise unknown_name("stemmer", language, module.algorithms(), "or upgrade PyStemmer")
    own = threading.local()  # a PyStemmer object must stay with one thread

    @lru_cache(1 << 16)
    def stem(word: str) -> str:
        if not hasattr(own, "stemmer"):
            own.stemmer = module.Stemmer(language, 0)
        try:
            # Some Greek and Turkish words have an empty stem. They must not all match.
            return str(own.stemmer.stemWord(word)) or word
        except UnicodeEncodeError:
            return word

    return stem, f"snowball-{language}+pystemmer-{_version('PyStemmer')}"
