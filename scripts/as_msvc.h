/* Included first, this makes Clang compile the branches of the core that are meant for MSVC, and
 * refuse the extensions of GNU C that MSVC lacks. The system's own headers must come before it. */
#define MS_WIN64 /* which Python 3.11 detects only under MSVC */
#define PY_SSIZE_T_CLEAN
#define _USE_MATH_DEFINES
#include <Python.h>
#include <emmintrin.h>
#include <float.h>
#include <intrin.h>
#include <math.h>
#include <pythread.h>
#include <stddef.h>
#include <structmember.h>

#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#pragma clang diagnostic error "-Wgnu"
#pragma clang diagnostic error "-Wvla"
#pragma clang diagnostic error "-Wpointer-arith"
#pragma clang diagnostic error "-Wzero-length-array"
#pragma clang diagnostic error "-Wimplicit-function-declaration"

#undef __GNUC__
#undef __clang__
#undef __x86_64__
#undef __SSE2__
#undef __SIZEOF_INT128__
#undef __BYTE_ORDER__
#undef __has_attribute
#undef __has_builtin
#undef __forceinline
#define _MSC_VER 1940
#define __INTRIN_H /* or Clang would now declare the intrinsics a second time */
#define __STDC_NO_ATOMICS__ 1

#pragma GCC poison __attribute__ __asm__ __int128 __uint128_t __typeof__ __restrict__
#pragma GCC poison __builtin_expect __builtin_prefetch __builtin_cpu_supports __builtin_bswap64
#pragma GCC poison __builtin_ctz __builtin_clz __builtin_popcount
#pragma GCC poison __builtin_ctzll __builtin_clzll __builtin_popcountll
#pragma GCC poison __atomic_load_n __atomic_store_n __atomic_fetch_add
