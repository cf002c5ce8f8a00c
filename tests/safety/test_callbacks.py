"""A user's code may raise, call the scorer again, or change what is being scored."""

import signal
import threading
import time

import pytest

from rouge_fast import InputError, RougeWarning, Scorer
from tests.safety.helpers import needs_posix

TEXTS = ["a b\nc d", "c d\na x", "b"]
BATCH = {"predictions": TEXTS, "references": TEXTS[::-1]}
EXPECTED = Scorer().score_batch(**BATCH).mean()
# Each leaves the scores as they are by default.
NEUTRAL = {"tokenizer": str.split, "stemmer": str, "sentences": str.splitlines}


def scorer_that_calls(option, action):
    def callback(text):
        action()
        return NEUTRAL[option](text)

    return Scorer(**{option: callback})


@pytest.mark.parametrize(
    "kind", [ValueError, InputError, TypeError, MemoryError, KeyboardInterrupt]
)
@pytest.mark.parametrize("option", NEUTRAL)
def test_a_callbacks_error_reaches_the_caller_unchanged(option, kind):
    error = kind("mine")
    pending = [error, None, None]

    def action():
        if pending and pending.pop():
            raise error

    scorer = scorer_that_calls(option, action)
    with pytest.raises(kind) as caught:
        scorer.score_batch(**BATCH, workers=2)
    assert caught.value is error
    assert str(error) == "mine"
    assert scorer.score_batch(**BATCH).mean() == EXPECTED


@pytest.mark.parametrize("option", ["tokenizer", "stemmer"])
@pytest.mark.parametrize(
    ("method", "texts", "side", "row", "place"),
    [
        ("score", ("a b c", "a"), "predictions", None, "prediction"),
        ("score", ("a", ["a", "a b c"]), "references", None, "references[1]"),
        ("score_batch", (["a", "a b c"], ["a", "a"]), "predictions", 1, "predictions[1]"),
        ("score_batch", (["a"], [["a", "a b c"]]), "references", 0, "references[0][1]"),
    ],
)
def test_a_text_over_the_limit_is_located(option, method, texts, side, row, place):
    score = getattr(Scorer(max_tokens=2, **{option: NEUTRAL[option]}), method)
    left = "prediction" if method == "score" else "predictions"
    with pytest.raises(InputError) as caught:
        score(**{left: texts[0], "references": [texts[1]] if texts[1] == "a" else texts[1]})
    error = caught.value
    assert (error.side, error.row, error.option) == (side, row, "max_tokens")
    assert str(error) == f"{place}: {error.problem}"


def test_stop_iteration_in_a_callback_does_not_cut_a_batch_short():
    for option in NEUTRAL:
        with pytest.raises((StopIteration, RuntimeError)):
            scorer_that_calls(option, iter(()).__next__).score_batch(**BATCH)


@pytest.mark.parametrize("option", NEUTRAL)
def test_a_callback_may_use_its_own_scorer(option):
    inner, outermost = [], threading.Lock()

    def action():
        if outermost.acquire(blocking=False):
            inner.append(scorer.score_batch(**BATCH).mean())
            outermost.release()

    scorer = scorer_that_calls(option, action)
    assert scorer.score_batch(**BATCH).mean() == EXPECTED
    assert inner == [EXPECTED] * len(inner) != []


def test_endless_recursion_is_an_error():
    scorer = scorer_that_calls("tokenizer", lambda: scorer.score(prediction="a", reference="a"))
    with pytest.raises(RecursionError):
        scorer.tokenize("a")


@pytest.mark.parametrize("option", NEUTRAL)
def test_a_callback_may_empty_the_batch(option):
    batch = {side: [text + " " for text in texts] for side, texts in BATCH.items()}
    scorer = scorer_that_calls(option, lambda: [texts.clear() for texts in batch.values()])
    assert scorer.score_batch(**batch).mean() == EXPECTED


def test_a_tokenizer_may_reuse_its_list():
    tokens = []

    def tokenize(text):
        tokens[:] = text.split()
        return tokens

    assert Scorer(tokenizer=tokenize).score_batch(**BATCH).mean() == EXPECTED


def test_a_token_may_empty_its_list_when_it_is_hashed():
    class Token(str):
        def __hash__(self):
            tokens.clear()
            return str.__hash__(self)

    tokens = [Token(i) for i in range(100)]
    scores = Scorer(tokenizer=None).score(prediction=tokens, reference=list(map(str, range(100))))
    assert scores["rougeL"] == (1, 1, 1)


def test_a_warning_that_raises_leaves_the_scorer_whole():
    scorer = Scorer(tokenizer="ascii")
    with pytest.raises(RougeWarning):
        scorer.score(prediction="привет", reference="a")
    assert scorer.score_batch(**BATCH).mean() == EXPECTED


@pytest.mark.parametrize("options", [{}, {"stemmer": str}], ids=["in the core", "in Python"])
def test_another_thread_may_replace_the_texts(options):
    """The old texts are freed, and each new one scores as they did."""

    def fresh():
        return "".join(["a b c\n"] * 200)

    predictions = [fresh() for _ in range(100)]
    references = [[fresh(), fresh()] for _ in predictions]
    done = threading.Event()

    def replace():
        while not done.wait(0.0005):
            for i, group in enumerate(references):
                predictions[i], group[:] = fresh(), [fresh()] * (1 + i % 3)

    thread = threading.Thread(target=replace)
    thread.start()
    try:
        for workers in (1, 2, 3) * 3:
            scores = Scorer(**options).score_batch(
                predictions=predictions, references=references, workers=workers
            )
            assert set(scores.mean().values()) == {(1, 1, 1)}
    finally:
        done.set()
        thread.join()


@needs_posix
def test_a_signal_handler_may_score_in_the_middle_of_a_pair():
    class EnoughError(ValueError):
        pass

    scorer, inner = Scorer(["rougeW"]), []

    def handle(*_):
        inner.append(scorer.score(prediction="a b", reference="a b")["rougeW"])
        if len(inner) == 3:
            raise EnoughError
        signal.setitimer(signal.ITIMER_REAL, 0.01)

    previous = signal.signal(signal.SIGALRM, handle)
    start = time.monotonic()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(EnoughError):
            scorer.score_batch(predictions=["a b " * 300_000], references=["b a " * 300_000])
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert inner == [(1, 1, 1)] * 3
    assert time.monotonic() - start < 30  # the pair takes minutes
