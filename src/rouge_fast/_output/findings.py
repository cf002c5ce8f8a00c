"""Says in plain sentences what a comparison found."""

from collections.abc import Iterator

from rouge_fast._output import layouts
from rouge_fast._output.items import ROUNDING, Floats, Page
from rouge_fast._output.layouts import AT_EQUAL_LENGTH, Document, side
from rouge_fast._output.tables import p_text, percent, significance_level
from rouge_fast._utils.errors import counted


def findings(page: Page, metric: str) -> Iterator[str]:
    """Yield a paragraph for each finding."""
    document, scores = page.document, page.scores[metric]
    first, *others = systems = document["systems"]
    label = f"{metric} {document['heading']}"
    bounds = set(filter(layouts.sees_references, document["added"]))
    figures = {s["name"]: percent(s["scores"][metric][document["measure"]]) for s in systems}
    rivals = {name: figure for name, figure in figures.items() if name not in bounds}
    if not others:
        count = counted(len(scores[0]), "item")
        yield f"{first['name']} has a {label} of {figures[first['name']]} on {count}."
    elif len(rivals) > 2:
        highest = max(rivals.values(), key=float)
        best = [name for name in rivals if rivals[name] == highest]
        verb = "has" if len(best) == 1 else "share"
        yield f"{' and '.join(best)} {verb} the highest {label}, {highest}."
    for other, values in zip(others, scores[1:], strict=True):
        verdict = _who_wins(document, other, metric, values - scores[0])
        yield f"{verdict} {_trade_off(first, other, metric)}{_length(document, other, metric)}"
    is_cut = any(AT_EQUAL_LENGTH in other["against_baseline"][metric] for other in others)
    also = ", and at equal length so does its rival" * is_cut
    for system, n in zip(systems, page.n_empty, strict=False):
        if n:
            yield f"{system['name']} has {counted(n, 'empty prediction')}. Each scores 0{also}."


def _who_wins(document: Document, other: Document, metric: str, changes: Floats) -> str:
    test, label = other["against_baseline"][metric], f"{metric} {document['heading']}"
    winner, loser = document["baseline"], other["name"]
    won, lost = (changes < -ROUNDING).sum(), (changes > ROUNDING).sum()
    if not won and not lost:
        return f"{winner} and {loser} have the same {label} on every item."
    if test["difference"] > 0:
        winner, loser, won, lost = loser, winner, lost, won
    gap = f"{percent(abs(test['difference']))} points of {label}"
    p = f"{'Holm’s ' * (len(document['systems']) > 2)}p = {p_text(test['p_holm'])}"
    verdict = f"{winner} beats {loser} by {gap} ({p})."
    if not side(document, other, metric):
        verdict = f"{winner} is {gap} above {loser}, which could be chance ({p})."
    count = counted(len(changes), "item")
    return f"{verdict} It is higher on {won:,} of {count}, and lower on {lost:,}."


def _trade_off(first: Document, other: Document, metric: str) -> str:
    precision, recall = (
        (other["scores"][metric][measure] or 0) - (first["scores"][metric][measure] or 0)
        for measure in ("precision", "recall")
    )
    if round(precision, 4) * round(recall, 4) >= 0:
        return ""
    return (
        f"{(other if recall > 0 else first)['name']} has {percent(abs(recall))} points more recall,"
        f" but {percent(abs(precision))} less precision. "
    )


def _length(document: Document, other: Document, metric: str) -> str:
    first, test = document["systems"][0], other["against_baseline"][metric]
    if not (ratio := layouts.length_ratio(first, other)):
        return "Their lengths are within a quarter of each other."
    if (gap := test.get(AT_EQUAL_LENGTH)) is None:
        return f"{ratio}."
    sentence = f"{ratio}. At equal length, "
    if abs(gap) < ROUNDING:
        sentence += "they score the same"
    else:
        p = test["p_value_at_equal_length"]
        sentence += f"{(other if gap > 0 else first)['name']} leads by {percent(abs(gap))}"
        sentence += ", which could be chance" * (p > significance_level(document["confidence"]))
        sentence += f" (p = {p_text(p)})"
    if not side(document, other, metric):
        return f"{sentence}."
    share = round(100 * (1 - gap / test["difference"]))
    amount = "none" if share <= 0 else "all" if share >= 100 else f"{share}%"
    return f"{sentence}, so length explains {amount} of the difference."
