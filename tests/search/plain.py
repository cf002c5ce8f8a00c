"""The plain loops that the search must equal, and corpora that are hard to prune."""

from collections import Counter

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from rouge_fast import Scorer
from tests import generate, textbook

NO_MATCH = (-1, (0.0, 0.0, 0.0))


def by_textbook(metric="rougeL", beta=1.0):
    return lambda text, other: textbook.score(metric, text, [other], beta=beta)


def by_scorer(metric="rougeL", **options):
    scorer = Scorer([metric], **options)
    return lambda text, other: scorer.score(prediction=text, reference=other)[metric]


def search(score, text, others, threshold):
    """Every match among (position, text) pairs, best first."""
    scored = [(position, score(text, other)) for position, other in others]
    return sorted((m for m in scored if m[1][2] > threshold), key=lambda m: -m[1][2])


def deduplicate(score, texts, threshold):
    kept, verdicts = [], []
    for position, text in enumerate(texts):
        matches = search(score, text, kept, threshold)
        verdicts.append(matches[0] if matches else NO_MATCH)
        if not matches:
            kept.append((position, text))
    return verdicts


def overlaps(score, texts, against, threshold):
    return [[*search(score, text, enumerate(against), threshold), NO_MATCH][0] for text in texts]


def verdicts(result):
    """A `Deduplication` in the form that the loops above give."""
    assert result.kept.tolist() == np.flatnonzero(result.duplicate_of < 0).tolist()
    scores = zip(*(part.tolist() for part in result.scores), strict=True)
    return list(zip(result.duplicate_of.tolist(), scores, strict=True))


def rouge_l_matrix(texts):
    """F of all pairs of texts that have words, by RapidFuzz."""
    codes = {}
    coded = ["".join(codes.setdefault(w, chr(len(codes))) for w in t.split()) for t in texts]
    hits = cdist(coded, coded, scorer=LCSseq.similarity, dtype=np.int32)
    lengths = np.array([len(text) for text in coded])
    precision, recall = hits / lengths[:, None], hits / lengths
    return 2 * precision * recall / np.where(hits, precision + recall, 1)


def duplicates_in(fmeasures, threshold):
    is_kept = np.zeros(len(fmeasures), bool)
    matches = []
    for row, scores in enumerate(fmeasures):
        best = int((scores * is_kept).argmax())
        is_dropped = is_kept[best] and scores[best] > threshold
        is_kept[row] = not is_dropped
        matches.append(best if is_dropped else -1)
    return matches


def relatives(rng, count, lengths, vocabulary):
    """Texts of which most are a few edits away from an earlier one."""
    texts = []
    for _ in range(count):
        if texts and rng.random() < 0.7:
            words = rng.choice(texts).split()
            for _ in range(round(rng.uniform(0, 0.5) * len(words))):
                place = rng.randrange(len(words) + 1)
                new = generate.words(rng, rng.randrange(2), vocabulary)
                words[place : place + rng.randrange(2)] = new
        else:
            words = generate.words(rng, rng.choice(lengths), vocabulary)
        texts.append(" ".join(words))
    return texts


def leaks(texts, items, n, threshold, tokenize=str.split):
    """Every (text, item, recall), by counting the n-grams of each pair."""
    found = []
    for row, text in enumerate(map(tokenize, texts)):
        for number, item in enumerate(map(tokenize, items)):
            if len(item) >= 4:
                size = min(n, len(item))
                wanted, had = (
                    Counter(tuple(t[i : i + size]) for i in range(len(t) - size + 1))
                    for t in (item, text)
                )
                recall = (wanted & had).total() / wanted.total()
                found += [(row, number, recall)] * (recall > threshold)
    return found
