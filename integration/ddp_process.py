"""One of the two processes of the Lightning test. Its argument is a file that both share.

They meet through that file, because torch's own server would listen on every address.
"""

import os
import random
import runpy
import sys
from pathlib import Path
from unittest import mock

import torch.distributed
from torchmetrics.text import ROUGEScore as Original

from integration.test_torchmetrics import KEYS, bits, texts
from rouge_fast.compat.torchmetrics import ROUGEScore

RANK = int(os.environ["LOCAL_RANK"])


def check_equal_shares():
    ours, theirs = ROUGEScore(rouge_keys=KEYS), Original(rouge_keys=KEYS)
    rng = random.Random(RANK)
    for size in 1, 13, 9:
        batch = texts(rng, size), texts(rng, size)
        assert bits(ours(*batch)) == bits(theirs(*batch))
        assert bits(ours.compute()) == bits(theirs.compute())


def check_unequal_shares():
    """The original needs equal shares, so it scores the same pairs in one process."""
    predictions, references = (texts(random.Random(seed), 41) for seed in (1, 2))
    expected = Original(rouge_keys=KEYS, sync_on_compute=False)(predictions, references)
    for share in slice(RANK, None, 2), slice(41 * RANK):
        metric = ROUGEScore(rouge_keys=KEYS)
        if predictions[share]:
            metric.update(predictions[share], references[share])
        assert bits(metric.compute()) == bits(expected)


def check_lightning():
    original, update = Original(rouge_keys=KEYS), ROUGEScore.update

    def update_both(self, preds, target):
        update(self, preds, target)
        original.update(preds, target)

    with mock.patch.object(ROUGEScore, "update", update_both):
        example = runpy.run_path("examples/lightning_ddp.py", run_name="__main__")
    assert len(original.rouge1_fmeasure) == 2
    assert example["metrics"] == {name: x.item() for name, x in original.compute().items()}
    assert example["metrics"]["rouge1_fmeasure"] > 0


if __name__ == "__main__":
    torch.distributed.init_process_group(
        "gloo", Path(sys.argv[1]).as_uri(), world_size=2, rank=RANK
    )
    check_equal_shares()
    check_unequal_shares()
    check_lightning()
