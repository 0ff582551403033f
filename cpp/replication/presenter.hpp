// A client's sense of time: turns what its user does into inputs, and says where to draw things.
#pragma once

#include "replication/prediction.hpp"
#include "replication/reporter.hpp"

namespace wk {

class Presenter {
 public:
  Presenter(Space& space, Reporter& reporter, Tick entered, uint32_t tick_rate)
      : clock_(tick_rate),
        tracks_(space.world, tick_rate),
        prediction_(space, tracks_, tick_rate),
        world_(space.world),
        reporter_(reporter),
        entered_(entered),
        tick_rate_(tick_rate) {}

  void saw_tick(Tick tick) { newest_ = std::max(newest_, since_entering(tick)); }
  size_t weight() const { return tracks_.weight(); }
  void saw_position(Index entity, Tick tick);
  void forget(Index entity) { tracks_.forget(entity); }
  void saw_echo(const wire::Echo& echo, Tick tick);

  // They hold until the next call. A press reaches the server however short it was.
  void set_controls(const Controls& controls);
  const Controls& controls() const { return controls_; }
  // `way` is where the user has been heading for these seconds.
  void advance(double seconds, Vec way, EntityId avatar, bool may_move);
  // A replay has no inputs to predict from, and knows where the avatar was shown.
  void pin(EntityId avatar, Vec at) { prediction_.pin(avatar, at); }

  // The entity must have a position.
  Spot spot_of(Index entity, int depth = 0) const;
  double correction() const { return prediction_.correction; }
  double delay_seconds() const { return clock_.delay() / tick_rate_; }

 private:
  // A server or a recording can name any tick.
  double since_entering(Tick tick) const {
    return std::clamp(double(int64_t(tick - entered_)), -1e15, 1e15);
  }

  PlaybackClock clock_;
  Tracks tracks_;
  Prediction prediction_;
  const World& world_;
  Reporter& reporter_;
  const Tick entered_;
  const uint32_t tick_rate_;
  double newest_ = 0;
  double elapsed_ = 0;  // the part of a tick that is in no input yet
  Vec headed_;          // during that part
  Controls controls_{}, pressed_{};
  uint32_t pressed_at_ = 0;
  Tick echoed_ = 0;
};

}  // namespace wk
