"""The record of a scorer's options, and the checks that give each option its plain form."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Annotated, Any, NamedTuple

from rouge_fast._scoring.metrics import REFERENCE_RULES, parse_metrics
from rouge_fast._text.editing import RULES, primary_language
from rouge_fast._text.inputs import as_rows
from rouge_fast._text.markup import cleaning_names
from rouge_fast._text.rules import STOP_LISTS, Splitter, Stemmer, Tokenizer
from rouge_fast._utils.arguments import as_count, as_float, as_integer
from rouge_fast._utils.errors import InputError, spell_option, unknown_name
from rouge_fast._version import __version__

DEFAULT_MAX_TOKENS = 1_000_000
HIGHEST_MAX_TOKENS = 1_000_000_000
LABEL_PADDING = -100  # Training code pads labels with it, and no vocabulary has it.


class _NotGiven:
    """Marks an argument that was not given, where None has a meaning of its own."""

    def __repr__(self) -> str:
        return "..."


NOT_GIVEN: Any = _NotGiven()
_StopWords = frozenset[Hashable] | str | None


class Options(NamedTuple):
    """A scorer's options. The signature, pickles and the command's flags follow this record.

    An option that the command offers is annotated with the word for its value, and its help.
    """

    metrics: Annotated[
        tuple[str, ...],
        "LIST such as rouge3,rougeW,rougeSU4 (default: rouge1,rouge2,rougeL,rougeLsum)",
    ]
    tokenizer: Annotated[
        Tokenizer, "NAME unicode (default), ascii, char, whitespace, jieba, rjieba or icu"
    ]
    stemmer: Annotated[Stemmer, "NAME porter, or a Snowball language, as in german (default: none)"]
    stopwords: Annotated[_StopWords, "FILE words to leave out, or smart for the Perl script's list"]
    sentences: Annotated[
        Splitter, "NAME for rougeLsum: punctuation (default), newline, punkt, sentencex or none"
    ]
    ignore_id: tuple[int, ...]
    clean: Annotated[
        tuple[str, ...],
        "LIST markup to remove: auto takes what cannot be content; reasoning, special-tokens,"
        " subwords and html add to it; none keeps the text as it is (default: auto, but none by"
        " another scorer's rules, and decoding in contamination, which keeps reasoning)",
    ]
    language: Annotated[str | None, "CODE apply the rules of tr, az or fa; for xl-sum, its lang"]
    limit_words: Annotated[int | None, "N cut each prediction after this many words; 0 is no limit"]
    limit_bytes: Annotated[int | None, "N cut each prediction after this many bytes; 0 is no limit"]
    multi_reference: Annotated[
        str,
        "RULE how several references combine: best (default), pooled, mean or jackknife;"
        " with --dialect, also first",
    ]
    beta: Annotated[float, "NUMBER the weight of recall in F (default: 1); inf makes F the recall"]
    max_tokens: Annotated[int, "N refuse a text with more tokens (default: 1,000,000)"]

    def signature(self, labels: Mapping[str, str]) -> str:
        """Name each option that is in force and can change a number, by its label if it has one."""
        values = self._asdict() | {"beta": repr(self.beta).removesuffix(".0"), **labels}
        del values["max_tokens"]
        parts = [
            f"{name}:{','.join(map(str, value)) if isinstance(value, tuple) else value}"
            for name, value in values.items()
            if value
        ]
        return "|".join([f"rouge-fast:{__version__}", *parts])


def checked_options(given: Any) -> Options:
    """Check an `Options` that holds what the user gave, and fill in the defaults."""
    is_plain = given.tokenizer in ("ascii", None)  # "ascii" asks for rouge-score's numbers.
    sentences, clean = ("newline", ()) if is_plain else ("punctuation", ("auto",))
    if given.multi_reference not in REFERENCE_RULES:
        raise unknown_name("multi_reference", given.multi_reference, REFERENCE_RULES)
    options = Options(
        tuple(metric.name for metric in parse_metrics(given.metrics)),
        given.tokenizer,
        given.stemmer,
        check_stopwords(given.stopwords),
        sentences if given.sentences is NOT_GIVEN else given.sentences,
        _check_ignore_id(given.ignore_id, given.tokenizer),
        clean if given.clean is NOT_GIVEN else cleaning_names(given.clean, clean),
        _check_language(given.language),
        check_limit("limit_words", given.limit_words),
        check_limit("limit_bytes", given.limit_bytes),
        given.multi_reference,
        _check_beta(given.beta),
        as_count(given.max_tokens, "max_tokens", 1, HIGHEST_MAX_TOKENS),
    )
    if options.tokenizer is None:
        _refuse_options_for_texts(options)
    return options


def stored_options(state: Mapping[str, Any]) -> Options:
    """Return the options that a pickle holds. One that it lacks was off, whatever its default."""
    options = Options._make(map(state.get, Options._fields))
    lists: Any = {name: state.get(name) or () for name in ("ignore_id", "clean")}
    return options._replace(**lists, language=_check_language(options.language))


def _refuse_options_for_texts(options: Options) -> None:
    for name in ("stemmer", "sentences", "clean", "language", "limit_words", "limit_bytes"):
        if getattr(options, name) not in (None, (), "newline", "none"):
            raise InputError(
                f"ready tokens (tokenizer=None) take no {spell_option(name).rstrip('=')}; pass"
                " texts and a callable tokenizer to use it",
                option=name,
            )


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes))


def _bad_option(option: str, problem: str) -> InputError:
    return InputError(f"{spell_option(option).rstrip('=')} {problem}", option=option)


def check_stopwords(stopwords: Iterable[Hashable] | None) -> frozenset[Hashable] | str | None:
    if stopwords is None or type(stopwords) is frozenset:
        return stopwords
    if isinstance(stopwords, str) and stopwords in STOP_LISTS:
        return stopwords
    if type(stopwords) not in (list, set, tuple):
        if not _is_collection(stopwords):
            wanted = "a collection of words, or 'smart'"
            raise TypeError(f"stopwords must be {wanted}, not {stopwords!r}")
        if not isinstance(stopwords, (Mapping, Set)):
            stopwords = as_rows(stopwords, "stopwords")  # This turns NumPy's scalars into str.
    try:
        return frozenset(stopwords)
    except TypeError as error:
        raise TypeError(f"stopwords must be a flat collection of words; {error}") from None


def _check_beta(beta: float) -> float:
    beta = as_float(beta, "beta")
    if not beta >= 0:
        raise _bad_option("beta", f"must be from 0 (precision) to inf (recall), not {beta!r}")
    return beta


def _check_ignore_id(ignore_id: Any, tokenizer: Tokenizer) -> tuple[int, ...]:
    if ignore_id is None:
        return (LABEL_PADDING,) if tokenizer is None else ()
    given = ignore_id.tolist() if hasattr(ignore_id, "tolist") else ignore_id
    ids = list(given) if _is_collection(given) else [given]
    if ids and tokenizer is not None:
        raise _bad_option(
            "ignore_id", "is for token ids, so it needs tokenizer=None; use stopwords for words"
        )
    ids = [as_integer(each, "ignore_id", "an integer or a list of integers") for each in ids]
    return tuple(sorted({*ids, LABEL_PADDING})) if ids else ()


def _check_language(code: str | None) -> str | None:
    """Return the language's short code if it has rules, and otherwise None."""
    if code is None:
        return None
    if not isinstance(code, str):
        raise TypeError(f'language must be a code such as "tr", not {code!r}')
    language = primary_language(code)
    if language is None:
        raise InputError(
            f"{code!r} is not a language code; give one as in {spell_option('language', 'tr')}"
            f" (these have rules of their own: {', '.join(RULES)})",
            option="language",
        )
    return language if language in RULES else None


def check_limit(option: str, limit: int | None) -> int | None:
    return None if limit is None else as_count(limit, option, 0, advice="0 is no limit") or None


def check_threshold(threshold: float) -> float:
    threshold = as_float(threshold, "threshold")
    if not 0 <= threshold <= 1:
        raise _bad_option("threshold", f"must be from 0 to 1, such as 0.7, not {threshold!r}")
    return threshold
