#include "replication/replicator.hpp"

#include "util/simd.hpp"
#include "wire_generated.h"

namespace wk {

Replicator::Replicator(World& world, double view_radius, int32_t cell_metres, bool streams,
                       const Pacing& pacing, Tick tick, uint32_t history_ticks,
                       const ComponentSet& controls, std::shared_ptr<Crew> crew)
    : space(world, cell_metres, streams),
      walkers(movement, paths, pacing.tick_rate),
      history(world, history_ticks, tick + 1),
      world_(world),
      view_radius_(view_radius),
      streams_(streams),
      pacing_(pacing),
      layout_(world.schema(), controls),
      cache_(world, view_radius, cell_metres, tick + 1),
      crew_(std::move(crew)) {
  while (workers_.size() < crew_->size()) workers_.push_back(std::make_unique<Worker>(cache_));
}

void Replicator::open(uint32_t key, EntityId controller, uint16_t visit) {
  if (peer_at_.find(key) != kNone) throw std::invalid_argument("that client has a view already");
  peer_at_.set(key, uint32_t(peers_.size()));
  std::pmr::polymorphic_allocator<> allocator(cache_.arena.hot());
  peers_.emplace_back(allocator.new_object<Peer>(key, controller, visit, cache_, pacing_),
                      ArenaDeleter{allocator.resource()});
  View& view = peers_.back()->view;
  view.needs_ground = streams_;
  note_interest(view, controller);
  for (UnitId unit : globals_) view.reconsider(unit);
}

std::vector<std::string> Replicator::close(uint32_t key) {
  std::vector<std::string> unsent;
  for (uint32_t number : find(key).notes) unsent.push_back(cache_.notices[number].payload);
  View* view = &find(key).view;
  halt(view->avatar);
  for (EntityId id : {view->controller, view->avatar}) interests_.erase({id, view});
  for (const auto* held : {&view->watched, &view->opened})
    for (EntityId id : *held) interests_.erase({id, view});
  const uint32_t at = peer_at_.find(key);
  peer_at_.set(peers_.back()->key, at);
  peer_at_.erase(key);
  peers_[at].swap(peers_.back());
  peers_.pop_back();
  return unsent;
}

void Replicator::reopen(uint32_t key, uint16_t visit) {
  const View& old = find(key).view;
  const EntityId controller = old.controller, avatar = old.avatar;
  const Point eye = old.eye();
  const auto watched = old.watched, opened = old.opened;
  const auto granted = cache_.granted_to(&old);
  close(key);
  open(key, controller, visit);
  find(key).view.look_from(eye);
  set_avatar(key, avatar);
  for (EntityId id : watched) set_watched(key, id, true);
  for (EntityId id : opened) set_opened(key, id, true);
  for (const auto& [id, component] : granted)
    if (const Index entity = world_.find(id); entity != kNone)
      set_shown(key, entity, component, true);
  // What a newcomer owns arrives with them and announces itself. This has been here all along.
  View& view = find(key).view;
  for (UnitId number = 0; number < cache_.units.size(); ++number)
    if (const Unit& unit = cache_.units[number]; view.is_own(unit) || view.is_held(unit))
      view.reconsider(number);
}

void Replicator::suspend(uint32_t key) {
  reopen(key, find(key).visit);
  find(key).suspended = true;
}

const Peer& Replicator::peer(uint32_t key) const {
  const uint32_t at = peer_at_.find(key);
  if (at == kNone) throw std::invalid_argument("that client has no view of this map");
  return *peers_[at];
}

void Replicator::set_avatar(uint32_t key, EntityId avatar) {
  View& view = find(key).view;
  halt(view.avatar);
  note_interest(view, std::exchange(view.avatar, avatar));
  note_interest(view, avatar);
  view.look_again();
  find(key).bearing[0] = INT32_MIN;
}

void Replicator::set_watched(uint32_t key, EntityId id, bool watched) {
  View& view = find(key).view;
  view.watched.erase(id);
  if (watched) view.watched.insert(id);
  note_interest(view, id);
}

void Replicator::set_opened(uint32_t key, EntityId container, bool opened) {
  View& view = find(key).view;
  view.opened.erase(container);
  if (opened) view.opened.insert(container);
  note_interest(view, container);
  world_.for_each_linked(container, kItem,
                         [&](Index item) { view.reconsider(cache_.unit_at(item)); });
}

void Replicator::set_shown(uint32_t key, Index entity, ComponentId component, bool shown) {
  cache_.grant(entity, component, &find(key).view, shown);
}

void Replicator::remove_showing(uint64_t origin) {
  const Showing* showing = cache_.showing(origin);
  while (showing && !showing->views.empty()) showing->views.back()->unsubscribe(origin);
  cache_.remove_showing(origin);
}

bool Replicator::holds(uint32_t key, EntityId id) const {
  const View& view = peer(key).view;
  const uint32_t slot = view.slot_of(cache_.unit_of(id));
  if (slot != kNone && view.slots[slot].stated) return true;
  const Index entity = world_.find(id);
  if (!is_placed(id) || !cache_.is_present(entity)) return false;
  const uint64_t origin = cache_.origin_of(entity);
  return view.is_shown(origin) && cache_.showing(origin)->design->find(id);
}

std::vector<Replicator::Bearing> Replicator::take_bearings(double step) {
  std::vector<Bearing> changed;
  for (const auto& peer : peers_) {
    const Index avatar = world_.find(peer->view.avatar);
    const Point at =
        (avatar == kNone ? std::nullopt : point_of(world_, avatar)).value_or(peer->view.eye());
    const Values velocity = avatar == kNone ? Values{} : world_.values(avatar, kVelocity);
    const Bearing bearing{peer->key, at.x / 100.0, at.y / 100.0,
                          velocity ? within_reach(velocity.get<double>(0)) : 0,
                          velocity ? within_reach(velocity.get<double>(1)) : 0};
    const Cell cell = cell_at(at, cache_.cell_metres);
    const auto steps = [step](double metres) { return int32_t(std::floor(metres / step)); };
    const std::array<int32_t, 6> rough{cell.x,
                                       cell.y,
                                       steps(bearing.x),
                                       steps(bearing.y),
                                       int32_t(bearing.velocity_x / 2),
                                       int32_t(bearing.velocity_y / 2)};
    if (std::exchange(peer->bearing, rough) != rough) changed.push_back(bearing);
  }
  std::ranges::sort(changed, {}, &Bearing::key);
  return changed;
}

void Replicator::tell_event(Index entity, std::string payload) {
  cache_.add_notice({Op::kEvent, kNone, std::move(payload), {}}, entity);
}

uint32_t Replicator::tell_equipment(Index holder, const Worn& worn) {
  return cache_.add_notice({Op::kEquip, kNone, {}, worn}, holder);
}

void Replicator::tell_note(std::span<const uint32_t> keys, std::string payload, bool is_reply) {
  const uint32_t number = cache_.add_notice({Op::kNote, kNone, std::move(payload), {}});
  for (uint32_t key : keys) {
    Peer& peer = find(key);
    peer.notes.push_back(number);
    peer.replying |= is_reply;
  }
}

void Replicator::receive(std::span<const std::pair<uint32_t, Bytes>> reports) {
  constexpr size_t kAhead = 8;
  for (size_t number = 0; number < reports.size(); ++number) {
    if (number + kAhead < reports.size())
      if (const uint32_t at = peer_at_.find(reports[number + kAhead].first); at != kNone)
        prefetch(peers_[at].get(), 192);
    const auto [key, report] = reports[number];
    const uint32_t at = peer_at_.find(key);
    try {
      if (at != kNone) hear(*peers_[at], report);  // or it left with this on the way
    } catch (const BadData& error) {
      faults.emplace_back(key, error.what());
    }
  }
}

void Replicator::hear(Peer& peer, Bytes bytes) {
  if (bytes.size() > kLargestDatagram) throw BadData("it sent an oversized datagram");
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!verifier.VerifyBuffer<wire::Report>(nullptr)) throw BadData("it sent a malformed datagram");
  const wire::Report& report = *flatbuffers::GetRoot<wire::Report>(bytes.data());
  if (report.visit() != peer.visit || peer.suspended) return;
  peer.delivery.hear(report.newest(), report.applied(), report.frame());
  note_seen(peer, report.seen());
  if (!report.inputs()) return;
  if (report.inputs()->size() > kMostInputs) throw BadData("it sent too many inputs at once");
  const uint8_t* controls = report.controls() ? report.controls()->data() : nullptr;
  if ((controls ? report.controls()->size() : 0) != report.inputs()->size() * layout_.wire_size())
    throw BadData("it sent inputs of the wrong size");
  uint32_t number = report.first_input();
  for (const wire::Direction* direction : *report.inputs()) {
    Input input{{direction->x(), direction->y()}};
    if (layout_.size()) {
      std::copy_n(controls, layout_.size(), input.controls.begin());
      input.pressed = load<uint32_t>(controls + layout_.size());
      controls += layout_.wire_size();
    }
    peer.inputs.receive(number++, input);
  }
  peer.echo_wanted = true;
}

void Replicator::note_seen(Peer& peer, uint32_t seen) {
  const auto steps = int32_t(uint32_t(cache_.now() * kSeenSteps) - seen);
  peer.lag = std::max(0, steps) / double(kSeenSteps);
}

void Replicator::apply_controls() {
  if (!layout_.size()) return;
  for (const auto& peer : peers_) {
    const Index controller = world_.find(peer->view.controller);
    std::optional<Controls> merged = std::exchange(peer->released, std::nullopt);
    bool is_first = true;
    for (const Input& input : peer->inputs.due()) {
      Controls newer = input.controls;
      if (!std::exchange(is_first, false)) layout_.keep_presses(newer, *merged);
      peer->released = newer == input.controls ? std::nullopt : std::optional(input.controls);
      merged = newer;
      if (input.pressed) note_seen(*peer, input.pressed);
    }
    if (merged && controller != kNone) layout_.write(world_, controller, *merged);
  }
}

void Replicator::move(bool playing, double loading_for) {
  if (world_.rows_are_frozen()) throw std::runtime_error("a tick cannot run inside a system");
  const double seconds = 1.0 / pacing_.tick_rate;
  space.refresh();
  for (const auto& peer : peers_)
    peer->inputs.drain([&](Direction direction) {
      peer->echo_wanted = true;
      if (const Index avatar = world_.find(peer->view.avatar); playing && avatar != kNone)
        movement.steer(avatar, direction, seconds);
    });
  if (playing) {
    walkers.advance(loading_for);
    movement.integrate(seconds);
  }
  carry_attachments(world_);
}

void Replicator::note_interest(View& view, EntityId id) {
  interests_.erase({id, &view});
  if (id && (id == view.controller || id == view.avatar || view.watched.contains(id) ||
             view.opened.contains(id)))
    interests_.insert({id, &view});
  if (const Index entity = world_.find(id); entity != kNone)
    view.reconsider(cache_.unit_at(entity));
}

void Replicator::halt(EntityId avatar) {
  const Index entity = world_.find(avatar);
  const Values steering = entity == kNone ? Values{} : world_.values(entity, kSteering);
  if (steering && steering.get<uint8_t>(kSteeringDriven)) movement.steer(entity, {}, 0);
}

}  // namespace wk
