// Bounds the memory and the time that one call may take to do what a server asks.
#pragma once

#include <ctime>
#include <optional>

#include "util/bytes.hpp"

namespace wk {

class Quota {
 public:
  void allow(size_t bytes, uint32_t seconds) { bytes_ = bytes, seconds_ = seconds; }
  void begin() { steps_ = 0, began_.reset(); }

  // Before each step of work. Throws Excess.
  void check(size_t weight) {
    if (weight > bytes_) throw Excess(Excess::kMemory);
    if (++steps_ % kStepsPerLook) return;
    const std::clock_t now = std::clock();
    if (!began_) began_ = now;
    if (double(now - *began_) > double(seconds_) * CLOCKS_PER_SEC) throw Excess(Excess::kTime);
  }

 private:
  static constexpr size_t kStepsPerLook = 256;  // a look at this clock is a system call

  size_t bytes_ = SIZE_MAX, steps_ = 0;
  uint32_t seconds_ = UINT32_MAX;
  std::optional<std::clock_t> began_;
};

}  // namespace wk
