// The unit of replication: an entity's public components together, or one private component.
// It holds their wire bytes and the tick in which each lane last changed.
#pragma once

#include <memory_resource>
#include <string>

#include "ecs/belongings.hpp"
#include "replication/entry.hpp"
#include "replication/motion.hpp"
#include "replication/seats.hpp"

namespace wk {

struct alignas(64) Unit {
  struct Blob {
    std::string bytes;
    Tick changed = 0;
  };

  explicit Unit(std::pmr::memory_resource* memory) : watchers(memory) {}

  bool is_private() const { return main != kNone; }

  // Takes another set of components, keeping what the two have in common.
  void reshape(const Shape& next, Tick now);
  void release();
  // Both read one component, and return the mask of the lanes in which a client could tell the
  // difference. A change that must go on the stream shows in `restated`.
  uint64_t gather(const World& world, ComponentId component, const Values& values, Tick now,
                  std::vector<uint8_t>& scratch);
  uint64_t gather(const Motion& motion, Tick now);

  // For a client that holds this unit as of the baseline, or as of 0 if not at all.
  void write_whole(Writer& out, Tick baseline) const;
  uint64_t changes_since(Tick baseline) const;

  size_t state_size() const { return shape->bits * sizeof(Tick) + shape->size + kSlack; }

  // A change of value reads no more than the first cache line.
  const Shape* shape = nullptr;
  uint8_t* bytes = nullptr;
  std::pmr::vector<Watcher> watchers;
  Tick restated = 0;  // the last change that must go on the stream
  uint64_t news = 0;  // the lanes of the last change

  UnitId main = kNone;  // for a private component, its entity's public unit
  Index entity = kNone;
  bool placed = false;  // in the grid
  bool dying = false;   // lasts until the end of the tick
  bool global = false;
  bool shown_to_owner = false;
  bool stale = false;    // its entity was restructured since it was gathered
  bool at_home = false;  // seen by those who subscribe to its origin
  bool loud = false;     // more than its values changed in this tick, or it has notices
  EntityId id = 0, root = 0, container = 0;
  std::vector<uint32_t> notices;  // of this tick
  std::vector<UnitId> parts;
  std::vector<Worn> equipment;
  std::vector<Blob> blobs;
  uint64_t origin = 0;

 private:
  // Makes it five cache lines long. With four, all first lines would crowd a quarter of the cache.
  [[maybe_unused]] uint8_t padding_[64] = {};

  static constexpr size_t kSlack = 8;  // so that lanes can be read and written as whole words

  // The ticks run backwards from the bytes, so what changes most lies together.
  Tick& changed(uint32_t bit) const { return reinterpret_cast<Tick*>(bytes)[-1 - ptrdiff_t(bit)]; }
  uint64_t mark(const Shape::Member& member, uint32_t lane, bool differs, Tick now);
  uint64_t take_vector(const Shape::Member& member, Point point, int32_t z, Tick now);
  uint64_t take_fields(const World& world, const Shape::Member& member, const Values& values,
                       Tick now, std::vector<uint8_t>& scratch);
};

}  // namespace wk
