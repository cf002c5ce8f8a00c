"""Check that `dialects.match` recovers published figures, and settings planted at random.

python scripts/check_match.py --data DIR [--planted N] [--rows N]

DIR holds the corpora that docs/benchmarks.md lists.
"""

import argparse
import random
import sys
import time
import warnings
from pathlib import Path

from rouge_fast import dialects, io
from rouge_fast.dialects._match import TOLERANCE, Search

USUAL = ("rouge1", "rouge2", "rougeL")
PAPERS = [
    ("news", None, dict(zip(USUAL, (46.67, 22.15, 43.54), strict=True)), "rouge155"),
    ("short", None, dict(zip(USUAL, (49.07, 25.59, 40.40), strict=True)), "rouge155"),
    ("infinitebench-en-sum", "gpt4", {"rougeL": 14.73}, "rouge-score"),
    ("infinitebench-en-sum", "claude2", {"rougeL": 14.50}, "rouge-score"),
    ("infinitebench-en-sum", "kimi", {"rougeL": 17.96}, "rouge-score"),
    ("infinitebench-en-sum", "yarn-mistral", {"rougeL": 9.09}, "rouge-score"),
]


def read(folder, name, system=None, rows=None):
    pairs = io.read_pairs(folder / f"{name}.jsonl.gz", columns=["system"] * bool(system))
    kept = [i for i in range(len(pairs)) if not system or pairs.columns["system"][i] == system][
        :rows
    ]
    return {side: [getattr(pairs, side)[i] for i in kept] for side in ("predictions", "references")}


def search(label, texts, published):
    start = time.perf_counter()
    best = dialects.match(**texts, published=published)[0]
    seconds = time.perf_counter() - start
    print(f"{label}: {' '.join(best['flags'])}; distance {best['distance']}; {seconds:.1f} s")
    return best


def plant(rng, texts):
    """Return a random setting of the search's space, and its figures as a paper prints them."""
    space = Search(**texts, published=dict.fromkeys(USUAL, 50), fixed={}, workers=1)
    candidates = list(space._candidates())
    name = rng.choice(sorted({each.setting.dialect for each in candidates}))
    chosen = rng.choice([each for each in candidates if each.setting.dialect == name])
    scores = dialects.get(name, chosen.metrics, **dict(chosen.setting.options)).score_corpus(
        **texts
    )
    figures = (round(100 * getattr(score, chosen.measure), 2) for score in scores.values())
    label = f"{name} {dict(chosen.setting.options)} {chosen.metrics[-1]} {chosen.measure}"
    return label, dict(zip(USUAL, figures, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--planted", type=int, default=20)
    parser.add_argument("--rows", type=int, help="plant settings in only this many pairs")
    parser.add_argument("--no-papers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    n_missed = 0
    for name, system, published, dialect in [] if arguments.no_papers else PAPERS:
        best = search(system or name, read(arguments.data, name, system), published)
        n_missed += best["dialect"] != dialect or best["distance"] > TOLERANCE
    rng = random.Random(0)
    corpora = {
        name: read(arguments.data, name, rows=arguments.rows)
        for name in ("news", "short", "multiref")
    }
    n_found = 0
    for _ in range(arguments.planted):
        name = rng.choice(list(corpora))
        label, published = plant(rng, corpora[name])
        n_found += search(f"{name}, {label}", corpora[name], published)["distance"] <= TOLERANCE
    print(f"missed {n_missed} published figures; found {n_found} of {arguments.planted} planted")
    return n_missed + arguments.planted - n_found > 0


if __name__ == "__main__":
    sys.exit(main())
