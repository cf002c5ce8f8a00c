# Takes the usual call of rouge-score's drop-in straight to its plan. Needs plan.pxi.

from cpython.method cimport PyMethod_Check, PyMethod_GET_FUNCTION, PyMethod_GET_SELF


cdef inline bint is_method(method, function):
    return PyMethod_Check(method) and PyMethod_GET_FUNCTION(method) == <PyObject*>function


@cython.final
cdef class Shortcut:
    """Makes the checks of `_native_rules`, which take a fifth of a call in Python.

    `names` is the namespace of the module `tokenize`, and `method` is the default tokenizer's own.
    The caller lists its plans in `known`, each after its rules and its list of types.
    """

    cdef list known, rules
    cdef dict names
    cdef Py_ssize_t n_names  # A program that replaces a pattern adds a name.
    cdef object method, function, stemmer_type, stem

    def __cinit__(self, list known not None, dict names not None, method):
        self.known, self.names, self.method = known, names, method
        self.n_names = len(names.keys() - names["_SOURCES"])
        self.rules, self.function = names["_rules"], names["_own_tokenize"]
        self.stemmer_type, self.stem = names["_PorterStemmer"], names["_own_stem"]

    def score(self, scorer, target, prediction):
        """Return the scores, or None if anything is unusual or the plan has not been made."""
        if type(target) is not str or type(prediction) is not str or scorer._split_summaries:
            return None
        if len(self.names) != self.n_names or self.names["tokenize"] is not self.function:
            return None
        method = getattr(scorer._tokenizer, "tokenize", None)
        if not is_method(method, self.method):
            return None
        stemmer = getattr(<object>PyMethod_GET_SELF(method), "_stemmer", self)
        if stemmer is not None:
            if type(stemmer) is not self.stemmer_type or not is_method(stemmer.stem, self.stem):
                return None
        rules, types = self.rules[stemmer is not None], scorer.rouge_types
        if type(types) is tuple:
            types = list(types)
        for known_rules, known_types, plan in self.known:
            if rules is known_rules and type(types) is list and types == known_types:
                scores = (<Plan?>plan).score(prediction, target)
                untrack_dict(scores)
                return scores
