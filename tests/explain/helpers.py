from rouge_fast import Scorer


def explain(prediction, reference, metrics=("rouge1",), **options):
    return Scorer(metrics, **options).explain(prediction=prediction, reference=reference)


def explain_several(prediction, references, metrics=("rouge1",), **options):
    return Scorer(metrics, **options).explain(prediction=prediction, references=references)


def matched(explanation, metric):
    """The pieces of the prediction and of the reference that the spans select."""
    overlap = explanation[metric]
    reference = explanation.references[overlap.reference_index]
    return (
        [explanation.prediction[start:stop] for start, stop in overlap.prediction_spans],
        [reference[start:stop] for start, stop in overlap.reference_spans],
    )
