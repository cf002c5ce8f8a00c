"""The table of markup that models and pipelines leave in texts, which `clean` removes.

docs/cleaning.md states the rules. Every pattern must take time that is linear in the length of the
text.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from rouge_fast._core import Cleaner
from rouge_fast._text import model_marks
from rouge_fast._text.model_marks import LANGUAGE_TAG, join_pieces
from rouge_fast._utils.errors import unknown_name

KINDS = ("reasoning", "special-tokens", "subwords", "html")
# "decoding" is the part of "auto" that loses no words.
CLEANERS = ("auto", "decoding", *KINDS)
_DECODING = ("auto", "decoding")
_Edit = Callable[[str], str]


class Markup(NamedTuple):
    """One kind of markup."""

    removed_by: tuple[str, ...]  # These are values of `clean`.
    description: str
    # A text with this markup contains one of these, so the core can pass over all other texts.
    # _native/tokens/hints.pxd has the details. The tokenizer's own scan finds those that start with
    # one of & < @ [ _, and any other hint makes the core read each text twice.
    hints: tuple[str, ...]
    remove: Callable[[str], str]
    # The command refuses texts in which this pattern still matches after cleaning.
    doubtful: str | None = None


def _deleter(pattern: str) -> Callable[[str], str]:
    """Return a function that replaces each match, and the spaces around it, by one space."""
    return lambda text: join_pieces(pieces) if len(pieces := re.split(pattern, text)) > 1 else text


def _replacer(pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> _Edit:
    return lambda text: re.sub(pattern, replacement, text)


def _where(evidence: str | Callable[[str], object], remove: _Edit) -> _Edit:
    is_clear = partial(re.search, evidence) if isinstance(evidence, str) else evidence
    return lambda text: remove(text) if is_clear(text) else text


# Subwords


def _join_subwords(text: str, mark: str) -> str:
    """Delete the spaces between pieces, and put one where a mark starts a word."""
    return text.replace(" ", "").replace(mark, " ").strip(" ")


def _is_in_pieces(text: str, mark: str) -> bool:
    """Tell a text whose words start with this mark from one that only mentions it."""
    marked, spaces = text.count(f" {mark}"), text.count(" ")
    return mark in text and (not spaces or 3 * marked > spaces > marked > 1 or marked == spaces)


def _has_sentencepiece(text: str) -> bool:
    return bool(re.match(r"\s*▁ ?[^\s▁]", text) and text.count("▁") > 1) or _is_in_pieces(text, "▁")


_remove_bpe = _replacer(r"@@(?<=[^\s@]@@)(?: |(?=\n)|\Z)", "")
_BYTE_TOKENS = "<0x[0-9A-F]{2}>(?:<0x[0-9A-F]{2}>)*"


def _decode_byte_tokens(text: str) -> str:
    def decode(run: re.Match[str]) -> str:
        return bytes.fromhex(run[0].replace("<0x", "").replace(">", "")).decode(errors="replace")

    return re.sub(_BYTE_TOKENS, decode, text)


def _remove_sentencepiece(text: str) -> str:
    if "▁" not in text or re.search("[▂-█]", text):  # With those, it is a bar of a chart.
        return text
    if text.lstrip().startswith("▁") or 3 * text.count(" ▁") > text.count(" "):
        text = _join_subwords(text, "▁")
    return text.replace("▁", " ")


def _remove_word_ends(text: str) -> str:
    return _join_subwords(text, "</w>") if "</w>" in text and "<w" not in text else text


# Ġ and Ċ are also Maltese capitals, but Maltese never has them in these places.
_NOT_MALTESE = r"[a-z0-9.,:;!?)#%*\]ĠĊ][ĠĊ]|Ġ(?:[cfhjkpqstvxyz0-9#$(\"\[]|[A-Z][a-z])"
# This is one character of UTF-8, with each byte spelt as GPT-2 spells it.
_MULTIBYTE = "(?:[Â-ß]|[à-ï][¡-¿Ģ-Ń]|[ð-ô][¡-¿Ģ-Ń]{2})[¡-¿Ģ-Ń]"
# This finds all that those two do, and much faster.
_MAYBE_BYTE_LEVEL = re.compile("[Â-ôĠĊ](?:(?<=[ĠĊ])| *[¡-¿Ģ-Ń])")


@cache
def _byte_tables() -> tuple[dict[int, int], dict[int, int]]:
    """Return GPT-2's map from characters to bytes, and a way back for bytes that are not UTF-8."""
    unprintable = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    to_bytes = dict(enumerate(unprintable, 0x100))
    characters = {byte: byte for byte in range(0x100)} | {b: c for c, b in to_bytes.items()}
    return to_bytes, {0xDC00 + byte: code for byte, code in characters.items()}


def _decode_byte_level(run: re.Match[str]) -> str:
    to_bytes, back = _byte_tables()
    data = run[0].translate(to_bytes).encode("latin-1")
    return data.decode(errors="surrogateescape").translate(back)


def _has_byte_level(text: str) -> bool:
    is_not_maltese = re.search(_NOT_MALTESE, text) or text.count(" Ġ") > 3
    return bool(is_not_maltese) and _is_in_pieces(text, "Ġ") and not text.isupper()


def _remove_byte_level(text: str) -> str:
    if text.isascii() or not _MAYBE_BYTE_LEVEL.search(text):
        return text
    if not (
        re.search(_NOT_MALTESE, text)
        or (text.count("Ġ") > 1 and 2 * text.count(" Ġ") > text.count(" "))
        or re.search(f"(?:Ġ|{_MULTIBYTE}){_MULTIBYTE}", text.replace(" ", ""))
    ):
        return text
    if re.search("^Ġ| [ĠĊ]", text) or not re.search("[ĠĊ]", text):  # The spaces separate pieces.
        text = text.replace(" ", "")
    return re.sub("[¡-Ń]+", _decode_byte_level, text).strip(" ")


# HTML

_INLINE = (
    "a|abbr|b|bdi|big|cite|code|del|em|font|i|ins|kbd|mark|s|small|span|strike|strong|sub|tt|u|wbr"
)
_BLOCK = (
    "article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer"
    "|h[1-6]|header|hr|html|li|main|nav|ol|p|pre|section|summary|table|tbody|thead|tr|ul"
)
_SPACED = "img|q|sup|td|th"
_ATTRIBUTE = r"""\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>=]+)"""
# A tag's first attribute must have a value, so that "a<b and c>d" is not a tag.
_ATTRIBUTES = rf"{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s+[\w:-]+)*"
_TAG = rf"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]*)(?P<attributes>{_ATTRIBUTES})?\s*(?P<empty>/)?>"
_HIDDEN = (
    r"(?is)<!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml)[^<>]*>"
    r"|<(head|title|script|style)(?:\s[^<>]*)?>(?:(?!<\1[\s>]).)*?</\1\s*>"
    # ROUGE's own SEE format numbers its sentences like this.
    r'|<a (?:size="\d+" )?name="\d+">\[\d+\]</a>'
)
_ENTITY = r"&(?:amp;){0,3}(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"

_SPLIT_ENTITY = r"& (amp|quot|apos|[lg]t|nbsp|# ?[0-9]{2,4}) ;"  # A tokenizer has added spaces.
_BARE_ENTITY = r" (#3[69]|quot);(?:(?<=t;)|(?=\S))"  # AG News has lost their "&".


def _remove_tags(text: str) -> str:
    closed = set(re.findall(r"</([\w:-]+)", text))

    def replace(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        for names, replacement in (_INLINE, ""), (_BLOCK, "\n"), (_SPACED, " "):
            if re.fullmatch(names, name):
                return replacement
        is_tag = tag["attributes"] or tag["empty"] or tag["name"] in closed
        return " " if is_tag else tag[0]  # Keep List<String> and <your-name>.

    plain = re.sub(_TAG, replace, re.sub(_HIDDEN, "", text))
    if plain == text:
        return text
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))


def _decode_entity(entity: re.Match[str]) -> str:
    from html import unescape
    from html.entities import html5

    if entity[1].startswith("#"):
        return unescape(f"&{entity[1]};")
    is_assigned = entity.string.endswith(("= ", "return "), 0, entity.start())
    if is_assigned and entity[1] not in ("amp", "apos", "gt", "lt", "quot"):  # as in `p = &num;`
        return entity[0]
    return html5.get(f"{entity[1]};") or entity[0].replace("amp;", "")


def _decode_broken_entity(entity: re.Match[str]) -> str:
    name = entity[1].replace(" ", "")
    space = " " if entity[0][0] == " " and name != "#39" else ""
    return space + re.sub(_ENTITY, _decode_entity, f"&{name};")


# Sentence markers


def _sentence_marker(marks: tuple[str, ...], evidence: str) -> Markup:
    remove = _replacer("|".join(map(re.escape, marks)), "\n")
    return Markup(_DECODING, "a sentence marker", marks, _where(evidence, remove))


def _between_sentences(marker: str) -> str:
    """Match a marker after the end of a sentence, or with words touching it on both sides."""
    before = ["[.!?。]", "[.!?。\"'”] ", r"[\w.!?]['\"”]"]
    ends = "|".join(f"(?<={each}{marker})" for each in before)
    return rf"{marker}(?:{ends}|(?<=\w\w{marker})(?=\w))"


_SQUARE_HINTS = tuple(f"[{name}]" for name in model_marks.SQUARE_TOKENS)
_MARK_HINTS = ("<", "◁", "[THINK]", "[/THINK]", "[BEGIN FINAL", *model_marks.OPENINGS)
_BYTE_HINTS = ("Ġ", "Ċ", *map(chr, [*range(ord("¡"), ord("À")), *range(ord("Ģ"), ord("ń"))]))

# Cleaning goes through the rows in this order.
MARKUP = (
    Markup(
        ("auto",),
        "a model's reasoning or control tokens",
        (*_MARK_HINTS, *_SQUARE_HINTS, "[END FINAL", "[|endofturn|]", "[e~["),
        model_marks.unwrap,
    ),
    Markup(
        ("reasoning",),
        "a model's reasoning",
        (*_MARK_HINTS, "tfinal", "..done think"),
        model_marks.remove_reasoning,
        model_marks.CLOSING,
    ),
    Markup(("special-tokens",), "a language tag", ("_",), _deleter(LANGUAGE_TAG), LANGUAGE_TAG),
    Markup(
        ("special-tokens",),
        "a control token",
        ("<", "<unk>", "[c", "[s", "[p", "[un", *_SQUARE_HINTS),
        _deleter(model_marks.SPECIAL_TOKEN),
        # These stand for words, and so are content.
        rf"(?=[<\[])(?!(?i:<?<unk>|<mask|\[unk\]|\[mask\]))(?:{model_marks.SPECIAL_TOKEN})",
    ),
    Markup(("special-tokens",), "a Treebank bracket", ("b-", "B-"), _deleter("-(?i:[lr][rsc]b)-")),
    # These stand between sentences in PEGASUS, PreSumm, OpenNMT and ProphetNet.
    _sentence_marker(("<n>",), _between_sentences("<n>")),
    _sentence_marker(("<q>",), rf"{_between_sentences('<q>')}(?![^<]*</q>)"),
    _sentence_marker(("<t>", "</t>"), r"\A\s*<t>[^<]*</t>\s*\Z|</t>\s?<t>"),
    _sentence_marker(("[X_SEP]",), r"(?<![`\"'])\[X_SEP\]"),
    Markup(_DECODING, "a BPE mark", ("@@",), _where(r"@@(?<=\w@@) \S", _remove_bpe)),
    Markup(("subwords",), "a BPE mark", ("@@",), _remove_bpe),
    Markup(("subwords",), "a BPE mark", ("</w>",), _remove_word_ends, "</w>"),
    Markup(("subwords",), "an OpenNMT joiner", ("￭",), _replacer(" ?￭ ?", ""), r"\w￭|￭\w"),
    Markup(
        ("subwords",),
        "a WordPiece mark",
        ("##",),
        _replacer(r" ##(?<=\S ##)(?=\w|[^\s\0-\x7f])", ""),
        # Gigaword writes each digit as #, so "##th" and "##km" are no evidence.
        r"##(?<=\w ##)(?!(?:st|nd|rd|th|[ckm]?[mg]|[ap]m|[bm]n|ft|[bkps])\b)[^\W\d_A-Z]+",
    ),
    Markup(
        _DECODING, "a SentencePiece mark", ("▁",), _where(_has_sentencepiece, _remove_sentencepiece)
    ),
    Markup(("subwords",), "a SentencePiece mark", ("▁",), _remove_sentencepiece),
    Markup(("subwords",), "a byte token", ("<0x",), _decode_byte_tokens, _BYTE_TOKENS),
    Markup(_DECODING, "a byte-level mark", ("Ġ",), _where(_has_byte_level, _remove_byte_level)),
    Markup(("subwords",), "a byte-level mark", _BYTE_HINTS, _remove_byte_level, "[ĠĊ]|ãĢ|ï ?¼"),
    Markup(
        ("html",),
        "an HTML tag",
        ("<",),
        _remove_tags,
        rf"(?i)</(?!s>)(?:{_INLINE}|{_BLOCK}|{_SPACED})>|<(?:br|hr|p|li) ?/?>"
        rf"|<[a-z][\w:-]*{_ATTRIBUTES}\s*/?>",
    ),
    Markup(
        ("html",),
        "an HTML entity without its &",
        ("#3", "quot;"),
        _replacer(_BARE_ENTITY, _decode_broken_entity),
        _BARE_ENTITY,
    ),
    Markup(
        (*_DECODING, "html"),
        "an HTML entity",
        ("& amp", "& quot", "& apos", "& lt", "& gt", "& nbsp", "& #"),
        _replacer(_SPLIT_ENTITY, _decode_broken_entity),
    ),
    Markup((*_DECODING, "html"), "an HTML entity", ("&",), _replacer(_ENTITY, _decode_entity)),
    Markup(
        _DECODING,
        "a spreadsheet's escape",
        ("_x000",),
        _replacer("_x(000[9ADad])_", lambda escape: chr(int(escape[1], 16))),
    ),
)


def cleaning_names(clean: Iterable[str] | str | None, default: Sequence[str]) -> tuple[str, ...]:
    """Check a value of `clean`, and return the names that apply, in a fixed order.

    Names add to the default. None, an empty list and the name "none" leave the default out.
    """
    if not isinstance(clean, Iterable | None):
        raise TypeError(f'clean must be a list of names, such as ["html"], not {clean!r}')
    names = clean.replace(",", " ").split() if isinstance(clean, str) else list(clean or ())
    for name in names:
        if name not in ("none", *CLEANERS):
            raise unknown_name("clean", name, ("none", *CLEANERS))
    if names and "none" not in names:
        names += default
    return tuple(name for name in CLEANERS if name in names)


@cache
def _hints_by_first_character(hints: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    """Group the hints, as Python finds one character far faster than several."""
    plain = [hint.removeprefix("^") for hint in hints]
    firsts = dict.fromkeys(hint[0] for hint in plain)
    return [(first, [hint for hint in plain if hint.startswith(first)]) for first in firsts]


@cache
def cleaner(names: tuple[str, ...]) -> Cleaner:
    """Return a function that removes the markup which these values of `clean` name."""
    kinds = [kind for kind in MARKUP if set(kind.removed_by) & set(names)]
    steps = [(kind.remove, _hints_by_first_character(kind.hints)) for kind in kinds]

    def clean(text: str) -> str:
        for remove, groups in steps:
            for first, hints in groups:
                if first in text and any(map(text.__contains__, hints)):
                    text = remove(text)
                    break
        return text

    return Cleaner(clean, {hint for kind in kinds for hint in kind.hints})
