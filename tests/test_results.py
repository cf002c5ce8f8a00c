import math
from array import array

import pytest

from rouge_fast import InputError, Scores
from rouge_fast._results import Totals


def only_fmeasure(*values):
    data = array("d", [math.nan] * 2 * len(values) + list(values)).tobytes()
    return Scores(("rougeL",), (len(values),), data, "")


def test_the_mean_of_a_column_of_nan_is_nan():
    assert repr(tuple(only_fmeasure(0.25, 0.75).mean()["rougeL"])) == "(nan, nan, 0.5)"


def test_totals_keep_nan_across_batches_and_merges():
    first, second = Totals(), Totals()
    first.add(only_fmeasure())
    second.add(only_fmeasure(0.25))
    second.add(only_fmeasure(0.5, 0.75))
    first.merge(second)
    assert repr(tuple(first.mean()["rougeL"])) == "(nan, nan, 0.5)"


def test_no_scores_have_no_mean():
    with pytest.raises(InputError, match="no scores"):
        only_fmeasure().mean()
