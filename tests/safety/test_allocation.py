"""A failed allocation is a MemoryError, and the next call works."""

import sys
from importlib.util import find_spec

import numpy as np
import pytest

from tests.safety.helpers import CAP, calls, needs_linux, run

FAIL_ALLOCATION = """
    import sys
    from _testcapi import remove_mem_hooks, set_nomemory

    def fail_allocation(call, n, errors=MemoryError):
        try:
            score(prediction="a b", reference="a", max_tokens=1)  # frees the warm workspace
        except ValueError:
            pass
        set_nomemory(n, n + 1)
        try:
            return call()
        except errors:
            return None
        except SystemError as error:
            # Python 3.10 sets no error if it cannot allocate a cache at the 1,024th call.
            if sys.version_info >= (3, 11) or "_PyEval_EvalFrameDefault" not in str(error):
                raise
        finally:
            remove_mem_hooks()
"""

needs_test_api = pytest.mark.skipif(
    # Python 3.15.1 crashes in code of its own after list.append has failed to allocate.
    not find_spec("_testcapi") or sys.version_info[:2] == (3, 15),
    reason="this Python cannot make allocations fail, or does not survive it",
)


def calls_that_may_fail():
    """Before version 2, NumPy itself can crash when a reduction fails to allocate."""
    left_out = ["interval"] if np.__version__.startswith("1.") else []
    return {name: call for name, call in calls().items() if name not in left_out}


@needs_test_api
def test_each_allocation_of_a_call_may_fail():
    program = """
        from tests.safety.test_allocation import calls_that_may_fail

        for name, call in calls_that_may_fail().items():
            expected = call()
            # NumPy does not always say why it failed.
            uses_numpy = name in (
                "array", "deduplicate", "template", "nearest", "contamination", "interval"
            )
            errors = (MemoryError, SystemError) if uses_numpy else MemoryError
            n = n_failures = n_since_failure = 0
            while n_since_failure < 50:
                result = fail_allocation(call, n, errors)
                assert result is None or result == expected, (name, n)
                assert call() == expected, (name, n)
                n += 1 + n // 300
                n_failures += result is None
                n_since_failure = 0 if result is None else n_since_failure + 1
            print(n_failures)
    """
    counts = list(map(int, run(FAIL_ALLOCATION, program).split()))
    assert len(counts) == len(calls_that_may_fail())
    assert min(counts) > 2


@needs_test_api
def test_an_index_is_whole_after_a_failed_allocation():
    program = """
        import random
        from tests.generate import text

        rng = random.Random(0)
        texts = [text(rng, rng.randint(3, 30), 20) + f"longer{i:015}" for i in range(50)]
        index, plain, n_failures = Index(), Index(), 0
        for each in texts:
            for call in (lambda: index.search(each, 0.5, None), lambda: index.add(each)):
                n = 0
                while (result := fail_allocation(call, n)) is None:
                    assert len(index) == len(plain)
                    n += rng.randint(1, 2)
                    n_failures += 1
            assert result == plain.add(each)
            assert index.search(each, 0.5, None) == plain.search(each, 0.5, None)
        print(n_failures)
    """
    assert int(run(FAIL_ALLOCATION, program)) > 100


@needs_linux
@pytest.mark.measures
@pytest.mark.parametrize("workers", [1, 3])
def test_any_cap_on_memory_gives_the_result_or_a_memory_error(workers):
    program = f"""
        import threading

        threading.stack_size(1 << 18)
        scorer = Scorer(["rouge1", "rouge3", "rougeLsum", "rougeSU4"], stemmer="porter")
        text = "\\n".join(f"élan{{i}} internationalization{{i}} " * 9 for i in range(3000))
        batch = dict(predictions=[text[:900]] * 4, references=[text, text[9:]] * 2)
        outcomes = []
        for megabytes in range(1, 400):
            cap(megabytes / 2)
            try:
                outcomes.append(scorer.score_batch(**batch, workers={workers}))
                break
            except MemoryError:
                outcomes.append(None)
            finally:
                lift_cap()
            assert scorer.score(prediction="a", reference="a")["rouge1"] == (1, 1, 1)
        assert outcomes[-1] == scorer.score_batch(**batch)
        print(outcomes.count(None))
    """
    assert int(run(CAP, program)) > 5
