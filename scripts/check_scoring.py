"""Check Scorer against rouge-score on every record of real corpora, and published figures."""

import argparse
import gzip
import json
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from rouge_score.rouge_scorer import RougeScorer

from rouge_fast import RougeWarning, Scorer

METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
# ROUGE-Lsum F of the En.Sum task, from the README of InfiniteBench (Zhang et al., 2024).
INFINITEBENCH = {"gpt4": "14.73", "claude2": "14.50", "kimi": "17.96", "yarn-mistral": "9.09"}


def read_records(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def as_pairs(records: list[dict]) -> Iterator[tuple[str, list[str]]]:
    """A document is its own prediction, and a lone text is scored against the one before."""
    for i, record in enumerate(records):
        if "text" in record:
            yield record["text"], [records[i - 1]["text"]]
        else:
            text = (
                record["prediction"] if "prediction" in record else "\n".join(record["sentences"])
            )
            yield text, record["references"]


def count_differences(pairs: list[tuple[str, list[str]]], stemmed: bool) -> int:
    ours = Scorer(METRICS, tokenizer="ascii", stemmer="porter" if stemmed else None)
    theirs = RougeScorer(METRICS, use_stemmer=stemmed)
    predictions, references = zip(*pairs, strict=True)
    arrays = dict(ours.score_batch(predictions=predictions, references=references).items())
    return sum(
        not theirs.score_multi(targets, prediction)
        == ours.score(prediction=prediction, references=targets)
        == {metric: tuple(part[i] for part in parts) for metric, parts in arrays.items()}
        for i, (prediction, targets) in enumerate(pairs)
    )


def check_infinitebench(path: Path) -> bool:
    records, passed = read_records(path), True
    command = [sys.executable, "-m", "rouge_fast", "score", "-", "--tokenizer", "ascii", "--json"]
    for system, published in INFINITEBENCH.items():
        lines = "".join(json.dumps(r) + "\n" for r in records if r["system"] == system)
        scores = json.loads(subprocess.check_output(command, input=lines.encode()))["scores"]
        found = f"{100 * scores['rougeLsum']['fmeasure']:.2f}"
        print(f"InfiniteBench, {system}: {found}, published {published}", flush=True)
        passed &= found == published
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    data = parser.parse_args().data
    warnings.simplefilter("ignore", RougeWarning)
    passed = check_infinitebench(data / "infinitebench-en-sum.jsonl.gz")
    for path in sorted(data.glob("*.jsonl.gz")):
        pairs = list(as_pairs(read_records(path)))
        plain, stemmed = count_differences(pairs, False), count_differences(pairs, True)
        print(f"{path.name}: of {len(pairs):,}, {plain} differ, and {stemmed} stemmed", flush=True)
        passed &= plain == stemmed == 0
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
