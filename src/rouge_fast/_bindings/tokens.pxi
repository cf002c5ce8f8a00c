# Reads a str or Tokens in place, and lets Python call each built-in text rule.
# Needs workspace.pxi.

from cpython.mem cimport PyMem_Free

from rouge_fast._native.tokens.sentences cimport sentence_end
from rouge_fast._native.tokens.spans cimport Span, find_spans
from rouge_fast._native.tokens.unicode cimport (
    BOUNDARY, JOINING, SOLITARY, Normalizer, character, normalize,
)


cdef enum:
    CHARACTERS_PER_PIECE = 16384


cdef extern from "objects.h":
    int str_prepare(object text) except -1
    object new_triple(object type, double a, double b, double c)
    void untrack_dict(dict scores)
    size_t set_hash_sum(object table)


@cython.final
cdef class Tokens:
    """A text that is ready to score. Only those of one Encoder can be compared."""

    cdef Document document

    def __dealloc__(self):
        document_free(&self.document)


cdef inline Source source_of(PyObject* text) noexcept nogil:
    """Return the memory of a str or Tokens. `text_size` must have accepted the object."""
    if not is_str(text):
        return Source(&(<Tokens>text).document, (<Tokens>text).document.whole.length, READY)
    if str_is_ascii(text):
        return Source(str_data(text), str_length(text), ASCII)
    cdef int width = str_width(text)
    return Source(
        str_data(text), str_length(text), UCS1 if width == 1 else UCS2 if width == 2 else UCS4
    )


cdef inline Py_ssize_t text_size(object text) except -2:
    """Estimate the characters in a str or Tokens. Return -1 for any other object."""
    if is_str(<PyObject*>text):
        str_prepare(text)
        return str_length(<PyObject*>text)
    return 6 * (<Tokens>text).document.whole.length if type(text) is Tokens else -1


cdef Source str_source(object text) except *:
    if not is_str(<PyObject*>text):
        raise TypeError(f"a text must be a str, not {type(text).__name__}")
    str_prepare(text)
    return source_of(<PyObject*>text)


cdef bytes spelling_of(str token):
    return token.encode("utf-8", "surrogatepass").replace(b"\0", bytes([NUL_STAND_IN]))


cdef str decode_spelling(Spelling spelling):
    try:
        return spelling.data[:spelling.length].decode("utf-8")
    except UnicodeDecodeError:
        raw = spelling.data[:spelling.length].replace(bytes([NUL_STAND_IN]), b"\0")
        return raw.decode("utf-8", "surrogatepass")


cdef list spell_words(const Spellings* long_words, const Text* text, InterruptCheck* interrupts):
    cdef list tokens = []
    cdef Py_ssize_t i
    for i in range(text.length):
        tokens.append(decode_spelling(word_spelling(long_words, text.words + i)))
        count_work(interrupts, 50)
    return tokens


def digest(value):
    """Return `hash(value)`, but for a str several times as fast, and of 64 bits on any machine."""
    if not is_str(<PyObject*>value):
        return hash(value)
    cdef const char* data = <const char*>str_source(value).data
    cdef Py_ssize_t i, size = str_length(<PyObject*>value) * str_width(<PyObject*>value)
    cdef uint64_t code = size * 4 + (str_width(<PyObject*>value) if size else 0)
    cdef Word piece = Word(0, 0)
    for i in range(0, size, 16):
        if i + 16 <= size:
            memcpy(&piece, data + i, 16)
        else:
            memcpy(&piece, data + i, size - i)
        code = word_hash(Word(piece.low ^ code, piece.high))
    return <int64_t>code


def check_length(Py_ssize_t n_tokens, Py_ssize_t max_tokens):
    if n_tokens > max_tokens:
        refuse_length(n_tokens, max_tokens)


cdef Text* empty_room(ScoringState* state) noexcept:
    spellings_trim(&state.reader.tokenizer.long_words)
    return &document_clear(&state.prediction_room).whole


def split_tokens(text, TokenRule rule, Py_ssize_t max_tokens=INT32_MAX):
    """Return a built-in tokenizer's tokens, and whether it dropped most letters."""
    cdef Workspace workspace = borrow_workspace()
    cdef ScoringState* state = &workspace.state
    cdef Tokenizer* tokenizer = &state.reader.tokenizer
    cdef InterruptCheck* interrupts = &state.pair.interrupts
    cdef Text* words = empty_room(state)
    cdef Source source = str_source(text)
    refuse_early(tokenizer, rule, source, max_tokens, words, interrupts)
    tokenize(tokenizer, rule, source, NO_SENTENCES, max_tokens, words, interrupts)
    result = spell_words(&tokenizer.long_words, words, interrupts), tokenizer.dropped_letters
    return_workspace(workspace)
    return result


def token_spans(text, TokenRule rule):
    """Return the start and stop in `text` of each token that `split_tokens` gives."""
    cdef Py_ssize_t i, n = str_source(text).length
    cdef Workspace workspace = borrow_workspace()
    cdef ScoringState* state = &workspace.state
    cdef uint32_t* codes = <uint32_t*>PyUnicode_AsUCS4Copy(text)
    try:
        n = find_spans(
            &state.reader.tokenizer, rule, codes, n, &state.pair.rows, empty_room(state),
            &state.pair.interrupts,
        )
    finally:
        PyMem_Free(codes)
    cdef const Span* spans = <Span*>state.pair.rows.data
    result = [(spans[i].start, spans[i].stop) for i in range(n)]
    return_workspace(workspace)
    return result


def sentence_ends(text):
    """Return where each sentence of `text` ends under the punctuation rule."""
    cdef Source source = str_source(text)
    cdef Py_ssize_t stop = 0
    cdef list ends = []
    cdef InterruptCheck interrupts = InterruptCheck(0, NULL, 0)
    while stop < source.length:
        stop = sentence_end(source, stop)
        ends.append(stop)
        count_work(&interrupts, 200)
    return ends


cdef list normal_pieces(text, Py_ssize_t size, list stops):
    """Normalise pieces of `size` characters or more. Note where each stops in `text`."""
    cdef Source source = str_source(text)
    cdef Workspace workspace = borrow_workspace()
    cdef Normalizer* normalizer = &workspace.state.reader.tokenizer.transcoder.normalizer
    cdef uint32_t* codes
    cdef Py_ssize_t i, start, stop = 0
    cdef list pieces = []
    while stop < source.length:
        start, stop = stop, min(stop + size, source.length)
        while stop < source.length and not (
            character(source_character(source, stop)).flags & BOUNDARY
        ):
            stop += 1
        codes = <uint32_t*>buffer_reserve(&normalizer.characters, 4 * (stop - start))
        for i in range(start, stop):
            codes[i - start] = source_character(source, i)
        i = normalize(normalizer, stop - start)
        pieces.append(PyUnicode_FromKindAndData(4, normalizer.characters.data, i))
        stops.append(stop)
        count_work(&workspace.state.pair.interrupts, 30 * (stop - start) + 50)
    return_workspace(workspace)
    return pieces


def normal_form(text):
    """Return `text` without ignorable characters, after NFKC and case folding."""
    return "".join(normal_pieces(text, CHARACTERS_PER_PIECE, []))


def is_word(text):
    """Return whether `text` holds a letter or a number."""
    cdef Source source = str_source(text)
    cdef Py_ssize_t i
    for i in range(source.length):
        if character(source_character(source, i)).role in (JOINING, SOLITARY):
            return True
    return False


def stem_porter(token):
    """Stem a str of four or more characters from a-z0-9. Return any other token unchanged."""
    if not isinstance(token, str) or str_source(token).encoding != ASCII:
        return token
    cdef bytearray letters = bytearray(token, "ascii")
    return (<char*>letters)[:porter_stem(letters, len(letters), NULL)].decode("ascii")
