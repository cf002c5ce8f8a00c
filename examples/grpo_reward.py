"""Train for two steps with ROUGE as the reward. It needs trl."""

import tempfile

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from rouge_fast.rewards import RougeReward

dataset = Dataset.from_dict(
    {
        "prompt": ["The council closed the", "Heavy rain flooded the"],
        "summary": ["bridge in the city on Monday, and it is not safe", "valley and the town"],
    }
)
options = {"reference_column": "summary", "clean": ["reasoning"]}
trainer = GRPOTrainer(
    "distilbert/distilgpt2",
    reward_funcs=[
        RougeReward("rougeL", name="order", **options),
        RougeReward("rouge1", name="coverage", measure="recall", **options),
    ],
    train_dataset=dataset,
    args=GRPOConfig(
        tempfile.gettempdir(),
        max_steps=2,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=10,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        bf16=False,
    ),
)
trainer.train()
