"""The drop-in for torchmetrics against the original, on one thread.

Run it in the environment that .ci/integration makes. Lsum needs NLTK_DATA=.oracles/nltk_data.
"""

from functools import partial

import torch
from torchmetrics.text import ROUGEScore as Original

from benchmarks.timing import best_times, data_parser, print_table, read_pairs, require_equal
from rouge_fast.compat.torchmetrics import ROUGEScore

THREE = ("rouge1", "rouge2", "rougeL")
BATCH = 64
#: The options, the method that takes each batch, and the number of batches.
WORK = {
    "1, 2, L": ({"rouge_keys": THREE}, "update", 10),
    "1, 2, L, calling the metric": ({"rouge_keys": THREE}, "forward", 3),
    "1, 2, L, stemmed": ({"rouge_keys": THREE, "use_stemmer": True}, "update", 3),
    "1, 2, L, Lsum": ({}, "update", 3),
}


def epoch(metric, method, batches):
    metric.reset()
    for batch in batches:
        getattr(metric, method)(*batch)
    return {name: value.item() for name, value in metric.compute().items()}


def row(work, predictions, references):
    options, method, count = WORK[work]
    starts = range(0, count * BATCH, BATCH)
    batches = [(predictions[i : i + BATCH], references[i : i + BATCH]) for i in starts]
    ours, theirs = (
        partial(epoch, cls(**options), method, batches) for cls in (ROUGEScore, Original)
    )
    require_equal(ours(), theirs(), work)
    times = best_times({"ours": ours, "theirs": theirs}, rounds=2, turn=0.05)
    each = [f"{1e6 * seconds / (count * BATCH):,.1f}" for seconds in times.values()]
    return work, count * BATCH, *each, f"{times['theirs'] / times['ours']:,.0f}x"


def main():
    pairs = read_pairs(data_parser(__doc__).parse_args().data / "news.jsonl.gz")
    torch.set_num_threads(1)
    print_table(
        [f"News in batches of {BATCH}", "Pairs", "rouge-fast, µs", "torchmetrics, µs", "Speed-up"],
        (row(work, *pairs) for work in WORK),
    )


if __name__ == "__main__":
    main()
