"""Scores every prediction against every reference."""

from functools import partial
from typing import Any

from rouge_fast._core import EncodedTexts, MatrixScorer, Table
from rouge_fast._scoring.engine import Engine
from rouge_fast._text.inputs import as_rows
from rouge_fast._utils.parallel import count_workers, run_chunks

_BYTES_PER_SCORE = 24
_ALWAYS_FITS = 1 << 25  # below this, asking the system would take longer than the work
_BYTES_PER_CHARACTER = 10  # an upper estimate for the token numbers and each metric's lists


def score_matrix(
    engine: Engine, predictions: Any, references: Any, workers: int
) -> tuple[tuple[int, int], bytes]:
    """Return the shape, and the scores as `Scores` stores them."""
    count_workers(workers)
    preparer = engine.preparer()
    n_metrics = len(engine.metrics)
    if predictions is references and engine.rules.edits.shorten:
        predictions = as_rows(predictions, "predictions")
        references = list(predictions)  # The two sides differ, so they cannot share work.
    is_square = predictions is references  # perhaps one generator, which can be read only once
    if not engine.is_native and engine.rules.tokenizer is not None:
        # Tokenizing may take long, so check the memory first.
        predictions = as_rows(predictions, "predictions")
        references = predictions if is_square else as_rows(references, "references")
        _require_memory(len(predictions), len(references), n_metrics, 0)
    left = preparer.column(predictions, "predictions")
    right = left if is_square else preparer.column(references, "references", grouped=True)
    n, m = len(left), len(right)
    _require_memory(n, m, n_metrics, left.size + right.size * n_metrics)

    table = Table(3 * n_metrics, n * m)
    texts = EncodedTexts(engine.plan, left, right, "predictions")
    if n and m:
        nanoseconds = n * m * 10 * n_metrics + (left.size * m + right.size * n) / 20
        run_chunks(partial(MatrixScorer(texts).score_rows, table), n, workers, nanoseconds)

    if texts.dropped_letters or preparer.encoder.dropped_letters:
        engine.on_dropped_letters(**texts.dropped_letters or {})
    return (n, m), table.take()


def _require_memory(n: int, m: int, n_metrics: int, n_characters: int) -> None:
    row_size = _BYTES_PER_SCORE * n_metrics * m
    needed = row_size * n + _BYTES_PER_CHARACTER * n_characters
    if needed < _ALWAYS_FITS:
        return
    from rouge_fast._utils.machine import available_memory, describe_size

    available = available_memory()
    if available is None or needed <= available.size:
        return
    n_rows = int(n * available.size / needed / 4)
    blocks = f"{n_rows:,} predictions" if n_rows else "fewer texts on both sides"
    raise MemoryError(
        f"a matrix of {n:,} x {m:,} pairs needs {describe_size(needed)}"
        f" ({_BYTES_PER_SCORE * n_metrics} bytes a pair), but {available.limit} leaves"
        f" {describe_size(available.size)}; score {blocks} at a time and keep what you need, or use"
        " Index or deduplicate to find only the similar pairs"
    )
