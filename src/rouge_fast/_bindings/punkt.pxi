# Holds the model of NLTK's Punkt for one language, and splits texts with it for Python.
# Needs workspace.pxi and tokens.pxi.

from rouge_fast._native.tokens.punkt cimport Sentence, punkt_sentences
from rouge_fast._native.tokens.punkt_model cimport (
    ABBREVIATION, CAPITAL_ANYWHERE, LOWER_CASE_ANYWHERE, STARTS_COLLOCATION, STARTS_SENTENCES,
    PunktModel, model_add, model_free,
)


cdef enum:
    MIN_SPLIT_WITHOUT_GIL = 4000  # characters


def fingerprint(*tables):
    """Return a value that changes when the items of any of these sets or lists do."""
    cdef size_t total = 0
    for table in tables:
        if type(table) is not set:
            table = set(table)
        with cython.critical_section(table):
            total = 31 * total + set_hash_sum(table)
    return total


@cython.final
cdef class Punkt:
    """NLTK's sentence splitter. Any number of threads may use it at once.

    `kind_tests` has a function for each kind of character in punkt_model.pxd. The other arguments
    are the four tables of NLTK's `PunktParameters`.
    """

    cdef PunktModel model
    cdef tuple kind_tests

    def __cinit__(self, tuple kind_tests not None, abbreviations, collocations, starters, cases):
        cdef PunktModel* model = &self.model
        self.kind_tests = kind_tests
        model.kind_tests = <PyObject*>kind_tests
        buffer_reserve_zeros(&model.kinds, 0x110000)
        model.number_key = model_add(model, str_source("##number##"), 0)
        for word in abbreviations:
            model_add(model, str_source(word), ABBREVIATION)
        for word, following in collocations:
            vocabulary_add(&model.collocations, Word(
                model_add(model, str_source(word), STARTS_COLLOCATION),
                model_add(model, str_source(following), 0),
            ))
        for word in starters:
            model_add(model, str_source(word), STARTS_SENTENCES)
        for word, seen in cases.items():
            if seen:  # NLTK adds a zero for each word that it looks up.
                model_add(model, str_source(word), seen & (CAPITAL_ANYWHERE | LOWER_CASE_ANYWHERE))

    def __dealloc__(self):
        model_free(&self.model)

    def split(self, text):
        """Return what `nltk.sent_tokenize` returns for a str."""
        cdef Source source = str_source(text)
        cdef Workspace workspace = borrow_workspace()
        cdef InterruptCheck* interrupts = &workspace.state.pair.interrupts
        cdef Buffer* output = &workspace.state.reader.tokenizer.transcoder.output
        cdef Py_ssize_t i, n_sentences
        if source.length < MIN_SPLIT_WITHOUT_GIL:
            n_sentences = punkt_sentences(&self.model, source, output, interrupts)
        else:
            with nogil:
                n_sentences = punkt_sentences(&self.model, source, output, interrupts)
        cdef const Sentence* found = <Sentence*>output.data
        cdef list sentences = []
        for i in range(n_sentences):
            sentences.append(PyUnicode_Substring(text, found[i].start, found[i].stop))
            count_work(interrupts, 40)
        return_workspace(workspace)
        return sentences
