// The part of Encoder that decides what goes now, and what waits.
#include <algorithm>

#include "replication/encoder.hpp"

namespace wk {
namespace {

constexpr double kEnvelopeBytes = 16;  // without an echo
// A tiny budget is spent in batches of this many bytes, or envelopes and the avatar would eat it.
constexpr double kSmallestBatch = 128;
// What has news goes before what only needs moving on, so that a backlog comes to an end.
constexpr float kWeightOfNews = 4;

}  // namespace

double Encoder::room() const {
  return peer_->delivery.credit() - double(operations_.size()) - kEnvelopeBytes;
}

bool Encoder::may_send() const {
  const Delivery& delivery = peer_->delivery;
  return room() > -kEnvelopeBytes && !delivery.is_silent(cache_.now()) &&
         delivery.datagrams_have_room();
}

bool Encoder::fits(std::span<const Due> due) {
  if (!may_send()) return false;
  double left = room();
  for (size_t at = 0; at < due.size() && left >= 0 && !std::isinf(left); ++at)
    left -= cost_of(due[at]);
  return due.empty() || left >= 0;
}

// The client cannot tell which courses still hold, so now each needs an entry to be moved on.
std::span<const Due> Encoder::choose(std::span<const Due> due) {
  View& view = peer_->view;
  view.add_coasting(due, peer_->delivery.confirmed(), candidates_);
  ranked_.clear();
  for (uint32_t at = 0; at < candidates_.size(); ++at)
    ranked_.emplace_back(priority_of(candidates_[at].slot), at);
  std::ranges::make_heap(ranked_);
  // The last one may overdraw the budget, or a large entity would never have its turn.
  chosen_.clear();
  for (double left = may_send() ? std::max(room(), kSmallestBatch) : 0;
       !ranked_.empty() && left > 0;) {
    std::ranges::pop_heap(ranked_);
    chosen_.push_back(candidates_[ranked_.back().second]);
    ranked_.pop_back();
    left -= cost_of(chosen_.back());
    view.slots[chosen_.back().slot].served = uint32_t(cache_.now());
  }
  for (const auto& [priority, at] : ranked_) view.note_deferred(candidates_[at].slot);
  std::ranges::sort(chosen_, {}, &Due::slot);
  return chosen_;
}

double Encoder::cost_of(const Due& due) {
  const Snippet& snippet = cache_.snippets[due.unit];
  if (snippet.serves(due.baseline)) return snippet.size;
  if (due.baseline == Due::kHold) return 4;
  const Tick baseline = baseline_of(due.slot);
  if (baseline == cache_.now()) return 0;
  const Unit& unit = cache_.units[due.unit];
  if (unit.restated <= baseline)
    return double(changes(due.unit, baseline).size()) + (due.baseline ? 0 : 4);
  size_t size = 10 + unit.shape->components.size() + unit.shape->size + 13 * unit.equipment.size();
  for (const Unit::Blob& blob : unit.blobs)
    if (blob.changed > baseline) size += blob.bytes.size();
  return double(size);
}

// Grows with waiting, ten times as fast beside the player as at the edge of the view.
float Encoder::priority_of(uint32_t slot) const {
  const View& view = peer_->view;
  const Slot& state = view.slots[slot];
  const UnitId number = view.unit_in(slot);
  const Unit& unit = cache_.units[number];
  const UnitId main = unit.is_private() ? unit.main : number;
  const Tick baseline = view.baseline_of(state);
  const auto ticks = std::min<Tick>(uint32_t(cache_.now()) - state.served, cache_.now() - baseline);
  const float waited =
      float(ticks + 1) * (cache_.snippets[number].changed > baseline ? kWeightOfNews : 1);
  if (view.is_own(cache_.units[main])) return waited * 1000;
  if (!cache_.units[main].placed) return waited * 5;
  const float farness =
      distance_squared(cache_.points[main], view.eye()) / cache_.grid.radius_squared();
  return waited / (0.1f + 0.9f * std::sqrt(std::min(farness, 1.0f)));
}

}  // namespace wk
