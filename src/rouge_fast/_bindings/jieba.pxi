# Holds jieba's dictionary and tables, and cuts texts with them for Python.
# Needs workspace.pxi and tokens.pxi.

from rouge_fast._native.tokens.jieba cimport (
    FIRST_IDEOGRAPH, N_IDEOGRAPHS, JiebaCut, JiebaModel, is_ideograph, jieba_cut,
)
from rouge_fast._native.tokens.jieba_dictionary cimport dictionary_read


cdef enum:
    MIN_CUT_WITHOUT_GIL = 500  # characters; a shorter text is cut sooner than the GIL comes back


@cython.final
cdef class Jieba:
    """jieba's default cut. It never changes, so any number of threads may use it at once.

    `dictionary` is the text of dict.txt. The other arguments are the tables of `jieba.finalseg`.
    """

    cdef JiebaModel model
    cdef Buffer emissions

    def __cinit__(self, dictionary, starts, transitions, emissions, double missing):
        cdef Source file = str_source(dictionary)
        if not dictionary_read(&self.model.dictionary, file):
            raise ValueError("each line of the dictionary must start with a word and a frequency")
        cdef double* table = <double*>buffer_reserve(
            &self.emissions, 4 * N_IDEOGRAPHS * sizeof(double)
        )
        cdef Py_ssize_t i, state
        cdef uint32_t code
        for i in range(4 * N_IDEOGRAPHS):
            table[i] = missing
        for state, name in enumerate("BEMS"):
            self.model.starts[state] = starts[name]
            for i, following in enumerate("BEMS"):
                self.model.transitions[state][i] = transitions[name].get(following, missing)
            for letter, emission in emissions[name].items():
                code = ord(letter)
                if is_ideograph(code):
                    table[4 * (code - FIRST_IDEOGRAPH) + state] = emission
        self.model.emissions = table

    def __dealloc__(self):
        buffer_free(&self.model.dictionary.memory)
        buffer_free(&self.emissions)

    def cut(self, text):
        """Return what `jieba.lcut` returns for a str."""
        cdef Source source = str_source(text)
        if source.length > INT32_MAX:
            refuse_size()
        cdef Workspace workspace = borrow_workspace()
        cdef JiebaCut* cut = &workspace.state.reader.jieba
        cdef InterruptCheck* interrupts = &workspace.state.pair.interrupts
        cdef uint32_t* codes = <uint32_t*>buffer_reserve(
            &workspace.state.reader.tokenizer.transcoder.output, 4 * source.length
        )
        cdef Py_ssize_t i
        for i in range(source.length):
            codes[i] = source_character(source, i)
        if source.length < MIN_CUT_WITHOUT_GIL:
            jieba_cut(&self.model, cut, codes, source.length, interrupts)
        else:
            with nogil:
                jieba_cut(&self.model, cut, codes, source.length, interrupts)
        cdef list pieces = []
        for i in range(cut.n_pieces):
            pieces.append(PyUnicode_Substring(text, cut.ends[i - 1] if i else 0, cut.ends[i]))
            count_work(interrupts, 40)
        return_workspace(workspace)
        return pieces
