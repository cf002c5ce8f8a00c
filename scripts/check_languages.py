"""Check the tokenizers, stemmers and sentence splitters on every language of a real corpus.

Each text must score 1 against itself, score the same in NFC and NFD, and keep every mark with
its letter. The regex package says independently what the letters and marks are.
"""

import argparse
import gzip
import json
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import regex

from rouge_fast import Scorer

METRICS = ["rouge1", "rouge2", "rougeL", "rougeLsum", "rougeW", "rougeSU4"]
TOKENIZERS = ["unicode", "char", "icu", "jieba", "rjieba"]
STEMMERS = {"ar": "arabic", "de": "german", "hi": "hindi", "ru": "russian"}
LETTER = regex.compile(r"[\p{L}\p{N}]\p{M}*")
IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def read_texts(data: Path) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for name in ("multilingual", "zh"):
        if name == "multilingual" or (data / "zh.jsonl.gz").exists():
            with gzip.open(data / f"{name}.jsonl.gz") as lines:
                for record in map(json.loads, lines):
                    texts[record.get("lang", name)] += [record["prediction"], *record["references"]]
    return texts


def letters_of(text: str) -> list[str]:
    """Each letter or number with its marks, in the documented normal form."""
    text = unicodedata.normalize("NFKC", IGNORABLE.sub("", text.replace("\u200b", " ")))
    return LETTER.findall(unicodedata.normalize("NFKC", text.casefold()))


def scores_1(scorer: Scorer, text: str) -> bool:
    n_tokens = len(scorer.tokenize(text))
    return all(
        score == ((1, 1, 1) if n_tokens > (metric == "rouge2") else (0, 0, 0))
        for metric, score in scorer.score(prediction=text, reference=text).items()
    )


def forms_agree(scorer: Scorer, text: str) -> bool:
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    # The words in reverse, so that it matters where the sentences end.
    other = " ".join(reversed(text.split()))
    return scorer.tokenize(composed) == scorer.tokenize(decomposed) and scorer.score(
        prediction=composed, reference=other
    ) == scorer.score(prediction=decomposed, reference=other)


def keeps_marks(scorer: Scorer, text: str) -> bool:
    letters = [letter for token in scorer.tokenize(text) for letter in LETTER.findall(token)]
    return letters == letters_of(text)


def check(language: str, texts: list[str], **options: str) -> bool:
    scorer = Scorer(METRICS, **options)
    checks = [scores_1, forms_agree, *[keeps_marks] * ("stemmer" not in options)]
    failures = {
        each.__name__: [text for text in texts if not each(scorer, text)] for each in checks
    }
    found = [
        f"{name} fails on {len(bad)}, as on {min(bad, key=len)!a}"
        for name, bad in failures.items()
        if bad
    ]
    setting = " ".join(options.values())
    print(f"{language}, {len(texts):,} texts, {setting}: {'; '.join(found) or 'ok'}", flush=True)
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("languages", nargs="*", help="codes such as de (default: all)")
    arguments = parser.parse_args()
    corpus = read_texts(arguments.data)
    passed = True
    for language in arguments.languages or corpus:
        if language not in corpus:
            parser.error(f"no language {language!r}; choose from {', '.join(corpus)}")
        settings = [{"tokenizer": name, "sentences": "punctuation"} for name in TOKENIZERS]
        settings += [{"tokenizer": "unicode", "sentences": "sentencex"}]
        settings += [{"stemmer": STEMMERS[language]}] if language in STEMMERS else []
        for options in settings:
            passed &= check(language, corpus[language], **options)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
