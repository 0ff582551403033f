// The half of Keeper that decides where each entity belongs.
#include <algorithm>

#include "procgen/ids.hpp"
#include "records/keeper.hpp"

namespace wk {

// The entity that holds or carries this one, through any number of others.
Index Keeper::carrier_of(Index entity) const {
  for (int step = 0; step < 2 * kLongestChain && !world_.has(entity, kSteering); ++step) {
    const EntityId container = world_.target(entity, kItem);
    const Index above = world_.find(container ? container : world_.target(entity, kAttachment));
    if (above == kNone) break;
    entity = above;
  }
  return entity;
}

Keeper::Address Keeper::own_address(Index top) const {
  if (world_.has(top, kSteering))
    if (const Index controller = world_.find(world_.target(top, kOwner)); controller != kNone)
      top = controller;
  const Values named = world_.values(top, kHome);
  // No home has the id 0, so an edited row that names it names none.
  const uint64_t named_id = named ? named.get<uint64_t>(kHomeId) : 0;
  if (named_id && named.get<uint8_t>(kHomeIsPlayer)) return {named_id, {}, true};
  // An item whose holder the design has lost waits for it where it was.
  if (const uint64_t was = top < seats_.size() && seats_[top].home ? seats_[top].home : loading_;
      was && world_.target(top, kItem))
    return {was, {}, homes_.contains(was) && homes_.at(was).is_player};
  // What is not kept must not become so by walking off.
  if (const Home* placer = open_home(origin_of(top)); placer && !placer->kept)
    return {origin_of(top)};
  if (world_.has(top, kPersistent)) return {map_};
  if (named && open_home(named_id)) return {named_id};

  const auto point = point_of(world_, top);
  const uint64_t origin = origin_of(top);
  if (const Home* home = open_home(origin); home && home->design)
    if (const Design::Member* member = home->design->find(world_.id_of(top)))
      if (!point || is_at_home(*member, home->extent, *point, cell_metres_)) return {origin};
  const bool is_everywhere = world_.has(top, kAlwaysRelevant) || world_.has(top, kStreamingSource);
  if (!streams_ || !point || is_everywhere) return {map_};
  const Cell cell = cell_at(*point, cell_metres_);
  return {cell_id(map_, cell.x, cell.y), cell};
}

Keeper::Address Keeper::address_of(Index entity) const {
  Index top = carrier_of(entity), lowest = kNone;
  for (int step = 0; step < 2 * kLongestChain; ++step) {
    const EntityId named = world_.target(top, kOwner);
    const Index owner = named ? world_.find(named) : kNone;
    if (owner == kNone || is_placed(world_.id_of(top)) || world_.has(top, kPersistent) ||
        world_.has(top, kSteering))
      return own_address(top);
    // What a player owns stays on the map when they go.
    const Index above = carrier_of(owner);
    if (above == top || own_address(above).is_player) return own_address(top);
    top = above;
    if (step >= kLongestChain && (lowest == kNone || world_.id_of(top) < world_.id_of(lowest)))
      lowest = top;
  }
  return own_address(lowest);  // owning and carrying make a ring, and all of it must agree
}

LayerState Keeper::layer_of(Index entity) const {
  if (layers_.empty()) return LayerState::kActivated;
  const Values layer = world_.values(carrier_of(entity), kInLayer);
  const auto found = layer ? layers_.find(layer.get<uint32_t>(0)) : layers_.end();
  return found == layers_.end() ? LayerState::kActivated : found->second;
}

uint64_t Keeper::origin_of(Index entity) const {
  const Values placed = world_.values(entity, kPlaced);
  return placed ? placed.get<uint64_t>(0) : 0;
}

const Keeper::Home* Keeper::open_home(uint64_t home) const {
  const auto found = home ? homes_.find(home) : homes_.end();
  return found != homes_.end() && found->second.open ? &found->second : nullptr;
}

Keeper::Seat& Keeper::seat_of(Index entity) {
  if (entity >= seats_.size()) seats_.resize(entity + 1);
  return seats_[entity];
}

void Keeper::settle() {
  world_.log_marks();
  std::set<EntityId> unloading;
  changes_.drain([&](Index entity) {
    if (!world_.is_live(entity)) return;
    seat(entity);
    const Home& home = homes_.at(seats_[entity].home);
    if (!home.is_player) {
      const LayerState layer = layer_of(entity);
      // A stray is put away with its cell, whose note must say that it has rows.
      const bool is_stray = !home.open && home.cell;
      const EntityId id = world_.id_of(entity);
      if (layer == LayerState::kUnloaded && !is_stray && unloading.insert(id).second)
        note_dependants(id);  // what it carries goes too, also if that was inert already
      set_inert(entity, home.hidden || layer != LayerState::kActivated);
    }
    seats_[entity].fresh = false;
  });
  for (EntityId id : unloading) write(world_.find(id));
  discard(std::vector(unloading.begin(), unloading.end()));
}

void Keeper::seat(Index entity) {
  Seat& seat = seat_of(entity);
  seat.dirty = true;
  dirty_.note(entity);
  const Address address = address_of(entity);
  if (address.home == seat.home) return;
  // A placed entity that was not loaded has come back from somewhere, and its mark may still stand.
  if (!seat.home && !seat.fresh && is_placed(world_.id_of(entity))) seat.checksum = 1;
  const bool leaves_player = seat.checksum && seat.home && homes_.at(seat.home).is_player;
  unseat(entity);
  Home& home = homes_[address.home];
  home.is_player = address.is_player;
  if (address.cell) home.cell = address.cell;
  if (!home.open && home.cell) stray_homes_.insert(address.home);
  seat.home = address.home;
  seat.at = uint32_t(home.residents.size());
  home.residents.push_back(entity);
  // A player's rows are read apart from this world, where nothing would show one to be stale.
  if (leaves_player) write(entity);
  note_dependants(world_.id_of(entity));
}

void Keeper::unseat(Index entity) {
  Seat& seat = seat_of(entity);
  const auto found = homes_.find(std::exchange(seat.home, 0));
  if (found == homes_.end()) return;
  auto& residents = found->second.residents;
  seats_[residents[seat.at] = residents.back()].at = seat.at;
  residents.pop_back();
  if (!residents.empty() || found->second.open) return;
  stray_homes_.erase(found->first);
  homes_.erase(found);
}

void Keeper::set_inert(Index entity, bool inert) {
  const Values values = world_.values(entity, kInert);
  if (inert == bool(values)) return;
  if (inert) {
    world_.add(entity, kInert);
    world_.values(entity, kInert).set<uint8_t>(0, playing && !seats_[entity].fresh);
  } else {
    awakened.push_back(world_.id_of(entity));
    if (!values.get<uint8_t>(0)) unbegun.push_back(world_.id_of(entity));
    world_.remove(entity, kInert);
  }
  note_dependants(world_.id_of(entity));
}

void Keeper::note_dependants(EntityId id) {
  for (ComponentId link : {kItem, kOwner, kAttachment})
    world_.for_each_linked(id, link, [this](Index dependant) { changes_.note(dependant); });
}

void Keeper::set_hidden(uint64_t home, bool hidden) {
  const auto found = homes_.find(home);
  if (found == homes_.end() || std::exchange(found->second.hidden, hidden) == hidden) return;
  for (Index entity : found->second.residents) changes_.note(entity);
}

void Keeper::set_layer(uint32_t layer, LayerState state) {
  layers_[layer] = state;
  const auto note = [&](Index entity) {
    if (world_.values(entity, kInLayer).get<uint32_t>(0) != layer) return;
    changes_.note(entity);
    note_dependants(world_.id_of(entity));
  };
  constexpr ComponentId active[] = {kInLayer}, inert[] = {kInert, kInLayer};
  world_.for_each(active, note);
  world_.for_each(inert, note);
}

std::vector<EntityId> Keeper::residents(uint64_t home) const {
  std::vector<EntityId> ids;
  if (const auto found = homes_.find(home); found != homes_.end())
    for (Index entity : found->second.residents) ids.push_back(world_.id_of(entity));
  return ids;
}

std::vector<Cell> Keeper::strays() const {
  std::vector<Cell> cells;
  for (uint64_t home : stray_homes_) cells.push_back(*homes_.at(home).cell);
  return cells;
}

}  // namespace wk
