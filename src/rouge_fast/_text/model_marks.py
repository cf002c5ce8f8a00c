"""The marks in which language models wrap an answer: reasoning blocks and control tokens.

Every pattern must take time that is linear in the length of the text. A search runs much faster if
each alternative of its pattern starts with a rare, plain character.
"""

import re
from collections.abc import Iterable
from functools import cache

_compiled = cache(re.compile)


def _tag(names: str) -> tuple[str, str]:
    name = rf"(?i:(?:\w{{1,12}}[:|]|longcat_)?(?:{names})(?::\w{{1,12}})?)"
    return f"<{name}>", f"</{name}>"


# Each row has the marks that open and close a block of reasoning, as a model's chat template writes
# them. Where a block ends like any other message, the header of the answer closes it.
REASONING_BLOCKS = (
    _tag("think(?:ing|_fast|_faster)?"),  # DeepSeek, Qwen, GLM, Seed, Hy, K2 and many more
    _tag("thought"),  # EXAONE
    _tag("reasoning"),
    _tag("scratchpad"),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi-VL
    (r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),  # Kimi K3
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma 4
    ("<unused94>thought", "<unused95>"),  # MedGemma
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|content_thinking\|>", r"<\|content_text\|>"),  # Inkling
    (r"<\|think\|>", r"<\|/think\|>|<\|begin\|>assistant<\|content\|>"),  # Solar
    (r"<\|im_start\|>think", r"<\|im_start\|>answer"),  # s1
    (  # gpt-oss
        r"<\|channel\|>(?:analysis|commentary)",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w{0,20})?(?:<\|message\|>)?",
    ),
    (  # Muse
        r"to=(?:self|commentary)<\|message\|>",
        r"<\|eom\|><\|start\|>assistant(?: to=user)?<\|message\|>",
    ),
)
# These marks are plain words, so a block counts only at the start of a text, and only when closed.
_PLAIN_BLOCKS = (
    (r"Thinking\.\.\.", r"\.\.\.done thinking\."),  # Ollama
    ("Here(?: is|'s) my thought process:", "Here(?: is|'s) my response:"),  # Granite 3.2
    ("analysis", "assistantfinal"),  # gpt-oss, when special tokens are skipped
    ("to=self", "assistant to=user"),  # Muse, likewise
)
OPENINGS = ("^Thinking...", "^Here is my th", "^Here's my th", "^analysis", "^to=self")
OPENING = "|".join(opening for opening, _ in REASONING_BLOCKS)
# Apriel's prompt opens its block with plain words.
CLOSING = "|".join([*(closing for _, closing in REASONING_BLOCKS), r"\[BEGIN FINAL RESPONSE\]"])

_ROLE = r"(?:system|user|assistant|model|tool)\b"
_HEADER = (
    rf"<(?:\|(?:im_start|start|begin|start_header_id|start_of_role)\||start_of_turn|\|turn)>{_ROLE}"
)
_BARRED_TOKENS = """
    im_start im_end im_sep im_middle im_user im_assistant endoftext end_of_text begin_of_text
    startoftext endofprompt endofturn end_of_turn start_header_id end_header_id eot_id eom_id
    finetune_right_pad_id header_end start_of_role end_of_role start end message return call eot eom
    system user assistant observation pad padding eos bos EOT flush content assistant_start
    assistant_end end_of_msg message_model end_message content_model_end_sampling role_end
    begin_of_solution end_of_solution START_RESPONSE END_RESPONSE START_TEXT END_TEXT CHATBOT_TOKEN
    START_OF_TURN_TOKEN END_OF_TURN_TOKEN begin▁of▁sentence end▁of▁sentence ▁pad▁ Assistant User
    hy_start hy_middle hy_end hy_eos
"""
_LANGUAGE = r"(?:[a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}|__[a-z]{2,3}__)(?![a-z])"
_CONTROL_TOKEN = "|".join(
    [
        rf"{_HEADER}|<\|header_start\|>{_ROLE}",
        r"<\|(?:open|close)\|>(?:response|message)<\|sep\|>",
        rf"<[|｜](?:ifm\|)?(?:{'|'.join(_BARRED_TOKENS.split())})(?::opensource)?[|｜]>",
        rf"</?s>(?: ?{_LANGUAGE})?",  # mBART, NLLB and M2M name the language here.
        r"<(?i:pad|[be]os|[se]op|sos|eo[ah]|sep|cls)>|<(?:extra_id|SPECIAL)_\d{1,3}>|<turn\|>",
        r"<(?:end_of_turn|end_of_utterance|seed:[be]os|/longcat_s|[BE]OS_TOKEN)>",
        r"\[(?:CLS|SEP|PAD|BOS|EOS|gMASK|/?INST|END FINAL RESPONSE|\|endofturn\|)\]|\[e~\[",
    ]
)
_LEADING_TOKENS = rf"(?:\s|{_CONTROL_TOKEN}|to=user<\|message\|>)*"
_RUN_OF_TOKENS = rf"(?:{_CONTROL_TOKEN})(?:\s|{_CONTROL_TOKEN})*"
_END_OF_TOKEN = r"[>\[\]]"  # Only a role or a language can follow one of these in a token.
_CODE_BLOCK = r"```(?<![^\n]```)(?s:.*?)\n```"
_OPENING_QUOTE = r"""(?:(?<![^\s(\[{:=,])(?:["'(]|\*\*)|[“‘«「])\Z"""
_ANSWER_TAGS = "answer|output|response"


def unwrap(text: str, keep_answer_tags: bool = False) -> str:
    """Return the answer: the text without reasoning before it and control tokens at its ends."""
    start, has_reasoned = _start_of_answer(text)
    stop = len(text)
    if _compiled(_END_OF_TOKEN).search(text.rstrip()[-12:]):
        for run in _compiled(_RUN_OF_TOKENS).finditer(text, _first_bracket(text, start)):
            stop = run.start() if run.end() == len(text) else stop
    answer = text[start:stop].strip()
    if not keep_answer_tags and (tag := _compiled(f"(?i)<({_ANSWER_TAGS})>").match(answer)):
        inside, closing, rest = answer[tag.end() :].partition(f"</{tag[1]}>")
        if not rest and (closing or has_reasoned):  # A stop sequence may have taken the closing.
            return inside.strip()
    return answer if text[:start].strip() or stop < len(text) else text


def _first_bracket(text: str, start: int) -> int:
    """Return where a token, a closing or a code block could first start. A pattern is slower."""
    return min(text.find(bracket, start) % (len(text) + 1) for bracket in "<[◁`")


def _start_of_answer(text: str) -> tuple[int, bool]:
    """Return where the answer starts, and whether reasoning stands before it."""
    start, has_reasoned = 0, False
    while True:
        start = _compiled(_LEADING_TOKENS).match(text, start).end()  # type: ignore[union-attr]
        if _compiled(OPENING).match(text, start):
            closing = _closing_of(REASONING_BLOCKS, text, start)
            if closing is None:  # The model was cut off before it answered.
                return len(text), True
        elif has_reasoned:
            return start, True
        else:
            closing = _closing_of(_PLAIN_BLOCKS, text, start) or _lone_closing(text, start)
            if closing is None:
                return start, False
        start, has_reasoned = closing.end(), True


def _closing_of(blocks: Iterable[tuple[str, str]], text: str, start: int) -> re.Match[str] | None:
    """Find the end of the block that opens at `start`."""
    for opening, closing in blocks:
        if opened := _compiled(opening).match(text, start):
            closings = list(_compiled(closing).finditer(text, opened.end()))
            return min(closings, key=is_quoted, default=None)  # Reasoning may quote its own tag.
    return None


def _lone_closing(text: str, start: int) -> re.Match[str] | None:
    """Find the end of a block that the prompt opened."""
    pattern = _compiled(f"{_CODE_BLOCK}|{CLOSING}")
    for closing in pattern.finditer(text, _first_bracket(text, start)):
        line = text[closing.end() : closing.end() + 100].partition("\n")[0]
        is_in_sentence = text.endswith(" ", start, closing.start()) and line.strip()
        if not (is_in_sentence or closing[0].startswith("```") or is_quoted(closing)):
            openings = _compiled(OPENING).finditer(text, start, closing.start())
            last_line = text.rfind("\n", start, closing.start())
            is_lone = all(each.end() <= last_line and _is_mentioned(each) for each in openings)
            return closing if is_lone else None
    return None


def _is_mentioned(mark: re.Match[str]) -> bool:
    """Return whether a mark stands as a word in a sentence, as reasoning may name its own tag."""
    text = mark.string
    is_word = text.endswith(" ", 0, mark.start()) and text.startswith((" ", ",", "."), mark.end())
    return is_word or is_quoted(mark)


def is_quoted(mark: re.Match[str]) -> bool:
    """Return whether a mark stands in quotes or the like, so that the text is about it."""
    before = mark.string[max(mark.start() - 100, 0) : mark.start()].rpartition("\n")[2]
    after = mark.string[mark.end() : mark.end() + 100].partition("\n")[0]
    opens_quote = _compiled(_OPENING_QUOTE).search(before, max(len(before) - 2, 0))
    return bool(opens_quote) or (before.count("`") % 2 == 1 and "`" in after)


# What follows removes marks wherever they stand, for the kinds "reasoning" and "special-tokens".

_OTHER_OPENING, _OTHER_CLOSING = _tag("reflection|analysis")
_THOUGHT = "(?i:think|thinking|thought|reasoning|scratchpad|reflection|analysis)"
ANY_OPENING = (
    rf"(?:<\|start\|>assistant ?)?(?:{OPENING})|{_OTHER_OPENING}|<\|{_THOUGHT}\|>"
    r"|\AThinking\.\.\.(?=\n)|\Aanalysis(?=(?:We|The|They|This|User|I|Need|Let|Okay|First)\b)"
)
_ANY_CLOSING = rf"{CLOSING}|{_OTHER_CLOSING}|<\|/{_THOUGHT}\|>|assistantfinal|\.\.\.done thinking\."
_AROUND_ANSWER = (
    rf"</?(?:{_ANSWER_TAGS})>|<\|(?:return|(?:begin|end)_of_solution|(?:START|END)_RESPONSE)\|>"
)


def remove_reasoning(text: str, keep_answer_tags: bool = False) -> str:
    """Return what is outside the reasoning blocks. An unclosed block runs to the end."""
    if plain := _closing_of(_PLAIN_BLOCKS, text, 0):
        text = text[plain.end() :].strip()
    kept: list[str] = []
    position, is_inside = 0, False
    tags = f"{ANY_OPENING}|{_ANY_CLOSING}" + f"|{_AROUND_ANSWER}" * (not keep_answer_tags)
    for tag in _compiled(tags).finditer(text):
        is_end = bool(_compiled(_ANY_CLOSING).match(tag[0]))
        if is_end and not is_inside:  # The prompt opened the block.
            kept.clear()
        elif not is_inside:
            kept.append(text[position : tag.start()])
        position = tag.end()
        is_inside = not is_end and (is_inside or not _compiled(_AROUND_ANSWER).match(tag[0]))
    if not position:
        return text
    return join_pieces(kept if is_inside else [*kept, text[position:]])


def join_pieces(pieces: Iterable[str]) -> str:
    return " ".join(filter(None, (piece.strip(" ") for piece in pieces))).strip()


SQUARE_TOKENS = ("CLS", "SEP", "PAD", "UNK", "MASK", "gMASK", "BOS", "EOS", "INST", "/INST")
BARRED_TOKEN = r"<[|｜][^\s<>|｜](?:[^\n<>|｜]{0,62}[^\s<>|｜])?[|｜]>"
SPECIAL_TOKEN = (
    rf"{_HEADER}|{BARRED_TOKEN}|<turn\|>|<<(?:unk|/?SYS)>>"
    r"|<(?i:/?s|pad|unk|mask(?:_\d+)?|[be]os|[se]op|sos|eoa|sep|cls|extra_id_\d+|unused\d+"
    rf"|special_\d+|(?:start|end)_of_turn)>|\[(?:{'|'.join(SQUARE_TOKENS)}|unused\d+)\]"
    # These are tokens only in some places. Elsewhere they are code, or stand for an argument.
    r"|\[(?<![\w)\]]\[)(?:cls|sep|pad|unk)\]|<(?<=\A<)(?:start|image)>|<end>(?=(?:\s|<pad>)*\Z)"
)
# mBART, NLLB and M2M put these first, or after a token. Without the token, en_US is not one.
LANGUAGE_TAG = (
    rf"(?<=s>) ?{_LANGUAGE}"
    r"|\A(?:[a-z]{2}_XX|[a-z]{3}_(?:Latn|Cyrl|Arab|Deva|Han[gst]|Jpan)|__(?!eq|ne|[gl][et])[a-z]{2}__)"
)
