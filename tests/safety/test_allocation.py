"""A failed allocation is a MemoryError, and the next call works."""

import pytest

from tests.safety.helpers import CAP, calls, needs_linux, run


@pytest.mark.parametrize("name", calls())
def test_each_allocation_of_a_call_may_fail(name):
    if not hasattr(pytest.importorskip("_testcapi"), "set_nomemory"):
        pytest.skip("this Python cannot make allocations fail")
    program = f"""
        from _testcapi import remove_mem_hooks, set_nomemory
        from tests.safety.helpers import calls

        def empty_the_pool():
            try:
                score(prediction="a b", reference="a", max_tokens=1)  # which frees its workspace
            except ValueError:
                pass

        call = calls()[{name!r}]
        expected = call()
        n = n_failures = n_since_failure = 0
        while n_since_failure < 100:
            empty_the_pool()
            set_nomemory(n, n + 1)
            try:
                result = call()
            except MemoryError:
                result = None
            finally:
                remove_mem_hooks()
            assert result is None or result == expected, n
            assert call() == expected, n
            n += 1
            n_failures += result is None
            n_since_failure = 0 if result is None else n_since_failure + 1
        print(n_failures)
    """
    assert int(run(program)) > 10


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
