import pickle

import pytest

from rouge_fast import InputError, RougeWarning


@pytest.mark.parametrize("kind", [InputError, RougeWarning])
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "it is bad"),
        ({"side": "references", "row": 0}, "references[0]: it is bad"),
        ({"path": "a.csv", "line": 7, "row": 5, "option": "encoding"}, "a.csv, line 7: it is bad"),
    ],
)
def test_the_fields_make_the_message_and_survive_pickling(kind, fields, message):
    copy = pickle.loads(pickle.dumps(kind("it is bad", **fields)))
    assert (type(copy), str(copy), copy.problem) == (kind, message, "it is bad")
    for name in ("side", "row", "path", "line", "option"):
        assert getattr(copy, name) == fields.get(name)
