"""The speed of scoring, beside rouge-score, rouge-score-rs, rouge-rust, rouge-metric and RapidFuzz.

Give JSONL corpora (records with "prediction" and "references"), or a folder with the usual ones.
"""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import best_times, print_table, read_pairs, require_equal

# isort: split
import fast_rouge
import rouge_score_rs
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cpdist
from rouge_metric import PyRouge
from rouge_score.rouge_scorer import RougeScorer
from rouge_score_rs.tokenizers import UnicodeTokenizer

import rouge_fast
from benchmarks.chart import write_chart

USUAL_CORPORA = ("news", "short", "long", "multiref", "zh", "multilingual")
TOKEN_CORPORA = ("news", "long")
PLAIN = ["rouge1", "rouge2", "rougeL"]
SUMMARY = [*PLAIN, "rougeLsum"]
SLOW_PEER_CHARACTERS = 40_000  # Python scorers get a spread of pairs of about this size

FIRST_CALL = """
import sys, time, warnings
from pathlib import Path
from benchmarks.timing import read_pairs
import rouge_fast
warnings.simplefilter("ignore")
predictions, references = read_pairs(Path(sys.argv[1]))
start = time.perf_counter()
{scorer}.score_batch(predictions=predictions, references=references)
print(time.perf_counter() - start)
"""


class Corpus:
    def __init__(self, path: Path, rounds: int) -> None:
        self.path = path
        self.rounds = rounds
        self.name = path.name.partition(".")[0]
        self.predictions, self.references = read_pairs(path)
        self.pairs = list(zip(self.predictions, self.references, strict=True))
        size = sum(map(len, self.predictions + self.references))
        self.sample = self.pairs[:: max(1, size // SLOW_PEER_CHARACTERS)]
        n_ascii = sum(len(text.encode("ascii", "ignore")) for text in self.references)
        self.is_english = n_ascii > 0.95 * sum(map(len, self.references))

    def batch(self, scorer: rouge_fast.Scorer) -> Callable[[], rouge_fast.Scores]:
        return lambda: scorer.score_batch(predictions=self.predictions, references=self.references)

    def microseconds(self, contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
        """The time for a pair. Contenders whose names start with "slow" score the sample."""
        return {
            name: 1e6 * seconds / len(self.sample if name.startswith("slow") else self.pairs)
            for name, seconds in best_times(contenders, rounds=self.rounds, turn=0.06).items()
        }

    def first_call(self, scorer: rouge_fast.Scorer) -> float:
        program = FIRST_CALL.format(scorer=f"rouge_fast.{scorer!r}")
        seconds = subprocess.check_output([sys.executable, "-c", program, self.path])
        return 1e6 * float(seconds) / len(self.pairs)


def as_rows(scores: rouge_fast.Scores) -> list[dict[str, tuple[float, ...]]]:
    columns = [zip(*(part.tolist() for part in scores[name]), strict=True) for name in scores]
    return [dict(zip(scores, row, strict=True)) for row in zip(*columns, strict=True)]


def peer_calls(corpus: Corpus, peer: rouge_score_rs.RougeScorer) -> dict[str, Callable[[], object]]:
    return {
        "rs batch": lambda: peer.score_batch(corpus.references, corpus.predictions),
        "rs loop": lambda: [peer.score(r, p) for p, r in corpus.pairs],
    }


def english_rows(corpus: Corpus, stemmed: bool) -> Iterator[tuple[object, ...]]:
    metrics, stemmer = (SUMMARY, "porter") if stemmed else (PLAIN, None)
    ours = {
        name: rouge_fast.Scorer(metrics, tokenizer=name, stemmer=stemmer)
        for name in ("ascii", "unicode")
    }
    peer, original = rouge_score_rs.RougeScorer(metrics, stemmed), RougeScorer(metrics, stemmed)
    calls = {name: corpus.batch(scorer) for name, scorer in ours.items()} | peer_calls(corpus, peer)
    calls["slow"] = lambda: [original.score(r, p) for p, r in corpus.sample]

    def one_by_one(pairs: list[tuple[str, str]]) -> list[dict[str, rouge_fast.Score]]:
        scorer = ours["ascii"]
        return [scorer.score(prediction=p, reference=r) for p, r in pairs]

    expected = as_rows(calls["ascii"]())
    require_equal(expected, calls["rs batch"](), f"{corpus.name}, rouge-score-rs")
    require_equal(expected, one_by_one(corpus.pairs), f"{corpus.name}, one call a pair")
    require_equal(one_by_one(corpus.sample), calls["slow"](), f"{corpus.name}, rouge-score")
    ascii_only = [i for i, (p, r) in enumerate(corpus.pairs) if (p + r).isascii()]
    default = as_rows(calls["unicode"]())
    require_equal([default[i] for i in ascii_only], [expected[i] for i in ascii_only], "unicode")
    if not stemmed:
        calls["calls"] = lambda: one_by_one(corpus.pairs)
        calls["rust"] = lambda: fast_rouge.score_batch_flat(corpus.references, corpus.predictions)
        found = calls["rust"]().rougeL_recall
        recalls = [row["rougeL"][1] for row in expected]
        require_equal(
            [found[i] for i in ascii_only], [recalls[i] for i in ascii_only], "rouge-rust"
        )

    times = corpus.microseconds(calls)
    rs = min(times["rs batch"], times["rs loop"])
    work = "1, 2, L, Lsum, stemmed" if stemmed else "1, 2, L"
    for name, scorer in ours.items():
        first = corpus.first_call(scorer)
        yield (
            corpus.name,
            f"{work}, {name}",
            times["slow"],
            times.get("rust"),
            rs,
            first,
            times[name],
        )
    if not stemmed:
        work += ", a call for each pair"
        yield corpus.name, work, times["slow"], None, times["rs loop"], None, times["calls"]


def unicode_rows(corpus: Corpus) -> Iterator[tuple[object, ...]]:
    """The tokenizers differ by design, so compare the pairs on which they agree."""
    scorer, tokenizer = rouge_fast.Scorer(PLAIN), UnicodeTokenizer()
    peer = rouge_score_rs.RougeScorer(PLAIN, tokenizer=tokenizer)
    calls = {"ours": corpus.batch(scorer)} | peer_calls(corpus, peer)
    alike = [
        i
        for i, pair in enumerate(corpus.pairs)
        if all(scorer.tokenize(text) == tokenizer.tokenize(text) for text in pair)
    ]
    ours, theirs = as_rows(calls["ours"]()), calls["rs batch"]()
    require_equal([ours[i] for i in alike], [theirs[i] for i in alike], corpus.name)
    times = corpus.microseconds(calls)
    work = f"1, 2, L, unicode ({len(alike) / len(ours):.0%} tokenized alike)"
    rs = min(times["rs batch"], times["rs loop"])
    yield corpus.name, work, None, None, rs, corpus.first_call(scorer), times["ours"]


def pyrouge_rows(corpus: Corpus) -> Iterator[tuple[object, ...]]:
    """PyRouge's W and SU depart from the paper, so compare ROUGE-S4, which shares SU's kernel."""
    texts = [p for p, _ in corpus.sample], [[r] for _, r in corpus.sample]
    shared = {"rouge_n": (), "rouge_l": False, "skip_gap": 4, "mode": "individual"}
    theirs = [row["rouge-s4"]["r"] for row in PyRouge(rouge_s=True, **shared).evaluate(*texts)]
    scorer = rouge_fast.Scorer(["rougeS4"], tokenizer="whitespace")
    ours = scorer.score_batch(predictions=texts[0], references=texts[1])["rougeS4"].recall
    require_equal(ours.tolist(), theirs, f"{corpus.name}, PyRouge")
    for metric, flag in (("rougeW", "rouge_w"), ("rougeSU4", "rouge_su")):
        peer = PyRouge(**shared, **{flag: True})
        scorer = rouge_fast.Scorer([metric], tokenizer="whitespace")
        calls = {"ours": corpus.batch(scorer), "slow": lambda peer=peer: peer.evaluate(*texts)}
        times = corpus.microseconds(calls)
        ratio = f"{times['slow'] / times['ours']:,.0f}x"
        yield corpus.name, metric, show(times["slow"]), show(times["ours"]), ratio


def rapidfuzz_rows(corpus: Corpus) -> Iterator[tuple[str, float, float]]:
    """Time ROUGE-L on ready tokens. RapidFuzz gives only the length of each subsequence."""
    tokenize, scorer = rouge_fast.Scorer().tokenize, rouge_fast.Scorer(["rougeL"], tokenizer=None)
    words = [list(map(tokenize, side)) for side in (corpus.predictions, corpus.references)]
    numbers: dict[str, int] = {}
    ids = [[[numbers.setdefault(w, len(numbers)) for w in row] for row in side] for side in words]
    for kind, (predictions, references) in {"str": words, "int": ids}.items():
        calls = {
            "ours": partial(scorer.score_batch, predictions=predictions, references=references),
            "peer": partial(cpdist, predictions, references, scorer=LCSseq.similarity),
        }
        lengths = zip(calls["peer"]().tolist(), references, strict=True)
        recalls = [length / max(len(reference), 1) for length, reference in lengths]
        require_equal(calls["ours"]()["rougeL"].recall.tolist(), recalls, "RapidFuzz")
        times = corpus.microseconds(calls)
        yield f"{corpus.name}: L, lists of {kind}", times["peer"], times["ours"]


def show(microseconds: float | None) -> str:
    if microseconds is None:
        return ""
    return f"{microseconds:,.{2 if microseconds < 10 else 1 if microseconds < 100 else 0}f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", type=Path, metavar="JSONL")
    parser.add_argument("--data", type=Path, metavar="DIR", help=", ".join(USUAL_CORPORA))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw the speed-ups")
    args = parser.parse_args()
    paths = args.corpora + [args.data / f"{n}.jsonl.gz" for n in USUAL_CORPORA if args.data]
    if not paths:
        parser.error("give JSONL files, or --data")
    warnings.simplefilter("ignore", rouge_fast.RougeWarning)
    corpora = [Corpus(path, args.rounds) for path in paths]

    rows = []
    for corpus in corpora:
        if corpus.is_english:
            rows += [*english_rows(corpus, stemmed=False), *english_rows(corpus, stemmed=True)]
        else:
            rows += unicode_rows(corpus)
    print("Microseconds for a pair, one thread.\n")
    peers = ["rouge-score", "rouge-rust", "rouge-score-rs"]
    print_table(
        ["Data", "Work", *peers, "rouge-fast, first call", "rouge-fast", "Against rouge-score-rs"],
        [(*row[:2], *map(show, row[2:]), f"{row[4] / row[6]:.1f}x") for row in rows],
    )
    print_table(
        ["Data", "Metric", "PyRouge", "rouge-fast", "Ratio"],
        [row for corpus in corpora if corpus.is_english for row in pyrouge_rows(corpus)],
    )
    token_rows = [
        row for c in corpora if c.name in TOKEN_CORPORA or args.corpora for row in rapidfuzz_rows(c)
    ]
    print_table(
        ["Data and work", "RapidFuzz", "rouge-fast", "Ratio"],
        [(work, show(peer), show(ours), f"{peer / ours:.1f}x") for work, peer, ours in token_rows],
    )
    if args.chart:
        bars = [
            (f"{name}: {work.partition(', unicode')[0]}", rs, ours)
            for name, work, _, _, rs, _, ours in rows
            if "unicode" in work
        ]
        write_chart(
            args.chart, {"rouge-score-rs, on texts": bars, "RapidFuzz, on tokens": token_rows}
        )


if __name__ == "__main__":
    main()
