"""Settings for all integration tests and their children: one thread, no telemetry, local data."""

import os
from pathlib import Path

os.environ.update(
    OMP_NUM_THREADS="1",
    TOKENIZERS_PARALLELISM="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    HF_UPDATE_DOWNLOAD_COUNTS="0",
    HF_EVALUATE_OFFLINE="1",
    DO_NOT_TRACK="1",
    WANDB_MODE="disabled",
    NLTK_DATA=str(Path(__file__).resolve().parents[1] / ".oracles" / "nltk_data"),
)
