"""Report ROUGE from a validation in two processes. It needs lightning and transformers."""

import lightning
from torch.utils.data import DataLoader
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from rouge_fast.compat.torchmetrics import ROUGEScore

SUMMARIES = {
    "The council closed the old bridge on Monday after cracks were found.": "The bridge is closed.",
    "Heavy rain flooded the valley, and 200 families left their homes.": "Rain flooded the valley.",
    "The library will open on Sundays from May, after a vote.": "The library opens on Sundays.",
    "A late goal gave the home team its first win of the season.": "The home team won at last.",
}


class Summarizer(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
        self.model = AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
        self.rouge = ROUGEScore(rouge_keys=("rouge1", "rouge2", "rougeL"))

    def validation_step(self, batch):
        prompts = [f"summarize: {article}" for article in batch["article"]]
        inputs = self.tokenizer(prompts, padding=True, return_tensors="pt").to(self.device)
        ids = self.model.generate(**inputs, max_new_tokens=12)
        predictions = self.tokenizer.batch_decode(ids, skip_special_tokens=True)
        self.rouge.update(predictions, batch["summary"])

    def on_validation_epoch_end(self):
        self.log_dict(self.rouge.compute())  # This gathers the scores of all processes.
        self.rouge.reset()


if __name__ == "__main__":
    rows = [{"article": article, "summary": summary} for article, summary in SUMMARIES.items()]
    trainer = lightning.Trainer(accelerator="cpu", devices=2, strategy="ddp", logger=False)
    [metrics] = trainer.validate(Summarizer(), DataLoader(rows))
