// Which units one client should hold, and how much of each it is known to hold.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "replication/frame_cache.hpp"

namespace wk {

// The client's name for a unit.
struct Slot {
  Tick acknowledged = 0;  // the client holds it as of this tick, or will once `stated` arrives
  Tick stated = 0;        // the frame that last carried it whole; 0 until it has entered
  Tick excepted = 0;      // the last tick whose datagrams, even all together, do not vouch for it
  Tick diverted = 0;      // until this frame arrives, the client may hold a course that is over
  uint32_t served = 0;    // low bits of the tick in which it last had its turn under a budget
  uint32_t watcher : 31 = 0;  // its place among the unit's watchers
  uint32_t leaving : 1 = 0;
};

// A slot whose unit has changed since the client's baseline for it.
struct Due {
  // As a baseline: nothing has, but the client must not move it on. Its unit is then meaningless.
  static constexpr Tick kHold = UINT64_MAX;

  uint32_t slot;
  UnitId unit;
  Tick baseline;  // 0 if the slot must be looked at: the client may not know it yet
};

// A unit comes into a slot or leaves it. Units are shared, so they hear of it when no thread runs.
struct Seating {
  View* view;
  uint32_t slot;
  UnitId unit;
  bool comes;
};

// What a view found in one tick. One of these serves a thread's views in turn.
struct Findings {
  std::span<const Due> due() const { return {due_space.data(), due_count}; }

  std::vector<Due> due_space;  // in the order of their slots
  size_t due_count = 0;
  bool is_lively = false;          // one of those units is
  std::vector<uint32_t> told;      // slots whose unit has notices
  std::vector<uint32_t> leaving;   // free again after this tick
  std::vector<uint32_t> doubtful;  // slots that may have to leave, or need more than new values
  std::vector<Seating>* seatings = nullptr;
  std::vector<uint8_t> scanned_in;  // by unit: the last scan whose view held it
  uint8_t scan = 0;
};

// When every datagram of a tick is acknowledged, that tick becomes the baseline of all slots at
// once, and the usual tick then reads no slot at all. Slots have baselines of their own only while
// they are new, while the budget holds some back, or while parts of ticks are being lost.
class View {
 public:
  View(FrameCache& cache, EntityId controller, uint32_t turn);
  View(const View&) = delete;
  ~View();

  // Before survey(): a unit may have become or ceased to be relevant, whatever its distance.
  void reconsider(UnitId unit) { unsure_.push_back(unit); }
  // The avatar was replaced.
  void look_again() { eye_unit_ = cache_.unit_of(avatar); }
  void look_from(Point eye) {
    eye_ = eye;
    if (eye_unit_ != kNone) reconsider(eye_unit_);
  }
  // Makes a cell's or a level's differences relevant, and with a `cell`, all that stands in it.
  void subscribe(uint64_t origin, uint64_t ticket, std::optional<Cell> cell);
  void unsubscribe(uint64_t origin);
  // The client is to hear which of its members are there.
  void owe(uint64_t origin);
  // Calls show(ticket, presence) for each that is owed, once its differences are on their way.
  template <class Show>
  void pay(Show&& show);
  bool is_subscribed(uint64_t origin) const { return subscriptions_.contains(origin); }
  bool is_shown(uint64_t origin) const;
  bool knows_ground_at(Point point) const {
    return !needs_ground || cells_.find(cell_at(point, cache_.cell_metres).key()) != kNone;
  }
  void acknowledge_tick(Tick tick) { baseline_ = std::max(baseline_, tick); }
  void acknowledge_slots(Tick tick, std::span<const uint32_t> carried);

  // `confirmed` is the last frame that the client is known to hold.
  void survey(Findings& found, Tick confirmed);
  // Instead of survey(), for a view that holds nothing: it only follows its avatar.
  void idle();
  // survey() leaves out what has been put on the stream, which a datagram must carry once more.
  void list_due(Findings& found, Tick confirmed);
  void note_streamed();
  bool take_back_streamed();
  // What the encoder did with a slot, if not put it in a datagram that counts.
  void note_stated(uint32_t slot);
  void note_deferred(uint32_t slot);
  // After the findings were encoded.
  void conclude(const Findings& found);
  void seat(const Seating& seating);
  // Those that are due, and with them every slot that is on a course.
  void add_coasting(std::span<const Due> due, Tick confirmed, std::vector<Due>& all) const;
  bool sees_coasting() const { return cache_.seats[seat_].coasting; }

  Tick baseline_of(const Slot& slot) const {
    return baseline_ > slot.excepted ? std::max(slot.acknowledged, baseline_) : slot.acknowledged;
  }
  Tick last_deferral() const { return last_deferral_; }
  uint32_t slot_of(UnitId unit) const { return slot_of_.find(unit); }
  UnitId unit_in(uint32_t slot) const { return block(slot / 64).units[slot % 64]; }
  bool is_own(const Unit& unit) const;
  bool is_held(const Unit& unit) const;  // in sight by watching or opening
  Point eye() const { return eye_; }
  size_t near_count() const;
  // Whether everything that had changed by this tick has been acknowledged or put on the stream.
  bool has_sent(Tick tick) const;
  // In this order, a view's turn apart.
  void prefetch_marks() const;
  void prefetch_units() const;

 private:
  // The lowest slots are kept for what is found by distance.
  static constexpr size_t kFirstBlocks = 4;

  struct Subscription {
    uint64_t ticket;
    std::optional<Cell> cell;
    bool owed = false, shown = false;
  };

  void follow_avatar();
  bool has_stated_all(const Showing& showing) const;
  bool look_at(uint32_t slot, Due*& due, Findings& found, Tick confirmed);
  bool is_its_turn() const { return cache_.drift.is_turn_of(turn_); }
  bool must_scan() const;
  void scan(Findings& found);
  void settle_doubts(Findings& found);
  void review(uint32_t slot, Findings& found);
  void review_parts(const Unit& main, bool stays, Findings& found);
  bool is_pinned(const Unit& unit) const {
    return unit.global || is_own(unit) || is_held(unit) ||
           (unit.at_home && is_subscribed(unit.origin));
  }
  uint32_t acquire(UnitId unit, Findings& found);
  void add_slots(bool near);
  std::pmr::memory_resource* memory_for(bool near) const {
    return near ? cache_.arena.hot() : cache_.arena.small();
  }
  void leave(uint32_t slot, Findings& found);
  void note_diverted(uint32_t slot);
  void single_out(uint32_t slot);
  void set_near(uint32_t slot, bool near);
  Block& block(size_t number) const {
    return *(number < kFirstBlocks ? first_blocks_[number] : later_blocks_[number - kFirstBlocks]);
  }
  template <class Visit>
  void for_each_block(Visit&& visit) const;
  template <class Visit>
  void for_each_slot(Visit&& visit) const;
  template <class Visit>
  void for_each_block_in(uint64_t summary, Visit&& visit) const;

  // A usual tick reads only the first of these two groups.
  FrameCache& cache_;
  const uint32_t turn_, seat_;
  UnitId eye_unit_ = kNone;  // the avatar's
  Point eye_ = {-kNowhere.x, 0};
  Point scanned_eye_ = eye_;
  double scanned_drift_ = 0;
  Tick baseline_ = 0;
  Tick shared_from_ = 0;  // until the baseline reaches this, every slot must be looked at
  Tick last_deferral_ = 0;
  uint64_t streamed_ = 0, near_ = 0;  // which blocks may have such slots, as in Seat::summary
  Block* first_blocks_[kFirstBlocks] = {};
  std::vector<uint64_t> owed_;
  std::pmr::vector<UnitId> unsure_{cache_.arena.small()};

  std::vector<Block*> later_blocks_;
  // Those found by distance get blocks of their own, so that what moves has close numbers.
  std::pmr::vector<uint32_t> free_far_{cache_.arena.small()}, free_near_{cache_.arena.small()};
  FlatMap<UnitId> slot_of_;
  std::unordered_map<uint64_t, Subscription> subscriptions_;
  FlatMap<uint64_t> cells_;

 public:
  const EntityId controller;
  EntityId avatar = 0;
  bool needs_ground = false;  // nothing is near unless its cell is subscribed to
  std::vector<Slot> slots;
  std::unordered_set<EntityId> watched, opened;
};

template <class Visit>
void View::for_each_block_in(uint64_t summary, Visit&& visit) const {
  for_each_bit(summary, 0, [&](size_t number) {
    const size_t end = number == 63 ? kFirstBlocks + later_blocks_.size() : number + 1;
    do visit(block(number));
    while (++number < end);
  });
}

template <class Visit>
void View::for_each_block(Visit&& visit) const {
  for (Block* one : first_blocks_)
    if (one) visit(*one);
  for (Block* one : later_blocks_) visit(*one);
}

template <class Visit>
void View::for_each_slot(Visit&& visit) const {
  for_each_block([&](const Block& one) {
    for (uint32_t at = 0; at < 64; ++at)
      if (one.units[at] != kNone) visit(one.number * 64 + at, one.units[at]);
  });
}

template <class Show>
void View::pay(Show&& show) {
  std::erase_if(owed_, [&](uint64_t origin) {
    Showing& showing = *cache_.showing(origin);
    if (!has_stated_all(showing)) return false;
    Subscription& subscription = subscriptions_.at(origin);
    subscription.owed = false;
    subscription.shown = true;
    show(subscription.ticket, cache_.presence(showing));
    return true;
  });
}

}  // namespace wk
