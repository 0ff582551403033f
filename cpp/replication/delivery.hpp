// What was sent to one client, what it has acknowledged, and how much more it may be sent.
#pragma once

#include <optional>
#include <vector>

#include "replication/throttle.hpp"
#include "replication/view.hpp"

namespace wk {

struct Pacing {
  uint32_t tick_rate;
  double bytes_per_tick;  // infinite for no budget
  uint64_t timeout_ticks;
  size_t most_unconfirmed_bytes;
};

class Delivery {
 public:
  // Sequence numbers go on from the tick in which the client came.
  Delivery(const Pacing& pacing, Tick opened, std::pmr::memory_resource* memory);

  // Throws BadData if the client claims what was never sent.
  void hear(uint32_t newest, uint64_t applied, uint32_t frame);
  // Passes on to the view what has been acknowledged since the last call.
  void settle_with(View& view, Tick now);

  // Records the next datagram. Its slots may be left out if it is the only one of its tick.
  void next_datagram(Tick now, std::span<const uint32_t> slots);
  uint64_t last_sequence() const { return next_ - 1; }
  void sent_datagram(size_t bytes, Tick now);
  // It vouches for its tick if, with the frames before it, it holds all that was due.
  void sent_frame(size_t bytes, Tick now, bool vouches);
  Tick last_frame() const { return last_frame_; }

  void earn();
  // Before earn(): takes up to half of a tick's bytes, and what the last left. Returns how many.
  double set_aside(double wanted);
  double credit() const { return credit_; }
  Tick confirmed() const { return confirmed_; }
  bool has_confirmed(Tick tick) const {
    const auto first_left = std::ranges::upper_bound(frames_, confirmed_, {}, &Frame::tick);
    return first_left == frames_.end() || first_left->tick > tick;
  }

  // QUIC does not hold datagrams back, so we do, for a client that has stopped answering.
  bool is_silent(Tick now) const { return unanswered_for(now) > 2 * Tick(pacing_.tick_rate); }
  bool stream_has_room(size_t written) const {
    return unconfirmed_bytes_ + written < kStreamWindow;
  }
  bool datagrams_have_room() const { return next_ - oldest_ < kMostInFlight; }
  bool is_long_ago(Tick then, Tick now) const {
    return !then || now - then > pacing_.timeout_ticks;
  }
  // An empty datagram asks for an answer.
  bool wants_probe(Tick now) const;
  // Why the client must be dropped, if it must.
  const char* fault(Tick now) const;
  void prefetch() const;

 private:
  static constexpr size_t kStreamWindow = 1 << 20, kMostInFlight = 2048;

  struct Sent {
    Tick tick = 0;
    uint32_t in_tick = 0;  // on a tick's first datagram: how many it had
    uint16_t size = 0;
    bool acknowledged = false, taken = false;
    std::vector<uint32_t> slots;
  };

  struct Frame {
    Tick tick;
    uint64_t size : 63, vouches : 1;
  };

  double income() const;
  void mark_acknowledged();
  void take_frames(View& view, Tick now);
  const Sent& sent(uint64_t sequence) const { return ring_[sequence & (ring_.size() - 1)]; }
  Sent& sent(uint64_t sequence) { return ring_[sequence & (ring_.size() - 1)]; }
  Tick unanswered_for(Tick now) const { return asked_at_ ? now - *asked_at_ : 0; }

  const Pacing& pacing_;
  std::pmr::vector<Sent> ring_;
  uint64_t oldest_, next_, past_acknowledged_, first_of_tick_ = 0;
  std::pmr::vector<Frame> frames_;  // unconfirmed
  size_t unconfirmed_bytes_ = 0;
  Tick confirmed_, last_frame_, stream_moved_at_, datagram_sent_at_;
  std::pair<uint64_t, uint64_t> heard_;  // a report's newest sequence number, and its bits
  std::optional<Tick> asked_at_;
  double credit_ = 0;
  Tick now_;
  std::unique_ptr<Throttle> throttle_;  // unless there is no budget
};

}  // namespace wk
