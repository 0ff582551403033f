// The part of FrameCache that runs for each changed value in each tick.
#include "replication/frame_cache.hpp"
#include "util/simd.hpp"

namespace wk {

constexpr Tick kQuickSuccession = 4;  // ticks from one change to the next

void FrameCache::refresh(History& history) {
  seats.prefetch();
  restate_stale();
  history.begin_tick();
  written_.clear();
  marked_.clear();
  world_.take_marks([&](Index entity, ComponentId component, const Values& values) {
    marked_.push_back({entity, component, values});
  });
  follow_marked(history);
  history.finish_tick();
  stop_the_unwritten();
  gather_written();
  restate_stale();
  std::ranges::fill(followed_.words, 0);
  // The first of them have left the cache again, and views will ask in no order.
  for (const Written& one : written_) prefetch(&snippets[one.unit]);
  drift.conclude(reach.margin, now_);
}

// The game's code has just emptied the cache, so this is largely a matter of asking for memory
// early, here and in gather_written().
void FrameCache::follow_marked(History& history) {
  constexpr size_t kAhead = 12;
  for (size_t at = 0, count = marked_.size(); at < count; ++at) {
    if (at + 3 * kAhead < count) prefetch(&unit_of_[marked_[at + 3 * kAhead].entity]);
    if (at + 2 * kAhead < count && marked_[at + 2 * kAhead].component == kPosition) {
      const Index entity = marked_[at + 2 * kAhead].entity;
      history.prefetch(entity);
      if (const UnitId unit = unit_of_[entity]; unit != kNone) {
        prefetch(&motions[unit]);
        prefetch(&points[unit]);
        grid.prefetch_seat(unit);
      }
    }
    if (at + kAhead < count && marked_[at + kAhead].component == kPosition)
      grid.prefetch_point(unit_of_[marked_[at + kAhead].entity]);

    const auto& [entity, component, values] = marked_[at];
    const UnitId main = unit_of_[entity];
    if (component == kPosition) {
      const Whereabouts place(values);
      history.moved(entity, place.point, place.z);
      if (main != kNone && !follow(main, place)) continue;
    }
    if (component <= kRotation && main != kNone) {
      written_.push_back({main, component, values});
      continue;
    }
    if (component == kJumps) history.note(entity);
    note_written(entity, component, values);
  }
}

void FrameCache::note_written(Index entity, ComponentId component, const Values& values) {
  const UnitId main = unit_of_[entity];
  if (world_.schema()[component].audience == Audience::kEveryone)
    return main == kNone ? suspects_.note(entity) : written_.push_back({main, component, values});
  if (main == kNone) return;
  for (UnitId part : units[main].parts)
    if (!units[part].dying && units[part].shape->components[0] == component)
      written_.push_back({part, component, values});
}

void FrameCache::stop_the_unwritten() {
  for (size_t word = 0; word < coasting_.words.size(); ++word)
    for_each_bit(coasting_.words[word] & ~followed_.words[word], word * 64, [this](UnitId unit) {
      if (units[unit].dying) {
        motions[unit].halt_at(now_ - 1);
        note_coasting(unit);
      } else {
        follow(unit, Whereabouts(world_.values(units[unit].entity, kPosition)));
      }
      written_.push_back({unit, kPosition, {}});
    });
}

void FrameCache::gather_written() {
  constexpr size_t kAhead = 12;
  uint64_t lanes = 0;
  for (size_t at = 0, count = written_.size(); at < count; ++at) {
    if (at + 2 * kAhead < count) {
      prefetch(&units[written_[at + 2 * kAhead].unit]);
      prefetch(&snippets[written_[at + 2 * kAhead].unit]);
    }
    if (at + kAhead < count) {
      const Written& soon = written_[at + kAhead];
      const Unit& unit = units[soon.unit];
      if (soon.component == kPosition || soon.component > kRotation) {
        prefetch(unit.bytes, 128, -32);
        prefetch(unit.watchers.data(), 128);
      }
      if (soon.component > kRotation) {
        prefetch(unit.bytes, 1, -96);
        if (unit.shape->size) prefetch(soon.values.at(0));
      }
    }
    if (at + kAhead / 2 < count && written_[at + kAhead / 2].component > kRotation)
      for (const Watcher watcher : units[written_[at + kAhead / 2].unit].watchers)
        prefetch(&watcher.block());
    const auto& [unit, component, values] = written_[at];
    lanes |= gather(unit, component, values);
    if (at + 1 == count || written_[at + 1].unit != unit) publish(unit, std::exchange(lanes, 0));
  }
}

void FrameCache::gather_all(UnitId unit, const ComponentSet& components) {
  if (!units[unit].shape || units[unit].shape->components != components)
    units[unit].reshape(shapes_.of(components), now_);
  uint64_t lanes = 0;
  for (ComponentId component : components) {
    const Values values = world_.values(units[unit].entity, component);
    if (component == kPosition) follow(unit, Whereabouts(values));
    lanes |= gather(unit, component, values);
  }
  publish(unit, lanes);
}

// False if clients can work out where it is now.
inline bool FrameCache::follow(UnitId unit, const Whereabouts& at) {
  Motion& motion = motions[unit];
  const bool is_news = motion.follow(at, now_);
  followed_.words[unit / 64] |= bit_of(unit);
  if (is_news) note_coasting(unit);
  if ((motion.is_special && !is_on_grid(unit, at.point)) || at.point == points[unit])
    return is_news;
  has_moved = true;
  grid.place(unit, at.point);
  if (drift.add(std::exchange(points[unit], at.point), at.point)) return is_news;
  // Those who hold it hear that it jumped, and those near where it landed look around.
  units[unit].placed = true;
  mark_loud(unit);
  grid.disturb(unit, now_);
  return is_news;
}

void FrameCache::note_coasting(UnitId unit) {
  const bool coasts = bool(motions[unit].course);
  if (coasts == is_coasting(unit)) return;
  coasting_.set(unit, coasts);
  for (const Watcher& watcher : units[unit].watchers) seats.of(watcher).coasting += coasts ? 1 : -1;
}

// A position must have been followed first.
inline uint64_t FrameCache::gather(UnitId unit, ComponentId component, const Values& values) {
  if (component == kPosition) return units[unit].gather(motions[unit], now_);
  return units[unit].gather(world_, component, values, now_, scratch_);
}

void FrameCache::publish(UnitId number, uint64_t lanes) {
  Unit& unit = units[number];
  if (!lanes && unit.restated != now_) return;
  Snippet& snippet = snippets[number];
  if (snippet.changed == now_) {
    lanes |= unit.news;
  } else {
    // While each change covers the one before, this one does for older baselines too.
    if (unit.news & ~lanes) snippet.from = snippet.changed;
    const bool is_quick = now_ - snippet.changed <= kQuickSuccession;
    snippet.heat = is_quick ? std::min(uint8_t(snippet.heat + 1), Snippet::kLively) : 0;
    snippet.changed = now_;
    for (const Watcher watcher : unit.watchers) seats.mark(watcher);
  }
  unit.news = lanes;
  if (unit.restated == now_) return void(snippet.from = now_);
  if (lanes & unit.shape->motion_mask) snippet.heat = Snippet::kLively;

  const bool fits = !(lanes & ~(unit.shape->turn_mask | unit.shape->step_mask));
  if (!fits && scratch_.size() < longest_entry(*unit.shape))
    scratch_.resize(longest_entry(*unit.shape));
  uint8_t* out = fits ? snippet.bytes : scratch_.data();
  const auto size = size_t(write_entry(out, *unit.shape, unit.bytes, lanes) - out);
  if (size > sizeof snippet.bytes) return void(snippet.from = now_);
  snippet.size = uint8_t(size);
  if (!fits) std::memcpy(snippet.bytes, out, size);
}

}  // namespace wk
