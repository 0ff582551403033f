#include "space/nearness.hpp"

#include "util/simd.hpp"

#ifdef WK_HAS_AVX2_PATH
#include <immintrin.h>
#endif

namespace wk {
namespace {

uint64_t portably(const Point* points, size_t count, Point centre, float limit) {
  uint64_t inside = 0;
  while (count-- > 0) inside = 2 * inside + (distance_squared(points[count], centre) <= limit);
  return inside;
}

#ifdef WK_HAS_AVX2_PATH
// The same operations in the same order, so the same roundings.
__attribute__((target("avx2"))) uint64_t with_avx2(const Point* points, size_t count, Point centre,
                                                   float limit) {
  const __m256i centres = _mm256_set1_epi64x(int64_t(centre.y) << 32 | uint32_t(centre.x));
  const __m256i low_ranks = _mm256_setr_epi64x(0, 1, 2, 3);
  const __m256i high_ranks = _mm256_setr_epi64x(4, 5, 6, 7);
  uint64_t inside = 0;
  for (size_t first = 0; first < count; first += 8) {
    const auto* eight = reinterpret_cast<const long long*>(points + first);
    const __m256i left = _mm256_set1_epi64x(int64_t(count - first));
    const __m256 low = _mm256_cvtepi32_ps(_mm256_sub_epi32(
        _mm256_maskload_epi64(eight, _mm256_cmpgt_epi64(left, low_ranks)), centres));
    const __m256 high = _mm256_cvtepi32_ps(_mm256_sub_epi32(
        _mm256_maskload_epi64(eight + 4, _mm256_cmpgt_epi64(left, high_ranks)), centres));
    // The sums come as 0 1 4 5 2 3 6 7.
    const __m256 sums = _mm256_hadd_ps(_mm256_mul_ps(low, low), _mm256_mul_ps(high, high));
    const __m256 ordered = _mm256_castpd_ps(_mm256_permute4x64_pd(_mm256_castps_pd(sums), 0xd8));
    const __m256 within = _mm256_cmp_ps(ordered, _mm256_set1_ps(limit), _CMP_LE_OQ);
    inside |= uint64_t(_mm256_movemask_ps(within)) << first;
  }
  return count < 64 ? inside & ((uint64_t(1) << count) - 1) : inside;
}
#else
constexpr auto with_avx2 = portably;
#endif

}  // namespace

uint64_t (*const which_within)(const Point*, size_t, Point, float) = may_use_avx2() ? with_avx2
                                                                                    : portably;

const char* vector_instructions() { return which_within == portably ? "portable" : "avx2"; }

}  // namespace wk
