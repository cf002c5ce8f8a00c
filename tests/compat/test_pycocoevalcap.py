import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rouge_fast.compat import pycocoevalcap
from tests.compat.oracles import load_pycocoevalcap, outcome
from tests.compat.strategies import joined, quick

texts = joined("a ", "b ", "A", " ", "\n", "好 ", "x" * 17, max_size=90)


def assert_same(call):
    assert outcome(call, pycocoevalcap) == outcome(call, load_pycocoevalcap())


@quick
@given(texts, st.lists(texts, max_size=3), st.sampled_from([1.2, 1, 0.3]))
def test_calc_score(candidate, references, beta):
    def score(module):
        scorer = module.Rouge()
        scorer.beta = beta
        return scorer.calc_score([candidate], references), scorer.method()

    assert_same(score)
    assert_same(lambda module: module.my_lcs(candidate.split(), list(candidate)))


@settings(quick, max_examples=50)
@given(st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=2)), min_size=1, max_size=9))
def test_compute_score(images):
    def score(module):
        gts = {i: references for i, (_, references) in enumerate(images)}
        mean, scores = module.Rouge().compute_score(gts, {i: [images[i][0]] for i in reversed(gts)})
        return mean, scores.dtype, scores.tolist()

    assert_same(score)


@pytest.mark.parametrize(
    ("gts", "res"),
    [
        ({1: ["a"]}, {2: ["a"]}),
        ({1: ["a"]}, {1: ["a", "b"]}),
        ({1: []}, {1: ["a"]}),
        ({1: "a"}, {1: ["a"]}),
        ({1: ["a"]}, {1: ("a",)}),
        ({1: [None]}, {1: ["a"]}),
        ({1: [""]}, {1: [""]}),
    ],
)
def test_odd_arguments(gts, res):
    assert_same(lambda module: module.Rouge().compute_score(gts, res))


def test_my_lcs_takes_tokens_that_cannot_be_hashed():
    pair = [["a"], ["b"], ["c"]], [["a"], ["c"]]
    assert pycocoevalcap.my_lcs(*pair) == load_pycocoevalcap().my_lcs(*pair) == 2
