"""One huge pair beside rouge-score-rs, two workers beside one, and import time beside NumPy's."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import best_times, data_parser, print_table, read_pairs, require_equal

# isort: split
import rouge_score_rs

from rouge_fast import Scorer

HUGE_TOKENS = 100_000
BATCH_PAIRS = 500_000
IMPORT = "import time; start = time.perf_counter(); import {}; print(time.perf_counter() - start)"

Row = tuple[str, float, float]  # the work, the other's seconds, and ours


def huge_pair(predictions: list[str], references: list[str]) -> Row:
    scorer = Scorer(["rougeL"], tokenizer="ascii")
    prediction, reference = (
        " ".join(scorer.tokenize(" ".join(side))[:HUGE_TOKENS])
        for side in (predictions, references)
    )
    peer, found = rouge_score_rs.RougeScorer(["rougeL"]), []
    times = best_times(
        {
            "peer": lambda: found.append(peer.score(reference, prediction)),
            "ours": lambda: found.append(scorer.score(prediction=prediction, reference=reference)),
        },
        rounds=1,
    )
    require_equal(*found, "the huge pair")
    work = f"ROUGE-L of two texts of {HUGE_TOKENS:,} tokens, against rouge-score-rs"
    return work, times["peer"], times["ours"]


def two_workers(predictions: list[str], references: list[str]) -> Iterator[Row]:
    copies = -(-BATCH_PAIRS // len(predictions))
    batch = {
        "predictions": (predictions * copies)[:BATCH_PAIRS],
        "references": (references * copies)[:BATCH_PAIRS],
    }
    for work, scorer in {
        "1, 2, L": Scorer(["rouge1", "rouge2", "rougeL"]),
        "1, 2, L, Lsum, stemmed": Scorer(stemmer="porter"),
    }.items():
        runs = {str(n): partial(scorer.score_batch, **batch, workers=n) for n in (1, 2)}
        require_equal(runs["1"](), runs["2"](), "two workers")
        times = best_times(runs, rounds=15)
        yield f"{work}, {BATCH_PAIRS:,} pairs: two workers against one", times["1"], times["2"]


def import_time() -> Row:
    seconds: dict[str, list[float]] = {"numpy": [], "rouge_fast": []}
    for _ in range(15):
        for name, times in seconds.items():
            times.append(
                float(subprocess.check_output([sys.executable, "-c", IMPORT.format(name)]))
            )
    return "`import rouge_fast`, against NumPy", min(seconds["numpy"]), min(seconds["rouge_fast"])


def main() -> None:
    news = read_pairs(data_parser(__doc__).parse_args().data / "news.jsonl.gz")
    print_table(
        ["Work", "The other", "rouge-fast", "Ratio"],
        [
            (work, f"{1e3 * other:,.1f} ms", f"{1e3 * ours:,.1f} ms", f"{other / ours:,.2f}x")
            for work, other, ours in (huge_pair(*news), *two_workers(*news), import_time())
        ],
    )


if __name__ == "__main__":
    main()
