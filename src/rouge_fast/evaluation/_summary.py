"""One system's scores, as a table and as JSON."""

from collections.abc import Mapping
from typing import Any

from rouge_fast._output import tables
from rouge_fast._output.tables import Table, interval, percent
from rouge_fast._scoring.results import Score
from rouge_fast._utils.errors import counted, one_line
from rouge_fast._utils.progress import Progress
from rouge_fast.evaluation._resampling import Resampling
from rouge_fast.evaluation._scoring import Evaluation, SystemScores, as_json, mean_of_groups


def summarize(
    evaluation: Evaluation, resampling: Resampling | None
) -> tuple[Table, dict[str, Any]]:
    """Return the result of `rouge-fast score`. It has intervals if `resampling` is given."""
    [system] = evaluation.systems
    document = {"signature": evaluation.signature, **_figures(system, resampling)}
    notes = [counted(system.count, "pair"), f"signature: {evaluation.signature}"]
    if resampling:
        seed = None if system.own_intervals else resampling.seed
        document["confidence"] = resampling.confidence
        document |= {"resamples": resampling.for_intervals, "seed": seed}
        notes[0] += f"; {counted(resampling.for_intervals, 'bootstrap resample')}"
        notes[0] += f", seed {seed}" * (seed is not None)
    if system.item_numbers and not system.own_intervals:
        document["items"] = system.n_items
        notes.insert(1, tables.samples_note(system.n_items))
    if not evaluation.groups:
        return _by_metric(evaluation, document, notes), document
    groups = {name: group for name, [group] in evaluation.groups.items()}
    document["groups"] = {name: _figures(group, resampling) for name, group in groups.items()}
    document["mean_of_groups"] = mean_of_groups(groups.values())
    notes[0] = f"{evaluation.heading()} for {notes[0]}"
    return _by_group(evaluation, document, notes), document


def plan_lines(plan: Mapping[str, Any]) -> list[str]:
    """Say how the inputs were read and paired, and what was left out."""
    described: dict[str, list[str]] = {}
    for each in plan["inputs"]:
        described.setdefault(_how_read(each), []).append(each["path"])
    inputs = [f"{' and '.join(dict.fromkeys(paths))} as {how}" for how, paths in described.items()]
    pairing = [f"joined on {key}" for key in plan["joined_on"]]
    pairing = pairing or ["paired by position"] * (len(plan["inputs"]) > 1)
    pairing += ["the rows of an item are samples"] * plan["samples"]
    notes = [note for each in plan["inputs"] for note in each.get("notes", ())] + plan["notes"]
    lines = ["read " + "; ".join([*inputs, *pairing]), "; ".join(dict.fromkeys(notes))]
    return [one_line(line) for line in lines if line]


def _how_read(plan: Mapping[str, Any]) -> str:
    kind = plan["format"]
    how = {"folder": "a folder of texts", "groups": "groups of lines"}.get(kind, kind)
    parts = [f"{plan['files']:,} files"] * (plan.get("files", 0) > 1)
    parts += [f"{key} {plan[key]!r}" for key in ("sheet", "records") if plan.get(key, ".") != "."]
    for noun in ("prediction", "reference", "source"):
        parts += [f"{noun} {name!r}" for name in plan.get(noun, ())]
    return f"{how} ({', '.join(parts)})" if parts else str(how)


def _figures(system: SystemScores, resampling: Resampling | None) -> dict[str, Any]:
    corpus = system.corpus()
    figures: dict[str, Any] = {"count": system.count, "scores": as_json(corpus)}
    if resampling:
        spans: Mapping[Any, Any]
        if own := system.own_intervals:
            spans = {key: {"low": low, "high": high} for key, (low, high) in own.items()}
        else:
            with Progress("Resampling"):
                bounds = resampling.intervals(list(map(system.by_item, system.items)))
            spans = dict(zip(system.items, bounds, strict=True))
        figures["intervals"] = {m: {f: spans.get((m, f)) for f in Score._fields} for m in corpus}
    return figures


def _interval(figures: Mapping[str, Any], metric: str, measure: str) -> list[str]:
    return [interval(figures["intervals"][metric][measure])] if "intervals" in figures else []


def _interval_heading(document: Mapping[str, Any]) -> list[str]:
    return [tables.interval_heading(document["confidence"])] if "confidence" in document else []


def _by_metric(evaluation: Evaluation, document: Mapping[str, Any], notes: list[str]) -> Table:
    shown = Score._fields if evaluation.measure == "fmeasure" else [evaluation.measure]
    # With a beta of 0 or infinity F repeats another column, which then moves to its place.
    columns = {evaluation.heading(measure): measure for measure in reversed(shown)}
    rows = []
    for metric, scores in document["scores"].items():
        figures = (percent(scores[measure]) for measure in reversed(columns.values()))
        rows.append([metric, *figures, *_interval(document, metric, evaluation.measure)])
    return Table(["metric", *reversed(columns), *_interval_heading(document)], rows, notes)


def _by_group(evaluation: Evaluation, document: Mapping[str, Any], notes: list[str]) -> Table:
    measure, metrics = evaluation.measure, evaluation.method.metrics
    means = tables.MEAN_OF_GROUPS, {"scores": document["mean_of_groups"]}
    blocks = [*document["groups"].items(), means, (tables.ALL_ITEMS, document)]
    header, rows = ["group", "items"], []
    for metric in metrics:
        header += [metric, *_interval_heading(document)]
    for name, figures in blocks:
        row = [name, f"{figures['count']:,}" if "count" in figures else ""]
        for metric in metrics:
            row.append(percent(figures["scores"][metric][measure]))
            row += _interval(figures, metric, measure) or [""] * ("confidence" in document)
        rows.append(row)
    return Table(header, rows, notes, rules=[len(rows) - 2])
