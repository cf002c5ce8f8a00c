"""`dialects.match` recovers published figures, planted settings and random averages."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from rouge_score.scoring import BootstrapAggregator

from rouge_fast import dialects
from rouge_fast.compat.rouge_score.rouge_scorer import RougeScorer
from rouge_fast.dialects._figures import Figures
from rouge_fast.dialects._match import TOLERANCE, Search

pytestmark = pytest.mark.filterwarnings("ignore::rouge_fast.RougeWarning")

USUAL = ("rouge1", "rouge2", "rougeL")
N_SEEDS = 5  # There are this many trials for each of four true settings.


def texts_of(corpora, name, rows=None):
    return {
        "predictions": corpora.texts(name)[:rows],
        "references": corpora.references(name)[:rows],
    }


@pytest.mark.parametrize(
    ("name", "figures", "dialect"),
    [
        ("news", ("46.67", "22.15", "43.54"), "rouge155"),
        ("short", ("49.07", "25.59", "40.40"), "rouge155"),
        ("multiref", ("45.9458", "21.3612", "38.7189"), "rouge-score"),
    ],
)
def test_a_paper(corpora, name, figures, dialect):
    published = dict(zip(USUAL, figures, strict=True))
    [best, *_] = dialects.match(**texts_of(corpora, name), published=published)
    assert (best["dialect"], best["unmatched"]) == (dialect, [])


def test_the_table_of_infinitebench(corpora):
    figures = {"gpt4": "14.73", "claude2": "14.50", "kimi": "17.96"}
    records = corpora.records("infinitebench-en-sum")
    [best, *_] = dialects.match(
        predictions={s: [r["prediction"] for r in records if r["system"] == s] for s in figures},
        references=[r["references"] for r in records if r["system"] == "gpt4"],
        published={system: {"rougeL": figure} for system, figure in figures.items()},
    )
    assert best["flags"] == ["--dialect", "rouge-score", "--metrics", "rougeLsum"]
    assert best["distance"] == 0


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["news", "short", "multiref"])
def test_a_planted_setting(corpora, name, seed):
    rng, texts = random.Random(f"{name}{seed}"), texts_of(corpora, name, 1500)
    space = list(Search(**texts, published=dict.fromkeys(USUAL, 50), fixed={}, workers=1).space)
    dialect = rng.choice(sorted({setting.dialect for setting, _, _ in space}))
    setting, names, measure = rng.choice([each for each in space if each[0].dialect == dialect])
    scores = dialects.get(dialect, names.values(), **dict(setting.options)).score_corpus(**texts)
    figures = (f"{100 * getattr(score, measure):.2f}" for score in scores.values())
    matches = dialects.match(**texts, published=dict(zip(USUAL, figures, strict=True)))
    # A simpler setting may come first, if the figures are within the noise of its average.
    assert min(each["distance"] for each in matches) <= TOLERANCE


def four_systems(texts):
    """Return the real system, two that lose words, and one that adds another item's sentence."""
    rng = random.Random(0)

    def shorter(text, share):
        return " ".join(word for word in text.split(" ") if rng.random() > share or "\n" in word)

    others = [text.split("\n")[0] for text in texts[1:] + texts[:1]]
    return {
        "real": texts,
        "short": [shorter(text, 0.1) for text in texts],
        "shorter": [shorter(text, 0.3) for text in texts],
        "long": list(map("{}\n{}".format, texts, others)),
    }


def random_averages(systems, references, stems, last_metric):
    """Yield tables of the medians of rouge-score's own bootstrap."""
    scorer = RougeScorer([*USUAL[:2], last_metric], stems)
    aggregators = {name: BootstrapAggregator() for name in systems}
    for name, texts in systems.items():
        for targets, text in zip(references, texts, strict=True):
            aggregators[name].add_scores(scorer.score_multi(targets, text))
    for _ in range(N_SEEDS):
        yield {
            name: {
                metric: f"{100 * score.mid.fmeasure:.2f}"
                for metric, score in zip(USUAL, aggregator.aggregate().values(), strict=True)
            }
            for name, aggregator in aggregators.items()
        }


@pytest.mark.parametrize(
    ("name", "rows"),
    [("news", 200), ("short", 200), ("multiref", 200), ("news", 1500), ("short", 1500)],
)
def test_the_scorer_and_stemming_of_a_random_average_come_first(corpora, name, rows):
    predictions, references = texts_of(corpora, name, rows).values()
    systems, hits = four_systems(predictions), Counter()
    # One search serves every seed, so that each setting is scored once.
    blank = {system: dict.fromkeys(USUAL, 50) for system in systems}
    search = Search(systems, references, blank, fixed={}, workers=1)
    np.random.seed(0)
    for stems, last_metric in product([False, True], ["rougeL", "rougeLsum"]):
        for table in random_averages(systems, references, stems, last_metric):
            for kind, published in ("rows", {"real": table["real"]}), ("tables", table):
                search.figures = Figures(published)
                best = search.run()["matches"][0]
                found = best["dialect"], "stemmer" in best["options"], best["unmatched"]
                hits[kind] += found == ("rouge-score", stems, [])
    print(f"{name}, {rows} items, right of {4 * N_SEEDS}: {dict(hits)}")
    assert hits["rows"] >= 8 / 10 * 4 * N_SEEDS
    assert hits["tables"] >= 19 / 20 * 4 * N_SEEDS
