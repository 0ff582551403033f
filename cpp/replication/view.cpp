#include "replication/view.hpp"

#include <algorithm>
#include <limits>

namespace wk {

View::View(FrameCache& cache, EntityId owner, uint32_t turn)
    : cache_(cache), turn_(turn), seat_(cache.seats.take(this)), controller(owner) {}

View::~View() {
  for_each_slot([this](uint32_t slot, UnitId unit) { seat({this, slot, unit, false}); });
  for_each_block([this](Block& block) { ArenaDeleter{memory_for(block.is_for_near)}(&block); });
  cache_.seats.give_up(seat_);
  for (const auto& [origin, subscription] : subscriptions_)
    std::erase(cache_.showing(origin)->views, this);
  cache_.revoke_all(this);
}

void View::subscribe(uint64_t origin, uint64_t ticket, std::optional<Cell> cell) {
  Showing* showing = cache_.showing(origin);
  if (!showing || !subscriptions_.try_emplace(origin, Subscription{ticket, cell}).second)
    throw std::invalid_argument("that is not shown, or is subscribed to already");
  showing->views.push_back(this);
  for (UnitId unit : showing->units) reconsider(unit);
  owe(origin);
  if (!cell) return;
  cells_.set(cell->key(), 0);
  scanned_drift_ = -std::numeric_limits<double>::infinity();
}

void View::unsubscribe(uint64_t origin) {
  const auto gone = subscriptions_.extract(origin);
  if (!gone) return;
  Showing& showing = *cache_.showing(origin);
  std::erase(showing.views, this);
  std::erase(owed_, origin);
  for (UnitId unit : showing.units) reconsider(unit);
  if (!gone.mapped().cell) return;
  cells_.erase(gone.mapped().cell->key());
  for_each_block_in(near_, [this](const Block& block) {
    for_each_bit(block.near, 0, [&](uint32_t at) {
      if (!knows_ground_at(cache_.points[block.units[at]])) reconsider(block.units[at]);
    });
  });
}

void View::owe(uint64_t origin) {
  if (!std::exchange(subscriptions_.at(origin).owed, true)) owed_.push_back(origin);
}

bool View::is_shown(uint64_t origin) const {
  const auto found = subscriptions_.find(origin);
  return found != subscriptions_.end() && found->second.shown;
}

bool View::has_stated_all(const Showing& showing) const {
  return std::ranges::all_of(showing.units, [this](UnitId unit) {
    const uint32_t slot = slot_of(unit);
    return cache_.units[unit].dying || (slot != kNone && slots[slot].stated);
  });
}

void View::follow_avatar() {
  // Whatever happens to the avatar, other than moving, has it reconsidered.
  if (!unsure_.empty())
    look_again();
  else if (!cache_.has_moved)
    return;
  if (eye_unit_ != kNone && cache_.points[eye_unit_] != kNowhere) eye_ = cache_.points[eye_unit_];
}

void View::idle() {
  follow_avatar();
  unsure_.clear();
}

void View::survey(Findings& found, Tick confirmed) {
  follow_avatar();
  found.told.clear();
  found.leaving.clear();
  found.doubtful.clear();
  if (must_scan()) scan(found);
  if (!unsure_.empty() || !found.doubtful.empty()) settle_doubts(found);
  list_due(found, confirmed);
}

void View::settle_doubts(Findings& found) {
  for (UnitId unit : unsure_) {
    if (const uint32_t slot = slot_of(unit); slot != kNone) {
      found.doubtful.push_back(slot);
    } else if (cache_.units[unit].shape && is_pinned(cache_.units[unit])) {
      found.doubtful.push_back(acquire(unit, found));
    }
  }
  unsure_.clear();
  std::ranges::sort(found.doubtful);
  found.doubtful.erase(std::unique(found.doubtful.begin(), found.doubtful.end()),
                       found.doubtful.end());
  for (uint32_t slot : found.doubtful) review(slot, found);
  std::ranges::sort(found.leaving);
}

bool View::must_scan() const {
  const double moved = cache_.drift.total() - scanned_drift_ +
                       std::sqrt(double(distance_squared(eye_, scanned_eye_)));
  return moved > cache_.reach.margin || (moved > 0 && is_its_turn()) ||
         cache_.grid.is_disturbed_near(eye_, cache_.now());
}

void View::scan(Findings& found) {
  scanned_eye_ = eye_;
  scanned_drift_ = cache_.drift.total();
  if (++found.scan == 0) std::ranges::fill(found.scanned_in, found.scan++);
  found.scanned_in.resize(cache_.units.size());
  uint8_t* scanned_in = found.scanned_in.data();
  const uint8_t scan = found.scan;
  const Point* places = cache_.points.data();

  for_each_block_in(near_, [&](const Block& block) {
    Point points[64];
    std::ranges::fill(points, eye_);
    for_each_bit(block.near, 0, [&](uint32_t at) {
      const UnitId unit = block.units[at];
      points[at] = places[unit];
      scanned_in[unit] = scan;
    });
    for_each_bit(~which_within(points, 64, eye_, cache_.reach.leave_squared), block.number * 64,
                 [&](uint32_t slot) { found.doubtful.push_back(slot); });
  });
  cache_.grid.for_each_near(eye_, [&](UnitId unit) {
    if (scanned_in[unit] != scan && slot_of(unit) == kNone && knows_ground_at(places[unit]))
      found.doubtful.push_back(acquire(unit, found));
  });
}

void View::review(uint32_t slot, Findings& found) {
  const UnitId number = unit_in(slot);
  const Unit& unit = cache_.units[number];
  const bool relevant =
      (unit.placed && distance_squared(cache_.points[number], eye_) <= cache_.reach.leave_squared &&
       knows_ground_at(cache_.points[number])) ||
      is_pinned(unit);
  // One that died in this tick still enters, if that is the only way to tell what happened to it.
  const bool may_enter = relevant && !(unit.dying && cache_.unit_of(unit.id) != kNone);
  if (!unit.notices.empty() && (may_enter || slots[slot].stated)) found.told.push_back(slot);

  const bool stays = relevant && !unit.dying;
  if (!stays) leave(slot, found);
  set_near(slot, stays && unit.placed);
  review_parts(unit, stays, found);
}

void View::review_parts(const Unit& main, bool stays, Findings& found) {
  for (UnitId number : main.parts) {
    const Unit& part = cache_.units[number];
    const bool allowed = stays && !part.dying &&
                         ((part.shown_to_owner && main.root == controller) ||
                          cache_.is_granted(main.id, part.shape->components[0], this));
    const uint32_t slot = slot_of(number);
    if (slot == kNone) {
      if (allowed) acquire(number, found);
    } else if (!allowed) {
      leave(slot, found);
    }
  }
}

bool View::is_own(const Unit& unit) const {
  return unit.id == controller || unit.id == avatar || (unit.container && unit.root == controller);
}

bool View::is_held(const Unit& unit) const {
  return watched.contains(unit.id) || (unit.container && opened.contains(unit.container));
}

size_t View::near_count() const {
  size_t count = 0;
  for_each_block([&](const Block& block) { count += size_t(std::popcount(block.near)); });
  return count;
}

}  // namespace wk
