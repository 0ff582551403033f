// Tests many points against one circle, with the widest instructions that the processor has.
#pragma once

#include <cstddef>

#include "space/point.hpp"

namespace wk {

// Bit n says whether distance_squared(points[n], centre) <= limit. The count is 64 at most.
extern uint64_t (*const which_within)(const Point* points, size_t count, Point centre, float limit);

// "avx2" or "portable".
const char* vector_instructions();

}  // namespace wk
