"""`rouge` and `rouge_chinese`."""

import inspect
import pickle
import random
import sys
import warnings
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rouge_fast import RougeWarning
from rouge_fast.compat import rouge, rouge_chinese
from tests.compat import oracles
from tests.compat.oracles import outcome
from tests.compat.strategies import joined, quick, words

METRICS = ["rouge-1", "rouge-2", "rouge-3", "rouge-4", "rouge-5", "rouge-l"]
both = pytest.mark.parametrize("name", ["rouge", "rouge_chinese"])

LONG = "x" * 20
texts = st.one_of(
    joined("a ", "b ", "c ", "a", ".", " ", "\n"),
    joined("a ", "A ", "é ", "好 ", "😀 ", "\ud800", "\0", "\x1c", "\xa0", "\u3000", "\x85", ". "),
    joined(f"{LONG}a ", f"{LONG}b ", "a" * 8, "好" * 5, "é" * 8, " ", "."),
    joined("好", " ", "\n", "。", "！", "？", "?", "”", "’", "，", "…", "...", "."),
)
options = st.fixed_dictionaries(
    {},
    optional={
        "metrics": st.lists(st.sampled_from([*METRICS, "ROUGE-L"]), max_size=4),
        "stats": st.lists(st.sampled_from("rpfF"), max_size=3),
        "return_lengths": st.booleans(),
        "raw_results": st.booleans(),
        "exclusive": st.booleans(),
    },
)


def packages(name):
    return import_module(f"rouge_fast.compat.{name}"), oracles.load(name)


def assert_same(name, call):
    ours, theirs = (outcome(call, package) for package in packages(name))
    assert ours == theirs
    return ours


@both
@pytest.mark.parametrize("exclusive", [True, False])
@quick
@given(hyp=texts, ref=texts)
def test_counts_of_one_pair(name, exclusive, hyp, ref):
    settings = {"return_lengths": True, "raw_results": True, "exclusive": exclusive}
    assert_same(name, lambda package: package.Rouge(METRICS, **settings).get_scores(hyp, ref))


@both
@quick
@given(st.lists(st.tuples(texts, texts), max_size=3), options, st.booleans(), st.booleans())
def test_options(name, pairs, options, avg, ignore_empty):
    hyps, refs = [hyp for hyp, _ in pairs], [ref for _, ref in pairs]
    assert_same(name, lambda x: x.Rouge(**options).get_scores(hyps, refs, avg, ignore_empty))


@both
@pytest.mark.parametrize("exclusive", [True, False])
@pytest.mark.parametrize("length", [1, 63, 64, 65, 128, 129, 260])
def test_long_texts(name, exclusive, length):
    generator = random.Random(length)
    many = [f"w{i}" for i in range(150)]
    for vocabulary, separators in ("abcd", " "), (many, " "), ("abcdefgh", " " * 20 + "."):
        pair = [words(generator, n, vocabulary, separators) for n in (length, length // 2 + 40)]
        for hyp, ref in pair, pair[::-1]:
            ours, theirs = (x.Rouge(METRICS, exclusive=exclusive) for x in packages(name))
            assert ours.get_scores(hyp, ref) == theirs.get_scores(hyp, ref)


@both
def test_every_character_that_separates_words(name):
    spaces = [c for c in map(chr, range(sys.maxunicode + 1)) if c.isspace()]
    near = {chr(ord(space) + step) for space in spaces for step in (-1, 0, 1, 256, 65536)}
    hyps = [f"a{character}b" for character in sorted(near)]
    assert_same(name, lambda package: package.Rouge().get_scores(hyps, ["a b"] * len(hyps)))


@quick
@given(texts)
def test_cut_sent(text):
    assert_same("rouge_chinese", lambda package: package.Rouge().cut_sent(text))


def test_a_tie_shortens_the_prediction():
    assert rouge.Rouge().get_scores("b a. a", "a b")[0]["rouge-l"]["r"] == 1.0


def test_a_blank_sentence_is_a_word_that_matches():
    assert rouge.Rouge().get_scores("a b. ", "c d. ")[0]["rouge-1"]["r"] == 1 / 3


@both
@pytest.mark.parametrize("avg", [False, True])
@pytest.mark.parametrize(
    ("hyps", "refs"),
    [
        ([], []),
        (["a"], ("a",)),
        (["a"], ["a", "b"]),
        (["a"], "a"),
        ("a", ["a"]),
        (("a b",), ("a",)),
        (np.array(["a b"]), np.array(["a"])),
        ({"a b": 1}, {"a": 1}),
        ([None], ["a"]),
        ([b"a"], [b"a"]),
        (["a"], [["a"]]),
        (None, None),
    ],
    ids=repr,
)
def test_odd_arguments(name, hyps, refs, avg):
    assert_same(name, lambda package: package.Rouge().get_scores(hyps=hyps, refs=refs, avg=avg))


@both
@pytest.mark.parametrize("metrics", [None, ["rouge-l"]])
@pytest.mark.parametrize("pair", [("", ""), ("a", ""), ("", "a")])
def test_messages_for_empty_texts(name, metrics, pair):
    messages = set()
    for package in packages(name):
        with pytest.raises(ValueError, match=r"empty|sentence") as caught:
            package.Rouge(metrics).get_scores(*pair)
        messages.add(str(caught.value))
    assert len(messages) == 1


@both
@pytest.mark.parametrize("settings", [{"metrics": ["rouge-6"]}, {"stats": ["x"]}, {"metrics": "l"}])
def test_unknown_names(name, settings):
    assert assert_same(name, lambda package: package.Rouge(**settings)) is ValueError


@both
@quick
@given(st.lists(texts, max_size=3), st.lists(texts, max_size=3), st.booleans(), st.booleans())
def test_functions_on_sentences(name, hyp, ref, raw_results, exclusive):
    settings = {"raw_results": raw_results, "exclusive": exclusive}
    assert_same(name, lambda x: x.rouge_score.rouge_n(hyp, ref, 7, **settings))
    assert_same(name, lambda x: x.rouge_score.rouge_l_summary_level(hyp, ref, **settings))
    assert_same(name, lambda x: x.Rouge.AVAILABLE_METRICS["rouge-2"](hyp, ref, **settings))
    assert_same(name, lambda x: x.rouge_score.multi_rouge_n([hyp, ref], [(1, 0)], 1, exclusive))


@both
@pytest.mark.parametrize("avg", [False, True])
def test_a_metric_can_be_added_or_replaced(name, avg, monkeypatch):
    def sizes(hyp, ref, **_):
        return {"r": len(ref), "p": len(hyp), "f": len(hyp[0])}

    for package in packages(name):
        monkeypatch.setitem(package.Rouge.AVAILABLE_METRICS, "sizes", sizes)
        monkeypatch.setitem(package.Rouge.AVAILABLE_METRICS, "rouge-2", sizes)
    for metrics in None, ["sizes", "rouge-l"]:
        ours, theirs = (x.Rouge(metrics, return_lengths=True) for x in packages(name))
        pair = ["a  b. c。 d", "b"], ["a. . c\nd", "b b"]
        assert repr(ours.get_scores(*pair, avg)) == repr(theirs.get_scores(*pair, avg))


def test_a_subclass_cuts_its_own_sentences():
    def score(package):
        class AtBars(package.Rouge):
            def cut_sent(self, para):
                return para.split("|")

        return AtBars().get_scores("a|b", "a b")

    assert "'r': 1.0" in assert_same("rouge_chinese", score)


@both
def test_a_subclasses_tables_are_ignored(name):
    def score(package):
        class Other(package.Rouge):
            DEFAULT_METRICS = DEFAULT_STATS = AVAILABLE_STATS = ()
            AVAILABLE_METRICS = dict.fromkeys(METRICS)

        return Other().get_scores("a b", "a"), Other(["rouge-1"], "r").get_scores("a b", "a")

    assert "rouge-l" in assert_same(name, score)


@both
def test_every_function_is_there_with_the_same_parameters(name):
    ours, theirs = (package.rouge_score for package in packages(name))
    defined = [k for k, v in vars(theirs).items() if getattr(v, "__module__", 0) == theirs.__name__]
    assert "_lcs" in defined
    for key in defined:
        found, expected = (inspect.signature(getattr(x, key)).parameters for x in (ours, theirs))
        assert list(found) == list(expected)


@quick
@given(*[joined("a ", "b ", "c ", " ", max_size=9)] * 3, st.integers(0, 3), st.booleans())
def test_helpers(first, second, third, n, exclusive):
    def call_all(module):
        x, y = first.split(), second.split()
        ngrams, other = (module._get_ngrams(n, words, exclusive) for words in (x, y))
        ngrams.add(("a",))
        _, union = module._union_lcs([second], third, exclusive=exclusive)
        count, union = module._union_lcs([second, third], first, union, exclusive)
        bags = [
            ngrams.intersection(other),
            ngrams.union(other, ngrams),
            module._get_word_ngrams(n + 1, [first, second], exclusive),
            module._recon_lcs(x, y, exclusive),
            union,
        ]
        return [vars(bag) for bag in bags], count, module._lcs(x, y), module._len_lcs(x, y)

    ours, theirs = (call_all(package.rouge_score) for package in packages("rouge"))
    assert ours == theirs


@both
def test_pickles(name):
    scorer = packages(name)[0].Rouge(["rouge-l"], exclusive=False)
    assert pickle.loads(pickle.dumps(scorer)).get_scores("a b", "b") == scorer.get_scores(
        "a b", "b"
    )


class TestOverflow:
    def test_the_true_score_comes_with_one_warning(self):
        hyp, ref = " ".join(f"w{i}" for i in range(1500)), "w0 w7 other"
        original = oracles.load("rouge").Rouge()
        assert outcome(original.get_scores, hyp, ref) is RecursionError
        with pytest.warns(RougeWarning, match="RecursionError") as caught:
            ours = rouge.Rouge().get_scores([hyp] * 2, [ref] * 2, avg=True)
        assert [warning.filename for warning in caught] == [__file__]
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(3000)
        try:
            assert ours == original.get_scores([hyp] * 2, [ref] * 2, avg=True)
            assert ours == rouge.Rouge().get_scores([hyp] * 2, [ref] * 2, avg=True)  # no warning
        finally:
            sys.setrecursionlimit(limit)

    @pytest.mark.parametrize("exclusive", [True, False])
    @pytest.mark.parametrize(
        ("hyp", "ref", "overflows"),
        [
            ("a " * 1200, "b", True),
            ("b", "a " * 1200, False),  # the trace leaves by the prediction's edge at once
            ("b", "b " + "a " * 1200, True),
            ("b", "a " * 1200 + "b", False),
            ("a " * 1200 + "b", "b", False),
            ("a " * 1200 + "b", "c b", True),
            ("x " + "a " * 600, "x " + "b " * 600, True),
            ("a " * 600, "a " * 600, False),
            ("a b c." * 600, "a b c.", False),
        ],
        ids=lambda value: str(value)[-6:],
    )
    def test_the_warning_comes_when_the_original_overflows(self, hyp, ref, overflows, exclusive):
        ours, theirs = (x.Rouge(["rouge-l"], exclusive=exclusive) for x in packages("rouge"))
        if exclusive:
            assert (outcome(theirs.get_scores, hyp, ref) is RecursionError) == overflows
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            ours.get_scores(hyp, ref)
        assert len(caught) == overflows

    def test_rouge_chinese_never_overflows(self):
        assert rouge_chinese.Rouge().get_scores("a " * 1200, "a")[0]["rouge-l"]["r"] == 1.0


@both
class TestFiles:
    def score(self, package, folder, hyps, refs, **settings):
        (folder / "hyps").write_bytes(hyps)
        (folder / "refs").write_bytes(refs)
        return package.FilesRouge(stats=["f"]).get_scores(
            folder / "hyps", folder / "refs", **settings
        )

    @pytest.mark.parametrize("settings", [{}, {"avg": True}, {"ignore_empty": True}])
    @pytest.mark.parametrize(
        "hyps",
        [
            b"a b\nc d\n",
            b"a b.\r\nc\r\n",
            b"a\n\n",
            b"a\n",
            b"",
            b"a\rb\nc\n",
            b"\xff\n\n",
            "a\u2028b\nc\x0cd\n".encode(),
        ],
    )
    def test_like_the_original(self, name, tmp_path, hyps, settings):
        assert_same(name, lambda x: self.score(x, tmp_path, hyps, b"a b\nc d\n", **settings))

    @pytest.mark.parametrize("hyps", [b"a b\nc d", b"\xef\xbb\xbfa b\nc d\n"])
    def test_files_are_read_whole(self, name, tmp_path, hyps):
        ours, theirs = packages(name)
        refs = b"a b\nc d\n"
        assert self.score(ours, tmp_path, hyps, refs) == self.score(theirs, tmp_path, refs, refs)
        assert self.score(ours, tmp_path, hyps, refs) != self.score(theirs, tmp_path, hyps, refs)

    def test_a_missing_file(self, name, tmp_path):
        missing = tmp_path / "missing"
        assert (
            assert_same(name, lambda x: x.FilesRouge().get_scores(missing, missing))
            is AssertionError
        )


@pytest.mark.parametrize("package", [rouge, rouge_chinese])
def test_the_functions_can_be_pickled(package):
    for name in package.rouge_score.__all__:
        function = getattr(package.rouge_score, name)
        assert pickle.loads(pickle.dumps(function)) is function
