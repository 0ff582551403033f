// The half of View that knows how much of each slot the client holds.
#include "replication/view.hpp"
#include "util/simd.hpp"

namespace wk {

void View::prefetch_marks() const {
  const bool scans = is_its_turn();
  for_each_block_in(scans ? near_ : cache_.seats[seat_].summary,
                    [&](const Block& block) { prefetch(&block, scans ? sizeof block : 1); });
  if (cache_.has_moved && eye_unit_ != kNone) prefetch(&cache_.points[eye_unit_]);
  if (!unsure_.empty()) slot_of_.prefetch(unsure_[0]);
}

void View::prefetch_units() const {
  for_each_block_in(cache_.seats[seat_].summary, [&](const Block& block) {
    if (!block.dirty) return;
    const auto first = size_t(std::countr_zero(block.dirty));
    if (std::has_single_bit(block.dirty))
      prefetch(&block.units[first]);
    else
      prefetch(&block.units[16], 48 * sizeof(UnitId) + 1);
    if (const uint64_t special = block.dirty & block.special)
      prefetch(&slots[block.number * 64 + size_t(std::countr_zero(special))]);
  });
  if (!unsure_.empty())
    if (const uint32_t slot = slot_of(unsure_[0]); slot != kNone) {
      prefetch(&slots[slot]);
      prefetch(&block(slot / 64));
      prefetch(&block(slot / 64).units[slot % 64]);
    }
  if (!is_its_turn()) return;
  cache_.grid.prefetch_near(eye_);
  if (!free_near_.empty()) prefetch(&free_near_.back());
}

void View::list_due(Findings& found, Tick confirmed) {
  Seat& seat = cache_.seats[seat_];
  const Snippet* snippets = cache_.snippets.data();
  const Tick baseline = baseline_;
  const bool is_shared = baseline >= shared_from_;
  uint64_t summary = 0;
  uint32_t heat = 0;
  found.due_count = 0;
  found.is_lively = false;

  for_each_block_in(seat.summary, [&](Block& block) {
    if (found.due_space.size() < found.due_count + 64)
      found.due_space.resize(2 * found.due_count + 64);
    Due* due = &found.due_space[found.due_count];
    const uint64_t special = is_shared ? block.special : ~uint64_t(0);
    uint64_t still_dirty = 0;
    for_each_bit(block.dirty, block.number * 64, [&](uint32_t slot) {
      if (special & bit_of(slot)) [[unlikely]] {
        Due* end = due;
        still_dirty |= look_at(slot, end, found, confirmed) ? bit_of(slot) : 0;
        due = end;
        return;
      }
      const UnitId unit = block.units[slot % 64];
      const uint64_t is_due = snippets[unit].changed > baseline;
      heat |= snippets[unit].heat & -uint32_t(is_due);
      *due = {slot, unit, baseline};
      due += is_due;
      still_dirty |= is_due << slot % 64;
    });
    block.dirty = still_dirty;
    summary |= still_dirty ? Seat::summary_bit(block.number) : 0;
    found.due_count = size_t(due - found.due_space.data());
  });
  seat.summary = summary;
  found.is_lively |= heat >= Snippet::kLively;
}

void View::note_streamed() {
  const uint64_t summary = std::exchange(cache_.seats[seat_].summary, 0);
  for_each_block_in(summary, [](Block& block) { block.streamed |= std::exchange(block.dirty, 0); });
  streamed_ |= summary;
}

bool View::take_back_streamed() {
  if (!streamed_) return false;
  cache_.seats[seat_].summary |= streamed_;
  for_each_block_in(std::exchange(streamed_, 0),
                    [](Block& block) { block.dirty |= std::exchange(block.streamed, 0); });
  return true;
}

// Lists it if it is due, and says whether it was.
bool View::look_at(uint32_t slot, Due*& due, Findings& found, Tick confirmed) {
  const Slot& state = slots[slot];
  const UnitId unit = unit_in(slot);
  const bool is_held_back = state.diverted > confirmed;
  if (unit != kNone && !state.leaving) {
    if (!is_held_back && state.stated <= confirmed && state.excepted < baseline_)
      block(slot / 64).special &= ~bit_of(slot);
    const Snippet& snippet = cache_.snippets[unit];
    if (const Tick own = baseline_of(state); snippet.changed > own) {
      *due++ = {slot, unit, state.stated <= confirmed ? own : 0};
      found.is_lively |= state.stated && snippet.is_lively();
      return true;
    }
  }
  if (is_held_back) *due++ = {slot, 0, Due::kHold};
  return is_held_back;
}

void View::add_coasting(std::span<const Due> due, Tick confirmed, std::vector<Due>& all) const {
  all.clear();
  std::ranges::copy_if(due, std::back_inserter(all),
                       [](const Due& one) { return one.baseline != Due::kHold; });
  if (!sees_coasting()) return;
  for_each_slot([&](uint32_t slot, UnitId unit) {
    if (!cache_.is_coasting(unit) || slots[slot].leaving) return;
    while (!due.empty() && due.front().slot < slot) due = due.subspan(1);
    if (due.empty() || due.front().slot != slot || due.front().baseline == Due::kHold)
      all.push_back({slot, unit, slots[slot].stated <= confirmed ? baseline_of(slots[slot]) : 0});
  });
}

void View::acknowledge_slots(Tick tick, std::span<const uint32_t> carried) {
  shared_from_ = std::max(shared_from_, tick);
  // A slot that has changed hands since then was stated later, so this cannot move it.
  for (uint32_t slot : carried)
    if (Slot& state = slots[slot]; state.stated)
      state.acknowledged = std::max(state.acknowledged, tick);
}

void View::note_stated(uint32_t slot) {
  note_diverted(slot);
  Slot& state = slots[slot];
  state.acknowledged = state.stated = state.excepted = cache_.now();
  state.served = uint32_t(cache_.now());
  single_out(slot);
}

void View::note_deferred(uint32_t slot) {
  slots[slot].acknowledged = baseline_of(slots[slot]);
  slots[slot].excepted = last_deferral_ = cache_.now();
  shared_from_ = cache_.now() + 1;
  single_out(slot);
}

// This tick's frame ends or replaces what the client holds in it.
void View::note_diverted(uint32_t slot) {
  if (slots[slot].stated && cache_.motions[unit_in(slot)].has_coasted)
    slots[slot].diverted = cache_.now();
}

void View::single_out(uint32_t slot) {
  block(slot / 64).special |= bit_of(slot);
  cache_.seats.mark({block(slot / 64), slot});
}

void View::set_near(uint32_t slot, bool near) {
  near_ |= near ? Seat::summary_bit(slot / 64) : 0;
  uint64_t& word = block(slot / 64).near;
  word = near ? word | bit_of(slot) : word & ~bit_of(slot);
}

bool View::has_sent(Tick tick) const {
  bool has = owed_.empty();
  for_each_slot([&](uint32_t slot, UnitId unit) {
    const Slot& state = slots[slot];
    has &= state.stated ? baseline_of(state) >= std::min(tick, cache_.changed_at(unit))
                        : widen(state.served, tick) > tick;
  });
  return has;
}

uint32_t View::acquire(UnitId unit, Findings& found) {
  const bool near = cache_.units[unit].placed;
  auto& free = near ? free_near_ : free_far_;
  if (free.empty()) add_slots(near);
  const uint32_t slot = free.back();
  free.pop_back();
  block(slot / 64).units[slot % 64] = unit;
  slots[slot].served = uint32_t(cache_.now());
  slots[slot].excepted = cache_.now();
  slot_of_.set(unit, slot);
  set_near(slot, near);
  single_out(slot);
  found.seatings->push_back({this, slot, unit, true});
  return slot;
}

void View::add_slots(bool near) {
  Block& fresh = *std::pmr::polymorphic_allocator<>(memory_for(near)).new_object<Block>();
  std::ranges::fill(fresh.units, kNone);
  fresh.seat = seat_;
  fresh.is_for_near = near;
  fresh.number = uint32_t(std::ranges::find(first_blocks_, nullptr) - first_blocks_);
  if (near && fresh.number < kFirstBlocks) {
    first_blocks_[fresh.number] = &fresh;
  } else {
    fresh.number = uint32_t(kFirstBlocks + later_blocks_.size());
    later_blocks_.push_back(&fresh);
  }
  const uint32_t end = 64 * (fresh.number + 1);
  if (slots.size() < end) slots.resize(end);
  for (uint32_t back = 1; back <= 64; ++back) (near ? free_near_ : free_far_).push_back(end - back);
}

void View::leave(uint32_t slot, Findings& found) {
  note_diverted(slot);
  slots[slot].leaving = true;
  single_out(slot);
  found.leaving.push_back(slot);
}

void View::conclude(const Findings& found) {
  for (uint32_t slot : found.leaving) {
    const UnitId unit = std::exchange(block(slot / 64).units[slot % 64], kNone);
    found.seatings->push_back({this, slot, unit, false});
    slot_of_.erase(unit);
    slots[slot] = {.diverted = slots[slot].diverted, .watcher = slots[slot].watcher};
    (block(slot / 64).is_for_near ? free_near_ : free_far_).push_back(slot);
  }
}

void View::seat(const Seating& seating) {
  auto& watchers = cache_.units[seating.unit].watchers;
  if (cache_.is_coasting(seating.unit)) cache_.seats[seat_].coasting += seating.comes ? 1 : -1;
  if (seating.comes) {
    slots[seating.slot].watcher = uint32_t(watchers.size());
    return watchers.push_back({block(seating.slot / 64), seating.slot});
  }
  const uint32_t at = slots[seating.slot].watcher;
  const Watcher last = watchers[at] = watchers.back();
  cache_.seats.of(last).view->slots[last.slot()].watcher = at;
  watchers.pop_back();
}

}  // namespace wk
