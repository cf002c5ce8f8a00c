"""Turns a value into its text: a chat, a message, a list of parts, or any service's completion."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import groupby
from typing import Any, NamedTuple

from rouge_fast._text.arrays import is_table
from rouge_fast._text.inputs import describe
from rouge_fast._utils.errors import InputError, spell_option, warn

# The fields in which a record holds its chat.
CHAT_FIELDS = ("messages", "conversations", "conversation", "chat")

_ROLE_KEYS = ("role", "from")
_CONTENT_KEYS = ("content", "value", "parts", "text", "prompt")
# The types of the parts and items that are no answer: thoughts, and the calls of tools.
_OTHER_TYPES = r"(redacted_)?thinking|reasoning.*|summary_text|.*tool_.*|.*_call(_output)?|mcp_.*"
# A completion lists its alternatives under one of these names.
_CHOICE_KEYS = ("choices", "candidates", "completions", "generations", "outputs", "results")
# One of these shows that an object comes from a service,
_SERVICE_KEYS = (
    *("finish_reason", "finishReason", "stop_reason", "stopReason", "completionReason", "done"),
    *("usage", "usageMetadata", "promptFeedback", "status_code", "object", "logprob", "logprobs"),
    *("prompt_feedback", "usage_metadata"),
)
# and then the first of these leads on to its answer.
_INNER_KEYS = (
    *("body", "message", "output", "content", "text", "outputText", "generation", "completion"),
    *("response", "turns", "data"),
)
_BLOCKED_KEYS = ("promptFeedback", "prompt_feedback", "prompt_filter_results")
_FAILURES = ("errored", "expired", "canceled", "cancelled", "failed", "error")
_COLUMN_METHODS = ("tolist", "to_list", "to_pylist", "__arrow_c_array__", "__arrow_c_stream__")
_ROLE_ALIASES = {
    **dict.fromkeys(["human", "prompter"], "user"),
    **dict.fromkeys(["gpt", "chatgpt", "bing", "bard", "bot", "model", "ai"], "assistant"),
    **dict.fromkeys(["function", "observation", "ipython"], "tool"),
    "developer": "system",
}
Roles = str | Iterable[str] | None


class FailedRequest(InputError):
    """The service gave no response. A response without text is an empty answer instead."""


class SeveralChoices(InputError):
    """A completion has several answers, and the user must choose."""


class Turn(NamedTuple):
    role: str  # "system", "user", "assistant", "tool", or any other role in lower case
    text: str


def answer_of(value: Any) -> str | None:
    """Return the text of an answer in any form, or None if the value is no answer."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return None
    if is_completion(value):
        return _completed(value)
    if is_chat(value):
        return _last_answer(read_chat(value, "it"), "it")
    items = list(value.values()) if isinstance(value, Mapping) else _as_list(value)
    if isinstance(value, Mapping) and _is_part(value):
        return _text(value, "it")
    if items and not isinstance(value, Mapping) and all(map(_is_part, items)):
        return _text(items, "it")
    return answer_of(items[0]) if len(items) == 1 and items[0] is not value else None


def is_one_answer(items: list[Any]) -> bool:
    """Return whether a list is one chat or the parts of one message, and not several texts."""
    return is_chat(items) or all(_is_part(item) and len(item) > 1 for item in items)


def is_completion(value: Any) -> bool:
    """Return whether a value is a service's response, or one choice in it."""
    if not isinstance(value, Mapping) or _first(value, _ROLE_KEYS) is not None:
        return False
    if isinstance(choices := _first(value, _CHOICE_KEYS), list):
        if any(map(is_completion, choices[:1])):
            return True
        # Lists under the other names are too common to show a completion alone.
        is_clear = _first(value, _CHOICE_KEYS[:3]) is choices
        if is_clear and all(isinstance(choice, Mapping) for choice in choices):
            return True
    is_result = value.get("type") in ("succeeded", *_FAILURES) or bool(value.get("error"))
    return is_result or any(value.get(key) is not None for key in _SERVICE_KEYS)


def _completed(value: Mapping[str, Any]) -> str | None:
    choices = _first(value, _CHOICE_KEYS)
    status = value.get("status_code")
    failure = value.get("error") or (isinstance(status, int) and status >= 400 and status)
    failure = failure or next(
        (value[k] for k in ("type", "status", "finish_reason") if value.get(k) in _FAILURES), ""
    )
    is_blocked = _first(value, _BLOCKED_KEYS) is not None
    if failure or (choices == [] and not is_blocked):
        raise FailedRequest(f"this request failed ({str(failure or 'it has no choices')[:100]})")
    if isinstance(choices, list) and len(choices) > 1:
        raise SeveralChoices(f"has {len(choices)} choices")
    if isinstance(choices, list) and choices:
        return _completed(choices[0]) if isinstance(choices[0], Mapping) else answer_of(choices[0])
    inner = _first(value, _INNER_KEYS)
    if inner is None:  # It was blocked or cut off, if it says so.
        return "" if is_blocked or _first(value, _SERVICE_KEYS[:5]) is not None else None
    if isinstance(inner, list) and all(map(_is_other, inner)):
        return ""
    if (text := "" if inner == {} else answer_of(inner)) is None and isinstance(inner, Mapping):
        return _completed(inner)
    return text


def is_chat(value: Any) -> bool:
    """Return whether a value is a message, a list of messages, or a record that holds a chat."""
    messages = _messages(value)
    return bool(messages) and all(map(_is_message, messages))


def read_chat(value: Any, place: str = "the chat") -> list[Turn]:
    """Return the turns of a chat. A message without a role is the assistant's."""
    messages = _messages(value)
    if not all(map(_is_message, messages)):
        if all(isinstance(message, Mapping) for message in messages):
            raise TypeError(f'{place} has a dict without "role" or "content"; pass its text')
        raise TypeError(f"{place} is {describe(value)}, not a str or a list of messages")
    return [Turn(_usual_role(_role(each)), _text(_content(each), place)) for each in messages]


def last_answer(value: Any, place: str = "the chat") -> str:
    """Return what `answer_of` does, and "" for an empty chat. Raise for any other value."""
    if not is_chat(value):
        try:
            if (text := answer_of(value) if not isinstance(value, bytes) else None) is not None:
                return text
        except InputError as error:
            raise InputError(f"{place}: {error.problem}") from None
    return _last_answer(read_chat(value, place), place)


def _last_answer(turns: list[Turn], place: str) -> str:
    answers = [turn.text for turn in turns if turn.role == "assistant"]
    if turns and not answers:
        raise InputError(f'{place} has no message whose role is "assistant"; pass its text')
    return answers[-1] if answers else ""


class ChatTexts:
    """Turns each chat into one text: the turns of some roles, with a newline between them.

    `role` is a role, a list of roles, "all", or None for `default`.
    """

    def __init__(self, role: Roles, default: str) -> None:
        given = default if role is None else role
        names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
        if not names or not all(isinstance(name, str) and name for name in names):
            raise TypeError(f'role must be a role such as "user", or a list of them, not {role!r}')
        self.roles = sorted(set(map(_usual_role, names)))
        self.is_given = role is not None
        self.seen_roles: set[str] = set()

    def __call__(self, value: Any, place: str = "the chat") -> str | None:
        """Return the text of a chat, or None for any other value."""
        if not all(map(_is_message, messages := _messages(value))):
            return None
        turns = read_chat(messages, place)
        if len(messages) == 1 and messages[0] is value:  # one message has no turns to choose from
            return turns[0].text
        self.seen_roles.update(turn.role for turn in turns)
        takes_all = "all" in self.roles
        return "\n".join(turn.text for turn in turns if takes_all or turn.role in self.roles)

    def signature(self) -> str:
        """Return the part for a signature, which is empty unless a chat was read."""
        return f"|role:{','.join(self.roles)}" if self.seen_roles else ""

    def check_roles(self, *, is_whole: bool = True) -> None:
        """Call this after the last text, or the last of a part. It checks that the roles occur."""
        missing = set(self.roles) - self.seen_roles - {"all"}
        roles = ", ".join(map(repr, sorted(self.seen_roles)[:10]))
        problem = f"no chat has a turn by {min(missing, default='')!r}; the roles are {roles}"
        if self.seen_roles and len(missing) == len(self.roles):
            raise InputError(f"{problem}; choose with {spell_option('role')}", option="role")
        if is_whole and self.is_given and missing:
            no_chats = f"{spell_option('role')} has no effect, as the texts are not chats"
            warn(problem if self.seen_roles else no_chats, option="role")


def is_stream(batch: Any) -> bool:
    """Return whether a batch is a lazy iterable, such as a generator, and not a list or column."""
    return isinstance(batch, Iterable) and not (
        isinstance(batch, (Sequence, Mapping, Set))
        or is_table(batch)
        or any(hasattr(batch, method) for method in _COLUMN_METHODS)
    )


def _as_list(value: Any) -> list[Any]:
    """Return the items of a list, a tuple or an array, or else a list of the value itself."""
    if getattr(value, "ndim", 0):  # pandas holds a list as a NumPy array
        value = value.tolist()
    return list(value) if isinstance(value, (list, tuple)) else [value]


def _messages(value: Any) -> list[Any]:
    if isinstance(value, Mapping) and (chat := _first(value, CHAT_FIELDS)) is not None:
        value = chat
    if isinstance(value, Mapping) and isinstance(_first(value, _ROLE_KEYS), list):
        # The datasets library can store a list of messages as one list for each key.
        columns = {key: items for key, items in value.items() if isinstance(items, list)}
        rows = zip(*columns.values(), strict=False)
        return [dict(zip(columns, row, strict=True)) for row in rows]
    items = _as_list(value)
    return [item for item in items if not _is_other(item)] or items


def _is_message(item: Any) -> bool:
    return isinstance(item, Mapping) and (
        "role" in item
        or (("content" in item or "parts" in item) and not _is_other(item))
        or ("from" in item and ("value" in item or "text" in item))
        or (_role(item) is not None and isinstance(item.get("data"), Mapping))
    )


def _role(message: Mapping[str, Any]) -> Any:
    """LangChain and ragas keep the role in the type, which elsewhere is "message" or the like."""
    role, kind = _first(message, _ROLE_KEYS), message.get("type")
    is_role = _usual_role(kind) in ("system", "user", "assistant", "tool")
    return kind if role is None and is_role else role


def _content(message: Mapping[str, Any]) -> Any:
    content, data = _first(message, _CONTENT_KEYS), message.get("data")
    return data.get("content") if content is None and isinstance(data, Mapping) else content


def _is_other(item: Any) -> bool:
    """Return whether an item of a list is a thought, or a tool's call or result."""
    if not isinstance(item, Mapping) or item.get("role") is not None:
        return False
    kind = item.get("type")
    is_typed = isinstance(kind, str) and re.fullmatch(_OTHER_TYPES, kind)
    keys = ("thought", "functionCall", "function_call", "toolUse", "reasoningContent")
    return bool(is_typed) or ("content" not in item and any(map(item.get, keys)))


def _is_part(item: Any) -> bool:
    if _is_other(item):
        return True
    if not isinstance(item, Mapping) or not isinstance(item.get("text"), str):
        return False
    keys = {key for key, value in item.items() if value is not None}
    is_typed = item.get("type") in ("text", "output_text", "input_text")
    return is_typed or keys <= {"text", "thought", "thoughtSignature", "thought_signature"}


def _first(fields: Mapping[str, Any], keys: tuple[str, ...]) -> Any:
    for key in keys:
        if (value := fields.get(key)) is not None:
            return value
    return None


def _usual_role(role: object) -> str:
    name = "assistant" if role is None else str(role).strip().lower()
    return _ROLE_ALIASES.get(name, name)


def _text(content: Any, place: str) -> str:
    """Join the parts that are text. A service may cut one sentence into several adjacent parts."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in _as_list(content)]
    if not all(isinstance(part, Mapping) for part in parts):
        found = describe(content)
        raise TypeError(f"the content of {place} is {found}, not a str or a list of parts")
    texts = (None if _is_other(part) else part.get("text") for part in parts)
    runs = groupby(texts, key=lambda text: isinstance(text, str))
    return "\n".join("".join(map(str, run)) for is_text, run in runs if is_text)
