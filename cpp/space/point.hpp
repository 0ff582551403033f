// Places on the ground in whole centimetres, as the wire and the interest grid see them.
#pragma once

#include <cmath>
#include <cstdint>

#include "ecs/schema.hpp"

namespace wk {

// Array arithmetic can leave anything in a column, so NaN counts as zero and the rest is clamped.
inline double within_reach(double metres) {
  if (std::abs(metres) <= kWorldReach) return metres;
  return std::isnan(metres) ? 0 : std::copysign(kWorldReach, metres);
}

inline int32_t rounded(double number) { return int32_t(number + std::copysign(0.5, number)); }
inline int32_t centimetres(double metres) { return rounded(within_reach(metres) * 100); }

struct Point {
  int32_t x = 0, y = 0;
  bool operator==(const Point&) const = default;
};

// Further from every place than any view reaches.
constexpr Point kNowhere = {1'000'000'000, 0};

// Every test of nearness uses this one expression, so they all agree to the bit.
inline float distance_squared(Point a, Point b) {
  const auto dx = float(a.x - b.x), dy = float(a.y - b.y);
  return dx * dx + dy * dy;
}

}  // namespace wk
