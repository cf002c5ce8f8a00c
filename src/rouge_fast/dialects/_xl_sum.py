"""XL-Sum's multilingual fork of rouge-score."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from rouge_fast._scoring.method import Scored
from rouge_fast._scoring.scorer import Scorer
from rouge_fast._text.editing import primary_language
from rouge_fast._text.extras import jieba_segmenter
from rouge_fast._utils.errors import InputError, spell_option
from rouge_fast.compat.multilingual_rouge import _languages
from rouge_fast.compat.multilingual_rouge._text import tokenizer
from rouge_fast.dialects._base import COMMON_OPTIONS, SENTENCES, Dialect, Option

# These languages have a segmenter or a stemmer in XL-Sum. Each is listed with its ISO 639 codes.
_CODES = {
    "arabic": "ar", "bengali": "bn ben", "burmese": "my mya bur", "chinese": "zh zho chi cmn",
    "danish": "da dan", "dutch": "nl nld dut", "english": "en eng", "finnish": "fi fin",
    "french": "fr fra fre", "german": "de deu ger", "hindi": "hi hin", "hungarian": "hu hun",
    "italian": "it ita", "japanese": "ja jpn", "norwegian": "no nb nn nor nob nno",
    "portuguese": "pt por", "romanian": "ro ron rum", "russian": "ru rus", "spanish": "es spa",
    "swedish": "sv swe", "thai": "th tha", "turkish": "tr",
}  # fmt: skip
_NAMES = {code: name for name, codes in _CODES.items() for code in [name, *codes.split()]}
# The other languages of the XL-Sum corpus use the default tokenizer, and have no stemmer.
_OTHER_NAMES = (
    "amharic", "azerbaijani", "gujarati", "hausa", "igbo", "indonesian", "kirundi", "korean",
    "kyrgyz", "marathi", "nepali", "oromo", "pashto", "persian", "pidgin", "punjabi",
    "scottish_gaelic", "serbian_cyrillic", "serbian_latin", "sinhala", "somali", "swahili", "tamil",
    "telugu", "tigrinya", "ukrainian", "urdu", "uzbek", "vietnamese", "welsh", "yoruba",
)  # fmt: skip
_STEMMERS = (None, "porter", "hindi", *_languages.STEMMER_PACKAGES)


class XlSum(Dialect):
    name = "xl-sum"
    description = (
        "rouge-score for any script: it cuts between letters and digits, and after each Chinese "
        "character. A language chooses its segmenter and its stemmer. Its rougeLsum never segments."
    )
    options: ClassVar = COMMON_OPTIONS | {
        # "porter" turns stemming on, as `use_stemmer` does. With a language, its stemmer is used.
        "stemmer": Option(None, _STEMMERS, "always", usual=("porter", "english")),
        "language": Option(None),
        "sentences": SENTENCES,
    }
    tokenizer = "unicode"
    l_is_summary_level = False

    def __init__(self, metrics: Iterable[str] | None = None, **options: Any) -> None:
        if (language := options.get("language")) is not None:
            language = options["language"] = _language_name(language)
        # This gives the words of jieba's own dictionary, whatever a program has added to it.
        segment = jieba_segmenter().cut if language == "chinese" else _languages.segmenter(language)
        stemmer = options.get("stemmer") if options.get("stemmer") in _STEMMERS else None
        if language and stemmer == "porter":
            stemmer = language
        self._steps = tokenizer(segment, stemmer)
        if stemmer:
            options["stemmer"] = stemmer if self._steps.stem else None
        super().__init__(metrics, **options)

    def _signature_parts(self) -> list[str]:
        from importlib.metadata import version

        packages = (
            _languages.SEGMENTER_PACKAGES.get(self.settings["language"]),
            _languages.STEMMER_PACKAGES.get(self.settings["stemmer"]),
        )
        return [*super()._signature_parts(), *(f"{p}:{version(p)}" for p in packages if p)]

    def _score(self, predictions: Sequence[str], references: Any, workers: int) -> Scored:
        sides = [
            [*zip(*map(self._steps.rewrite, map(str.lower, texts)), strict=True)]
            for texts in (predictions, references)
        ]
        options: Any = {"tokenizer": "whitespace", "sentences": "newline", "clean": None}
        options |= {"stemmer": "porter"} if self._steps.core_stems else {}
        columns: dict[str, list[memoryview]] = {}
        for by_line, left, right in zip([True, False], *sides, strict=True):
            if metrics := [name for name in self.metrics if (name == "rougeLsum") == by_line]:
                scorer = Scorer(metrics, max_tokens=self.settings["max_tokens"], **options)
                scores = scorer.score_batch(predictions=left, references=right, workers=workers)
                columns |= {name: scores._columns(name) for name in metrics}
        return Scored(self._as_scores(c.cast("d") for name in self.metrics for c in columns[name]))


def _language_name(language: object) -> str:
    """Return XL-Sum's name for a language. A valid code that it has no rules for stays a code."""
    if not isinstance(language, str):
        raise TypeError(f'language must be a code such as "hi", not {language!r}')
    name = _languages.ALIASES.get(language.lower(), language.lower())
    key = name if name in _NAMES or name in _OTHER_NAMES else primary_language(language)
    if key is None:
        raise InputError(
            f"XL-Sum has no language {language!r}; give a code or XL-Sum's name, as in "
            f"{spell_option('language', 'hi')} or {spell_option('language', 'hindi')}",
            option="language",
        )
    return _NAMES.get(key, key)
