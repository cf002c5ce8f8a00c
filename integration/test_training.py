"""The scripts in examples/, with the real libraries and small models, against the originals."""

import contextlib
import json
import math
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from integration.compare import ROOT
from integration.consumers import load_evaluate_metric
from rouge_fast import Scorer
from rouge_fast.compat import evaluate
from rouge_fast.rewards import RougeReward
from tests.compat import programs


def test_a_seq2seq_evaluation():
    example = runpy.run_path(str(ROOT / "examples" / "seq2seq_trainer.py"))
    trainer, decode = example["trainer"], example["decode"]
    ours, theirs = evaluate.load("rouge"), load_evaluate_metric(keep_in_memory=True)
    texts = {}

    def compute_metrics(output):
        texts.update(predictions=decode(output.predictions), references=decode(output.label_ids))
        np.random.rand(7)  # as training does between evaluations
        return ours.compute(**texts)

    trainer.compute_metrics = compute_metrics
    for _ in range(2):
        logged = trainer.evaluate()
        expected = theirs.compute(**texts)
        assert {name: logged[f"eval_{name}"] for name in expected} == expected

    original = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    rows = list(map(original.score, texts["references"], texts["predictions"]))
    for name in original.rouge_types:
        mean = math.fsum(row[name].fmeasure for row in rows) / 3
        assert example["metrics"][f"eval_{name}"] == mean > 0


def test_two_grpo_steps(monkeypatch):
    calls, call = [], RougeReward.__call__

    def record(self, **arguments):
        calls.append((self.__name__, arguments, call(self, **arguments)))
        return calls[-1][-1]

    monkeypatch.setattr(RougeReward, "__call__", record)
    log = runpy.run_path(str(ROOT / "examples" / "grpo_reward.py"))["trainer"].state.log_history
    assert [name for name, *_ in calls] == ["order", "coverage"] * 2
    for i, (name, arguments, rewards) in enumerate(calls):
        metric, measure = ("rougeL", "fmeasure") if name == "order" else ("rouge1", "recall")
        # The original drops letters outside ASCII, so it gets the tokens of the default tokenizer.
        original = RougeScorer([metric], tokenizer=Scorer())
        rows = map(original.score, arguments["summary"], arguments["completions"])
        assert rewards == [getattr(row[metric], measure) for row in rows]
        assert log[i // 2][f"rewards/{name}/mean"] == pytest.approx(np.mean(rewards))
    assert any(step.get("grad_norm", 0) > 0 for step in log)


def test_an_lm_eval_task():
    def run(*prefix):
        command = [*prefix, sys.executable, "examples/lm_eval_task.py"]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1]), done.stderr

    (original, _), (switched, messages) = run(), run(*programs.RUN, "--verify", "--")
    assert switched == original
    assert original["rouge1_max,none"] > 0
    assert "checked 10 calls: 0 differed" in messages


def test_lightning_in_two_processes(tmp_path):
    loopback = "lo0" if sys.platform == "darwin" else "lo"
    # With a port given, Lightning does not look for one. Nothing listens on it.
    settings = {"GLOO_SOCKET_IFNAME": loopback, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500"}
    command = [sys.executable, "-m", "integration.ddp_process", str(tmp_path / "store")]
    with contextlib.ExitStack() as stack:
        processes = []
        for rank in "01":
            variables = os.environ | settings | {"LOCAL_RANK": rank}
            processes.append(
                stack.enter_context(subprocess.Popen(command, cwd=ROOT, env=variables))
            )
            stack.callback(processes[-1].kill)
        assert [process.wait(900) for process in processes] == [0, 0]
