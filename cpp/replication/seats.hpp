// Who holds each unit. A change marks its holders' slots, so that no view has to look for changes.
#pragma once

#include <algorithm>

#include "util/bits.hpp"
#include "util/simd.hpp"

namespace wk {

class View;

using UnitId = uint32_t;

// 64 slots of one view, with a bit for each in every word.
struct alignas(64) Block {
  uint64_t dirty = 0;     // the client may not have the latest
  uint64_t streamed = 0;  // nor of these, but it has been put on the stream
  uint64_t special = 0;   // the shared baseline may not hold for it
  uint64_t near = 0;      // found by distance
  uint32_t seat = 0, number = 0;
  bool is_for_near = false;
  UnitId units[64];
};

// One view's slot, as its block's address plus its place in that.
class Watcher {
 public:
  Watcher(Block& block, uint32_t slot) : bits_(reinterpret_cast<uintptr_t>(&block) + slot % 64) {}

  Block& block() const { return *reinterpret_cast<Block*>(bits_ / 64 * 64); }
  uint64_t bit() const { return bit_of(bits_); }
  uint32_t slot() const { return block().number * 64 + uint32_t(bits_ % 64); }

 private:
  uintptr_t bits_;
};

// The part of a view that changes reach. Those of all views lie together.
struct Seat {
  // The last bit of the summary stands for all further blocks.
  static uint64_t summary_bit(size_t block) { return bit_of(std::min<size_t>(block, 63)); }

  uint64_t summary = 0;  // which blocks may have a dirty slot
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
  Seat& of(Watcher watcher) { return seats_[watcher.block().seat]; }
  void mark(Watcher watcher) {
    Block& block = watcher.block();
    if (!block.dirty) seats_[block.seat].summary |= Seat::summary_bit(block.number);
    block.dirty |= watcher.bit();
  }

 private:
  std::vector<Seat> seats_;
  std::vector<uint32_t> free_;
};

}  // namespace wk
