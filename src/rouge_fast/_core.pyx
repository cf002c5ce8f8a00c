# The one extension. The kernels are in _native/, and _bindings/ joins them to Python.
#
# The four hot loops are in _native/pairs/:
#
#   LCS            lcs.pxd            next_row (short.pxd for references of up to 128 tokens)
#   Weighted LCS   weighted_lcs.pxd   sparse_row (dense_row where most cells change)
#   Union LCS      union_lcs.pxd      trace_bundle_body (short_union.pxd for references of up to
#                                     64 tokens, and long_sentence.pxd for long sentences)
#   Skip-bigrams   skip_bigram.pxd    skip_bigram_hits
#
# docs/architecture.md follows a pair from its texts to its scores.

# The included files share one namespace. What several of them need is imported here.
cimport cython
from cpython.buffer cimport (
    PyBUF_SIMPLE, PyBUF_STRIDES, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer,
)
from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from cpython.unicode cimport PyUnicode_AsUCS4Copy, PyUnicode_FromKindAndData, PyUnicode_Substring
from libc.stdint cimport INT32_MAX, UINT64_MAX, int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memchr, memcpy, memset

from rouge_fast._native.compat.rouge155_stemmer cimport (
    N_FORM_SLOTS, IrregularForm, IrregularForms, PorterVariant, find_form, rouge155_stem,
    rouge155_stem_token,
)
from rouge_fast._native.interrupts cimport InterruptCheck, count_work
from rouge_fast._native.machine cimport SIMD_NAME, has_avx2, hash_seeds, prefetch, rarely
from rouge_fast._native.many.contamination cimport (
    Field, Leak, LeakSearch, NgramTable, find_leaks, leak_search_free, leak_search_start,
    table_build, table_free,
)
from rouge_fast._native.many.query cimport (
    FMEASURE, Measure, Neighbour, Query, query_free, query_pop_worst, query_set,
)
from rouge_fast._native.many.store cimport (
    GAP, Store, StoredText, store_append, store_free, store_learn, store_offset, store_text,
    store_translate,
)
from rouge_fast._native.memory cimport (
    Buffer, buffer_free, buffer_reserve, buffer_reserve_zeros, out_of_memory,
)
from rouge_fast._native.pairs.metrics cimport (
    N_FAMILIES, ROUGE_L, ROUGE_LSUM, ROUGE_N, Family, Metric, ReferenceRule, Triple, add_scores,
    unknown_hits,
)
from rouge_fast._native.pairs.pair cimport (
    Counts, Pair, Side, pair_set_prediction, pair_set_reference,
)
from rouge_fast._native.pairs.scoring cimport (
    Options, ScoringState, state_add_reference, state_count, state_free, state_holds_reference,
    state_prepare, state_read_prediction, state_score, state_size, state_start_row,
)
from rouge_fast._native.tokens.hints cimport MAX_HINTS, MAX_HINT_LENGTH, N_OPENINGS, Hints, has_hint
from rouge_fast._native.tokens.ids cimport IgnoredIds, ignore_id, is_ignored
from rouge_fast._native.tokens.porter cimport porter_stem
from rouge_fast._native.tokens.reading cimport TextRules, read_document, refuse_early
from rouge_fast._native.tokens.ready cimport (
    holds_int, holds_str, inline_token, inline_word, is_plain_str, is_str, long_str_word, str_data,
    str_is_ascii, str_length, str_width,
)
from rouge_fast._native.tokens.stemming cimport (
    STEM_GROWTH, Stemmer, StopWords, stem_words, stop_words_add, stop_words_free,
)
from rouge_fast._native.tokens.text cimport (
    ASCII, AT_NEWLINES, AT_PUNCTUATION, AT_PUNKT, IDS32, IDS64, NO_SENTENCES, READY, SPARE_WORDS,
    UCS1, UCS2, UCS4, UTF8, Document, Encoding, Source, Text, document_clear, document_free,
    document_sentences, source_character, source_has_ids, text_clear, text_end_sentence, text_free,
    text_reserve,
)
from rouge_fast._native.tokens.tokenize cimport Tokenizer, refuse_length, refuse_size, tokenize
from rouge_fast._native.tokens.transcode cimport CHAR_RULE, TokenRule
from rouge_fast._native.tokens.utf8 cimport decode_utf8, is_ascii
from rouge_fast._native.tokens.vocabulary cimport (
    Vocabulary, vocabulary_add, vocabulary_find, vocabulary_first_slot, vocabulary_free,
)
from rouge_fast._native.tokens.word cimport (
    LONG_WORD, NUL_STAND_IN, OBJECT_WORD, Spelling, Spellings, Word, spellings_add, spellings_free,
    spellings_get, spellings_trim, tagged_word, word_hash, word_is_long, word_spelling,
)

import os

cdef bytes random_seeds = os.urandom(sizeof(hash_seeds))
memcpy(hash_seeds, <const char*>random_seeds, sizeof(hash_seeds))


cdef extern from "dispatch.h":
    bint use_avx2


def choose_simd(bint baseline=False):
    """Use the best instructions that the processor has, or only the baseline. Return their name."""
    global use_avx2
    use_avx2 = has_avx2() and not baseline
    return "avx2" if use_avx2 else SIMD_NAME.decode()


SIMD = choose_simd()

# Each file names the earlier ones that it needs.
include "_bindings/workspace.pxi"
include "_bindings/tokens.pxi"
include "_bindings/ready.pxi"
include "_bindings/jieba.pxi"
include "_bindings/punkt.pxi"
include "_bindings/column.pxi"
include "_bindings/hints.pxi"
include "_bindings/plan.pxi"
include "_bindings/ready_rows.pxi"
include "_bindings/explain.pxi"
include "_bindings/arrow.pxi"
include "_bindings/matrix.pxi"
include "_bindings/collection.pxi"
include "_bindings/search.pxi"
include "_bindings/contamination.pxi"
include "_bindings/stats.pxi"
include "_bindings/rouge155.pxi"
include "_bindings/compat_bootstrap.pxi"
include "_bindings/compat_pltrdy.pxi"
include "_bindings/compat_ports.pxi"
include "_bindings/compat_rouge_score.pxi"
include "_bindings/compat_xl_sum.pxi"
