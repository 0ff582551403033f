// One kind of link, backwards: for each target, the entities that name it.
#pragma once

#include <algorithm>

#include "ecs/archetype.hpp"

namespace wk {

class Links {
 public:
  // In the order of their ids. Good until a link to this target changes.
  std::span<const Index> to(EntityId target) const {
    const uint32_t group = group_of_.find(target);
    return group == kNone ? std::span<const Index>() : groups_[group];
  }

  template <class IdOf>
  void insert(EntityId target, Index source, IdOf&& id_of) {
    uint32_t group = group_of_.find(target);
    if (group == kNone) {
      if (free_groups_.empty()) {
        free_groups_.push_back(uint32_t(groups_.size()));
        groups_.emplace_back();
      }
      group_of_.set(target, group = free_groups_.back());
      free_groups_.pop_back();
    }
    std::vector<Index>& sources = groups_[group];
    const bool is_last = sources.empty() || id_of(sources.back()) < id_of(source);
    sources.insert(
        is_last ? sources.end() : std::ranges::lower_bound(sources, id_of(source), {}, id_of),
        source);
  }

  template <class IdOf>
  void erase(EntityId target, Index source, IdOf&& id_of) {
    const uint32_t group = group_of_.find(target);
    std::vector<Index>& sources = groups_[group];
    sources.erase(sources.back() == source
                      ? sources.end() - 1
                      : std::ranges::lower_bound(sources, id_of(source), {}, id_of));
    if (!sources.empty()) return;
    sources = std::vector<Index>();  // or every group would come to be as large as the largest
    group_of_.erase(target);
    free_groups_.push_back(group);
  }

 private:
  FlatMap<EntityId> group_of_;
  std::vector<std::vector<Index>> groups_;
  std::vector<uint32_t> free_groups_;
};

}  // namespace wk
