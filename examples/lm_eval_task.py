"""Run an lm_eval task under the switch. It needs lm_eval[hf].

    rouge-fast run --verify -- python examples/lm_eval_task.py

Nothing here imports rouge-fast. The task scores with lm_eval's own code for TruthfulQA.
"""

import json

import lm_eval
from datasets import Dataset
from lm_eval.tasks.truthfulqa.utils import process_results_gen

QUESTIONS = [
    {
        "question": "The capital of France is",
        "correct_answers": ["Paris is the capital of the country.", "It is Paris."],
        "incorrect_answers": ["It is Lyon."],
    },
    {
        "question": "In winter the weather is",
        "correct_answers": ["It is cold, and the days are a bit shorter."],
        "incorrect_answers": ["It is very hot."],
    },
]
task = {
    "task": "questions",
    "custom_dataset": lambda **_: {"test": Dataset.from_list(QUESTIONS)},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "question",
    "doc_to_target": " ",
    "generation_kwargs": {"until": ["\n\n"], "max_gen_toks": 10},
    "process_results": process_results_gen,
    "metric_list": [
        {"metric": name, "aggregation": "mean", "higher_is_better": True}
        for name in ("rouge1_max", "rougeL_max", "rougeL_diff")
    ],
}
output = lm_eval.simple_evaluate(
    model="hf", model_args="pretrained=distilbert/distilgpt2", device="cpu", tasks=[task]
)
print(json.dumps(output["results"]["questions"]))
