// The half of FrameCache that concerns placed entities. One has no unit until it differs from what
// clients build for themselves.
#include <algorithm>

#include "replication/frame_cache.hpp"

namespace wk {

void FrameCache::add_showing(uint64_t id, std::shared_ptr<const Design> design, Extent extent) {
  if (&design->schema() != &world_.schema() || showings_.contains(id))
    throw std::invalid_argument("that design cannot be shown here");
  Showing& showing = showings_[id];
  showing.design = std::move(design);
  showing.extent = extent;
  for (const Design::Member& member : showing.design->members())
    if (const Index entity = world_.find(member.id); entity != kNone) restructured(entity);
}

void FrameCache::remove_showing(uint64_t id) {
  const auto found = showings_.find(id);
  if (found == showings_.end()) return;
  for (UnitId unit : found->second.units) units[unit].at_home = false;
  const auto design = found->second.design;
  showings_.erase(found);
  for (const Design::Member& member : design->members())
    if (const Index entity = world_.find(member.id); entity != kNone) restructured(entity);
}

void FrameCache::hide_showing(uint64_t id, bool hidden) {
  Showing* found = showing(id);
  if (!found || std::exchange(found->is_hidden, hidden) == hidden) return;
  for (const Design::Member& member : found->design->members())
    if (const Index entity = world_.find(member.id); entity != kNone) restructured(entity);
}

Showing* FrameCache::showing(uint64_t id) {
  const auto found = showings_.find(id);
  return found == showings_.end() ? nullptr : &found->second;
}

uint64_t FrameCache::origin_of(Index entity) const {
  const Values placed = world_.values(entity, kPlaced);
  return placed ? placed.get<uint64_t>(0) : 0;
}

bool FrameCache::is_present(Index entity) const {
  if (entity == kNone || world_.has(entity, kInert)) return false;
  const UnitId unit = entity < unit_of_.size() ? unit_of_[entity] : kNone;
  return unit == kNone || !units[unit].shape || units[unit].at_home;
}

Bytes FrameCache::presence(Showing& showing) {
  const std::lock_guard lock(presence_mutex_);
  if (!showing.presence.empty()) return bytes_of(showing.presence);
  record_.clear();
  bool present = true;
  uint64_t run = 0;
  for (const Design::Member& member : showing.design->members()) {
    if (is_present(world_.find(member.id)) != present) {
      record_.varint(std::exchange(run, 0));
      present = !present;
    }
    ++run;
  }
  record_.varint(run);
  return bytes_of(showing.presence = text_of(record_.bytes()));
}

void FrameCache::note_presence(uint64_t origin) {
  Showing* found = showing(origin);
  if (!found) return;
  found->presence.clear();
  if (!std::exchange(found->is_news, true)) reshown.push_back(origin);
}

bool FrameCache::is_as_designed(Index entity) {
  const EntityId id = world_.id_of(entity);
  const Showing* home = showing(origin_of(entity));
  const Design::Member* member = home ? home->design->find(id) : nullptr;
  if (!member || (home->is_hidden && !world_.has(entity, kInert)) ||
      world_.has(entity, kAlwaysRelevant) || !is_placed(root_of(world_, entity)) ||
      !equipment_of(world_, id).empty())
    return false;
  record_.clear();
  write_parts(record_, payloads_, world_, entity, [this](ComponentId component) {
    return world_.schema()[component].audience == Audience::kEveryone;
  });
  return std::ranges::equal(record_.bytes(), home->design->record(*member).parts);
}

// Whether a placed or inert entity is found by its distance.
bool FrameCache::is_on_grid(UnitId number, std::optional<Point> point) {
  Unit& unit = units[number];
  const bool is_avatar = world_.has(unit.entity, kSteering);
  const bool hidden = world_.has(unit.entity, kInert) && !is_avatar;
  Showing* home = showing(unit.origin);
  const Design::Member* member = home ? home->design->find(unit.id) : nullptr;
  const bool at_home = member && !hidden && !home->is_hidden && !is_avatar && !unit.container &&
                       (!point || is_at_home(*member, home->extent, *point, cell_metres));
  if (std::exchange(unit.at_home, at_home) != at_home) {
    if (home) at_home ? void(home->units.insert(number)) : void(home->units.erase(number));
    note_presence(unit.origin);
    mark_loud(number);
  }
  if (hidden || at_home || !point) leave_grid(number);
  return !hidden && !at_home && point;
}

}  // namespace wk
