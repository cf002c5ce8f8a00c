"""A drop-in for `pycocoevalcap.rouge.rouge` 1.2, the ROUGE-L of COCO captioning.

Where the original uses `assert`, AssertionError is raised, because callers catch it.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rouge_fast.compat._pltrdy_metrics import lcs_length

__all__ = ["Rouge", "my_lcs"]


def my_lcs(string: Sequence[Hashable], sub: Sequence[Hashable]) -> int:
    """The length of the longest common subsequence of two lists of tokens."""
    return lcs_length(string, sub)


class Rouge:
    """ROUGE-L on words between single spaces, with the best precision and the best recall.

    Examples
    --------
    >>> Rouge().calc_score(["a dog runs"], ["a dog", "a brown dog runs"])
    1.0
    """

    def __init__(self) -> None:
        self.beta = 1.2

    def calc_score(self, candidate: Sequence[str], refs: Sequence[str]) -> float:
        """Score a list of one caption against its references."""
        if len(candidate) != 1 or len(refs) == 0:
            raise AssertionError(
                f"expected one candidate and some references, got {len(candidate)} and {len(refs)}"
            )
        words = candidate[0].split(" ")
        precision = recall = 0.0
        for text in refs:
            reference = text.split(" ")
            length = lcs_length(reference, words)
            precision = max(precision, length / len(words))
            recall = max(recall, length / len(reference))
        if precision == 0:
            return 0.0
        return float((1 + self.beta**2) * precision * recall / (recall + self.beta**2 * precision))

    def compute_score(
        self, gts: Mapping[Any, list[str]], res: Mapping[Any, list[str]]
    ) -> tuple[np.float64, NDArray[np.float64]]:
        """The mean score, and each image's in the order of `gts`, which holds the references."""
        if gts.keys() != res.keys():
            raise AssertionError("gts and res must have the same keys")
        scores = []
        for image, references in gts.items():
            scores.append(self.calc_score(res[image], references))
            if type(res[image]) is not list or type(references) is not list:
                raise AssertionError(f"gts[{image!r}] and res[{image!r}] must be lists")
        each = np.array(scores)
        return np.mean(each), each

    def method(self) -> str:
        return "Rouge"
