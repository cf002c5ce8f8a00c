import random

from hypothesis import settings
from hypothesis import strategies as st

quick = settings(max_examples=300, deadline=None, database=None)


def joined(*pieces, max_size=40):
    """Texts made of a few pieces, so that repeats and ties are common."""
    return st.lists(st.sampled_from(pieces), max_size=max_size).map("".join)


def words(generator, count, vocabulary="abcde", separators=" "):
    return "".join(
        generator.choice(vocabulary) + generator.choice(separators) for _ in range(count)
    )


# py-rouge has a rule for each of these: contractions, irregular forms, stems and odd spaces.
ENGLISH = (
    *("a", "b", "c", "a", "b", "The", "cats", "cat", "gonna", "Wanna", "gon", "na", "lemme"),
    *("cannot", "can", "not", "cannoted", "children", "child", "comics", "statement", "ties"),
    *("dying", "stay", "incomprehensibilities", ".", "Mr.", "don't", "naïve", "İ", "K", "_", "\0"),
)
SPACES = (" ",) * 9 + ("\n", "\n", "\n\n", ". ", " \n ", "\r\n", "\t", "\xa0", "\x1c", "")


def random_text(generator):
    """Return a text with few different words, so that ties are common."""
    vocabulary = generator.choice([ENGLISH, ENGLISH[:2], ENGLISH[:5]])
    return words(generator, generator.choice([0, 1, 2, 5, 12, 12, 25]), vocabulary, SPACES)


def random_items(generator):
    """Return some predictions, and a list of references for each."""
    sizes = [generator.choice([1, 1, 2, 3]) for _ in range(generator.choice([0, 1, 1, 2, 3]))]
    references = [[random_text(generator) for _ in range(size)] for size in sizes]
    return [random_text(generator) for _ in sizes], references


def corpus(n_items):
    """Return predictions, and one to three references with at least one word for each."""
    generator = random.Random(n_items)
    references = [[f"a {random_text(generator)}" for _ in range(1 + i % 3)] for i in range(n_items)]
    return [random_text(generator) for _ in references], references
