"""The names under which records hold texts and ids, and the layouts of known programs."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rouge_fast._utils.errors import IN_COMMAND, spell_option

# These name a model's text in one data set and a person's text in the next.
EITHER = "summary|summarie|output|response|answer|completion"
CHAT = "messages|conversation|chat"
PROMPTS = (
    "prompt originprompt instruction input inputs userinput question query source article document "
    "context"
)


@lru_cache(maxsize=1 << 16)
def plain(name: str) -> str:
    """Return a name without case and separators, so that `Ground Truth` equals `ground_truth`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).casefold()


class FieldSpec(NamedTuple):
    """Describes a text that is wanted from each record, and how to find its field."""

    noun: str
    option: str  # the keyword that names the field
    usual: tuple[str, ...]  # patterns of plain names; an earlier one beats a later one
    doubtful: tuple[str, ...] = ()  # These count only for the last text that is still wanted.
    given: tuple[str, ...] = ()  # the user's names, which replace the usual ones
    many: bool = False  # a list, or several fields, are several texts
    sentence_lists: bool = False  # a list is the sentences of one text
    convert: Callable[[object], str | None] | None = None  # gives a chat's text, or else None

    @property
    def is_scored(self) -> bool:
        return self.noun in ("prediction", "reference")

    def knows(self, name: str) -> bool:
        if self.given:
            return any(f"{plain(given)}.".startswith(f"{plain(name)}.") for given in self.given)
        return bool(self.matching([name], *self.usual, *self.doubtful))

    def matching(self, names: Iterable[str], *patterns: str) -> list[str]:
        fits = re.compile(f"(?:{'|'.join(patterns)})s?" + r"\d*" * self.many).fullmatch
        return [name for name in names if fits(plain(name))]

    def family(self, name: str) -> str:
        """Return what `reference`, `Reference 2` and `references` have in common."""
        return plain(name).rstrip("0123456789").removesuffix("s") if self.many else plain(name)


_PREDICTIONS = (
    "prediction|pred|predict|predicted|hypothesis|hypothese|hyp|hypo|candidate",
    "generated|generation|decoded|actualoutput"
    "|(?:generated|predicted|prediction|pred|model|system)(?:text|summary|output|answer|response)",
)
_REFERENCES = (
    "reference|ref|refr",
    "target|tgt|gold|gt|groundtruth|label|highlight"
    "|(?:reference|ref|target|gold|gt|groundtruth|human|expected)"
    "(?:text|summary|summarie|output|answer|response)",
)
_SOURCES = ("source|src|document|article|dialogue", "text|input|sentence|content")
PREDICTION = FieldSpec("prediction", "prediction_field", _PREDICTIONS, (EITHER, CHAT))
REFERENCE = FieldSpec("reference", "reference_field", _REFERENCES, (EITHER, CHAT), many=True)
SOURCE = FieldSpec("source", "source_field", _SOURCES, many=True)
TEXT = FieldSpec("text", "field", ("text", "instruction|prompt|question|content|sentence", CHAT))


class Layout(NamedTuple):
    """Where one program's records hold their texts. Of several paths, the first found is used.

    The path "." is the whole record. A step such as `type=x` keeps those items of a list.
    """

    prediction: str = ""
    reference: str = ""
    id: str | None = None  # "" says that `id` names the answer, and not the item
    prompt: str = ""
    is_foreign: bool = False  # the id was copied from a field that may have any name
    is_batch: bool = False  # the service returns its results in any order
    prints_lists: bool = False  # a list of references is stored as Python prints it
    one_value: str = ""  # a field that must be the same in all the records of a score


_BATCH = Layout("response result modelOutput", is_foreign=True, is_batch=True)
_COMPLETION = Layout(".", id="")
_CORRECT = "references.tags=correct.output.text"
_ARGUMENTS = "arguments.gen_args_0.arg_0 arguments.0.0"
_INPUT = "instance.input.text"
_ROUGE = "testCase.assert.type=rouge-n.value"
_BEDROCK = "modelInput.messages modelInput.prompt modelInput.inputText"
# Each key has the plain names of the fields by which the records are recognized.
LAYOUTS = {
    "docid filteredresps": Layout(  # lm_eval
        "filtered_resps", "target", "doc_id", _ARGUMENTS, prints_lists=True, one_value="filter"
    ),
    "testidx testcase": Layout(  # promptfoo
        "response.output", _ROUGE, "testIdx", "prompt.raw", one_value="promptIdx"
    ),
    # HELM has one file of both sides, and one of each.
    "instance request": Layout("result", f"instance.{_CORRECT}", "instance.id", _INPUT),
    "instanceid predictedtext": Layout(id="instance_id", is_foreign=True),
    "input references": Layout(reference=_CORRECT),
    "id epoch target output": Layout("output", "target", "id"),  # Inspect
    "generatedtext avggtloss": Layout("generated_text.-2", "generated_text.-1"),  # TOFU
    "customid response": _BATCH._replace(id="custom_id"),  # OpenAI
    "customid result": _BATCH._replace(id="custom_id"),  # Anthropic
    "key response": _BATCH._replace(id="key", prompt="request.contents"),  # Gemini
    "request response": _BATCH._replace(prompt="request.contents request.messages"),  # Vertex AI
    "modelinput modeloutput": _BATCH._replace(id="recordId", prompt=_BEDROCK),
    "questionid choices": Layout("choices.0.turns", "choices.0.turns", "question_id"),  # FastChat
    "questionid answerid text": Layout("text", "text", "question_id"),  # LLaVA
    "object choices": _COMPLETION,  # OpenAI
    "object output": _COMPLETION,
    "content stopreason": _COMPLETION,  # Anthropic
    "candidates usagemetadata": _COMPLETION,  # Gemini
    "message done": Layout("."),  # Ollama
    "choices": Layout("."),
    "imageid caption": Layout("caption", "caption", "image_id", is_foreign=True),  # COCO
    "summarytext": Layout("summary_text"),  # the pipelines of transformers
    "translationtext": Layout("translation_text"),
    "answers": Layout(reference="answers.text answers.*.text"),  # SQuAD
}


def layouts_of(names: Iterable[str]) -> list[Layout]:
    present = set(map(plain, names))
    return [layout for marks, layout in LAYOUTS.items() if present.issuperset(marks.split())]


def name_parts(name: str) -> tuple[str, str, str, str]:
    """Return where a usual name may stand: in the whole, the last step, the first, or a suffix."""
    steps = name.split(".")
    return name, steps[-1], steps[0], re.sub(r".*[\s_-](?!(?i:truth))", "", steps[-1][-100:])


def fit(specs: Sequence[FieldSpec], names: Iterable[str], marks: Any = None) -> tuple[int, int]:
    """Return how many of the wanted texts such fields seem to hold, and how many clearly."""
    names = [name for name in names if len(name) < 200]
    parts = {part for name in names for part in name_parts(name)}
    layouts = layouts_of(marks or names)  # Fields that hold no text may still mark a layout.
    n_clear, doubtful = 0, set()
    for spec in specs:
        if spec.given:
            n_clear += any(map(spec.knows, names))
        elif spec.matching(parts, *spec.usual) or any(getattr(e, spec.noun, "") for e in layouts):
            n_clear += 1
        elif spec.doubtful:
            doubtful.update(spec.matching(parts, *spec.doubtful))
    return min(len(specs), n_clear + len(doubtful)), n_clear


def is_id(name: str) -> bool:
    is_usual = re.fullmatch("idx|(?:u|uu|gu|q|doc|img|coco)?id", plain(name))
    return bool(is_usual or re.search(r"[\s_.-][Ii][Dd]$|[a-z]I[Dd]$", name))


def is_item_id(name: str) -> bool:
    """Return whether an id names an item even if it repeats, unlike `category_id`."""
    nouns = "u|uu|gu|q|doc|question|query|prompt|example|instance|item|record|task|image|article"
    return bool(re.fullmatch(f"(?:test)?idx|(?:{nouns}|custom)?id", plain(name.split(".")[-1])))


def is_index(name: str) -> bool:
    """Return whether pandas gives this name to the column of its index."""
    return name in ("", "index", "Unnamed: 0", "__index_level_0__")


def is_text_name(name: str) -> bool:
    return any(spec.knows(name) for spec in (PREDICTION, REFERENCE, TEXT))


def no_usual_field(specs: Sequence[FieldSpec], names: Sequence[str]) -> str:
    problem = f"no field has a usual name for the {' or the '.join(spec.noun for spec in specs)}"
    options = " and ".join(spell_option(spec.option) for spec in specs)
    return f"{problem}; the fields are {listed(names)}; choose with {options}"


def side_options(wording: str) -> str:
    """Fill the two gaps of `wording` with the options for predictions and references."""
    return wording.format(*(("-p", "-r") if IN_COMMAND.get() else ("predictions=", "references=")))


def as_list(texts: str | list[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else texts


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name if len(name) <= 40 else name[:40] + "...") for name in names[:30])
    return (shown or "none") + f" and {len(names) - 30:,} more" * (len(names) > 30)
