// The decoder: keeps a client's world in step with the frames and datagrams that it is given.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "ecs/belongings.hpp"
#include "records/design.hpp"
#include "replication/entry.hpp"
#include "replication/presenter.hpp"
#include "replication/quota.hpp"
#include "space/paths.hpp"
#include "util/bits.hpp"

namespace wk {

// Something that a frame told, for the client's user.
struct News {
  enum Kind { kEvent, kNote, kEquipped, kUnequipped, kBadSlot, kUnknownKind, kShown };
  Kind kind;
  EntityId entity;
  std::string payload;
  Worn worn;
};

class Replica {
 public:
  Replica(World& world, uint16_t visit, Tick entered, std::unordered_set<uint32_t> slots,
          std::unordered_set<uint32_t> kinds, uint32_t tick_rate, int32_t cell_metres,
          bool streams);

  // Both throw BadData. What leaves in a frame stays until finish_frame(), so its news can name it.
  std::vector<News> apply_frame(Tick tick, Bytes operations);
  // Returns its sequence number, unless it is of another visit.
  std::optional<uint32_t> apply_datagram(Bytes datagram);
  void finish_frame();

  // The design of a cell or level, for the frame that shows it by this ticket.
  void offer(uint64_t ticket, std::shared_ptr<const Design> design);
  void withdraw(uint64_t ticket);

  // All that it holds, between frames. A new replica takes that up, once it has been made at the
  // same `reporter.frame()` and offered the same designs. resume() throws BadData.
  std::string checkpoint() const;
  void resume(Bytes checkpoint);

  // About the bytes that it and its world hold.
  size_t weight() const;
  // Past this weight, or after so long in one call, it throws Excess.
  void allow(size_t bytes, uint32_t seconds);

  const World& world() const { return world_; }
  // Differs whenever something other than its motion has arrived for the entity.
  uint64_t revision(Index entity) const {
    return entity < revisions_.size() ? revisions_[entity] : 0;
  }
  // Whether the server has sent it, so that it is more than what a design built.
  bool was_sent(Index entity) const { return entity < lives_.size() && lives_[entity] != 0; }
  // By slot.
  std::span<const Worn> equipment(EntityId holder) const;

  Reporter reporter;
  Space space;
  Paths paths{space};
  Presenter presenter;

 private:
  struct Held {
    const Shape* shape = nullptr;  // stays after a leave, so that a late entry can be stepped over
    Index entity = kNone;
    EntityId id = 0;
    uint64_t life = 0;  // which entering of that id this belongs to
    bool is_private = false;
    Tick defined = 0, tick = 0;
    std::vector<uint8_t> bytes;
  };

  void show(const Design& design, Bytes presence, bool removing);
  void remove_if_built(EntityId id);
  void check_quota() { quota_.check(weight()); }
  void add_slots_to(uint64_t slot);
  Held& held_at(uint64_t slot);
  bool is_live(const Held& held) const;
  void enter(uint64_t slot, bool is_private, Reader& in, Tick tick);
  const Shape& read_shape(Reader& in, bool is_private);
  void read_whole(Held& held, const Shape& shape, Reader& in, Tick tick);
  // False if some could not be read.
  bool read_entries(Reader& in, uint64_t first_slot, Tick tick, bool vouches, bool is_last);
  void read_entry(uint64_t slot, Reader& in, Tick tick);
  void read_changes(uint64_t slot, Form form, Reader& in, Tick tick);
  void coast(uint64_t first_slot, uint64_t end_slot, Tick tick);
  void decode(const Held& held, const Shape::Member& member);
  void note_position(const Held& held);
  void revise(Index entity);
  static Worn read_worn(Reader& in);
  void wear(EntityId holder, const Worn& worn);
  void destroy(Index entity);
  void write_built(Writer& out, const Design& design) const;
  void write_held(Writer& out, const Held& held) const;

  World& world_;
  const std::unordered_set<uint32_t> known_slots_, known_kinds_;
  Shapes shapes_;
  Tick tick_;
  std::vector<Held> held_;
  Bits coasting_;                // by slot
  std::vector<uint64_t> lives_;  // by entity; 0 for one that was built from a design
  std::unordered_map<uint64_t, std::shared_ptr<const Design>> designs_;
  std::vector<std::pair<std::shared_ptr<const Design>, std::string>> shown_;  // by this frame
  uint64_t last_life_ = 0, last_revision_ = 0;
  std::vector<uint64_t> revisions_;  // by entity
  std::unordered_map<EntityId, std::vector<Worn>> equipment_;
  std::vector<uint64_t> leaving_;
  std::vector<News> news_;
  ComponentSet components_;
  Quota quota_;
  size_t held_bytes_ = 0, worn_count_ = 0;
};

}  // namespace wk
