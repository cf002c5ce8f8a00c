"""Calls leave nothing behind, whether they succeed or raise."""

import gc
import sys
import tracemalloc
import weakref
from functools import partial

import pytest

from rouge_fast import RougeWarning, Score, Scorer
from tests.safety.helpers import LONG, SHORT, calls, needs_linux, run


def failing_calls():
    strict, ids = Scorer(max_tokens=20), Scorer(tokenizer=None)
    batch = partial(strict.score_batch, predictions=[SHORT, SHORT])
    return {
        "too long": partial(strict.score, prediction=SHORT, references=[SHORT, LONG]),
        "too long in a batch": partial(batch, references=[SHORT, LONG]),
        "too long in a matrix": partial(strict.score_matrix, predictions=[LONG], references=["a"]),
        "no text": partial(batch, references=[[SHORT], [SHORT, None]]),
        "unequal counts": partial(batch, references=[[SHORT]]),
        "no token": partial(ids.score, prediction=[SHORT, 0.5], reference=[1]),
        "no stop word": partial(Scorer, stopwords=[SHORT, 1]),
        "overflow": partial(Scorer(["rougeW-400"]).score, prediction=LONG, reference=SHORT),
        "warning": partial(Scorer(tokenizer="ascii").score, prediction="я", reference=SHORT),
    }


def references_held():
    gc.collect()
    return [sys.getrefcount(each) for each in (SHORT, LONG, Score, Scorer)]


@pytest.mark.parametrize("name", [*calls(), *failing_calls()])
def test_a_call_keeps_no_memory_and_no_reference(name):
    call, fails = (calls() | failing_calls())[name], name in failing_calls()

    def repeat(count):
        n_errors = 0
        for _ in range(count):
            try:
                call()
            except (TypeError, ValueError, RougeWarning):
                n_errors += 1
        assert n_errors == count * fails
        return references_held(), tracemalloc.get_traced_memory()[0]

    gc.freeze()  # so that collecting does not visit all that other tests have loaded
    tracemalloc.start()
    try:
        references, memory = repeat(50)
        # A leak grows in every round. A cache, or memory whose release Python defers, stops.
        for _ in range(5):
            references_after, memory_after = repeat(200)
            growth, memory = memory_after - memory, memory_after
            if growth < 200 * 16:
                break
    finally:
        tracemalloc.stop()
        gc.unfreeze()
    assert references_after == references
    assert growth < 200 * 16  # the smallest object, once for each call


def test_a_failed_batch_is_freed_at_once():
    class Text(str):
        pass

    text = Text("a " * 3000)
    alive = weakref.ref(text)
    gc.disable()
    try:
        try:
            Scorer(max_tokens=9).score_batch(
                predictions=[text] * 999, references=["a"] * 999, workers=2
            )
        except ValueError:
            del text
        assert alive() is None
    finally:
        gc.enable()


def test_a_huge_text_leaves_no_huge_buffer():
    tracemalloc.start()
    try:
        for tokenizer in ("unicode", "whitespace"):
            for text in ("é " * 900_000, "a" * 9_000_000, "x" + "\u0301" * 1_000_000):
                Scorer(["rouge1"], tokenizer=tokenizer).score(prediction=text, reference=text)
        del text
        assert tracemalloc.get_traced_memory()[0] < 1_000_000
    finally:
        tracemalloc.stop()


@needs_linux
@pytest.mark.measures
def test_a_million_calls_with_new_words_do_not_grow_the_process():
    program = """
        def resident():
            with open("/proc/self/statm") as file:
                return int(file.read().split()[1])

        scorer = Scorer(["rouge1", "rougeLsum"], stemmer="porter")
        sizes = []
        for i in range(1_100_001):
            if i % 500_000 == 100_000:
                sizes.append(resident())
            scorer.score(prediction=f"w{i}s", reference=f"w{i} internationalization{i}")
        print(min(sizes[1] - sizes[0], sizes[2] - sizes[1]))  # A leak shows in both halves.
    """
    assert int(run(program)) < 125  # pages
