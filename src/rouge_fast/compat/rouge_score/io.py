"""Scores files of records, and writes the result as CSV."""

import glob
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from rouge_fast.compat.rouge_score import scoring
from rouge_fast.compat.rouge_score.scoring import AggregateScore, BaseScorer, Score


def compute_scores_and_write_to_csv(
    target_filepattern: str,
    prediction_filepattern: str,
    output_filename: str,
    scorer: BaseScorer,
    aggregator: scoring.BootstrapAggregator | None,
    delimiter: str = "\n",
) -> None:
    """Score the records of the files that match two patterns, paired in the order of their names.

    Parameters
    ----------
    target_filepattern, prediction_filepattern
        Glob patterns that match equally many files.
    output_filename
        The CSV file to write.
    scorer
        Scores each pair of records.
    aggregator
        Computes the intervals to write. If it is None, each pair gets its own row.
    delimiter
        The text that ends a record.

    Examples
    --------
    >>> from pathlib import Path
    >>> from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer
    >>> _ = Path("t.txt").write_text("a b"), Path("p.txt").write_text("a")
    >>> compute_scores_and_write_to_csv("t.txt", "p.txt", "out.csv", RougeScorer(["rouge1"]), None)
    >>> print(Path("out.csv").read_text())
    id,rouge1-P,rouge1-R,rouge1-F
    0,1.000000,0.500000,0.666667
    """
    targets, predictions = _glob(target_filepattern), _glob(prediction_filepattern)
    if not targets or len(targets) != len(predictions):
        raise ValueError(
            "Must have equal and positive number of target and prediction files. "
            f"Found: {len(targets)} target files ({target_filepattern}), "
            f"{len(predictions)} prediction files ({prediction_filepattern})."
        )
    scores = _compute_scores(targets, predictions, scorer, delimiter)
    if not aggregator:
        _write_scores_to_csv(output_filename, scores)
        return
    for row in scores:
        aggregator.add_scores(row)
    _write_aggregates_to_csv(output_filename, aggregator.aggregate())


# Users replace these two to reach other file systems.
def _glob(filepattern: str) -> list[str]:
    return glob.glob(filepattern)


def _open(filepattern: str, mode: str = "r") -> IO[Any]:
    return open(filepattern, mode)


def _record_gen(filename: str, delimiter: str | bytes) -> Iterator[str]:
    with _open(filename) as file:
        try:
            content = file.read()
        except UnicodeDecodeError as error:
            error.reason += f" in {filename}; save it as UTF-8 and set PYTHONUTF8=1"
            raise
    records = content.split(delimiter.decode() if isinstance(delimiter, bytes) else delimiter)
    yield from records if records[-1] else records[:-1]


def _compute_scores(
    target_filenames: Iterable[str],
    prediction_filenames: Iterable[str],
    scorer: BaseScorer,
    delimiter: str,
) -> list[dict[str, Score]]:
    scores: list[dict[str, Score]] = []
    for names in zip(sorted(target_filenames), sorted(prediction_filenames), strict=False):
        targets, predictions = (list(_record_gen(name, delimiter)) for name in names)
        if len(targets) != len(predictions):
            raise ValueError(
                "Must have equal number of lines across target and prediction files. "
                f"Mismatch between files: {names[0]}, {names[1]}. "
                f"They have {len(targets)} and {len(predictions)} records."
            )
        scores += map(scorer.score, targets, predictions)
    return scores


def _write_aggregates_to_csv(
    output_filename: str, aggregates: Mapping[str, AggregateScore]
) -> None:
    with _open(output_filename, "w") as file:
        file.write("score_type,low,mid,high\n")
        for score_type in sorted(aggregates):
            for letter, field in ("R", "recall"), ("P", "precision"), ("F", "fmeasure"):
                values = (getattr(bound, field) for bound in aggregates[score_type])
                file.write(_line(f"{score_type}-{letter}", values))


def _write_scores_to_csv(output_filename: str, scores: Sequence[Mapping[str, Score]]) -> None:
    if not scores:
        return
    score_types = sorted(scores[0])
    with _open(output_filename, "w") as file:
        columns = (f"{score_type}-{letter}" for score_type in score_types for letter in "PRF")
        file.write(",".join(["id", *columns]) + "\n")
        for number, row in enumerate(scores):
            values = (getattr(row[name], field) for name in score_types for field in Score._fields)
            file.write(_line(str(number), values))


def _line(label: str, values: Iterable[float]) -> str:
    return ",".join([label, *(f"{value:f}" for value in values)]) + "\n"
