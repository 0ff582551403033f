#include "replication/delivery.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "util/bytes.hpp"
#include "util/simd.hpp"

namespace wk {

Delivery::Delivery(const Pacing& pacing, Tick opened, std::pmr::memory_resource* memory)
    : pacing_(pacing),
      ring_(4, memory),
      oldest_(opened + 1),
      next_(oldest_),
      past_acknowledged_(oldest_),
      frames_(memory),
      confirmed_(opened),
      last_frame_(opened),
      stream_moved_at_(opened),
      datagram_sent_at_(opened),
      now_(opened),
      throttle_(std::isinf(pacing.bytes_per_tick) ? nullptr : std::make_unique<Throttle>()) {}

void Delivery::hear(uint32_t newest, uint64_t applied, uint32_t frame) {
  const uint64_t sequence = widen(newest, next_);
  const Tick frame_tick = widen(frame, last_frame_);
  if (applied && int64_t(sequence - next_) >= 0)
    throw BadData("it acknowledged a datagram that was never sent");
  if (int64_t(frame_tick - last_frame_) > 0)
    throw BadData("it acknowledged a frame that was never sent");

  // Its records are in the cache only when it is this client's turn, so one report waits for that.
  mark_acknowledged();
  heard_ = {sequence, applied};
  if (int64_t(frame_tick - confirmed_) > 0) confirmed_ = frame_tick;
}

void Delivery::take_frames(View& view, Tick now) {
  auto first_left = frames_.begin();
  for (; first_left != frames_.end() && first_left->tick <= confirmed_; ++first_left) {
    unconfirmed_bytes_ -= first_left->size;
    if (throttle_) throttle_->saw_frame(first_left->size);
    if (first_left->vouches) view.acknowledge_tick(first_left->tick);
    stream_moved_at_ = now;
  }
  frames_.erase(frames_.begin(), first_left);
}

void Delivery::mark_acknowledged() {
  auto [newest, applied] = std::exchange(heard_, {});
  for (; applied; applied &= applied - 1) {
    const uint64_t number = newest - uint64_t(std::countr_zero(applied));
    if (int64_t(number - oldest_) < 0) break;
    if (Sent& record = sent(number); !std::exchange(record.acknowledged, true)) {
      asked_at_.reset();
      if (throttle_) throttle_->saw_datagram(record.size, now_ - record.tick);
    }
    past_acknowledged_ = std::max(past_acknowledged_, number + 1);
  }
}

void Delivery::settle_with(View& view, Tick now) {
  take_frames(view, now);
  mark_acknowledged();
  now_ = now;
  if (throttle_) throttle_->judge(past_acknowledged_, pacing_.tick_rate, pacing_.bytes_per_tick);
  for (uint64_t first = oldest_, end; first < past_acknowledged_; first = end) {
    const Tick tick = sent(first).tick;
    end = first + sent(first).in_tick;
    bool whole = true;
    for (uint64_t number = first; number < end; ++number) whole &= sent(number).acknowledged;
    if (whole) {
      view.acknowledge_tick(tick);
      oldest_ = end;  // what came before is of no more use
    }
    if (whole && tick > view.last_deferral()) continue;
    for (uint64_t number = first; number < end; ++number)
      if (Sent& record = sent(number); record.acknowledged && !std::exchange(record.taken, true))
        view.acknowledge_slots(tick, record.slots);
  }
  // Forgetting a datagram is always safe: what it carried simply counts as lost.
  while (oldest_ < next_ &&
         (oldest_ + sent(oldest_).in_tick + kAcknowledgedBits < past_acknowledged_ ||
          now - sent(oldest_).tick > pacing_.timeout_ticks / 2))
    oldest_ += sent(oldest_).in_tick;
}

void Delivery::prefetch() const {
  if (throttle_) wk::prefetch(throttle_.get(), sizeof(Throttle));
  wk::prefetch(frames_.data());
  if (oldest_ == next_) return;
  wk::prefetch(&sent(oldest_));
  wk::prefetch(&sent(oldest_ + 1));
  wk::prefetch(&sent(next_));
}

void Delivery::next_datagram(Tick now, std::span<const uint32_t> slots) {
  if (next_ - oldest_ == ring_.size()) {
    std::pmr::vector<Sent> larger(2 * ring_.size(), ring_.get_allocator());
    for (uint64_t sequence = oldest_; sequence < next_; ++sequence)
      larger[sequence & (larger.size() - 1)] = std::move(sent(sequence));
    ring_ = std::move(larger);
  }
  if (datagram_sent_at_ != now) first_of_tick_ = next_;
  Sent& record = sent(next_++);
  sent(first_of_tick_).in_tick = uint32_t(next_ - first_of_tick_);
  record.tick = now;
  record.acknowledged = record.taken = false;
  record.slots.assign(slots.begin(), slots.end());
}

void Delivery::sent_datagram(size_t bytes, Tick now) {
  credit_ -= double(bytes);
  sent(last_sequence()).size = uint16_t(bytes);
  datagram_sent_at_ = now;
  if (!asked_at_) asked_at_ = now;
}

void Delivery::sent_frame(size_t bytes, Tick now, bool vouches) {
  credit_ -= double(bytes);
  if (frames_.empty()) stream_moved_at_ = now;
  frames_.push_back({now, bytes, vouches});
  unconfirmed_bytes_ += bytes;
  last_frame_ = now;
}

double Delivery::income() const {
  return throttle_ ? std::min(pacing_.bytes_per_tick, throttle_->limit()) : pacing_.bytes_per_tick;
}

void Delivery::earn() {
  const double earned = income();
  credit_ = std::min(credit_ + earned, earned);
}

double Delivery::set_aside(double wanted) {
  const double granted = std::min(wanted, std::max(credit_, 0.0) + income() / 2);
  credit_ -= granted;
  return granted;
}

bool Delivery::wants_probe(Tick now) const {
  const Tick second = pacing_.tick_rate, quiet = now - datagram_sent_at_;
  const bool overdue = unanswered_for(now) > second / 2 ||
                       (!frames_.empty() && now - frames_.front().tick > second / 6);
  if (overdue) return quiet > second / 6;
  return std::min(quiet, now - last_frame_) >= std::min(second, pacing_.timeout_ticks);
}

const char* Delivery::fault(Tick now) const {
  if (unconfirmed_bytes_ > pacing_.most_unconfirmed_bytes)
    return "it reads too slowly: its queue is full";
  if (unanswered_for(now) > pacing_.timeout_ticks) return "it stopped answering";
  if (!frames_.empty() && now - stream_moved_at_ > pacing_.timeout_ticks)
    return "it stopped reading";
  return nullptr;
}

}  // namespace wk
