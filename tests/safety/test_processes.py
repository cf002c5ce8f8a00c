"""Threads, fork, Ctrl-C and exit."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rouge_fast import Scorer
from rouge_fast._utils.parallel import run_chunks
from tests.safety.helpers import calls, needs_linux, needs_posix, run


def test_threads_share_scorers():
    functions = list(calls().values())
    expected = [call() for call in functions]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda call: call(), functions * 60)) == expected * 60


def test_a_batch_does_without_threads_that_cannot_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    batch = {"predictions": ["a b c " * 500] * 300, "references": ["b a " * 500] * 300}
    expected = Scorer().score_batch(**batch)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert Scorer().score_batch(**batch, workers=4) == expected


def test_no_thread_is_started_once_the_work_is_done(monkeypatch):
    started = []
    start = threading.Thread.start
    monkeypatch.setattr(
        threading.Thread, "start", lambda t: (started.append(t), start(t), t.join())
    )
    assert run_chunks(lambda first, *_: first, 500, 10**6, 1e12) == list(range(500))
    assert len(started) == 1


@needs_posix
def test_batches_work_after_fork_while_another_thread_scores():
    program = """
        import os, threading

        scorer = Scorer(stemmer="porter")
        batch = dict(predictions=["a b c " * 300] * 400, references=["b a " * 300] * 400, workers=3)
        expected = scorer.score_batch(**batch)
        done = threading.Event()

        def keep_scoring():
            while not done.is_set():
                scorer.score_batch(**batch)

        thread = threading.Thread(target=keep_scoring)
        thread.start()
        statuses = []
        for _ in range(12):
            if not (child := os.fork()):
                os._exit(scorer.score_batch(**batch) != expected)
            statuses.append(os.waitpid(child, 0)[1])
        done.set()
        thread.join()
        print(set(statuses))
    """
    assert run(program) == "{0}"


@needs_posix
@pytest.mark.parametrize(
    "call",
    [
        "scorer.score(prediction=a, reference=b)",
        "scorer.score_batch(predictions=[a] * 99, references=[b] * 99, workers=3)",
        "scorer.score_matrix(predictions=[a, b], references=[b], workers=2)",
        "scorer.select_sentences(sentences=[a, b], references=[b])",
        "scorer.explain(prediction=a, reference=b)",
        "deduplicate([a, b], threshold=0.1, workers=2)",
    ],
    ids=["pair", "batch", "matrix", "oracle", "explain", "deduplicate"],
)
def test_ctrl_c_stops_work_that_would_take_minutes(call):
    program = f"""
        import signal, threading

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        a = " ".join(map(str, range(200_000)))
        a, b = a + "\\nx", a + "\\ny"
        for metric in ("rougeL", "rougeLsum", "rougeW", "rougeS"):
            scorer = Scorer([metric])
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            try:
                while True:
                    {call}
            except KeyboardInterrupt:
                for thread in set(threading.enumerate()) - {{threading.main_thread()}}:
                    thread.join()
            print(scorer.score(prediction="a b", reference="a b")[metric].fmeasure)
    """
    assert run(program, timeout=30).split() == ["1.0"] * 4


@needs_linux
def test_a_daemon_thread_may_score_while_the_process_exits():
    """Libraries such as PyTorch take their time after the interpreter has ended."""
    program = """
        import ctypes, threading, time

        libc = ctypes.CDLL(None)
        libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(200_000), None)
        pair = dict(prediction="a b " * 100_000, reference="b a " * 100_000)
        threading.Thread(target=Scorer(["rougeW"]).score, kwargs=pair, daemon=True).start()
        time.sleep(0.05)
        print("leaving")
    """
    assert run(program) == "leaving"
