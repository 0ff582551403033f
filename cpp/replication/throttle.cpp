#include "replication/throttle.hpp"

#include <utility>

namespace wk {
namespace {

constexpr double kPeriodSeconds = 0.25, kLongestQueueSeconds = 0.2;
constexpr double kLeastBytesPerSecond = 8000;
// Radio links lose packets whatever they carry, so only this much counts as a sign of crowding.
constexpr double kMostLoss = 0.4;
constexpr uint32_t kCautiousPeriods = 8;

}  // namespace

void Throttle::judge(uint64_t settled, uint32_t tick_rate, double budget) {
  if (++period_.ticks < std::max(4.0, tick_rate * kPeriodSeconds)) return;
  const Period period = std::exchange(period_, {});
  const auto sent = double(settled - std::exchange(settled_, settled));
  if (!period.datagrams) return;  // calm, or an outage, which says nothing of the path's width

  const double carried = double(period.bytes) / period.ticks;
  const bool is_rising = period.round_trip > std::exchange(last_round_trip_, period.round_trip);
  // A queue of ours would be draining faster than we fill it. So the way itself has become longer.
  if (limit_ != kNoLimit && !is_rising && carried < 1.1 * limit_ && !clear_periods_)
    unqueued_round_trip_ = std::max(unqueued_round_trip_, period.round_trip * 3 / 4);
  unqueued_round_trip_ = std::min(unqueued_round_trip_, period.round_trip);
  // Whole ticks make a round trip wander by one.
  const double queued = (double(period.round_trip - unqueued_round_trip_) - 1) / tick_rate;
  lossy_periods_ = period.datagrams < (1 - kMostLoss) * sent ? lossy_periods_ + 1 : 0;

  if (queued > kLongestQueueSeconds || lossy_periods_ >= 2) {
    const double share = queued > 2 * kLongestQueueSeconds ? 0.5 : 0.8;
    limit_ = std::max(carried * share, kLeastBytesPerSecond / tick_rate);
    clear_periods_ = 0;
  } else if (limit_ *= ++clear_periods_ > kCautiousPeriods ? 1.3 : 1.08; limit_ >= budget) {
    limit_ = kNoLimit;
  }
}

}  // namespace wk
