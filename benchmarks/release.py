"""The speed of the current code beside a release's, or a peer's, on one thread unless stated.

Each side runs in its own process. They take turns, after their results have been found equal.
"""

import os
import pickle
import random
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import rouge_fast
from benchmarks.timing import Row, best_times, data_parser, print_table, read_pairs, require_equal

# Each of these modules has a list, ROWS. The release must be able to import them.
MORE_ROWS = ("benchmarks.tokens", "benchmarks.search")
PLAIN = ["rouge1", "rouge2", "rougeL"]
SUMMARY = [*PLAIN, "rougeLsum"]
SECONDS_PER_TURN = 0.01


def batch(
    data: Path, corpus: str, metrics: list[str], copies: int = 1, workers: int = 1, **options: Any
) -> Callable[[], object]:
    predictions, references = read_pairs(data / f"{corpus}.jsonl.gz")
    texts = {"predictions": predictions * copies, "references": references * copies}
    return partial(rouge_fast.Scorer(metrics, **options).score_batch, **texts, workers=workers)


def ties(_data: Path, n_words: int) -> Callable[[], object]:
    """Return ROUGE-W of random texts with so few different words that most cells tie."""
    rng = random.Random(0)
    texts = [" ".join(rng.choices("abcdefgh"[:n_words], k=300 + i % 7)) for i in range(60)]
    scorer = rouge_fast.Scorer(["rougeW"])
    return partial(scorer.score_batch, predictions=texts[::2], references=texts[1::2])


def drop_in(data: Path, metrics: list[str], stemmed: bool) -> Callable[[], object]:
    from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer

    predictions, references = read_pairs(data / "news.jsonl.gz")
    scorer = RougeScorer(metrics, use_stemmer=stemmed)
    return lambda: list(map(scorer.score, references, predictions))


def as_tuples(rows: list[dict[str, Any]]) -> object:
    return [tuple(map(tuple, row.values())) for row in rows]


def scoring_rows() -> Iterator[Row]:
    for name, floor in {"news": 1.25, "short": 1.25, "zh": 1.25, "long": 1.4}.items():
        yield Row(f"ROUGE-1, 2, L on {name}", floor, partial(batch, corpus=name, metrics=PLAIN))
    for name in ("news", "long"):
        stemmed = partial(batch, corpus=name, metrics=SUMMARY, stemmer="porter")
        yield Row(f"ROUGE-1, 2, L, Lsum, stemmed, on {name}", 1.25, stemmed)
    for name, floor in {"news": 1.7, "long": 3}.items():
        yield Row(f"ROUGE-W on {name}", floor, partial(batch, corpus=name, metrics=["rougeW"]))
    for n_words in (1, 2, 6):
        yield Row(f"ROUGE-W on ties, vocabulary of {n_words}", 1, partial(ties, n_words=n_words))
    for work, metrics in {"1, 2, L": PLAIN, "1, 2, L, Lsum, stemmed": SUMMARY}.items():
        calls = partial(drop_in, metrics=metrics, stemmed=metrics is SUMMARY)
        yield Row(f"rouge_score drop-in, a call a pair: {work}", 1, calls, comparable=as_tuples)
    large = partial(batch, corpus="news", metrics=PLAIN, copies=20)
    two = partial(large, workers=2)
    yield Row("Two workers, ROUGE-1, 2, L", 1.8, two, ("one worker", large), uses_threads=True)


def all_rows() -> dict[str, Row]:
    others = [row for name in MORE_ROWS for row in import_module(name).ROWS]
    return {row.work: row for row in (*scoring_rows(), *others)}


def serve(work: str, data: str, role: str) -> None:
    """Run one side of a row: send its result, and then one time for each line of input."""
    warnings.simplefilter("ignore", rouge_fast.RougeWarning)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    row = all_rows()[work]
    if sys.platform == "linux" and not row.uses_threads:  # CPUs can differ in speed, so share one
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    run = (row.peer[1] if row.peer and role == "other" else row.prepare)(Path(data))
    result = row.comparable(run())
    if isinstance(result, rouge_fast.Scores):
        result = {name: column.tobytes() for name, column in result.to_dict().items()}
    pickle.dump((Path(rouge_fast.__file__).resolve(), result), answers)
    answers.flush()
    for _ in sys.stdin:
        pickle.dump(best_times({"": run}, rounds=1, turn=SECONDS_PER_TURN)[""], answers)
        answers.flush()


class Side:
    """A process that runs one side of a row, with the rouge_fast in the folder `source`."""

    def __init__(self, row: Row, data: Path, role: str, source: Path) -> None:
        program = "import sys, benchmarks.release as r; r.serve(*sys.argv[1:])"
        paths = os.pathsep.join(map(str, (source, Path(__file__).parents[1])))
        self.source = source.resolve()
        self.process: Any = subprocess.Popen(
            [sys.executable, "-c", program, row.work, data, role],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": paths},
        )

    def result(self) -> object:
        origin, result = pickle.load(self.process.stdout)
        if self.source not in origin.parents:
            raise SystemExit(f"{self.source} has no rouge_fast; give a checkout built in place")
        return result

    def seconds(self) -> float:
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()
        return float(pickle.load(self.process.stdout))


def measure(row: Row, data: Path, release: Path, rounds: int) -> list[str]:
    current = Path(rouge_fast.__file__).parents[1]
    other = Side(row, data, "other", current if row.peer else release / "src")
    ours = Side(row, data, "ours", current)
    with other.process, ours.process:
        require_equal(ours.result(), other.result(), row.work)
        times = [(other.seconds(), ours.seconds())]
        # A slow row gets fewer rounds, but at least two.
        n_rounds = min(rounds, max(2, int(rounds / 10 / sum(times[0]))))
        times += [(other.seconds(), ours.seconds()) for _ in range(n_rounds - 1)]
    theirs, mine = map(min, zip(*times, strict=True))
    missed = row.floor is not None and theirs / mine < row.floor
    return [
        row.work,
        row.peer[0] if row.peer else "the release",
        *(f"{1e3 * seconds:,.2f}" for seconds in (theirs, mine)),
        f"{theirs / mine:.2f}x",
        "" if row.floor is None else f"{row.floor:g}x" + " (missed)" * missed,
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument(
        "--release", type=Path, required=True, metavar="DIR", help="a checkout, built in place"
    )
    parser.add_argument("--rows", default="", metavar="REGEX", help="only the rows that match")
    parser.add_argument("--rounds", type=int, default=30)
    args = parser.parse_args()
    rows = [row for work, row in all_rows().items() if re.search(args.rows, work, re.IGNORECASE)]
    if not rows:
        parser.error("no row matches; the rows are:\n" + "\n".join(all_rows()))
    print_table(
        ["Work", "Against", "Its ms", "rouge-fast ms", "Ratio", "Floor"],
        (measure(row, args.data, args.release, args.rounds) for row in rows),
    )


if __name__ == "__main__":
    main()
