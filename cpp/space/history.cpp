#include "space/history.hpp"

namespace wk {

Spot Spot::of(const World& world, Index entity) {
  const Values position = world.values(entity, kPosition), jumps = world.values(entity, kJumps);
  return {vec_of(position), within_reach(position.get<double>(2)),
          jumps ? jumps.get<uint8_t>(0) : uint8_t(0)};
}

History::History(World& world, uint32_t ticks, uint64_t tick)
    : world_(world), tick_(tick), ticks_(ticks) {
  world.observe(this);
  world.for_all([this](Index entity) { note(entity); });
}

void History::begin_tick() {
  if (ticks_.empty()) return;
  moves_ = &ticks_[tick_ % ticks_.size()];
  moves_->clear();
}

void History::finish_tick() {
  if (ticks_.empty()) return;
  changes_.drain([&](Index entity) {
    if (entity >= latest_.size()) latest_.resize(entity + entity / 2 + 1);
    Latest& latest = latest_[entity];
    if (!world_.is_live(entity) || !world_.has(entity, kPosition)) return void(latest = {});
    const Spot spot = Spot::of(world_, entity);
    const Stay now{centimetres(spot.at.x), centimetres(spot.at.y), centimetres(spot.z)};
    if (latest.id != world_.id_of(entity)) latest = {world_.id_of(entity), now};
    moved(entity, {now.x, now.y}, now.z);
    latest.stay.jumps = spot.jumps;
  });
  ++tick_;
}

double History::within_memory(double lag) const { return std::min(lag, double(ticks_.size())); }

Spot History::spot_of(Index entity, double lag) const {
  lag = within_memory(lag);
  if (lag < 1 || entity >= latest_.size() || latest_[entity].id != world_.id_of(entity))
    return Spot::of(world_, entity);
  const double whole = std::ceil(lag);
  const Spot earlier = spot_at(entity, uint32_t(whole));
  const Spot later = spot_at(entity, uint32_t(lag));
  return earlier.jumps == later.jumps ? earlier.towards(later, whole - lag) : earlier;
}

Spot History::spot_at(Index entity, uint32_t ticks_back) const {
  const Stay* stay = &latest_[entity].stay;
  while (stay->move != kNone) {
    const uint32_t age = uint32_t(tick_) - stay->tick;
    if (age >= ticks_back) break;
    const std::vector<Move>& moves = ticks_[(tick_ - age) % ticks_.size()];
    if (stay->move >= moves.size()) break;  // it has stood for 2^32 ticks
    stay = &moves[stay->move].left;
  }
  return {{stay->x / 100.0, stay->y / 100.0}, stay->z / 100.0, stay->jumps};
}

}  // namespace wk
