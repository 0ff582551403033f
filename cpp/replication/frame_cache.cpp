#include "replication/frame_cache.hpp"

#include <algorithm>

namespace wk {

constexpr size_t kUnitsPerBlock = 64;  // a word of bits

FrameCache::FrameCache(World& world, double view_radius, int32_t cell_size, Tick first_tick)
    : reach(view_radius),
      cell_metres(cell_size),
      grid(reach.enter),
      world_(world),
      now_(first_tick),
      shapes_(world.schema()) {
  world.observe(this);
  world.for_all([this](Index entity) { restructured(entity); });
}

void FrameCache::restate_stale() {
  // Restating an entity can add its belongings to any of the lists.
  for (bool again = true; again;) {
    arrivals_.drain([this](Index entity) {
      if (world_.is_live(entity)) note_presence(origin_of(entity));
    });
    suspects_.drain([this](Index entity) {
      if (world_.is_live(entity) && !has_unit(entity) && !is_as_designed(entity)) unit_at(entity);
    });
    again = !stale_.empty();
    for (size_t at = 0; at < stale_.size(); ++at)
      if (units[stale_[at]].stale) restate(stale_[at]);
    stale_.clear();
  }
}

void FrameCache::finish_tick() {
  for (UnitId unit : loud) {
    units[unit].loud = false;
    units[unit].notices.clear();
    std::erase_if(units[unit].parts, [this](UnitId part) { return units[part].dying; });
  }
  // A dying entity's parts join the list.
  for (size_t at = 0; at < dying_.size(); ++at) {
    const UnitId unit = dying_[at];
    dying_.insert(dying_.end(), units[unit].parts.begin(), units[unit].parts.end());
    if (world_.find(units[unit].id) == kNone) grants_.erase(units[unit].id);
    if (Showing* home = units[unit].at_home ? showing(units[unit].origin) : nullptr)
      home->units.erase(unit);
    grid.remove(unit);
    units[unit].release();
    units[unit] = Unit(arena.small());
    motions[unit] = {};
    note_coasting(unit);
    points[unit] = kNowhere;
    snippets[unit] = {};
    free_units_[block_is_cold_[unit / kUnitsPerBlock]].push_back(unit);
  }
  dying_.clear();
  loud.clear();
  for (uint64_t id : std::exchange(reshown, {}))
    if (Showing* found = showing(id)) found->is_news = false;
  notices.clear();
  has_moved = false;
  ++now_;
}

uint32_t FrameCache::add_notice(Notice notice, Index about) {
  const auto number = uint32_t(notices.size());
  if (about != kNone) {
    notice.unit = unit_at(about);
    units[notice.unit].notices.push_back(number);
    mark_loud(notice.unit);
    if (notice.op == Op::kEquip) restructured(about);
  }
  notices.push_back(std::move(notice));
  return number;
}

void FrameCache::grant(Index entity, ComponentId component, const View* view, bool granted) {
  auto& grants = grants_[world_.id_of(entity)];
  std::erase(grants, Grant{component, view});
  if (granted) grants.emplace_back(component, view);
  unit_at(entity);
  restructured(entity);
}

bool FrameCache::is_granted(EntityId id, ComponentId component, const View* view) const {
  const auto found = grants_.find(id);
  return found != grants_.end() && std::ranges::count(found->second, Grant{component, view});
}

std::vector<std::pair<EntityId, ComponentId>> FrameCache::granted_to(const View* view) const {
  std::vector<std::pair<EntityId, ComponentId>> granted;
  for (const auto& [id, grants] : grants_)
    for (const auto& [component, holder] : grants)
      if (holder == view) granted.emplace_back(id, component);
  return granted;
}

void FrameCache::revoke_all(const View* view) {
  for (auto& [id, grants] : grants_)
    std::erase_if(grants, [view](const Grant& grant) { return grant.second == view; });
}

UnitId FrameCache::unit_of(EntityId id) const {
  const Index entity = world_.find(id);
  return entity == kNone ? kNone : unit_of_[entity];
}

void FrameCache::restructured(Index entity) {
  if (entity >= unit_of_.size()) unit_of_.resize(entity + 1, kNone);
  if (!has_unit(entity) && is_placed(world_.id_of(entity))) {
    suspects_.note(entity);
    return arrivals_.note(entity);
  }
  const UnitId unit = unit_at(entity);
  if (!std::exchange(units[unit].stale, true)) stale_.push_back(unit);
}

void FrameCache::destroying(Index entity) {
  note_presence(origin_of(entity));
  if (!has_unit(entity)) return restructure_belongings(world_.id_of(entity), 0);
  const UnitId unit = unit_at(entity);
  // Whoever is told of its last moments sees it as it was then.
  if (!units[unit].notices.empty()) restate(unit);
  restructure_belongings(units[unit].id, 0);
  units[unit].stale = false;
  units[unit].dying = true;
  dying_.push_back(unit);
  mark_loud(unit);
  unit_of_[entity] = kNone;
}

UnitId FrameCache::new_unit(Index entity, bool is_cold) {
  std::vector<UnitId>& free = free_units_[is_cold];
  if (free.empty()) {
    const size_t size = units.size() + kUnitsPerBlock;
    while (units.size() < size) units.emplace_back(arena.small());
    motions.resize(size);
    coasting_.words.push_back(0);
    followed_.words.push_back(0);
    points.resize(size, kNowhere);
    snippets.resize(size);
    block_is_cold_.push_back(is_cold);
    // Shuffled, because if every second or fourth entity moved, those would share few cache sets.
    for (size_t at = 0; at < kUnitsPerBlock; ++at)
      free.push_back(UnitId(size - 1 - (at ^ at >> 2 ^ at >> 4)));
  }
  const UnitId unit = free.back();
  free.pop_back();
  units[unit].entity = entity;
  units[unit].id = world_.id_of(entity);
  return unit;
}

UnitId FrameCache::unit_at(Index entity) {
  if (!has_unit(entity)) {
    unit_of_[entity] = new_unit(entity, world_.has(entity, kItem));
    restructured(entity);
  }
  return unit_of_[entity];
}

void FrameCache::restructure_belongings(EntityId owner, int depth) {
  if (depth == kLongestChain) return;
  for (ComponentId link : {kItem, kOwner})
    world_.for_each_linked(owner, link, [&](Index belonging) {
      if (link == kOwner && world_.target(belonging, kItem)) return;  // its container decides
      restructured(belonging);
      restructure_belongings(world_.id_of(belonging), depth + 1);
    });
}

void FrameCache::restate(UnitId main) {
  const Index entity = units[main].entity;
  const EntityId root = root_of(world_, entity);
  if (root != units[main].root) restructure_belongings(units[main].id, 0);

  Unit& unit = units[main];
  unit.stale = false;
  unit.root = root;
  unit.container = world_.target(entity, kItem);
  unit.global =
      world_.has(entity, kAlwaysRelevant) && !unit.container && !world_.has(entity, kInert);
  unit.origin = origin_of(entity);
  motions[main].is_special = unit.origin || world_.has(entity, kInert);
  if (unit.origin && !unit.shape) note_presence(unit.origin);
  unit.equipment = equipment_of(world_, unit.id);
  components_.clear();
  for (ComponentId component : world_.archetype_of(entity).components)
    if (world_.schema()[component].audience == Audience::kEveryone)
      components_.push_back(component);
  gather_all(main, components_);
  if (!world_.has(entity, kPosition)) {
    is_on_grid(main, {});
    motions[main].halt_at(now_);
    note_coasting(main);
  }
  restate_parts(main);
  mark_loud(main);
}

void FrameCache::leave_grid(UnitId unit) {
  if (!std::exchange(units[unit].placed, false)) return;
  points[unit] = kNowhere;
  grid.remove(unit);
}

void FrameCache::restate_parts(UnitId main) {
  const Index entity = units[main].entity;
  for (UnitId part : units[main].parts)
    if (!units[part].dying && !world_.has(entity, units[part].shape->components[0])) {
      units[part].dying = true;
      dying_.push_back(part);
    }

  const auto grants = grants_.find(units[main].id);
  for (ComponentId component : world_.archetype_of(entity).components) {
    const Audience audience = world_.schema()[component].audience;
    if (audience == Audience::kEveryone) continue;
    UnitId part = kNone;
    for (UnitId candidate : units[main].parts)
      if (!units[candidate].dying && units[candidate].shape->components[0] == component)
        part = candidate;
    if (part == kNone) {
      const bool granted =
          grants != grants_.end() && std::ranges::count(grants->second, component, &Grant::first);
      if (audience == Audience::kServer && !granted) continue;
      part = new_unit(entity, true);
      units[part].main = main;
      units[part].shown_to_owner = audience == Audience::kOwner;
      units[main].parts.push_back(part);
    }
    components_.assign(1, component);
    gather_all(part, components_);
  }
}

void FrameCache::mark_loud(UnitId unit) {
  if (!std::exchange(units[unit].loud, true)) loud.push_back(unit);
}

}  // namespace wk
