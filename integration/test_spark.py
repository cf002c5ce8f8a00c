"""`ArrowScorer` under a real Spark, with two Python workers on loopback."""

import sys

import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

from rouge_fast import Scorer
from rouge_fast.distributed import ArrowScorer

WORDS = ["the", "cats", "cat", "sat", "running", "café", "猫", "on"]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = (
            SparkSession.builder.master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
            .config("spark.sql.execution.arrow.maxRecordsPerBatch", "64")
            .getOrCreate()
        )
        yield session
        session.stop()


def text(number):
    return " ".join(WORDS[int(digit)] for digit in f"{number**3:o}")


def test_scores_equal_the_local_ones(spark):
    rows = [(i, text(i), [text(i + 1), text(2 * i)]) for i in range(500)]
    frame = spark.createDataFrame(rows, "id long, output string, gold array<string>")
    score = ArrowScorer(predictions="output", references="gold", stemmer="porter")
    scored = frame.mapInArrow(score, score.spark_schema(frame.schema)).orderBy("id").collect()

    _, predictions, references = zip(*rows, strict=True)
    expected = Scorer(stemmer="porter").score_batch(predictions=predictions, references=references)
    assert [tuple(row[:3]) for row in scored] == rows
    for name, values in expected.to_dict().items():
        assert [row[name] for row in scored] == values.tolist()


def test_a_null_fails_the_job(spark):
    frame = spark.createDataFrame([("a", None)], "prediction string, reference string")
    score = ArrowScorer()
    with pytest.raises(PythonException, match=r"references\[0\]"):
        frame.mapInArrow(score, score.spark_schema(frame.schema)).collect()
