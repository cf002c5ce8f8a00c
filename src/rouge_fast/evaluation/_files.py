"""Feeds an evaluation from files."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from contextvars import copy_context
from functools import partial

from rouge_fast._scoring.results import Scores
from rouge_fast._utils.parallel import count_workers
from rouge_fast._utils.progress import Progress
from rouge_fast.evaluation._scoring import Evaluation, Items, as_labels
from rouge_fast.io._files import is_pipe
from rouge_fast.io._pairs import PairReader
from rouge_fast.io._table import Table, concatenate

# It is called with the same items and their scores for each system. Each table has one system.
OnScores = Callable[[Sequence[Table], Sequence[Scores]], None]


def score_files(evaluation: Evaluation, reader: PairReader, on_scores: OnScores | None) -> None:
    """Add all the items to the evaluation, and warn about what may lower their scores."""
    evaluation.signature += reader.signature
    with Progress("Scoring") as stage, ExitStack() as stack:
        tables = reader if evaluation.method.average == "mean" else [concatenate(reader)]
        # A thread that waits for a pipe could not be stopped.
        is_early = count_workers(evaluation.workers) > 1 and not any(map(is_pipe, reader.paths))
        for table in stack.enter_context(closing(_read_ahead(tables))) if is_early else tables:
            scores = evaluation.add(items_of(table, reader.options.group_by))
            if on_scores:
                systems = list(map(table.of_system, range(len(table.predictions))))
                on_scores(systems, scores[: len(systems)])
            stage.update(evaluation.count, reader.fraction_read())
    evaluation.finish(reader.items_of_samples)


def items_of(table: Table, group_by: str | None = None) -> Items:
    groups = None
    if group_by is not None:
        groups = as_labels(table.columns[group_by], "group_by", table.parts[0].where)
    others = table.sources or (), table.ids, table.prompts, table.place
    return Items(table.predictions, table.references, table.locate, groups, *others)


def _read_ahead(tables: Iterable[Table]) -> Generator[Table, None, None]:
    """Read the next table while the last is scored."""
    from concurrent.futures import ThreadPoolExecutor

    read = partial(copy_context().run, next, iter(tables), None)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(read)
        while table := coming.result():
            coming = thread.submit(read)
            yield table
