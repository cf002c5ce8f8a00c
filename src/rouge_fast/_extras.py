"""Segmenters, stemmers and sentence splitters that come from optional packages."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from rouge_fast._errors import import_extra, unknown_name

# Known without the extra, so that a misspelt name is not answered with "install PyStemmer".
SNOWBALL_LANGUAGES = (
    "arabic", "armenian", "basque", "catalan", "czech", "danish", "dutch", "dutch_porter",
    "english", "esperanto", "estonian", "finnish", "french", "german", "greek", "hindi",
    "hungarian", "indonesian", "irish", "italian", "lithuanian", "nepali", "norwegian", "persian",
    "polish", "portuguese", "romanian", "russian", "serbian", "sesotho", "spanish", "swedish",
    "tamil", "turkish", "yiddish",
)  # fmt: skip


class Cutter(NamedTuple):
    """Cuts a text into words or sentences."""

    cut: Callable[[str], Iterable[str]]
    label: str  # for the signature


class Stemmer(NamedTuple):
    stem: Callable[[str], str]
    label: str


def _version(distribution: str) -> str:
    from importlib.metadata import version

    return version(distribution)


def _without_surrogates(text: str) -> str:
    """Libraries that take UTF-8 cannot be given a lone surrogate."""
    return text.encode("utf-8", "replace").decode()


@cache
def jieba_segmenter() -> Cutter:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its source is old enough to warn on import
        jieba = import_extra("jieba", "jieba", 'the "jieba" tokenizer')
        # An instance of our own does not see words that the program adds to jieba. Loading its
        # dictionary here keeps it from logging, and from trusting a cache file that all users share.
        segmenter = jieba.Tokenizer()
        segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return Cutter(segmenter.cut, f"jieba-{_version('jieba')}")


@cache
def icu_segmenter() -> Cutter:
    icu = import_extra("icu4py", "icu", 'the "icu" tokenizer')
    breaker = import_extra("icu4py.breakers", "icu", 'the "icu" tokenizer').WordBreaker
    return Cutter(
        lambda text: breaker(_without_surrogates(text), "und"),
        f"icu-{icu.icu_version}+icu4py-{_version('icu4py')}",
    )


@cache
def sentencex_splitter() -> Cutter:
    segment = import_extra("sentencex", "sentencex", 'the "sentencex" splitter').segment

    def cut(text: str) -> list[str]:
        lines = _without_surrogates(text).split("\n")
        return [sentence for line in lines for sentence in segment("en", line)]

    return Cutter(cut, f"sentencex-{_version('sentencex')}")


@cache
def snowball_stemmer(language: str) -> Stemmer:
    import threading

    module = import_extra("Stemmer", "snowball", f"the {language!r} stemmer")
    if language not in module.algorithms():
        raise unknown_name("stemmer", language, module.algorithms(), "or upgrade PyStemmer")
    own = threading.local()  # a PyStemmer object must stay with one thread

    def stem(word: str) -> str:
        if not hasattr(own, "stemmer"):
            own.stemmer = module.Stemmer(language, 0)
        try:
            return str(own.stemmer.stemWord(word))
        except UnicodeEncodeError:
            return word

    return Stemmer(stem, f"snowball-{language}+pystemmer-{_version('PyStemmer')}")
