"""Scores a stream of Arrow record batches, as Spark passes them."""

from collections.abc import Iterable, Iterator
from typing import Any

from rouge_fast._scoring.scorer import Scorer, stored_scorer
from rouge_fast.distributed._frames import check_columns


class ArrowScorer:
    """A function for Spark's ``mapInArrow``. It adds the columns of `Scores.to_dict` to batches.

    Parameters
    ----------
    predictions, references
        The names of two columns. The second holds texts, or lists of texts.
    **options
        Those of `Scorer`, `metrics` among them.

    Examples
    --------
    >>> import pyarrow as pa
    >>> batch = pa.record_batch({"prediction": ["a b"], "reference": ["a"]})
    >>> [scored] = ArrowScorer(metrics=["rougeL"])([batch])
    >>> scored["rougeL_precision"].to_pylist()
    [0.5]
    """

    def __init__(
        self, *, predictions: str = "prediction", references: str = "reference", **options: Any
    ) -> None:
        self._columns = predictions, references
        self._scorer = Scorer(**options)

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        import pyarrow as pa

        added = self._added_columns()
        for batch in batches:
            if not isinstance(batch, pa.RecordBatch):
                raise TypeError(
                    f"expected Arrow record batches, but one is a {type(batch).__name__};"
                    " pass [batch] or table.to_batches()"
                )
            check_columns(batch.schema.names, self._columns, added)
            predictions, references = map(batch.column, self._columns)
            scores = self._scorer.score_batch(predictions=predictions, references=references)
            fields = [*batch.schema, *(pa.field(name, pa.float64()) for name in added)]
            yield pa.RecordBatch.from_arrays(
                [*batch.columns, *map(pa.array, scores.to_dict().values())],
                schema=pa.schema(fields, batch.schema.metadata),
            )

    def spark_schema(self, schema: Any) -> Any:
        """Return the schema that ``mapInArrow`` needs.

        Parameters
        ----------
        schema
            The schema of the Spark DataFrame that will be scored.

        Returns
        -------
        pyspark.sql.types.StructType
            That schema, with the columns of the scores added.

        Examples
        --------
        >>> score = ArrowScorer(metrics=["rougeL"])
        >>> scored = frame.mapInArrow(score, score.spark_schema(frame.schema))  # doctest: +SKIP
        """
        from pyspark.sql.types import DoubleType, StructField, StructType

        added = self._added_columns()
        check_columns(schema.names, self._columns, added)
        return StructType([*schema.fields, *(StructField(name, DoubleType()) for name in added)])

    def __getstate__(self) -> dict[str, Any]:
        predictions, references = self._columns
        return {**self._scorer.__getstate__(), "predictions": predictions, "references": references}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._columns = state["predictions"], state["references"]
        self._scorer = stored_scorer(state)

    def _added_columns(self) -> list[str]:
        return list(self._scorer.score_batch(predictions=[], references=[]).to_dict())
