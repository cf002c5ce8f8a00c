import copy
import math
import pickle
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rouge_fast import Index, Match, RougeWarning, Score, deduplicate
from tests import generate
from tests.search import plain


@pytest.mark.parametrize("metric", ["rougeL", "rouge1", "rouge2", "rouge4"])
@pytest.mark.usefixtures("_each_method")
def test_searches_between_additions_equal_the_plain_loop(metric):
    for rng in generate.rounds(30):
        lengths = rng.choice([range(10), range(40), generate.BOUNDARY_LENGTHS])
        texts = plain.relatives(rng, 60, lengths, rng.choice([2, 5, 40, 1000]))
        beta = rng.choice([1, 1, 0, 2, math.inf])
        index, score = Index(texts[:5], metric, beta=beta), plain.by_scorer(metric, beta=beta)
        for text in texts[5:]:
            threshold = rng.choice([0, 0.3, 0.5, 0.7, 0.9, 1, rng.random()])
            limit = rng.choice([1, 2, 5, None])
            expected = plain.search(score, text, enumerate(index), threshold)[:limit]
            assert index.search(text, threshold, limit) == expected
            if rng.random() < 0.8:
                assert index.add(text) == len(index) - 1


@pytest.mark.usefixtures("_each_method")
def test_neighbours_in_a_corpus_in_which_no_word_is_rare():
    texts = [text for text in plain.relatives(random.Random(0), 1500, range(5, 16), 20) if text]
    index, fmeasures = Index(texts), plain.rouge_l_matrix(texts)
    for row in range(0, len(texts), 10):
        ranking = np.argsort(-fmeasures[row], kind="stable")
        for threshold, limit in [(0, 3), (0.65, None), (0.8, 4)]:
            expected = ranking[fmeasures[row, ranking] > threshold][:limit].tolist()
            assert [m.index for m in index.search(texts[row], threshold, limit)] == expected


@pytest.mark.usefixtures("_each_method")
def test_a_loop_over_an_index_is_deduplication():
    texts, index = plain.relatives(random.Random(0), 2000, range(20), 30), Index()
    for text in texts:
        if not index.search(text, threshold=0.7):
            index.add(text)
    assert list(index) == [texts[i] for i in deduplicate(texts).kept]


def test_the_query_is_the_prediction():
    [match] = Index(["x", "a b c d"]).search("a")
    assert match == Match(1, Score(precision=1.0, recall=0.25, fmeasure=0.4))
    assert type(match.score) is Score


def test_words_that_the_index_lacks_match_nothing():
    index = Index(["a supercalifragilistic b"])
    assert index.search("x expialidociousnesses y") == []
    assert index.search("x supercalifragilistic y")[0].score.recall == 1 / 3


def test_empty_texts_match_nothing():
    assert Index().search("a") == Index(["", "a"]).search("") == []


@pytest.mark.usefixtures("_each_method")
def test_copies_come_in_order():
    index = Index(["a b", "c"] * 50_000)
    assert [match.index for match in index.search("a b", limit=3)] == [0, 2, 4]
    assert len(index.search("c", limit=None)) == 50_000


@pytest.mark.parametrize("clone", [copy.copy, lambda index: pickle.loads(pickle.dumps(index))])
def test_a_copy_has_the_texts_and_options_and_its_own_life(clone):
    index = Index(["cats running home"], "rouge2", stemmer="porter", beta=2)
    index.add("cat runs away")
    other = clone(index)
    assert other.signature == index.signature
    assert other.search("cat run", limit=2) == index.search("cat run", limit=2) != []
    assert (other.add("more"), len(index)) == (2, 2)


def test_changing_a_list_of_tokens_later_changes_nothing():
    tokens = [1, 2, 3]
    index = Index([tokens], tokenizer=None)
    tokens.clear()
    assert copy.copy(index).search(np.array([1, 2, 3]))[0].score.fmeasure == 1


@pytest.mark.parametrize("options", [{}, {"tokenizer": str.split}])
def test_threads_share_an_index(options):
    texts, index = [f"a{i} b{i} c{i % 7} d" for i in range(2000)], Index(**options)

    def add_and_find(text):
        position = index.add(text)
        return position, index.search(text, threshold=0.7)

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(add_and_find, texts))
    assert [index[position] for position, _ in results] == texts
    assert all(matches == [(position, (1, 1, 1))] for position, matches in results)


def test_searches_do_not_keep_their_words():
    index = Index(["a b"], tokenizer=str.split)
    index.search("a")
    tracemalloc.start()
    for i in range(500):
        assert index.search(" ".join(f"a-rather-long-word-{i}-{k}" for k in range(25))) == []
    growth = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert growth < 400_000  # the words take over a megabyte
    assert index.add("c d") == 1
    assert index.search("x c d")[0] == (1, (2 / 3, 1, 0.8))


def test_a_tokenizer_that_uses_its_own_index_gets_an_error():
    index = Index(["a"], tokenizer=lambda text: index.search("a") if text == "again" else [text])
    for call in (index.search, index.add):
        with pytest.raises(RuntimeError, match="from within"):
            call("again")
    assert (index.add("b"), index.search("b")[0].index) == (1, 1)


def test_a_refused_text_leaves_no_trace():
    index = Index(["a b"], tokenizer="ascii", max_tokens=3)
    for text, error in [(None, TypeError), ("a b c d", ValueError), ("诗歌诗歌 c", RougeWarning)]:
        with pytest.raises(error):
            index.add(text)
    assert index.add("c d") == 1
    assert index.search("c d", limit=None) == [(1, (1, 1, 1))]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"limit": 0}, ValueError),
        ({"limit": 1.5}, TypeError),
        ({"threshold": -0.1}, ValueError),
        ({"text": ["a"]}, TypeError),
    ],
)
def test_refusals(arguments, error):
    with pytest.raises(error, match=next(iter(arguments))):
        Index(["a"]).search(**{"text": "a", **arguments})
