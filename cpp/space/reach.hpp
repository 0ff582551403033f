// How far a view reaches, and how long it can go without measuring distances.
#pragma once

#include <algorithm>
#include <utility>

#include "space/point.hpp"

namespace wk {

// Nothing beyond this is in view. The gap to the view radius keeps the edge from flickering.
inline double keep_radius(double view_radius) { return view_radius * 1.05 + 1; }

// A scan takes in a margin more than the view radius, and lets go a margin before the keep radius.
// Its result then holds until the eye and the others together may have moved by that margin.
struct Reach {
  explicit Reach(double view_radius)
      : margin(view_radius * 100 * 0.02),
        enter(view_radius * 100 + margin),
        leave_squared(float(std::pow(keep_radius(view_radius) * 100 - margin, 2))) {}

  // In centimetres.
  double margin, enter;
  float leave_squared;
};

// An upper bound on how far anything has moved, other than by jumping.
class Drift {
 public:
  // False if that was a jump, which does not count and must be made known in another way.
  bool add(Point from, Point to) {
    const float squared = distance_squared(from, to);
    if (squared > kJump * kJump) return false;
    longest_squared_ = std::max(longest_squared_, squared);
    return true;
  }

  // Once a tick, after the last add().
  void conclude(double margin, uint64_t tick) {
    const double step = std::sqrt(double(std::exchange(longest_squared_, 0.0f)));
    total_ += step;
    ticks_per_scan_ = uint32_t(std::clamp(margin / (2 * step + 1e-9), 1.0, 16.0));
    turn_ = step > 0 ? uint32_t(tick % ticks_per_scan_) : UINT32_MAX;
  }

  double total() const { return total_; }
  // While things move, views take turns to scan before they must, to keep ticks even.
  bool is_turn_of(uint32_t view) const { return view % ticks_per_scan_ == turn_; }

 private:
  static constexpr float kJump = 200;  // centimetres in one tick

  float longest_squared_ = 0;
  double total_ = 0;
  uint32_t ticks_per_scan_ = 1;  // how long a scan lasts at the present speeds
  uint32_t turn_ = UINT32_MAX;
};

}  // namespace wk
