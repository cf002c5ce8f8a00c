"""Score one Chinese corpus with each tokenizer: how much the number changes, and the time."""

import warnings
from functools import partial

from benchmarks.timing import best_times, data_parser, print_table, read_pairs
from rouge_fast import RougeWarning, Scorer

TOKENIZERS = ["unicode", "rjieba", "icu", "jieba", "ascii"]


def main() -> None:
    predictions, references = read_pairs(data_parser(__doc__).parse_args().data / "zh.jsonl.gz")
    warnings.simplefilter("ignore", RougeWarning)
    scorers = {name: Scorer(["rouge1", "rouge2", "rougeL"], tokenizer=name) for name in TOKENIZERS}
    runs = {
        name: partial(scorer.score_batch, predictions=predictions, references=references)
        for name, scorer in scorers.items()
    }
    print_table(
        ["`tokenizer`", "`rouge1`", "`rouge2`", "`rougeL`", "µs a pair"],
        (
            [
                f'`"{name}"`',
                *(f"{100 * score.fmeasure:.2f}" for score in runs[name]().mean().values()),
                f"{1e6 * seconds / len(predictions):.1f}",
            ]
            for name, seconds in best_times(runs, rounds=3).items()
        ),
    )


if __name__ == "__main__":
    main()
