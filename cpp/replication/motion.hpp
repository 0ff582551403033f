// Watches where one entity is, and gives it a course while it moves steadily. It goes by positions
// alone, so it serves whatever moves the entity: input, a velocity, a walk or a game's own arrays.
#pragma once

#include <algorithm>

#include "ecs/archetype.hpp"
#include "replication/course.hpp"

namespace wk {

// A Position, within the world's reach.
struct Whereabouts {
  explicit Whereabouts(const Values& position)
      : x(within_reach(position.get<double>(0)) * 100),
        y(within_reach(position.get<double>(1)) * 100),
        point{rounded(x), rounded(y)},
        z(centimetres(position.get<double>(2))) {}

  double x, y;  // in centimetres, like the rest
  Point point;
  int32_t z;
};

class alignas(64) Motion {
 public:
  // False if clients can work this place out. It may be called more than once in a tick.
  bool follow(const Whereabouts& at, Tick now);
  // For an entity that is gone, or has no position any more.
  void halt_at(Tick tick) {
    const Point offset = course.offset_at(tick);
    anchor = {anchor.x + offset.x, anchor.y + offset.y};
    course = {}, run_ = 0;
  }

  Point anchor;  // where it is, or where its course began
  int32_t z = 0;
  Course course;
  bool has_coasted = false;  // ever
  bool is_special = false;   // placed or inert, and so perhaps off the grid

 private:
  // In centimetres a tick. A slower one would cost more in heartbeats than it saves.
  static constexpr float kSlowest = 1, kFastest = 500, kLeastSwerve = 0.002f;
  // After so many equal steps, the first step after a turn is trusted to last as well.
  static constexpr uint8_t kLongRun = 8;

  bool was_followed(Tick tick) const { return followed_ == uint32_t(tick); }
  void set_out(const Whereabouts& at, Tick now);

  uint8_t run_ = 0;
  uint32_t followed_ = 0;
  double x_ = 0, y_ = 0;
  float step_x_ = 0, step_y_ = 0;
};

inline bool Motion::follow(const Whereabouts& at, Tick now) {
  const bool rose = std::exchange(z, at.z) != at.z;
  const bool again = was_followed(now);
  if (again && at.x == x_ && at.y == y_) return rose;
  const auto step_x = float(at.x - x_), step_y = float(at.y - y_);
  const bool goes_on = was_followed(now - 1);
  const bool steady =
      goes_on && std::abs(step_x - step_x_) + std::abs(step_y - step_y_) < kLeastSwerve;
  const bool trusted = steady || (goes_on && run_ >= kLongRun);
  run_ = steady ? std::min(uint8_t(run_ + 1), kLongRun) : 0;
  followed_ = uint32_t(now), x_ = at.x, y_ = at.y, step_x_ = step_x, step_y_ = step_y;

  const Point offset = course.offset_at(now);
  const bool as_told = at.point == Point{anchor.x + offset.x, anchor.y + offset.y};
  if (as_told && (!course || (steady && course.age_at(now) < Course::kOldest))) return rose;
  anchor = at.point;
  course = {};
  const float pace = std::max(std::abs(step_x), std::abs(step_y));
  if (trusted && pace >= kSlowest && pace < kFastest) set_out(at, now);
  return true;
}

inline void Motion::set_out(const Whereabouts& at, Tick now) {
  const auto fraction = [](double exact, int32_t whole) {
    return uint8_t(std::clamp((exact - whole + 0.5) * (1 << Course::kFractionBits), 0.0, 255.0));
  };
  const auto fine = [](float step) { return rounded(double(step) * (1 << Course::kStepBits)); };
  course = {fine(step_x_), fine(step_y_), uint8_t(now), fraction(at.x, anchor.x),
            fraction(at.y, anchor.y)};
  has_coasted = true;
}

}  // namespace wk
