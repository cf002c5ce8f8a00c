"""Report ROUGE from the evaluation of a Seq2SeqTrainer. It needs transformers[torch]."""

import tempfile

import numpy as np
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
)

from rouge_fast import Scorer

SUMMARIES = {
    "The council closed the old bridge on Monday after cracks were found.": "The bridge is closed.",
    "Heavy rain flooded the valley, and 200 families left their homes.": "Rain flooded the valley.",
    "The library will open on Sundays from May, after a vote.": "The library opens on Sundays.",
}

tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
scorer = Scorer(["rouge1", "rouge2", "rougeL"], stemmer="porter")


def decode(ids):
    # The trainer pads both the labels and the predictions with -100, which is not a token.
    ids = np.where(ids == -100, tokenizer.pad_token_id, ids)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


def compute_metrics(output):
    predictions, references = decode(output.predictions), decode(output.label_ids)
    return scorer.score_batch(predictions=predictions, references=references).summary()


trainer = Seq2SeqTrainer(
    AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small"),
    Seq2SeqTrainingArguments(
        tempfile.gettempdir(),
        predict_with_generate=True,
        generation_max_length=16,
        per_device_eval_batch_size=2,
        report_to="none",
    ),
    data_collator=DataCollatorForSeq2Seq(tokenizer),
    eval_dataset=[tokenizer(f"summarize: {x}", text_target=y) for x, y in SUMMARIES.items()],
    compute_metrics=compute_metrics,
)
metrics = trainer.evaluate()
print(metrics)
