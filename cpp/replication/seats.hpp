// Who holds each unit. A change marks its holders' slots, so that no view has to look for changes.
#pragma once

#include <algorithm>

#include "util/bits.hpp"
#include "util/simd.hpp"

namespace wk {

class View;

// One view's slot.
struct Watcher {
  uint32_t seat, slot;
};

// Of 64 slots.
struct Marks {
  uint64_t dirty = 0;    // the client may not have the latest
  uint64_t special = 0;  // the shared baseline may not hold for it
};

// The part of a view that changes reach. Those of all views lie together.
struct Seat {
  // The last bit of the summary stands for all further words.
  static uint64_t summary_bit(size_t word) { return bit_of(std::min<size_t>(word, 63)); }

  void mark(uint32_t slot) {
    marks[slot / 64].dirty |= bit_of(slot);
    summary |= summary_bit(slot / 64);
  }

  Marks* marks = nullptr;
  uint64_t summary = 0;  // which of those may have a dirty slot
  View* view = nullptr;
  uint32_t coasting = 0;  // how many of its units are on a course
};

class Seats {
 public:
  uint32_t take(View* view) {
    if (free_.empty()) {
      free_.push_back(uint32_t(seats_.size()));
      seats_.emplace_back();
    }
    const uint32_t seat = free_.back();
    free_.pop_back();
    seats_[seat] = {.view = view};
    return seat;
  }
  void give_up(uint32_t seat) { free_.push_back(seat); }
  Seat& operator[](uint32_t seat) { return seats_[seat]; }
  void prefetch() const { wk::prefetch(seats_.data(), seats_.size() * sizeof(Seat)); }
  Seat* data() { return seats_.data(); }

 private:
  std::vector<Seat> seats_;
  std::vector<uint32_t> free_;
};

}  // namespace wk
