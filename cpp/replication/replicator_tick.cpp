// The part of Replicator that turns a tick into messages.
#include "replication/replicator.hpp"
#include "util/simd.hpp"

namespace wk {

constexpr Tick kTicksBetweenSorts = 32;
constexpr size_t kPeersInAJob = 50;

std::span<const Outbox> Replicator::replicate() {
  if (world_.rows_are_frozen()) throw std::runtime_error("a tick cannot run inside a system");
  cache_.refresh(history);
  for (UnitId unit : cache_.loud) announce(unit);
  for (uint64_t origin : cache_.reshown)
    if (const Showing* showing = cache_.showing(origin))
      for (View* view : showing->views) view->owe(origin);
  if (cache_.now() % kTicksBetweenSorts == 0) sort_peers();

  const size_t jobs = crew_->size() == 1 ? 1 : peers_.size() / kPeersInAJob + 1;
  if (outboxes_.size() < jobs) outboxes_.resize(jobs);
  auto work = [&](size_t member, size_t job) {
    const size_t first = peers_.size() * job / jobs, end = peers_.size() * (job + 1) / jobs;
    serve(std::span(peers_).subspan(first, end - first), *workers_[member], outboxes_[job]);
  };
  const auto start = std::chrono::steady_clock::now();
  crew_->share(jobs, work);
  encoding_time = std::chrono::steady_clock::now() - start;

  const std::span outboxes = std::span(outboxes_).first(jobs);
  for (const Outbox& outbox : outboxes) {
    take_seatings(outbox);
    faults.insert(faults.end(), outbox.faults.begin(), outbox.faults.end());
  }
  for (UnitId unit : cache_.loud)
    if (cache_.units[unit].dying) forget(unit);
  cache_.finish_tick();
  return outboxes;
}

void Replicator::serve(std::span<const PeerPointer> peers, Worker& worker, Outbox& outbox) {
  outbox.arena.clear();
  outbox.frames.clear();
  outbox.datagrams.clear();
  outbox.seatings.clear();
  outbox.faults.clear();
  worker.findings.seatings = &outbox.seatings;
  for (size_t at = 0; at < peers.size(); ++at) {
    if (at + 9 < peers.size()) prefetch(peers[at + 9].get(), Peer::kHotBytes);
    if (at + 6 < peers.size()) {
      peers[at + 6]->view.prefetch_marks();
      peers[at + 6]->delivery.prefetch();
    }
    if (at + 3 < peers.size()) peers[at + 3]->view.prefetch_units();
    serve(*peers[at], worker, outbox);
  }
}

void Replicator::serve(Peer& peer, Worker& worker, Outbox& outbox) {
  if (peer.suspended) {
    peer.notes.clear();
    peer.view.idle();
    return;
  }
  peer.delivery.settle_with(peer.view, cache_.now());
  peer.view.survey(worker.findings, peer.delivery.confirmed());
  worker.encoder.encode(peer, worker.findings, outbox);
  peer.view.conclude(worker.findings);
  if (const char* fault = peer.delivery.fault(cache_.now()))
    outbox.faults.emplace_back(peer.key, fault);
}

void Replicator::take_seatings(const Outbox& outbox) {
  const std::vector<Seating>& all = outbox.seatings;
  for (size_t at = 0; at < all.size(); ++at) {
    if (at + 8 < all.size()) prefetch(&cache_.units[all[at + 8].unit]);
    if (at + 4 < all.size()) prefetch(cache_.units[all[at + 4].unit].watchers.data(), 128);
    all[at].view->seat(all[at]);
  }
}

// Neighbours see the same units, so serving them one after another keeps those in the cache.
void Replicator::sort_peers() {
  std::ranges::sort(peers_, {}, [this](const auto& peer) {
    return std::pair(cache_.grid.key_at(peer->view.eye()), peer->key);
  });
  for (uint32_t at = 0; at < peers_.size(); ++at) peer_at_.set(peers_[at]->key, at);
}

// Reaches those who hold a loud unit, and those who may want it whatever its distance.
void Replicator::announce(UnitId number) {
  const Unit& unit = cache_.units[number];
  for (const Watcher& watcher : unit.watchers) cache_.seats.of(watcher).view->reconsider(number);
  if (unit.at_home)
    for (View* view : cache_.showing(unit.origin)->views) view->reconsider(number);
  if (!unit.global) {
    globals_.erase(number);
  } else if (globals_.insert(number).second) {
    for (const auto& peer : peers_) peer->view.reconsider(number);
  }
  for (EntityId id : {unit.id, unit.container, unit.container ? unit.root : 0}) {
    if (id == 0) continue;
    auto at = interests_.lower_bound({id, nullptr});
    for (; at != interests_.end() && at->first == id; ++at) at->second->reconsider(number);
  }
}

void Replicator::forget(UnitId unit) {
  globals_.erase(unit);
  const EntityId id = cache_.units[unit].id;
  auto at = interests_.lower_bound({id, nullptr});
  if (at == interests_.end() || at->first != id) return;
  if (const Index back = world_.find(id); back != kNone) {
    // A reset has remade it as designed, and without a unit nobody could be sent it from afar.
    cache_.unit_at(back);
    return world_.for_each_linked(id, kItem, [this](Index item) { cache_.unit_at(item); });
  }
  while (at != interests_.end() && at->first == id) {
    at->second->watched.erase(id);
    at->second->opened.erase(id);
    at = interests_.erase(at);
  }
}

}  // namespace wk
