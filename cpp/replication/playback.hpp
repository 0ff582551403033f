// Shows other entities a little in the past, between the places that have arrived.
// Times are in ticks since the client entered the map.
#pragma once

#include "space/history.hpp"

namespace wk {

class PlaybackClock {
 public:
  explicit PlaybackClock(uint32_t tick_rate) : tick_rate_(tick_rate) {}

  // `newest` is the last tick of which anything has arrived.
  void advance(double ticks, double newest);
  double shown() const { return shown_; }
  // Behind the time at which the server's ticks arrive on average.
  double delay() const { return std::min(kLeastDelay + kJitters * jitter_, tick_rate_); }

 private:
  // One tick to have something to move towards, and one to bridge a lost datagram.
  static constexpr double kLeastDelay = 2, kJitters = 3;

  double tick_rate_;
  double arriving_ = 0;  // the tick that would arrive now, on average
  double newest_ = 0, jitter_ = 0;
  double shown_ = -kLeastDelay;
  double arrivals_ = 0;
};

class Tracks {
 public:
  struct Sample {
    double tick;
    Spot spot;
  };

  Tracks(const World& world, uint32_t tick_rate) : world_(world), tick_rate_(tick_rate) {}

  // The entity's position has just been set to that of this tick.
  void note(Index entity, double tick, double shown);
  void forget(Index entity) {
    if (entity < tracks_.size()) tracks_[entity].id = 0;
  }
  // Null if none was ever sent.
  const Sample* newest(Index entity) const;
  Spot spot_of(Index entity, double shown) const;
  size_t weight() const { return capacity_ * sizeof(Sample); }

 private:
  struct Track {
    EntityId id = 0;
    std::vector<Sample> samples;
    bool has_velocity = false;
  };

  const World& world_;
  const double tick_rate_;
  std::vector<Track> tracks_;  // by entity
  size_t capacity_ = 0;        // of all their samples
};

}  // namespace wk
