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

/* DISPATCH_UNROLLED is for long loops with small bodies. Clang unrolls those by itself. */
#if defined(__GNUC__) && !defined(__clang__)
#define UNROLLED __attribute__((optimize("unroll-loops")))
#else
#define UNROLLED
#endif

#define DISPATCH(type, name, parameters, arguments) DISPATCH_WITH(, type, name, parameters, arguments)
#define DISPATCH_UNROLLED(type, name, parameters, arguments) DISPATCH_WITH(UNROLLED, type, name, parameters, arguments)

#define UNPACK(...) __VA_ARGS__
#define BODY(type, name, parameters) static inline type name##_body(int, UNPACK parameters);

#if defined(__GNUC__) && defined(__x86_64__) && !defined(ROUGE_FAST_SCALAR)
#include <cpuid.h>
#include <immintrin.h>
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

#define DISPATCH_WITH(attributes, type, name, parameters, arguments) \
    BODY(type, name, parameters) \
    static FLATTENED attributes type name##_baseline parameters { return name##_body(0, UNPACK arguments); } \
    static FLATTENED attributes FOR_AVX2 type name##_avx2 parameters { return name##_body(1, UNPACK arguments); } \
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

#else
#define DISPATCH_WITH(attributes, type, name, parameters, arguments) \
    BODY(type, name, parameters) \
    static FLATTENED attributes type name parameters { return name##_body(0, UNPACK arguments); }

static inline int has_avx2(void) { return 0; }
#endif
