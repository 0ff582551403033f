#include "replication/playback.hpp"

namespace wk {

void PlaybackClock::advance(double ticks, double newest) {
  arriving_ += ticks;
  if (newest > newest_) {
    const double early = newest - arriving_;
    // After a stall on either side, the averages start again.
    if (std::abs(early) > tick_rate_ / 2 + delay()) arrivals_ = 0;
    const double weight = std::max(1 / ++arrivals_, 1.0 / 32);
    arriving_ += early * weight;
    if (arrivals_ > 1) jitter_ += (std::abs(early) - jitter_) * std::min(weight, 0.25);
    // Everything has stood still since the clock ran out of news, so it can go back unseen.
    shown_ =
        std::min(shown_, std::max(std::exchange(newest_, newest), arriving_ - delay() - ticks));
  }
  // It runs up to a tenth fast or slow, which nobody sees, and jumps only when far behind.
  const double behind = arriving_ - delay() - (shown_ + ticks);
  const double pace = std::clamp(behind / 8, -0.1, 0.1);
  shown_ += behind > tick_rate_ / 4 + 1 ? ticks + behind : ticks * (1 + pace);
}

void Tracks::note(Index entity, double tick, double shown) {
  if (entity >= tracks_.size()) tracks_.resize(entity + entity / 2 + 1);
  Track& track = tracks_[entity];
  std::vector<Sample>& samples = track.samples;
  capacity_ -= samples.capacity();
  if (std::exchange(track.id, world_.id_of(entity)) != track.id) samples.clear();
  while (!samples.empty() && samples.back().tick >= tick) samples.pop_back();
  if (!samples.empty()) {
    // A gap is ticks that were lost if it was under way, and else ticks in which it stood.
    const Sample last = samples.back();
    const bool stood = !track.has_velocity && tick - last.tick > tick_rate_ / 4;
    const double sets_off = stood ? std::max(tick - 1, shown) : shown;
    if (last.tick < sets_off && sets_off < tick) samples.push_back({sets_off, last.spot});
  }
  samples.push_back({tick, Spot::of(world_, entity)});
  capacity_ += samples.capacity();
  const Values velocity = world_.values(entity, kVelocity);
  track.has_velocity = velocity && vec_of(velocity) != Vec{};

  // The second test bounds a client that receives and never advances.
  auto needed = samples.begin();
  while (needed + 1 != samples.end() && std::max(shown, tick - 2 * tick_rate_) >= needed[1].tick)
    ++needed;
  samples.erase(samples.begin(), needed);
}

const Tracks::Sample* Tracks::newest(Index entity) const {
  const bool has_any = entity < tracks_.size() && tracks_[entity].id == world_.id_of(entity);
  return has_any ? &tracks_[entity].samples.back() : nullptr;
}

Spot Tracks::spot_of(Index entity, double shown) const {
  if (!newest(entity)) return Spot::of(world_, entity);
  const std::vector<Sample>& samples = tracks_[entity].samples;
  const auto later = std::ranges::upper_bound(samples, shown, {}, &Sample::tick);
  if (later == samples.begin()) return later->spot;
  const Sample& earlier = later[-1];
  if (later == samples.end() || later->spot.jumps != earlier.spot.jumps) return earlier.spot;
  return earlier.spot.towards(later->spot, (shown - earlier.tick) / (later->tick - earlier.tick));
}

}  // namespace wk
