/* Compiles a hot loop twice, and picks at run time: once for any processor, and once for x86-64
 * with AVX2 and BMI2, where the same source takes fewer instructions.
 *
 * DISPATCH(type, name, (parameters), (arguments)) defines `name`, which calls `name_body` from a
 * .pxd file. The body's first parameter is a constant that says whether this is the AVX2 copy.
 * Each copy is a function of its own with everything inlined, so its loop has all the registers. */
#pragma once
#include <Python.h>

#include "simd.h"

static int use_avx2;

#if defined(__GNUC__)
#define FLATTENED __attribute__((noinline, flatten, unused))
#else
#define FLATTENED
#endif

#define UNPACK(...) __VA_ARGS__
#define BODY(type, name, parameters) static inline type name##_body(int, UNPACK parameters);

#if defined(__GNUC__) && defined(__x86_64__) && !defined(ROUGE_FAST_SCALAR)
#include <cpuid.h>
#include <immintrin.h>
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

#define DISPATCH(type, name, parameters, arguments) \
    BODY(type, name, parameters) \
    static FLATTENED type name##_baseline parameters { return name##_body(0, UNPACK arguments); } \
    static FLATTENED FOR_AVX2 type name##_avx2 parameters { return name##_body(1, UNPACK arguments); } \
    static inline type name parameters { return use_avx2 ? name##_avx2 arguments : name##_baseline arguments; }

static inline int has_avx2(void) {
    unsigned a, b, c, d;
    const unsigned osxsave_avx_popcnt = 1u << 27 | 1u << 28 | 1u << 23, avx2_bmi = 1u << 5 | 1u << 3 | 1u << 8;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & osxsave_avx_popcnt) != osxsave_avx_popcnt) return 0;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & 6) != 6) return 0; /* the system does not save the wide registers */
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || (b & avx2_bmi) != avx2_bmi) return 0;
    return __get_cpuid(0x80000001, &a, &b, &c, &d) && (c & 1u << 5); /* lzcnt */
}

static inline FOR_AVX2 vector_t lanes_reverse_avx2(vector_t v) {
    const vector_t nibbles = _mm_setr_epi8(0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15);
    const vector_t low = _mm_shuffle_epi8(_mm_slli_epi16(nibbles, 4), vector_and(v, bytes_all(15)));
    const vector_t high = _mm_shuffle_epi8(nibbles, vector_and(_mm_srli_epi16(v, 4), bytes_all(15)));
    return _mm_shuffle_epi8(vector_or(low, high), _mm_setr_epi8(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
}

static inline FOR_AVX2 __m256i wide_between(__m256i v, char low, char high) {
    return _mm256_cmpgt_epi8(_mm256_add_epi8(v, _mm256_set1_epi8((char)(127 - high))),
                             _mm256_set1_epi8((char)(126 - (high - low))));
}

/* Does the work of mask_vector in scan.pxd for ASCII words, on 32 bytes. */
static inline FOR_AVX2 uint32_t mask_ascii_avx2(const uint8_t *data, uint8_t *masked, int keep_high) {
    const __m256i raw = _mm256_loadu_si256((const __m256i *)data), lower = _mm256_or_si256(raw, _mm256_set1_epi8(0x20));
    const __m256i in_token = _mm256_or_si256(wide_between(lower, 'a', 'z'), wide_between(raw, '0', '9'));
    __m256i kept = _mm256_and_si256(lower, in_token);
    if (keep_high) kept = _mm256_blendv_epi8(kept, raw, raw);
    _mm256_storeu_si256((__m256i *)masked, kept);
    return (uint32_t)_mm256_movemask_epi8(keep_high ? _mm256_or_si256(in_token, raw) : in_token);
}

static inline FOR_AVX2 uint32_t find_line_feeds_avx2(const uint8_t *data) {
    const __m256i raw = _mm256_loadu_si256((const __m256i *)data);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(raw, _mm256_set1_epi8('\n')));
}

/* Writes the two words at the lowest bits of `starts`, and clears those bits. To cut a word at its
 * first zero byte, subtract one from the 128-bit mask of its zero bytes and keep what is then set. */
static inline FOR_AVX2 __m256i cut_two_words(const uint8_t *masked, uint64_t *starts, __m256i *out) {
    const uint64_t rest = _blsr_u64(*starts);
    const __m256i letters = _mm256_inserti128_si256(_mm256_castsi128_si256(vector_load(masked + _tzcnt_u64(*starts))),
                                                    vector_load(masked + _tzcnt_u64(rest)), 1);
    const __m256i zeros = _mm256_cmpeq_epi8(letters, _mm256_setzero_si256());
    const __m256i borrows = _mm256_alignr_epi8(_mm256_cmpeq_epi64(zeros, _mm256_setzero_si256()), _mm256_set1_epi8(-1), 8);
    const __m256i words = _mm256_and_si256(letters, _mm256_add_epi64(zeros, borrows));
    _mm256_storeu_si256(out, words);
    *starts = _blsr_u64(rest);
    return words;
}

/* Writes a block's words, and up to fourteen meaningless ones, so that the loop's end is predictable.
 * Returns whether all of them were shorter than 16 bytes. */
static inline FOR_AVX2 int cut_block_avx2(const uint8_t *masked, uint64_t starts, void *words) {
    __m256i *out = (__m256i *)words, all = _mm256_setzero_si256();
    for (int i = 0; i < 4; i++) all = _mm256_or_si256(all, cut_two_words(masked, &starts, out++));
    do {
        for (int i = 0; i < 3; i++) all = _mm256_or_si256(all, cut_two_words(masked, &starts, out++));
    } while (starts);
    return _mm256_testz_si256(all, _mm256_setr_epi64x(0, -(1ll << 56), 0, -(1ll << 56)));
}

#else
#define DISPATCH(type, name, parameters, arguments) \
    BODY(type, name, parameters) \
    static FLATTENED type name parameters { return name##_body(0, UNPACK arguments); }

/* Only the AVX2 copy calls these, and there is none. */
static inline int has_avx2(void) { return 0; }
#define lanes_reverse_avx2 lanes_reverse
#define mask_ascii_avx2(data, masked, keep_high) 0
#define find_line_feeds_avx2(data) 0
#define cut_block_avx2(masked, starts, words) 0
#endif
