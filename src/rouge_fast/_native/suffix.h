/* Tests and replaces suffixes for the Porter stemmers. This is C so that it is certain to be inlined,
 * which turns each suffix into a few comparisons with constants. */
#pragma once
#include <Python.h>
#include <string.h>

#include "bits.h"

typedef struct {
    uint8_t *letters;
    Py_ssize_t length;
} Stem;

static inline int is_plain_vowel(uint8_t letter) {
    const uint32_t place = (uint32_t)letter - 'a';
    return (place < 26) & (0x104111 >> (place & 31)); /* a bit for each of a, e, i, o, u */
}

/* Porter's m, the number of times a consonant follows a vowel, counted up to 2. */
static inline int measure(const uint8_t *letters, Py_ssize_t n) {
    int count = 0, after_vowel = 0;
    for (Py_ssize_t i = 0; i < n && count < 2; i++) {
        const int vowel = is_plain_vowel(letters[i]) | ((letters[i] == 'y') & (i > 0) & !after_vowel);
        count += after_vowel & !vowel;
        after_vowel = vowel;
    }
    return count;
}

/* A suffix has at most eight letters. */
static ALWAYS_INLINE int ends_with(const Stem *stem, const char *suffix) {
    const Py_ssize_t n = (Py_ssize_t)strlen(suffix);
    const uint8_t *end = stem->letters + stem->length;
#define SAME(k) (n < k || end[-k] == (uint8_t)suffix[n < k ? 0 : n - k])
    return stem->length >= n && SAME(1) && SAME(2) && SAME(3) && SAME(4) && SAME(5) && SAME(6) && SAME(7) && SAME(8);
#undef SAME
}

/* Replaces a suffix if the rest has at least this measure. Returns whether the suffix was there. */
static ALWAYS_INLINE int swap_suffix(Stem *stem, const char *suffix, const char *replacement, int least_measure) {
    if (!ends_with(stem, suffix)) return 0;
    const Py_ssize_t rest = stem->length - (Py_ssize_t)strlen(suffix);
    if (least_measure == 0 || measure(stem->letters, rest) >= least_measure) {
        memcpy(stem->letters + rest, replacement, strlen(replacement));
        stem->length = rest + (Py_ssize_t)strlen(replacement);
    }
    return 1;
}

static ALWAYS_INLINE int swap_word(Stem *stem, const char *word, const char *replacement) {
    return (size_t)stem->length == strlen(word) && swap_suffix(stem, word, replacement, 0);
}
