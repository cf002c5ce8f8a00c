/* The Mersenne Twister MT19937 (Matsumoto and Nishimura, 1998), a block at a time, and the rule by
 * which NumPy's legacy generator turns its words into indices: mask each word, and reject it if it
 * is then too large. AVX2 is used where the processor has it. */
#ifndef ROUGE_FAST_MERSENNE_H
#define ROUGE_FAST_MERSENNE_H

#include "dispatch.h"

#define MT_WORDS 624
#define MT_LAG 397
/* Vector stores run past the last accepted index. */
#define MT_INDICES_CAPACITY (MT_WORDS + 8)

#ifdef FOR_AVX2
#define MT_INLINE static inline __attribute__((always_inline))
#else
#define MT_INLINE static inline
#endif

MT_INLINE uint32_t mt_mix(uint32_t word, uint32_t next, uint32_t lagged) {
    uint32_t joined = (word & 0x80000000u) | (next & 0x7fffffffu);
    return lagged ^ (joined >> 1) ^ ((0u - (next & 1u)) & 0x9908b0dfu);
}

MT_INLINE uint32_t mt_temper(uint32_t word) {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680u;
    word ^= (word << 15) & 0xefc60000u;
    return word ^ (word >> 18);
}

/* Written so that compilers vectorize it. */
MT_INLINE void mt_twist(uint32_t *key) {
    int i;
    for (i = 0; i < MT_WORDS - MT_LAG; i++)
        key[i] = mt_mix(key[i], key[i + 1], key[i + MT_LAG]);
    for (; i < MT_WORDS - 1; i++)
        key[i] = mt_mix(key[i], key[i + 1], key[i + MT_LAG - MT_WORDS]);
    key[i] = mt_mix(key[i], key[0], key[MT_LAG - 1]);
}

/* Writes the indices that key[start:] yields, and returns how many there are. */
static inline int mt_indices(
    const uint32_t *key, int start, uint32_t mask, uint32_t largest, uint32_t *indices
) {
    uint32_t drawn[MT_WORDS];
    int i, count = 0;
    for (i = start; i < MT_WORDS; i++) drawn[i] = mt_temper(key[i]) & mask;
    for (i = start; i < MT_WORDS; i++) {
        indices[count] = drawn[i];
        count += drawn[i] <= largest;
    }
    return count;
}

#ifdef FOR_AVX2
/* For each set of four lanes, the byte shuffle that moves them to the front. */
#define MT_LANE(i) (0x03020100u + 0x04040404u * (i))
#define MT_ROW(a, b, c, d) {MT_LANE(a), MT_LANE(b), MT_LANE(c), MT_LANE(d)}
static const uint32_t mt_gather[16][4] = {
    MT_ROW(0, 0, 0, 0), MT_ROW(0, 0, 0, 0), MT_ROW(1, 0, 0, 0), MT_ROW(0, 1, 0, 0),
    MT_ROW(2, 0, 0, 0), MT_ROW(0, 2, 0, 0), MT_ROW(1, 2, 0, 0), MT_ROW(0, 1, 2, 0),
    MT_ROW(3, 0, 0, 0), MT_ROW(0, 3, 0, 0), MT_ROW(1, 3, 0, 0), MT_ROW(0, 1, 3, 0),
    MT_ROW(2, 3, 0, 0), MT_ROW(0, 2, 3, 0), MT_ROW(1, 2, 3, 0), MT_ROW(0, 1, 2, 3),
};

/* The comparison is signed, so `mask` must be below 2**31. */
static FOR_AVX2 int mt_next_indices_avx2(
    uint32_t *key, uint32_t mask, uint32_t largest, uint32_t *indices
) {
    uint32_t drawn[MT_WORDS];
    uint32_t *end = indices;
    int i;
    mt_twist(key);
    for (i = 0; i < MT_WORDS; i++) drawn[i] = mt_temper(key[i]) & mask;
    for (i = 0; i < MT_WORDS; i += 4) {
        __m128i lanes = _mm_loadu_si128((const __m128i *)(drawn + i));
        __m128i accepted = _mm_cmpgt_epi32(_mm_set1_epi32((int)largest + 1), lanes);
        unsigned kept = (unsigned)_mm_movemask_ps(_mm_castsi128_ps(accepted));
        __m128i shuffle = _mm_loadu_si128((const __m128i *)mt_gather[kept]);
        _mm_storeu_si128((__m128i *)end, _mm_shuffle_epi8(lanes, shuffle));
        end += (unsigned)__builtin_popcount(kept);
    }
    return (int)(end - indices);
}
#endif

/* Moves `key` on by one block, and does as mt_indices for the whole of it. */
static inline int mt_next_indices(
    uint32_t *key, uint32_t mask, uint32_t largest, uint32_t *indices
) {
#ifdef FOR_AVX2
    if (mask < 0x7fffffffu && use_avx2)
        return mt_next_indices_avx2(key, mask, largest, indices);
#endif
    mt_twist(key);
    return mt_indices(key, 0, mask, largest, indices);
}

#endif
