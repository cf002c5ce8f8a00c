"""Times score matrices, extractive oracles, Arrow columns and rewards against their peers."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from rouge_score_rs.rouge_scorer import RougeScorer

from benchmarks.timing import (
    best_times,
    data_parser,
    print_table,
    read_pairs,
    read_records,
    require_equal,
)
from rouge_fast import Scorer
from rouge_fast.rewards import RougeReward

Row = tuple[str, ...]
THREE = ["rouge1", "rouge2", "rougeL"]
FOUR = [*THREE, "rougeLsum"]
PEER_PAIRS = 20_000  # rouge-score-rs gets the first rows of a larger matrix
SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}


def compare(
    work: str, ours: Callable[[], object], peers: Mapping[str, tuple[Callable[[], object], float]]
) -> Iterator[Row]:
    """Each peer comes with the share of the work that it does."""
    times = best_times({"": ours, **{name: run for name, (run, _) in peers.items()}}, rounds=5)
    for name, (_, share) in peers.items():
        theirs = times[name] / share
        yield (
            work,
            milliseconds(times[""]),
            name,
            milliseconds(theirs),
            f"{theirs / times['']:.1f}x",
        )


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{max(0, 2 - math.floor(math.log10(seconds * 1e3)))}f}"


def rust_scorers(
    metrics: list[str], predictions: Sequence[str], references: Sequence[str]
) -> Callable[[], Any]:
    """The faster of the batch call and the loop of rouge-score-rs."""
    scorer = RougeScorer(metrics)
    ways = {
        "batch": lambda: scorer.score_batch(references, predictions),
        "loop": lambda: list(map(scorer.score, references, predictions)),
    }
    times = best_times(ways, rounds=2)
    return ways[min(times, key=times.__getitem__)]


def rapidfuzz_f(predictions: list[str], references: list[str]) -> Any:
    """ROUGE-L F by RapidFuzz, with each word coded as a character."""
    codes: dict[str, str] = {}

    def encode(text: str) -> str:
        words = text.lower().encode("ascii", "replace").decode().translate(SEPARATORS).split()
        return "".join([codes.get(w) or codes.setdefault(w, chr(len(codes))) for w in words])

    left, right = list(map(encode, predictions)), list(map(encode, references))
    lcs = process.cdist(left, right, scorer=LCSseq.similarity, workers=1)
    # The cheapest formula, which may differ from rouge-score's in the last bit.
    halves = [np.array([len(text) / 2 for text in side]) for side in (left, right)]
    return lcs / np.maximum(np.add.outer(*halves), 0.5)


def matrix_rows(data: Path, corpus: str, size: int, metrics: list[str]) -> Iterator[Row]:
    predictions, references = (side[:size] for side in read_pairs(data / f"{corpus}.jsonl.gz"))
    scorer = Scorer(metrics, tokenizer="ascii")

    def ours() -> dict[str, Any]:
        return scorer.score_matrix(predictions=predictions, references=references).to_dict()

    first_rows = predictions[: (1000 if corpus == "long" else PEER_PAIRS) // size]
    rust = rust_scorers(
        metrics, [p for p in first_rows for _ in references], references * len(first_rows)
    )
    scores, expected = ours(), rust()
    for metric in metrics:
        found = scores[f"{metric}_fmeasure"][: len(first_rows)].ravel().tolist()
        require_equal(found, [row[metric].fmeasure for row in expected], corpus)
    peers = {"rouge-score-rs": (rust, len(first_rows) / size)}
    if metrics == ["rougeL"]:
        error = abs(rapidfuzz_f(predictions, references) - scores["rougeL_fmeasure"]).max()
        require_equal(bool(error < 1e-15), True, corpus)
        peers["RapidFuzz"] = (lambda: rapidfuzz_f(predictions, references), 1)
    del scores, expected
    yield from compare(f"{size:,} x {size:,} of {corpus}, {short_names(metrics)}", ours, peers)


def short_names(metrics: list[str]) -> str:
    return "ROUGE-" + ", ".join(metric.removeprefix("rouge") for metric in metrics)


def greedy_loop(scorer: Any, sentences: list[str], references: list[str]) -> list[int]:
    """The oracle over any scorer with the interface of rouge-score."""
    chosen: list[int] = []
    best = 0.0
    for _ in range(3):
        winner = None
        for i in range(len(sentences)):
            if i in chosen:
                continue
            indices = sorted([*chosen, i])
            summary = "\n".join([sentences[j] for j in indices])
            if len(references) == 1:
                scores = scorer.score(references[0], summary)
            else:
                scores = scorer.score_multi(references, summary)
            total = 0.0
            for score in scores.values():
                total += score.fmeasure
            if total > best:
                best, winner = total, indices
        if winner is None:
            break
        chosen = winner
    return chosen


def oracle_rows(data: Path, metrics: list[str]) -> Iterator[Row]:
    documents = [
        (r["sentences"], r["references"]) for r in read_records(data / "documents.jsonl.gz")
    ]
    scorer, rust = Scorer(metrics, tokenizer="ascii"), RougeScorer(metrics)

    def ours() -> list[list[int]]:
        return [scorer.select_sentences(sentences=s, references=r) for s, r in documents]

    def theirs() -> list[list[int]]:
        return [greedy_loop(rust, *document) for document in documents]

    require_equal(ours(), theirs(), "oracle")
    work = f"Oracle for {len(documents)} documents, {short_names(metrics)}"
    yield from compare(work, ours, {"a loop over rouge-score-rs": (theirs, 1)})


def column_rows(data: Path) -> Iterator[Row]:
    left, right = map(pa.array, read_pairs(data / "news.jsonl.gz"))
    scorer = Scorer(THREE)

    def ours() -> object:
        return scorer.score_batch(predictions=left, references=right)

    def copied() -> object:
        return scorer.score_batch(predictions=left.to_pylist(), references=right.to_pylist())

    require_equal(ours(), copied(), "Arrow")
    work = f"{len(left):,} Arrow rows of news, {short_names(THREE)}"
    yield from compare(work, ours, {"the same through lists": (copied, 1)})


def reward_rows(data: Path) -> Iterator[Row]:
    predictions, references = read_pairs(data / "news.jsonl.gz")
    predictions, references = predictions[:1024], [r for r in references[:64] for _ in range(16)]
    reward = RougeReward("rougeL", tokenizer="ascii")
    rust = rust_scorers(["rougeL"], predictions, references)

    def ours() -> object:
        return reward(completions=predictions, reference=references)

    def theirs() -> object:
        return [scores["rougeL"].fmeasure for scores in rust()]

    require_equal(ours(), theirs(), "rewards")
    work = "Rewards for 64 x 16 samples of news, ROUGE-L"
    yield from compare(work, ours, {"rouge-score-rs": (theirs, 1)})


def all_rows(data: Path) -> Iterator[Row]:
    yield from matrix_rows(data, "short", 1000, ["rougeL"])
    yield from matrix_rows(data, "multiref", 500, ["rougeL"])
    yield from matrix_rows(data, "news", 64, THREE)
    yield from matrix_rows(data, "news", 64, FOUR)
    yield from matrix_rows(data, "long", 64, THREE)
    yield from oracle_rows(data, THREE[:2])
    yield from oracle_rows(data, FOUR)
    yield from reward_rows(data)
    yield from column_rows(data)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    predictions, references = (side[:1000] for side in read_pairs(data / "short.jsonl.gz"))
    start = time.perf_counter()
    Scorer(["rougeL"]).score_matrix(predictions=predictions, references=references)
    first_call = time.perf_counter() - start
    print_table(["Work", "ms", "Peer", "Peer's ms", "Speed-up"], all_rows(data))
    print(f"The first matrix as the first call of the process: {milliseconds(first_call)} ms")


if __name__ == "__main__":
    main()
