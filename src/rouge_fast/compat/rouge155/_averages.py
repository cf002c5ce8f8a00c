"""Turns counts into the script's scores, bootstrap averages and confidence intervals."""

import math
from array import array
from functools import partial
from itertools import chain

from rouge_fast._core import Table, rouge155_resample, rouge155_scores
from rouge_fast._scoring.metrics import LSUM, W
from rouge_fast._scoring.metrics import Metric as Measure
from rouge_fast._utils.parallel import run_chunks
from rouge_fast.compat import _ports
from rouge_fast.compat._ports import f_scores, ratios
from rouge_fast.compat.rouge155._options import Options
from rouge_fast.compat.rouge155._results import Counts, Estimate, Metric, Scores


def _power(value: float, exponent: float) -> float:
    try:
        return math.pow(value, exponent)
    except OverflowError:
        return math.inf


def combine(
    measure: Measure, counts: _ports.Counts, groups: _ports.Groups, options: Options
) -> Counts | Scores:
    """Combine the models of each evaluation. Unless `-t` asks for counts, return the scores."""
    hits, *sizes = counts
    root = 1 / measure.weight
    if measure.family == W:  # A model's size is weighted twice, so equal texts have a recall < 1.
        counts = _ports.Counts(hits, *([_power(x, measure.weight) for x in c] for c in sizes))
    if options.best_model:
        keys = ratios(hits, sizes[1])
        if measure.family != LSUM:
            keys = [_power(x, root) if measure.family == W else round(x, 5) for x in keys]
        hits, peers, models = _ports.best(counts, keys, groups)
    else:
        hits, peers, models = _ports.pooled(counts, groups)
    if options.counting:
        return Counts(array("d", models), array("d", peers), array("d", hits))
    scores, n = array("d", rouge155_scores(hits, peers, models, root, options.alpha)), len(hits)
    return Scores(scores[:n], scores[n : 2 * n], scores[2 * n :])


def sampling_order(ids: list[str], system: str) -> list[int]:
    """Return the order in which the script draws. It sorts IDs as strings: 1, 10, 11, 2."""
    names = [f"{eval_id}.{system}" for eval_id in ids]
    return sorted(range(len(names)), key=names.__getitem__)


def summarize(blocks: list[Counts | Scores], order: list[int], options: Options) -> list[Metric]:
    """Average the evaluations of several measures, all with the same draws."""
    if options.counting == 2:
        return [Metric(None, None, None, block) for block in blocks]
    width, n_samples = 3 * len(blocks), math.ceil(options.resamples)
    table = array("d", [0]) * (width * len(order))
    for i, column in enumerate(chain(*blocks)):
        table[i::width] = column
    rows = b"".join([table[i * width : (i + 1) * width] for i in order])
    sums = Table(n_samples, width)
    task = partial(rouge155_resample, rows, 1 if options.counting else len(order) or 1, sums)
    run_chunks(task, n_samples, options.workers, n_samples * len(table))
    samples = array("d", sums.take())
    metrics = []
    for i, block in enumerate(blocks):
        columns = [samples[k::width].tolist() for k in range(3 * i, 3 * i + 3)]
        if options.counting:
            precisions, recalls = ratios(columns[2], columns[1]), ratios(columns[2], columns[0])
            columns = [precisions, recalls, f_scores(precisions, recalls, options.alpha)]
        precision, recall, fmeasure = (_estimate(sorted(column), options) for column in columns)
        metrics.append(Metric(precision, recall, fmeasure, block))
    return metrics


def _estimate(samples: list[float], options: Options) -> Estimate:
    average = _ports.running_sum(samples) / len(samples)
    tail = options.resamples * ((100 - options.confidence) / 2) / 100
    position = options.resamples - tail - 1
    # The script interpolates both ends with the upper end's fraction, and reads 0 past the end.
    fraction = position - int(position)
    samples = [*samples, 0.0]
    low, high = (
        samples[i] + (samples[i + 1] - samples[i]) * fraction for i in (int(tail), int(position))
    )
    return Estimate(round(average, 5), round(low, 5), round(high, 5))
