#include "ecs/belongings.hpp"

#include <algorithm>

namespace wk {

EntityId root_of(const World& world, Index entity) {
  for (int step = 0; step < kLongestChain; ++step) {
    const EntityId container = world.target(entity, kItem);
    const Index above = world.find(container ? container : world.target(entity, kOwner));
    if (above == kNone) break;
    entity = above;
  }
  return world.id_of(entity);
}

std::vector<Index> contents_of(const World& world, EntityId container) {
  std::vector<Index> items;
  world.for_each_linked(container, kItem, [&](Index item) { items.push_back(item); });
  std::ranges::sort(items, {}, [&](Index item) {
    return std::pair(world.values(item, kItem).get<uint64_t>(kItemOrder), world.id_of(item));
  });
  return items;
}

Train train_of(const World& world, Index entity, const ComponentSet& staying) {
  Train train{{entity}, {}};
  FlatMap<Index> seen;
  const auto add = [&](Index one) {
    if (one == entity || seen.find(one) != kNone) return;
    // Only what has both links can be reached twice.
    if (world.target(one, kItem) && world.target(one, kAttachment)) seen.set(one, 0);
    const bool stays =
        std::ranges::any_of(staying, [&](ComponentId id) { return world.has(one, id); });
    (stays ? train.left_behind : train.members).push_back(one);
  };
  for (size_t at = 0; at < train.members.size(); ++at)
    for (ComponentId link : {kItem, kAttachment})
      world.for_each_linked(world.id_of(train.members[at]), link, add);
  return train;
}

std::vector<Worn> equipment_of(const World& world, EntityId holder) {
  std::vector<Worn> worn;
  world.for_each_linked(holder, kItem, [&](Index item) {
    const Values values = world.values(item, kItem);
    if (const auto slot = values.get<uint32_t>(kItemSlot))
      worn.push_back({slot, values.get<uint32_t>(kItemKind), world.id_of(item)});
  });
  std::ranges::sort(worn, {}, &Worn::slot);
  return worn;
}

}  // namespace wk
