"""Makes `jieba.cut` and `jieba.lcut` use the core, for as long as that gives the same words."""

import functools
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from rouge_fast._text.extras import load_jieba

# Programs replace these patterns to change the cut.
_PATTERNS = {
    "re_han_default": "([\u4e00-\u9fd5a-zA-Z0-9+#&\\._%\\-]+)",
    "re_skip_default": "(\r\n|\\s)",
    "finalseg.re_han": "([\u4e00-\u9fd5]+)",
    "finalseg.re_skip": "([a-zA-Z0-9]+(?:\\.\\d+)?%?)",
}
_get_patterns = attrgetter(*(f"{name}.pattern" for name in _PATTERNS))
_METHODS = ("cut", "calc", "get_DAG")
_get_parts = attrgetter(
    *_PATTERNS,
    *(f"finalseg.{name}" for name in ("cut", "viterbi", "start_P", "trans_P", "emit_P")),
    *(f"Tokenizer.{name}" for name in _METHODS),
)
_WRITERS = "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update"


class _WatchedWords(dict[str, int]):
    """Replaces a tokenizer's `FREQ`. On the first change, the tokenizer gets its own dict back."""

    def __init__(self, tokenizer: Any) -> None:
        super().__init__(tokenizer.FREQ)
        self.tokenizer, self.plain, self.total = tokenizer, tokenizer.FREQ, tokenizer.total

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.plain,)

    def _write(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        if self.tokenizer.FREQ is self:
            self.tokenizer.FREQ = self.plain
        if method in ("update", "__ior__"):  # the argument may be an iterator
            args = tuple(map(dict, args))
        getattr(self.plain, method)(*args, **kwargs)
        return getattr(super(), method)(*args, **kwargs)


for _method in _WRITERS.split():
    setattr(_WatchedWords, _method, functools.partialmethod(_WatchedWords._write, _method))


def _deferring(tokenizer_type: Any) -> type:
    """Return a class for a tokenizer that should have loaded its dictionary, but has not yet.

    Loading takes jieba about a second. Any use of the tokenizer loads it and restores its class.
    """

    def load(tokenizer: Any) -> Any:
        object.__setattr__(tokenizer, "__class__", tokenizer_type)
        tokenizer.initialize()
        return tokenizer

    methods = {
        "__getattribute__": lambda self, name: getattr(load(self), name),
        "__setattr__": lambda self, name, value: setattr(load(self), name, value),
    }
    return type(tokenizer_type.__name__, (tokenizer_type,), methods)


def replacements(jieba: Any) -> dict[str, object]:
    """Return the attributes that the switch sets in jieba 0.42.1."""
    if _get_patterns(jieba) != tuple(_PATTERNS.values()):
        return {}
    tokenizer, parts = jieba.dt, _get_parts(jieba)
    state = object.__getattribute__(tokenizer, "__dict__")
    own_cut, own_lcut, own_initialize = jieba.cut, jieba.lcut, jieba.Tokenizer.initialize
    deferred = _deferring(jieba.Tokenizer)

    def loads_default_words() -> bool:
        return state["dictionary"] is state["cache_file"] is state["tmp_dir"] is None

    def native_cut(text: Any = "", usual_mode: Any = True) -> Callable[[str], list[str]] | None:
        """Return the core's cut, or None if the call or the program changes how jieba cuts."""
        if not (isinstance(text, str) and usual_mode) or not state.keys().isdisjoint(_METHODS):
            return None
        if state["initialized"]:
            words = state["FREQ"]
            is_default = type(words) is _WatchedWords and words.total == state["total"]
        else:
            is_default = loads_default_words()
        if not is_default or jieba.finalseg.Force_Split_Words or _get_parts(jieba) != parts:
            return None
        native = load_jieba(jieba)
        if native and not state["initialized"] and type(tokenizer) is jieba.Tokenizer:
            object.__setattr__(tokenizer, "__class__", deferred)
        return native.cut if native else None

    def cut(sentence: Any, cut_all: Any = False, HMM: Any = True, use_paddle: Any = False) -> Any:
        native = native_cut(sentence, HMM and not (cut_all or use_paddle))
        yield from native(sentence) if native else own_cut(sentence, cut_all, HMM, use_paddle)

    def lcut(sentence: Any, cut_all: Any = False, HMM: Any = True, use_paddle: Any = False) -> Any:
        native = native_cut(sentence, HMM and not (cut_all or use_paddle))
        return native(sentence) if native else own_lcut(sentence, cut_all, HMM, use_paddle)

    def initialize(dictionary: Any = None) -> None:
        if dictionary or not native_cut():
            tokenizer.initialize(dictionary)

    @functools.wraps(own_initialize)
    def initialize_and_watch(self: Any, dictionary: Any = None) -> None:
        with self.lock:
            was_loaded = self.initialized
            own_initialize(self, dictionary)
            if self is tokenizer and not was_loaded and loads_default_words():
                self.FREQ = _WatchedWords(self)

    functions = {"cut": cut, "lcut": lcut, "initialize": initialize}
    for name, function in functions.items():  # pickle finds a function by its module and name
        function.__module__, function.__qualname__ = jieba.__name__, name
        function.__doc__ = getattr(jieba, name).__doc__
    return {**functions, "Tokenizer.initialize": initialize_and_watch}
