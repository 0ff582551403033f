// Where entities were in the last ticks, as clients were told.
#pragma once

#include "space/space.hpp"
#include "util/simd.hpp"

namespace wk {

struct Spot {
  static Spot of(const World& world, Index entity);
  Spot towards(const Spot& later, double fraction) const {
    return {at + (later.at - at) * fraction, z + (later.z - z) * fraction, jumps};
  }

  Vec at;
  double z = 0;
  uint8_t jumps = 0;  // counts teleports: nothing lies between two spots that differ in it
};

class History final : World::Observer {
 public:
  // Keeps so many ticks, of which `tick` is the one that is being made.
  History(World& world, uint32_t ticks, uint64_t tick);
  History(const History&) = delete;
  ~History() { world_.stop_observing(this); }

  // It needs looking at when the tick ends.
  void note(Index entity) {
    if (!ticks_.empty()) changes_.note(entity);
  }
  // Its position was written in this tick.
  void moved(Index entity, Point to, int32_t z) {
    if (entity >= latest_.size()) return note(entity);
    Stay& stay = latest_[entity].stay;
    if (stay.is_at({to.x, to.y, z})) return;
    const auto move = uint32_t(moves_->size());
    moves_->push_back({stay, entity});
    stay = {to.x, to.y, z, uint32_t(tick_), move, stay.jumps};
  }
  void prefetch(Index entity) const {
    if (entity < latest_.size()) wk::prefetch(&latest_[entity]);
  }
  // Around the calls of moved().
  void begin_tick();
  void finish_tick();

  // `lag` counts ticks back from the one that is being made. The entity must have a position.
  Spot spot_of(Index entity, double lag) const;
  // Like space.sweep() for a point, with bodies where they were.
  template <class Counts>
  Hit sweep(const Space& space, const Mover& mover, Vec from, Vec by, double lag,
            Counts&& counts) const;

 private:
  // A place, and which move left the place before.
  struct Stay {
    bool is_at(const Stay& other) const { return x == other.x && y == other.y && z == other.z; }

    int32_t x, y, z;  // centimetres
    uint32_t tick = 0, move = kNone;
    uint8_t jumps = 0;
  };
  struct Move {
    Stay left;
    Index entity;
  };
  struct alignas(32) Latest {
    EntityId id = 0;
    Stay stay{};
  };

  void restructured(Index entity) override { note(entity); }
  void destroying(Index) override {}
  Spot spot_at(Index entity, uint32_t ticks_back) const;
  double within_memory(double lag) const;

  World& world_;
  uint64_t tick_;
  ChangeLog changes_;
  std::vector<std::vector<Move>> ticks_;  // a ring
  std::vector<Latest> latest_;            // by entity
  std::vector<Move>* moves_ = nullptr;    // of this tick
};

template <class Counts>
Hit History::sweep(const Space& space, const Mover& mover, Vec from, Vec by, double lag,
                   Counts&& counts) const {
  lag = within_memory(lag);
  std::vector<const Body*> moved;
  Hit first = space.sweep(mover, from, by, [&](const Body& body) {
    const bool stood = (spot_of(body.entity, lag).at - body.at).length() < kClearance;
    if (!stood) moved.push_back(&body);
    return stood && counts(body);
  });
  for (uint64_t back = 1; double(back) < lag; ++back)
    for (const Move& move : ticks_[(tick_ - back) % ticks_.size()])
      if (move.left.move == kNone || uint32_t(tick_) - move.left.tick >= lag)  // each only once
        if (const Body* body = space.bodies.find(move.entity)) moved.push_back(body);
  for (const Body* body : moved) {
    if (body->kind > mover.stopped_by || body->kind == Body::kBare) continue;
    const Hit hit = sweep_circle(from, by, spot_of(body->entity, lag).at, body->radius);
    if (hit && hit.fraction < first.fraction && counts(*body) &&
        (mover.self == kNone || !are_joined(world_, mover.self, body->entity)))
      first = hit, first.body = body->entity;
  }
  return first;
}

}  // namespace wk
