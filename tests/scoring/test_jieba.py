"""The core's copy of jieba's default cut, against jieba itself."""

import signal
import types

import pyarrow as pa
import pytest

from rouge_fast import InputError, Scorer, _core
from rouge_fast._text.extras import load_jieba
from rouge_fast._text.rules import normal_form
from rouge_fast._text.segments import words_among
from tests.generate import rounds
from tests.safety.helpers import needs_posix
from tests.scoring.jieba_texts import dictionary_words, jieba, mixture, original

METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def plain_words(text):
    normal = normal_form(text)
    return words_among(original().lcut(normal), normal)


def with_dictionary(text):
    tables = jieba.finalseg
    return _core.Jieba(text, tables.start_P, tables.trans_P, tables.emit_P, tables.MIN_FLOAT)


def test_mixtures_are_cut_as_jieba_cuts_them():
    for rng in rounds(1500):
        text = mixture(rng)
        assert load_jieba(jieba).cut(text) == original().lcut(text)


def test_runs_of_one_character_are_cut_as_jieba_cuts_them():
    doubled = sorted({word[0] for word in dictionary_words() if word[:1] == word[1:2]})
    for character in ["导", "\u9fd5", "a", "%", *doubled[::12]]:
        for text in (character * n for n in (1, 2, 3, 4, 5, 6, 7, 12, 31)):
            assert load_jieba(jieba).cut(text) == original().lcut(text)


def test_small_dictionaries_full_of_ties_are_cut_as_jieba_cuts_them(tmp_path):
    for rng in rounds(60):
        words = ["".join(rng.choices("一人a.𠀀", k=rng.randint(1, 3))) for _ in range(12)]
        lines = [
            "人 1",
            *(f"{w} {rng.choice([0, 1, 1, 2])}{rng.choice(['', ' n'])}" for w in words),
        ]
        file = tmp_path / "dict.txt"
        file.write_bytes(rng.choice(["\n", "\r\n"]).join(lines[::-1]).encode())
        tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(file.open("rb"))
        tokenizer.initialized = True
        text = "".join(rng.choices("一人a.𠀀", [9, 9, 4, 4, 1], k=60))
        assert with_dictionary(file.read_bytes().decode()).cut(text) == tokenizer.lcut(text)


@pytest.mark.parametrize("text", ["", "a", "a ", "a 0", " a 1", "a 1x", "a 1\n\n", "a 1234567890"])
def test_a_dictionary_in_another_format_is_refused(text):
    with pytest.raises(ValueError, match="a word and a frequency"):
        with_dictionary(text)


def test_another_version_or_a_missing_dictionary_is_left_to_jieba(tmp_path):
    for change in {"__version__": "0.39"}, {"__file__": str(tmp_path / "__init__.py")}:
        other = types.ModuleType("jieba")
        vars(other).update(vars(jieba) | change)
        assert load_jieba(other) is None


def test_the_tokenizer_gives_the_words_among_jiebas_pieces():
    scorer = Scorer(tokenizer="jieba")
    for rng in rounds(600):
        text = mixture(rng)
        assert scorer.tokenize(text) == plain_words(text)


def test_every_character_is_normalised_and_kept_as_in_python():
    codes = [
        *range(0x3400),
        *range(0xA000, 0xAC10),
        *range(0xF900, 0x12000),
        *range(0xE0000, 0xE0200),
    ]
    text = "".join(f"a{chr(code)}人{chr(code)} " for code in codes)
    normal = normal_form(text)
    expected = words_among(load_jieba(jieba).cut(normal), normal)
    assert Scorer(tokenizer="jieba").tokenize(text) == expected


@pytest.mark.parametrize("stemmer", [None, "porter", lambda word: word[:1]])
@pytest.mark.parametrize("column", [list, pa.array])
def test_batches_score_as_with_jieba_in_python(stemmer, column):
    options = {"stemmer": stemmer, "stopwords": ["的", "a"], "sentences": "newline"}
    for rng in rounds(1):
        texts = [mixture(rng).replace("\ud800", "") + "\n我们 running" for _ in range(60)]
        texts += ["C++ is 3.14% c#", "c is 3 14 c#"]  # the core has a shorter path for ASCII
        ours = Scorer(METRICS, tokenizer="jieba", **options).score_batch(
            predictions=column(texts[1:]), references=column(texts[:-1]), workers=2
        )
        expected = Scorer(METRICS, tokenizer=plain_words, **options).score_batch(
            predictions=texts[1:], references=texts[:-1]
        )
        for metric in METRICS:
            assert [x.tolist() for x in ours[metric]] == [x.tolist() for x in expected[metric]]


def test_a_text_over_the_limit_is_refused_before_all_of_it_is_cut():
    with pytest.raises(InputError, match=r"references\[0\]: the text has \d,\d+ tokens or more"):
        Scorer(tokenizer="jieba", max_tokens=5).score_batch(
            predictions=["a"], references=["我们 是 " * 100_000]
        )


@needs_posix
def test_a_signal_is_handled_while_one_huge_block_is_cut():
    """A handler that ran only after the call would run once."""
    calls = []

    def handle(*_):
        calls.append(None)
        if len(calls) == 2:
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)

    scorer, text = Scorer(tokenizer="jieba", max_tokens=1), "导" * 8_000_000
    previous = signal.signal(signal.SIGVTALRM, handle)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)
        with pytest.raises(KeyboardInterrupt):
            scorer.tokenize(text)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
