"""One system's scores, as a table and as JSON."""

from typing import Any

from rouge_fast._results import Score
from rouge_fast._utils.errors import counted
from rouge_fast._utils.progress import Silent
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation, as_json
from rouge_fast.evaluation._tables import Table, interval, percent


def summarize(
    evaluation: Evaluation, resampling: Resampling | None, progress: type[Silent]
) -> tuple[Table, dict[str, Any]]:
    """Return the result of `rouge-fast score`. It has intervals if `resampling` is given."""
    [system] = evaluation.systems
    corpus = system.corpus()
    document = {"signature": evaluation.signature, "count": system.count, "scores": as_json(corpus)}
    header = ["metric", "precision", "recall", "F"]
    rows = [[metric, *map(percent, score)] for metric, score in corpus.items()]
    note = counted(system.count, "pair")
    if resampling:
        bounds = system.own_intervals or dict(
            zip(system.items, resampling.intervals([*system.items.values()], progress), strict=True)
        )
        spans = {key: {"low": low, "high": high} for key, (low, high) in bounds.items()}
        document |= {
            "intervals": {m: {f: spans.get((m, f)) for f in Score._fields} for m in corpus},
            "confidence": resampling.confidence,
            "resamples": resampling.for_intervals,
            "seed": None if system.own_intervals else resampling.seed,
        }
        header.append(resampling.heading)
        rows = [[*row, interval(bounds[row[0], "fmeasure"])] for row in rows]
        note += f"; {counted(resampling.for_intervals, 'bootstrap resample')}"
        note += "" if system.own_intervals else f", seed {resampling.seed}"
    return Table(header, rows, [note, f"signature: {evaluation.signature}"]), document
