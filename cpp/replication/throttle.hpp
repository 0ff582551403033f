// Lowers a client's budget to what its path carries. QUIC would only drop datagrams, always a
// tick's last ones, and only once a router's queue is seconds long.
#pragma once

#include <algorithm>
#include <limits>

#include "replication/protocol.hpp"

namespace wk {

class Throttle {
 public:
  // In bytes a tick; infinite while the path keeps up.
  double limit() const { return limit_; }

  void saw_frame(size_t bytes) { period_.bytes += bytes; }
  void saw_datagram(size_t bytes, Tick round_trip) {
    period_.bytes += bytes;
    ++period_.datagrams;
    period_.round_trip = std::min(period_.round_trip, round_trip);
  }
  // Once a tick. Datagrams up to `settled` have arrived or never will.
  void judge(uint64_t settled, uint32_t tick_rate, double budget);

 private:
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();

  struct Period {
    uint32_t ticks = 0, datagrams = 0;
    size_t bytes = 0;
    Tick round_trip = UINT64_MAX;  // the shortest
  };

  Period period_;
  double limit_ = kNoLimit;
  uint64_t settled_ = 0;
  Tick unqueued_round_trip_ = UINT64_MAX, last_round_trip_ = 0;
  uint32_t lossy_periods_ = 0, clear_periods_ = 0;
};

}  // namespace wk
