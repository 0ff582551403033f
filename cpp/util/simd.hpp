// Hints to the processor, and which of its vector instructions may be used.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__x86_64__) && defined(__GNUC__)
#define WK_HAS_AVX2_PATH 1
#endif

// Compiles a plain loop twice, and lets the loader pick AVX2 where the processor has it.
#if defined(__x86_64__) && defined(__gnu_linux__) && !defined(__clang__)
#define WK_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define WK_VECTORIZED
#endif

namespace wk {

// Setting WORLDKEEP_PORTABLE turns it off, which must change no result.
inline bool may_use_avx2() {
#ifdef WK_HAS_AVX2_PATH
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && !std::getenv("WORLDKEEP_PORTABLE");
#else
  return false;
#endif
}

// A thousand clients' state does not fit in the cache, so the next one's is asked for early.
// The bytes need not exist, which is why addresses are added as numbers.
inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] size_t bytes = 1,
                     [[maybe_unused]] ptrdiff_t offset = 0) {
#if defined(__GNUC__)
  const uintptr_t first = reinterpret_cast<uintptr_t>(start) + uintptr_t(offset);
  for (size_t at = 0; at < bytes; at += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(first + at));
  asm volatile("");  // or GCC drops calls of a function that does nothing else
#endif
}

}  // namespace wk
