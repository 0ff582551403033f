// The half of View that knows how much of each slot the client holds.
#include "replication/view.hpp"
#include "util/simd.hpp"

namespace wk {

void View::prefetch_marks() const {
  const Seat& seat = cache_.seats[seat_];
  for_each_bit(seat.summary, 0, [&](uint32_t word) { prefetch(seat.marks + word); });
  if (eye_unit_ != kNone) prefetch(&cache_.points[eye_unit_]);
  if (!unsure_.empty()) slot_of_.prefetch(unsure_[0]);
  if (is_its_turn()) prefetch(near_.data(), near_.size() * sizeof(uint64_t));
}

void View::prefetch_units() const {
  const Seat& seat = cache_.seats[seat_];
  for_each_bit(seat.summary, 0, [&](uint32_t word) {
    const auto [dirty, special] = seat.marks[word];
    const UnitId* block = &units_[word * 64];
    for (uint32_t first = 0; first < 64; first += 16)
      prefetch(dirty >> first & 0xffff ? static_cast<const void*>(block + first) : this);
    if (dirty & special) prefetch(&slots[word * 64 + size_t(std::countr_zero(dirty & special))]);
  });
  if (!unsure_.empty())
    if (const uint32_t slot = slot_of(unsure_[0]); slot != kNone) {
      prefetch(&slots[slot]);
      prefetch(&units_[slot]);
      prefetch(&near_[slot / 64]);
    }
  if (!is_its_turn()) return;
  for (size_t word = 0; word < near_.size(); ++word)
    if (near_[word]) prefetch(&units_[word * 64], 64 * sizeof(UnitId));
  cache_.grid.prefetch_near(eye_);
  if (!free_near_.empty()) prefetch(&free_near_.back());
}

void View::list_due(Findings& found, Tick confirmed) {
  Seat& seat = cache_.seats[seat_];
  const Snippet* snippets = cache_.snippets.data();
  const UnitId* units = units_.data();
  const Tick baseline = baseline_;
  const bool is_shared = baseline >= shared_from_;
  if (found.due_space.size() <= units_.size()) found.due_space.resize(2 * units_.size() + 1);
  Due* due = found.due_space.data();
  found.is_lively = false;
  uint64_t summary = 0;
  uint32_t heat = 0;

  const auto list_word = [&](size_t word) {
    Marks& marks = seat.marks[word];
    const uint64_t special = is_shared ? marks.special : ~uint64_t(0);
    uint64_t still_dirty = 0;
    for_each_bit(marks.dirty, word * 64, [&](uint32_t slot) {
      if (special & bit_of(slot)) [[unlikely]] {
        Due* end = due;
        still_dirty |= look_at(slot, end, found, confirmed) ? bit_of(slot) : 0;
        due = end;
        return;
      }
      const Snippet& snippet = snippets[units[slot]];
      const uint64_t is_due = snippet.changed > baseline;
      *due = {slot, units[slot], baseline};
      due += is_due;
      still_dirty |= is_due << slot % 64;
      heat |= snippet.heat & -uint32_t(is_due);
    });
    marks.dirty = still_dirty;
    summary |= still_dirty ? Seat::summary_bit(word) : 0;
  };
  for_each_bit(seat.summary, 0, [&](size_t first) {
    for (size_t word = first; word < (first == 63 ? marks_.size() : first + 1); ++word)
      list_word(word);
  });
  seat.summary = summary;
  found.due_count = size_t(due - found.due_space.data());
  found.is_lively |= heat >= Snippet::kLively;
}

// Lists it if it is due, and says whether it was.
bool View::look_at(uint32_t slot, Due*& due, Findings& found, Tick confirmed) {
  const Slot& state = slots[slot];
  const UnitId unit = units_[slot];
  const bool is_held_back = state.diverted > confirmed;
  if (unit != kNone && !state.leaving) {
    if (!is_held_back && state.stated <= confirmed && state.excepted < baseline_)
      marks_[slot / 64].special &= ~bit_of(slot);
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
  for (uint32_t slot = 0; slot < units_.size(); ++slot) {
    const UnitId unit = units_[slot];
    if (unit == kNone || !cache_.is_coasting(unit) || slots[slot].leaving) continue;
    while (!due.empty() && due.front().slot < slot) due = due.subspan(1);
    if (due.empty() || due.front().slot != slot || due.front().baseline == Due::kHold)
      all.push_back({slot, unit, slots[slot].stated <= confirmed ? baseline_of(slots[slot]) : 0});
  }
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
  if (slots[slot].stated && cache_.motions[units_[slot]].has_coasted)
    slots[slot].diverted = cache_.now();
}

void View::single_out(uint32_t slot) {
  marks_[slot / 64].special |= bit_of(slot);
  cache_.seats[seat_].mark(slot);
}

void View::set_near(uint32_t slot, bool near) {
  uint64_t& word = near_[slot / 64];
  word = near ? word | bit_of(slot) : word & ~bit_of(slot);
}

bool View::has_sent(Tick tick) const {
  for (uint32_t slot = 0; slot < units_.size(); ++slot) {
    if (units_[slot] == kNone) continue;
    const Slot& state = slots[slot];
    if (state.stated ? baseline_of(state) < std::min(tick, cache_.changed_at(units_[slot]))
                     : widen(state.served, tick) <= tick)
      return false;
  }
  return owed_.empty();
}

uint32_t View::acquire(UnitId unit, Findings& found) {
  const bool near = cache_.units[unit].placed;
  auto& free = near ? free_near_ : free_far_;
  if (free.empty()) add_slots(near);
  const uint32_t slot = free.back();
  free.pop_back();
  units_[slot] = unit;
  slots[slot].served = uint32_t(cache_.now());
  slots[slot].excepted = cache_.now();
  slot_of_.set(unit, slot);
  set_near(slot, near);
  single_out(slot);
  found.seatings->push_back({this, slot, unit, true});
  return slot;
}

void View::add_slots(bool near) {
  const size_t size = units_.size() + 64;
  units_.resize(size, kNone);
  slots.resize(size);
  marks_.emplace_back();
  near_.push_back(0);
  block_is_near_.push_back(near);
  cache_.seats[seat_].marks = marks_.data();
  for (size_t back = 1; back <= 64; ++back)
    (near ? free_near_ : free_far_).push_back(uint32_t(size - back));
}

void View::leave(uint32_t slot, Findings& found) {
  note_diverted(slot);
  slots[slot].leaving = true;
  single_out(slot);
  found.leaving.push_back(slot);
}

void View::conclude(const Findings& found) {
  for (uint32_t slot : found.leaving) {
    const UnitId unit = std::exchange(units_[slot], kNone);
    found.seatings->push_back({this, slot, unit, false});
    slot_of_.erase(unit);
    slots[slot] = {.diverted = slots[slot].diverted, .watcher = slots[slot].watcher};
    (block_is_near_[slot / 64] ? free_near_ : free_far_).push_back(slot);
  }
}

void View::seat(const Seating& seating) {
  auto& watchers = cache_.units[seating.unit].watchers;
  if (cache_.is_coasting(seating.unit)) cache_.seats[seat_].coasting += seating.comes ? 1 : -1;
  if (seating.comes) {
    slots[seating.slot].watcher = uint32_t(watchers.size());
    return watchers.push_back({seat_, seating.slot});
  }
  const uint32_t at = slots[seating.slot].watcher;
  const Watcher last = watchers[at] = watchers.back();
  cache_.seats[last.seat].view->slots[last.slot].watcher = at;
  watchers.pop_back();
}

}  // namespace wk
