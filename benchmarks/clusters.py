"""What Dask costs: Parquet folders on two worker processes, beside one process with lists."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from distributed import Client

import rouge_fast
from benchmarks.search import grow, read_texts
from benchmarks.timing import best_times, data_parser, print_table, read_pairs, require_equal
from rouge_fast import distributed

N_WORKERS = 2


def write_folder(frame: pd.DataFrame, folder: Path, n_parts: int) -> Path:
    """Without dictionaries, which would store a repeated text only once."""
    folder.mkdir()
    size = -(-len(frame) // n_parts)
    for part in range(n_parts):
        rows = frame[part * size : (part + 1) * size]
        rows.to_parquet(folder / f"{part}.parquet", index=False, use_dictionary=False)
    return folder


def scoring_row(data: Path, corpus: str, count: int, scratch: Path) -> list[str]:
    pairs = pd.DataFrame(zip(*read_pairs(data / f"{corpus}.jsonl.gz"), strict=True))
    frame = pairs.sample(count, replace=True, random_state=0)
    frame.columns = ["prediction", "reference"]
    folder = write_folder(frame, scratch / corpus, 8)
    predictions, references = (frame[name].tolist() for name in frame)

    def local() -> dict[str, rouge_fast.Score]:
        return (
            rouge_fast.Scorer().score_batch(predictions=predictions, references=references).mean()
        )

    require_equal(distributed.mean(folder), local(), corpus)
    times = best_times({"local": local, "dask": partial(distributed.mean, folder)}, rounds=2)
    per_million = [seconds * 1e6 / count for seconds in times.values()]
    core_hours = per_million[1] * N_WORKERS * 1000 / 3600
    return [corpus, *(f"{seconds:.1f}" for seconds in per_million), f"{core_hours:.1f}"]


def deduplication_row(texts: list[str], n_parts: int, scratch: Path) -> list[str]:
    folder = write_folder(pd.DataFrame({"text": texts}), scratch / f"texts{n_parts}", n_parts)
    found = {}

    def local() -> None:
        found["local"] = rouge_fast.deduplicate(texts).duplicate_of

    def on_dask() -> None:
        found["dask"] = distributed.deduplicate(folder)["duplicate_of"].compute()

    times = best_times({"local": local, "dask": on_dask}, rounds=1)
    require_equal(found["dask"].tolist(), found["local"].tolist(), "deduplicate")
    return [f"{len(texts):,}", str(n_parts), *(f"{seconds:.1f}" for seconds in times.values())]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--pairs", type=int, default=400_000)
    parser.add_argument("--texts", type=int, default=200_000)
    arguments = parser.parse_args()
    client = Client(
        n_workers=N_WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with tempfile.TemporaryDirectory() as name, client:
        scratch = Path(name)
        print_table(
            ["Corpus", "One process, s a million", "Dask, s a million", "Core-hours a billion"],
            (scoring_row(arguments.data, c, arguments.pairs, scratch) for c in ("short", "news")),
        )
        texts = grow(read_texts(arguments.data), arguments.texts)
        print_table(
            ["Texts", "Partitions", "One process, s", "Dask, s"],
            (deduplication_row(texts, n_parts, scratch) for n_parts in (4, 16)),
        )


if __name__ == "__main__":
    main()
