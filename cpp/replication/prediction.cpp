#include "replication/prediction.hpp"

namespace wk {
namespace {

constexpr double kFadingSeconds = 0.1;
constexpr double kLongestGlide = 8;  // metres; a larger correction snaps
// Metres a tick. A sweep costs by its length, so a faster avatar only follows the server.
constexpr double kLongestPredictedStep = 64;

bool is_same_on_wire(Vec a, Vec b) {
  return centimetres(a.x) == centimetres(b.x) && centimetres(a.y) == centimetres(b.y);
}

}  // namespace

void Prediction::reconcile(EntityId avatar, bool may_move, std::span<const Input> waiting) {
  const World& world = space_.world;
  const std::optional<Echo> echo = std::exchange(echo_, std::nullopt);
  correction = 0;
  entity_ = world.find(avatar);
  const Tracks::Sample* sent = entity_ == kNone ? nullptr : tracks_.newest(entity_);
  if (!sent || !world.has(entity_, kSteering) || world.has(entity_, kAttachment)) {
    avatar_ = 0;
    return;
  }
  const bool is_new = std::exchange(avatar_, avatar) != avatar;
  const uint8_t jumps = base_.spot.jumps;
  if (is_new) base_ = *sent;
  if (echo && echo->avatar == uint16_t(avatar) && echo->tick >= base_.tick)
    base_ = {echo->tick, echo->spot};
  // A position does not say which inputs are in it, so it counts only while none is on its way.
  if (waiting.empty() && sent->tick > base_.tick) {
    const Vec exact = base_.spot.at;
    base_ = *sent;
    if (is_same_on_wire(exact, sent->spot.at)) base_.spot.at = exact;
  }

  space_.refresh();
  may_move_ = may_move && !space_.ground.is_missing(base_.spot.at);
  const Vec before = std::exchange(at_, base_.spot.at);
  for (const Input& input : waiting) apply(input.direction);
  error_ = error_ + before - at_;
  if (is_new || jumps != base_.spot.jumps || error_.length() > kLongestGlide) error_ = {};
  if (!is_new && jumps == base_.spot.jumps) correction = (before - at_).length();
}

void Prediction::apply(Direction direction) { at_ = step(at_, direction); }

void Prediction::show(Direction partial, double ticks) {
  error_ = error_ * std::exp(-ticks * seconds_ / kFadingSeconds);
  if (error_.length() < 0.001) error_ = {};
  shown_ = within_reach(step(at_, partial) + error_);
}

std::optional<Vec> Prediction::shown(EntityId id) const {
  return id == avatar_ ? std::optional(shown_) : std::nullopt;
}

Vec Prediction::step(Vec from, Direction direction) const {
  if (!avatar_ || !may_move_ || direction.is_still()) return from;
  const auto speed = space_.world.values(entity_, kSteering).get<double>(kSteeringSpeed);
  if (!(std::abs(speed) * seconds_ <= kLongestPredictedStep)) return from;
  return steered(space_, entity_, from, direction, seconds_);
}

}  // namespace wk
