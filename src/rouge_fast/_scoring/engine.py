"""Scores pairs and batches under a scorer's options."""

from collections.abc import Callable, Sized
from functools import partial
from typing import Any

from rouge_fast._core import Column, Plan, Table
from rouge_fast._scoring.metrics import LSUM, REFERENCE_RULES, L, parse_metric
from rouge_fast._scoring.options import Options
from rouge_fast._scoring.results import Score
from rouge_fast._text.inputs import Preparer, as_rows
from rouge_fast._text.rules import TextRules, plain_tokens
from rouge_fast._utils.errors import InputError
from rouge_fast._utils.parallel import count_workers, run_chunks

_BLOCK_ROWS = 256
_BLOCK_ROWS_FOR_THREADS = 4096


class Engine:
    """Holds a scorer's checked options, and the core's plan for them."""

    def __init__(self, options: Options, on_dropped_letters: Callable[..., None]) -> None:
        metrics = tuple(map(parse_metric, options.metrics))
        if options.sentences == "none":  # The union LCS of one sentence on each side is the LCS.
            metrics = tuple(m._replace(family=L) if m.family == LSUM else m for m in metrics)
        self.rules = rules = TextRules(options)
        self.on_dropped_letters = on_dropped_letters
        self.metrics = metrics
        self.multi_reference = options.multi_reference
        self.by_sentence = any(metric.family == LSUM for metric in metrics)
        self.is_native = rules.is_native(self.by_sentence)
        self.skips_empty_references = rules.tokenizer != "ascii"  # rouge-score counts them.
        self.plan = Plan(
            metrics,
            Score,
            tokenizer=rules.built_in or 0,
            porter=rules.stemmer == "porter",
            stop_words=map(str, rules.stop_words) if self.is_native else (),
            punctuation=rules.sentences == "punctuation",
            rule=REFERENCE_RULES.index(options.multi_reference),
            beta=options.beta,
            max_tokens=rules.max_tokens,
            on_dropped_letters=on_dropped_letters,
            ignored_ids=rules.ignored_ids,
            jieba=rules.jieba,
            punkt=rules.punkt,
            cleaner=rules.edits.remove_markup,
            skips_empty_references=self.skips_empty_references,
        )
        # This scores a usual pair with no Python code, and returns None for any other.
        self.score_directly: Callable[[Any, Any], dict[str, Any] | None] | None = None
        if self.is_native and rules.edits.only_cleans:
            self.score_directly = self.plan.score_strings
        elif rules.tokenizer is None and not rules.stem and rules.skipped <= {*rules.ignored_ids}:
            self.score_directly = self.plan.score_lists

    def preparer(self) -> Preparer:
        return Preparer(self.rules, self.by_sentence, self.plan)

    def tokenize(self, text: Any) -> list[Any]:
        preparer = self.preparer()
        preparer.check(text, "text")
        if edit := self.rules.edits.reference:
            text = edit(text)
        if self.is_native:
            return self.plan.tokenize(text)
        tokens = preparer.encoder.refine(preparer.cut(text))
        return plain_tokens(tokens) if self.rules.tokenizer is None else tokens

    def score_pair(self, prediction: Any, reference: Any, *, several: bool) -> dict[str, Any]:
        preparer = self.preparer()
        read, name = (preparer.group, "references") if several else (preparer.text, "reference")
        scores = self.plan.score(preparer.text(prediction, "prediction"), read(reference, name))
        if preparer.encoder.dropped_letters:
            self.on_dropped_letters()
        return scores

    def score_batch(
        self, predictions: Any, references: Any, workers: int
    ) -> tuple[int, bytes, dict[str, Any] | None]:
        """Return the number of rows, and their scores as `Scores` stores them.

        If a text lost most of its letters, the third result has what is known of its place.
        """
        count_workers(workers)
        preparer = self.preparer()
        in_blocks = preparer.gains_from_blocks(predictions, references)
        if in_blocks or (not self.is_native and self.rules.tokenizer is not None):
            # Tokenizing may take long, so refuse unequal counts first.
            predictions = as_rows(predictions, "predictions")
            references = as_rows(references, "references")
            _require_equal_counts(predictions, references)
        if in_blocks:
            count, dropped = len(predictions), None
            data = self._score_blocks(preparer, predictions, references, workers)
        else:
            left = preparer.uncleaned_column(predictions, "predictions")
            right = preparer.uncleaned_column(references, "references", grouped=True)
            _require_equal_counts(left, right)
            count = len(left)
            data, dropped = self._score_columns(left, right, preparer.is_direct, workers)

        if dropped:
            return count, data, {"side": dropped[0], "row": dropped[1]}
        return count, data, {} if preparer.encoder.dropped_letters else None

    def _score_columns(
        self, left: Column, right: Column, cleans: bool, workers: int
    ) -> tuple[bytes, tuple[str, int] | None]:
        """Return the scores, and the side and row of the first text that lost most letters."""
        table = Table(3 * len(self.metrics), len(left))
        size = left.size + right.size
        nanoseconds = size * max(40.0 if self.rules.jieba else 1.0, size / (len(left) or 1) / 2000)
        task = partial(self.plan.score_rows, left, right, table, cleans)
        dropped = next(filter(None, run_chunks(task, len(left), workers, nanoseconds)), None)
        return table.take(), dropped

    def _score_blocks(
        self, preparer: Preparer, predictions: Any, references: Any, workers: int
    ) -> bytes:
        """Encode and score a few rows at a time, while their tokens are in the CPU's cache."""
        size = _BLOCK_ROWS if workers == 1 else _BLOCK_ROWS_FOR_THREADS
        lines = [bytearray() for _ in range(3 * len(self.metrics))]
        for first in range(0, len(predictions), size):
            rows = slice(first, first + size)
            preparer.start_block()
            left = preparer.column(predictions[rows], "predictions", first=first)
            right = preparer.column(references[rows], "references", grouped=True, first=first)
            try:
                data, _ = self._score_columns(left, right, False, workers)
            except InputError as error:
                raise error._at(row=first + (error.row or 0)) from None
            length = len(data) // len(lines)
            for k, line in enumerate(lines):
                line += data[k * length : (k + 1) * length]
        return b"".join(lines)


def _require_equal_counts(predictions: Sized, references: Sized) -> None:
    if len(predictions) != len(references):
        raise InputError(
            f"got {len(predictions)} predictions but {len(references)} references; give one"
            " reference, or one list of references, for each prediction"
        )
