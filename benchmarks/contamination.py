"""Contamination: against a Python set of n-grams, with test items planted in many documents."""

import random
import re
from functools import partial
from pathlib import Path

import rouge_fast
from benchmarks.search import read_texts
from benchmarks.timing import best_times, data_parser, print_table, read_records, require_equal

NGRAM = 8
FLOOR = 8
_WORD = re.compile(r"[a-z0-9]+")


def plant(data: Path, n_documents: int, n_planted: int = 150) -> tuple[list[str], list[str]]:
    """Return documents of real sentences, and test items of which some are hidden in them."""
    rng = random.Random(0)
    records = read_records(data / "documents.jsonl.gz")
    sentences = [sentence for record in records for sentence in record["sentences"]]
    documents = [rng.choices(sentences, k=rng.randint(4, 16)) for _ in range(n_documents)]
    items = [text for text in dict.fromkeys(read_texts(data)) if len(text.split()) >= NGRAM]
    items = rng.sample(items, 2000)
    for item, document in zip(items, rng.sample(documents, n_planted), strict=False):
        document.insert(rng.randrange(len(document)), item)
    return list(map(" ".join, documents)), items


def with_a_set(documents: list[str], items: list[str]) -> list[int]:
    """The usual recipe. It names the documents, but not the items."""

    def ngrams(text: str) -> zip:
        words = _WORD.findall(text.lower())
        return zip(*(words[i:] for i in range(NGRAM)), strict=False)

    known = {ngram for item in items for ngram in ngrams(item)}
    return [row for row, text in enumerate(documents) if not known.isdisjoint(ngrams(text))]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    arguments = parser.parse_args()
    documents, items = plant(arguments.data, arguments.documents)
    items = [item for item in items if len(_WORD.findall(item.lower())) >= NGRAM]
    find = partial(rouge_fast.find_contamination, documents, test=items)
    found = find(ngram=NGRAM, tokenizer="ascii")
    require_equal(found.contaminated.tolist(), with_a_set(documents, items), "find_contamination")
    peer = "A Python set of 8-grams"
    times = best_times({peer: partial(with_a_set, documents, items)}, rounds=1) | best_times(
        {
            "`find_contamination`, the same tokens": partial(find, ngram=NGRAM, tokenizer="ascii"),
            "With its defaults": find,
            "With its defaults and two workers": partial(find, workers=2),
        },
        rounds=3,
    )
    megabytes = sum(len(text.encode()) for text in documents) / 1e6
    print(f"{found!r}, {megabytes:,.0f} MB; the floor is {FLOOR}x\n")
    print_table(
        ["Way", "Seconds", "MB/s", "Speed"],
        (
            [name, f"{t:.2f}", f"{megabytes / t:,.0f}", f"{times[peer] / t:.0f}x"]
            for name, t in times.items()
        ),
    )


if __name__ == "__main__":
    main()
