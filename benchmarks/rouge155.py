"""The `rouge155` command against the Perl script: whole processes, one thread, the same files.

The script takes minutes on all of news, so it runs once; --pairs times a slice.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import best_times, data_parser, print_table, read_records, require_equal
from tests.rouge155.perl import Script, write_list

FLAG_SETS = ["-n 2 -m", "-n 4 -m -w 1.2 -2 4 -u"]


def compare(script: Script, folder: Path, corpus: str) -> Iterator[list[str]]:
    command = shutil.which("rouge155", path=Path(sys.executable).parent) or "rouge155"
    for flags in FLAG_SETS:
        arguments = [*flags.split(), "-z", "SPL", "config"]

        def ours(arguments: list[str] = arguments) -> bytes:
            return subprocess.check_output([command, *arguments], cwd=folder)

        start = time.perf_counter()
        expected = script.run(arguments, folder).stdout
        theirs = time.perf_counter() - start
        require_equal(ours(), expected, flags)
        best = best_times({"ours": ours})["ours"]
        yield [corpus, f"`{flags}`", f"{theirs:.1f} s", f"{best:.3f} s", f"{theirs / best:.0f}x"]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--corpus", default="news")
    parser.add_argument("--pairs", type=int, help="use only the first so many")
    arguments = parser.parse_args()
    records = read_records(arguments.data / f"{arguments.corpus}.jsonl.gz")[: arguments.pairs]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_list(folder, [r["prediction"] for r in records], [r["references"] for r in records])
        rows = compare(Script(folder), folder, f"{arguments.corpus}, {len(records):,} pairs")
        print_table(["Data", "Options", "ROUGE-1.5.5.pl", "rouge155", "Ratio"], rows)


if __name__ == "__main__":
    main()
