from hypothesis import settings
from hypothesis import strategies as st

quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def joined(*pieces, max_size=40):
    """Texts made of a few pieces, so that repeats and ties are common."""
    return st.lists(st.sampled_from(pieces), max_size=max_size).map("".join)


def words(generator, count, vocabulary="abcde", separators=" "):
    return "".join(
        generator.choice(vocabulary) + generator.choice(separators) for _ in range(count)
    )
