// Steady motion as a rule, from which server and client work out the same centimetre in each tick.
#pragma once

#include "replication/protocol.hpp"
#include "space/point.hpp"
#include "util/bytes.hpp"

namespace wk {

struct Course {
  static constexpr uint32_t kWireSize = 9;
  static constexpr int kStepBits = 14, kFractionBits = 8;  // below the centimetre
  static constexpr uint8_t kOldest = 255;                  // in ticks

  static Course read(const uint8_t* from) {
    const auto steps = load<uint64_t>(from + 1);
    return {int32_t(steps >> 8) >> 8, int32_t(steps >> 32) >> 8, from[0], from[1], from[2]};
  }
  void write(uint8_t* to) const {
    to[0] = since;
    store(to + 1, fraction_x | uint64_t(fraction_y) << 8 | (uint64_t(step_x) & 0xffffff) << 16 |
                      uint64_t(step_y) << 40);
  }

  bool operator==(const Course&) const = default;
  explicit operator bool() const { return step_x | step_y; }
  uint8_t age_at(Tick tick) const { return uint8_t(tick - since); }
  // In centimetres, from the position that came with it.
  Point offset_at(Tick tick) const {
    const auto along = [age = age_at(tick)](uint8_t fraction, int32_t step) {
      const int64_t start = (2 * fraction + 1) << (kStepBits - kFractionBits - 1);
      return int32_t((start + int64_t(step) * age) >> kStepBits);
    };
    return {along(fraction_x, step_x), along(fraction_y, step_y)};
  }

  int32_t step_x = 0, step_y = 0;  // in a tick; 24 bits each
  uint8_t since = 0;               // the low bits of its first tick
  uint8_t fraction_x = 0, fraction_y = 0;
};

}  // namespace wk
