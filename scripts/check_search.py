"""Check deduplicate and Index on real corpora, against the scores of all pairs."""

import argparse
import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rouge_fast import Index, Scorer, deduplicate

METRICS = ["rougeL", "rouge1", "rouge2"]
THRESHOLDS = [0.3, 0.5, 0.7, 0.9]
NEIGHBOURS = 5
BLOCK_ROWS = 256


def read_texts(path: Path) -> list[str]:
    with gzip.open(path) as lines:
        records = map(json.loads, lines)
        return [
            r.get("text", r.get("prediction")) or " ".join(r.get("sentences", [])) for r in records
        ]


def all_fmeasures(texts: list[str], metric: str) -> Iterator[np.ndarray]:
    """Each text against all, with nothing pruned."""
    scorer = Scorer([metric])
    for start in range(0, len(texts), BLOCK_ROWS):
        block = texts[start : start + BLOCK_ROWS]
        yield from scorer.score_matrix(predictions=block, references=texts)[metric].fmeasure


def count_differences(texts: list[str], metric: str) -> int:
    results = {threshold: deduplicate(texts, threshold, metric) for threshold in THRESHOLDS}
    is_kept = {threshold: np.zeros(len(texts), bool) for threshold in THRESHOLDS}
    index, differences = Index(texts, metric), 0
    for row, fmeasures in enumerate(all_fmeasures(texts, metric)):
        for threshold, result in results.items():
            among_kept = fmeasures * is_kept[threshold]
            best = among_kept.argmax()
            expected = (best, among_kept[best]) if among_kept[best] > threshold else (-1, 0)
            is_kept[threshold][row] = expected[0] < 0
            differences += (result.duplicate_of[row], result.scores.fmeasure[row]) != expected
        if row % 10 == 0:
            nearest = np.argsort(-fmeasures, kind="stable")[:NEIGHBOURS]
            found = index.search(texts[row], limit=NEIGHBOURS)
            differences += [(match.index, match.score.fmeasure) for match in found] != [
                (other, fmeasures[other]) for other in nearest if fmeasures[other]
            ]
    return differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("corpora", nargs="*", metavar="NAME", help="default: all")
    arguments = parser.parse_args()
    paths = [arguments.data / f"{name}.jsonl.gz" for name in arguments.corpora]
    paths = paths or sorted(arguments.data.glob("*.jsonl.gz"))
    if not paths:
        parser.error(f"{arguments.data} has no NAME.jsonl.gz")
    passed = True
    for path in paths:
        texts = read_texts(path)
        counts = {metric: count_differences(texts, metric) for metric in METRICS}
        print(f"{path.name}: {len(texts):,} texts, differences: {counts}", flush=True)
        passed &= not any(counts.values())
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
