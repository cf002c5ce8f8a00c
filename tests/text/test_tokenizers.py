"""The built-in tokenizers, the stemmer and the sentence rule."""

import re
import sys
import unicodedata

import pytest
import regex
import unicodedata2
from english_words import get_english_words_set
from nltk.stem.porter import PorterStemmer
from rouge_score.tokenizers import DefaultTokenizer

from rouge_fast import Scorer, _core
from rouge_fast._text.rules import BUILT_IN, UNICODE_VERSION, split_at_punctuation
from tests import generate, textbook

EVERY_CHARACTER = [chr(code) for code in range(sys.maxunicode + 1)]
ASSIGNED = [c for c in EVERY_CHARACTER if unicodedata2.category(c) not in ("Cn", "Co", "Cs")]
AWKWARD = [c for c in ASSIGNED if unicodedata2.category(c)[0] == "M" or textbook.fold(c) != c]
AWKWARD += [c for c in ASSIGNED if unicodedata2.decomposition(c) and not "가" <= c <= "힣"]
COMMON = [*"aeZ09 \n\0.<=_\x1c\x85\xa0ßéİıK\xad\u200b\u200d\ufe0f\u0301\u0323\u0338\u0345"]
COMMON += [*"αΩςя中ーかｶﾞ\u3099กำ\u0e48๑न\u093c\u094d가각\u1100\u1161\u11a8😀\ud800\U00020000ﷺ"]
COMMON += [*"²⁰₂™½①iIsșʼيیـ\u0307\u0326\u064e\u0654\u05b8"]
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SYMBOLS = "".join(
    c
    for c in AWKWARD
    if unicodedata2.category(c) in ("Sc", "Sk", "Sm", "So", "No")
    and c not in "₀₁₂₃₄₅₆₇₈₉"
    and (normal := unicodedata2.normalize("NFKC", c)) != c
    and textbook.CHARACTERS.search(normal)
)
APART = re.compile(f"[{SUPERSCRIPTS}]+|[{SYMBOLS}]")


def unicode_tokens(text):
    return textbook.unicode_tokens(APART.sub(r" \g<0> ", textbook.IGNORABLE.sub("", text)))


ORACLES = {
    "unicode": unicode_tokens,
    "char": textbook.char_tokens,
    "ascii": DefaultTokenizer().tokenize,
    "whitespace": str.split,
}


def random_text(rng):
    pools = rng.sample([COMMON, COMMON, AWKWARD, ASSIGNED, "abc XYZ", "abcdefgh", "aé ÿµ½"], 2)
    return "".join(
        "".join(rng.choices(rng.choice(pools), k=rng.choice([1, 1, 2, 3, 15, 17])))
        for _ in range(rng.randint(0, 12))
    )


def test_the_oracle_has_the_pinned_unicode_version():
    assert unicodedata2.unidata_version == f"{UNICODE_VERSION}.0"


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_code_point(name):
    tokenize = Scorer(tokenizer=name).tokenize
    characters = EVERY_CHARACTER if name in ("ascii", "whitespace") else ASSIGNED
    for start in range(0, len(characters), 4096):
        text = "".join(f"a{c}b {c} " for c in characters[start : start + 4096])
        assert tokenize(text) == ORACLES[name](text)


@pytest.mark.parametrize(
    ("text", "tokens", "sources"),
    [
        ("Zorvex™ eases", "zorvex tm eases", "Zorvex ™ eases"),
        ("10¹² m²s", "10 12 m 2 s", "10 ¹² m ² s"),
        ("3½ №5 ①Start", "3 1 2 no 5 1 start", "3 ½ ½ № 5 ① Start"),
        ("CO₂ ﬁnal ｒｅｐｏｒｔ 2ª", "co2 final report 2a", "CO₂ ﬁnal ｒｅｐｏｒｔ 2ª"),
    ],
)
def test_symbols_are_not_joined_to_words(text, tokens, sources):
    assert Scorer().tokenize(text) == tokens.split()
    spans = Scorer().explain(prediction=text, reference=tokens)["rouge1"].prediction_spans
    assert [text[start:stop] for start, stop in spans] == sources.split()


@pytest.mark.parametrize("tokenizer", ["unicode", "char", "jieba", "icu"])
@pytest.mark.parametrize(
    ("one", "other", "is_one_word"),
    [
        ("كَتَبَ كـــتاب أَحْمَد", "كتب كتاب أحمد", True),
        ("הַיֶּלֶד \ufb2aם", "הילד שם", True),
        ("كتابي رئيس \ufedb\ufef2", "کتابی ری\u0654یس کی", True),
        ("İzmir i\u0307l MİLLÎ", "izmir il millî", True),
        ("Școala țară", "şcoala Ţară", True),
        ("oʻquvchi мʼята", "o'quvchi м’ята", True),
        ("أحمد", "احمد", False),
        ("على", "علي", False),
        ("ılık", "ilik", False),
        ("şi", "si", False),
    ],
)
def test_one_word_typed_in_two_ways(tokenizer, one, other, is_one_word):
    if tokenizer == "icu":  # It keeps an apostrophe inside its word.
        other = other.replace("’", "'")
    tokenize = Scorer(tokenizer=tokenizer).tokenize
    for form in "NFC", "NFD":
        assert (tokenize(unicodedata.normalize(form, one)) == tokenize(other)) == is_one_word
    assert Scorer(tokenizer="whitespace").tokenize(one) == one.split()


def test_unassigned_code_points_separate_or_vanish():
    others = sorted(set(EVERY_CHARACTER) - set(ASSIGNED))
    expected = "".join("a" if textbook.IGNORABLE.match(c) else "a " for c in others).split()
    assert Scorer().tokenize("a" + "a".join(others)) == expected


@pytest.mark.parametrize("name", BUILT_IN)
def test_random_text(name):
    tokenize = Scorer(tokenizer=name, clean=None).tokenize
    for rng in generate.rounds(3000):
        text = random_text(rng)
        assert tokenize(text) == ORACLES[name](text), ascii(text)


def test_normal_form_equals_the_standard_library():
    """The tables and the textbook share a source. This oracle does not."""
    known = [c for c in AWKWARD + COMMON if unicodedata.category(c) != "Cn"]
    known = [c for c in known if not textbook.IGNORABLE.match(c)]
    decomposed = {c: unicodedata.normalize("NFKD", c) for c in known}
    known = [c for c, parts in decomposed.items() if textbook.equal_letters(parts) == parts]
    known = [c for c in known if not {"\u0307", "\u0326"} & set(decomposed[c])]
    for rng in generate.rounds(3000):
        text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), "".join(rng.choices(known, k=8)))
        expected = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        assert _core.normal_form(text) == expected


def test_decomposed_text_gives_the_same_tokens():
    text = " ".join(c for c in ASSIGNED if unicodedata2.normalize("NFD", c) != c)
    assert Scorer().tokenize(unicodedata2.normalize("NFD", text)) == Scorer().tokenize(text)


@pytest.mark.parametrize("name", BUILT_IN)
def test_spans_hold_their_tokens(name):
    tokenize = Scorer(tokenizer=name, clean=None).tokenize
    for rng in generate.rounds(1000):
        text = random_text(rng)
        spans = _core.token_spans(text, BUILT_IN.index(name))
        for token, (start, stop) in zip(tokenize(text), spans, strict=True):
            assert token in tokenize(text[start:stop]), ascii(text)


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("filler", ["a", "é", "я", "\U00010428"])
def test_tokens_of_every_length_at_every_offset(name, filler):
    tokenize = Scorer(tokenizer=name).tokenize
    for length in range(50):
        for offset in range(18):
            text = " " * offset + "x" * length + filler
            assert tokenize(text) == ORACLES[name](text)


def test_unicode_equals_ascii_on_ascii_text():
    for rng in generate.rounds(300):
        text = "".join(map(chr, rng.choices(range(128), k=rng.randint(0, 200))))
        assert Scorer().tokenize(text) == ORACLES["ascii"](text)


def test_a_mark_composes_across_a_round_of_the_transcoder():
    assert Scorer().tokenize(" " * 65535 + "e\u0301") == ["é"]


def test_a_pile_of_marks_is_sorted():
    marks = "\u0301\u0316" * 100_000
    assert Scorer().tokenize("x" + marks) == ["x" + "\u0316" * 100_000 + "\u0301" * 100_000]


def test_long_words_are_told_apart():
    words = [f"{'x' * length}{i}" for length in (13, 14, 15, 31, 200) for i in range(2000)]
    scores = Scorer(["rouge1"]).score(prediction=" ".join(words[::2]), reference=" ".join(words))
    assert scores["rouge1"][:2] == (1.0, 0.5)


def assert_stems_equal_nltk(words):
    stem = PorterStemmer().stem
    expected = [stem(word) if len(word) > 3 else word for word in words]
    assert Scorer(stemmer="porter").tokenize(" ".join(words)) == expected


def test_porter_equals_nltk_on_a_full_word_list():
    words = get_english_words_set(["web2", "gcide"], lower=True)
    words = sorted(word for word in words if word.isascii() and word.isalpha())
    assert len(words) > 230_000
    assert_stems_equal_nltk(words)


def test_porter_equals_nltk_on_invented_words():
    endings = """s ss ies ied sses eed ed ing y yy ll e at bl iz ational tional enci anci izer bli
        alli entli eli ousli ization ation ator alism iveness fulness ousness aliti iviti biliti
        fulli logi icate ative alize iciti ical ful ness al ance ence er ic able ible ant ement
        ment ent sion tion ion ou ism ate iti ous ive ize ly sk d l t new how inn out cann"""
    parts = [*endings.split(), *"aeiouybcwxyzl7" * 4]
    for rng in generate.rounds(20):
        words = ["".join(rng.choices(parts, k=rng.randint(1, 6))) for _ in range(2000)]
        assert_stems_equal_nltk(words)


def test_porter_keeps_nltks_irregular_words():
    assert_stems_equal_nltk(list(PorterStemmer().pool))


def test_porter_leaves_other_tokens_alone():
    tokens = ["Running", "cafés", "ran's", "was", "running"]
    expected = [*tokens[:-1], "run"]
    for tokenizer in ("whitespace", str.split):
        assert Scorer(tokenizer=tokenizer, stemmer="porter").tokenize(" ".join(tokens)) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "Dogs bark.| Birds sing!| Do they?| Yes",
        "it is 3.14 or so .| next",
        "Dr. Smith met MRS. Jones and J. K. Rowling, e.g. in the U.S. today.| Fine.",
        'He said "stop."| Then (he left.)| Well...| ok?!| See a.com/?q=1',
        "a b.| c d.",
        "one\n|two.|\n|three",
        "你好。|“走吧！”|３．１４好？|是.|对",
        "यह है।| वह है।| هل؟| نعم",
        ".",
    ],
)
def test_punctuation_rule(marked):
    assert split_at_punctuation(marked.replace("|", "")) == marked.split("|")


PROSE = [
    *".....!?\n\n\"')]   ",
    "\t",
    "\x1c",
    "Dr",
    "mrs",
    "Prof",
    "U",
    "a",
    "e.g",
    "3",
    "it",
    "word" * 5,
]


@pytest.mark.parametrize("name", [*BUILT_IN, "jieba"])
@pytest.mark.filterwarnings("ignore::rouge_fast.RougeWarning")
def test_the_scan_finds_the_sentences_of_a_plain_rule(name):
    """The core finds them in three ways: in ASCII, in other text, and among jieba's words."""
    options = {"metrics": ["rougeLsum"], "tokenizer": name}
    ours, plain = Scorer(sentences="punctuation", **options), Scorer(sentences="newline", **options)
    for rng in generate.rounds(400):
        parts = PROSE + ["é", "Я", "好", "。", "”", "।", "😀"] * (rng.random() < 0.4)
        texts = ["".join(rng.choices(parts, k=rng.randint(0, 90))) for _ in "ab"]
        assert split_at_punctuation(texts[0]) == textbook.sentences(texts[0])
        lines = ["\n".join(textbook.sentences(text)) for text in texts]
        expected = plain.score(prediction=lines[0], reference=lines[1])
        assert ours.score(prediction=texts[0], reference=texts[1]) == expected, texts


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.filterwarnings("ignore::rouge_fast.RougeWarning")
def test_every_mark_cuts_while_it_is_transcoded_as_it_does_alone(name):
    marks = regex.findall(r"[\p{STerm}\p{Pe}\p{Pf}]", "".join(ASSIGNED))
    ours = Scorer(["rougeLsum"], tokenizer=name, sentences="punctuation")
    plain = Scorer(["rougeLsum"], tokenizer=name, sentences=split_at_punctuation)
    for rng in generate.rounds(1):
        around = ["", "", " ", ".", "。", *COMMON]
        texts = [
            f"é x y{rng.choice(around)}{mark}{rng.choice(around)}{mark} z w" for mark in marks * 20
        ]
        batch = {"predictions": texts, "references": ["z w x y"] * len(texts)}
        assert ours.score_batch(**batch)._data == plain.score_batch(**batch)._data


def test_ascii_tells_when_it_drops_most_letters():
    for rng in generate.rounds(300):
        text = "".join(rng.choices("ab İ\u212aéя中𐐨’1", k=rng.randint(0, 20)))
        n_kept = len(re.findall("[a-z]", text.lower()))
        n_dropped = sum(map(str.isalpha, text)) - n_kept
        assert _core.split_tokens(text, BUILT_IN.index("ascii"))[1] == (n_dropped > n_kept)
