// Replicates one world to its clients: reports in, frames and datagrams out. No I/O.
#pragma once

#include <chrono>
#include <set>

#include "replication/encoder.hpp"
#include "space/walkers.hpp"
#include "util/crew.hpp"

namespace wk {

class Replicator {
 public:
  // `tick` is the last one that is over. The places of `history_ticks` before it are kept.
  Replicator(World& world, double view_radius, int32_t cell_metres, bool streams,
             const Pacing& pacing, Tick tick, uint32_t history_ticks, const ComponentSet& controls,
             std::shared_ptr<Crew> crew);

  Tick tick() const { return cache_.now() - 1; }

  // The key is the caller's name for the client.
  void open(uint32_t key, EntityId controller, uint16_t visit);
  // Returns the notes that were yet to be sent to it.
  std::vector<std::string> close(uint32_t key);
  // Starts afresh with a client that holds nothing. What it has been allowed to see stays.
  void reopen(uint32_t key, uint16_t visit);
  // Until it is reopened, the client is sent nothing and is not heard.
  void suspend(uint32_t key);
  const Peer& peer(uint32_t key) const;

  void set_avatar(uint32_t key, EntityId avatar);
  // Where a view looks from until it has an avatar.
  void set_eye(uint32_t key, double x, double y) {
    find(key).view.look_from({centimetres(x), centimetres(y)});
  }
  void set_watched(uint32_t key, EntityId id, bool watched);
  void set_opened(uint32_t key, EntityId container, bool opened);
  void set_shown(uint32_t key, Index entity, ComponentId component, bool shown);

  void add_showing(uint64_t origin, std::shared_ptr<const Design> design, Extent extent) {
    cache_.add_showing(origin, std::move(design), extent);
  }
  void remove_showing(uint64_t origin);
  void hide_showing(uint64_t origin, bool hidden) { cache_.hide_showing(origin, hidden); }
  View& view(uint32_t key) { return find(key).view; }
  Delivery& delivery(uint32_t key) { return find(key).delivery; }
  // Whether the client has been sent the entity, or has built it.
  bool holds(uint32_t key, EntityId id) const;

  struct Bearing {
    uint32_t key;
    double x, y, velocity_x, velocity_y;
  };
  // The clients that have changed their cell or course, or have crossed a square of `step` metres.
  std::vector<Bearing> take_bearings(double step);

  void tell_event(Index entity, std::string payload);
  // Returns a number for retract().
  uint32_t tell_equipment(Index holder, const Worn& worn);
  void retract(uint32_t notice) { cache_.notices.at(notice).retracted = true; }
  void tell_note(std::span<const uint32_t> keys, std::string payload, bool is_reply);

  // A client that sends nonsense is listed among the faults.
  void receive(std::span<const std::pair<uint32_t, Bytes>> reports);
  // What the client was showing when it acted, in the steps of a report's `seen`.
  void set_seen(uint32_t key, uint32_t seen) { note_seen(find(key), seen); }
  // Writes this tick's controls to the players' controllers.
  void apply_controls();
  // Applies inputs, walks, velocities and attachments. Unless playing, inputs are used up and
  // nothing moves.
  void move(bool playing, double loading_for);
  // Whatever the size of the crew, these hold the same messages in the same order.
  std::span<const Outbox> replicate();

  // On the wall's clock, for the part of the last tick that the crew shares.
  std::chrono::duration<double> encoding_time{};
  // Clients that must be dropped, and why.
  std::vector<std::pair<uint32_t, std::string>> faults;

  Space space;
  Paths paths{space};
  Touches touches{space};
  Movement movement{space, touches};
  Walkers walkers;
  History history;

  const World& world() const { return world_; }
  const FrameCache& cache() const { return cache_; }
  double view_radius() const { return view_radius_; }

 private:
  using PeerPointer = std::unique_ptr<Peer, ArenaDeleter>;
  struct Worker {
    explicit Worker(FrameCache& cache) : encoder(cache) {}

    Findings findings;
    Encoder encoder;
  };

  Peer& find(uint32_t key) { return const_cast<Peer&>(peer(key)); }
  void hear(Peer& peer, Bytes report);
  void note_seen(Peer& peer, uint32_t seen);
  void serve(std::span<const PeerPointer> peers, Worker& worker, Outbox& outbox);
  void serve(Peer& peer, Worker& worker, Outbox& outbox);
  void take_seatings(const Outbox& outbox);
  void sort_peers();
  void note_interest(View& view, EntityId id);
  void announce(UnitId unit);
  void forget(UnitId unit);
  void halt(EntityId avatar);

  World& world_;
  const double view_radius_;
  const bool streams_;
  const Pacing pacing_;
  const ControlLayout layout_;
  FrameCache cache_;
  std::vector<PeerPointer> peers_;
  FlatMap<uint32_t> peer_at_;
  // The views that may want an entity, or what it holds, whatever its distance.
  std::set<std::pair<EntityId, View*>> interests_;
  std::set<UnitId> globals_;
  const std::shared_ptr<Crew> crew_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Outbox> outboxes_;
};

}  // namespace wk
