// Gathers and quantizes each changed entity once a tick, whoever sees it.
#pragma once

#include <unordered_map>

#include "procgen/ids.hpp"
#include "replication/showing.hpp"
#include "space/grid.hpp"
#include "space/history.hpp"
#include "space/reach.hpp"
#include "util/arena.hpp"

namespace wk {

// A unit's last change, encoded once and copied for every client whose baseline is in the range.
struct alignas(64) Snippet {
  bool serves(Tick baseline) const { return from <= baseline && baseline < changed; }
  // It moves, or changes so often that losing one value should not hold up the next.
  bool is_lively() const { return heat >= kLively; }

  static constexpr uint8_t kLively = 2;
  Tick from = 0, changed = 0;
  uint8_t heat = 0;  // how many changes came before it in quick succession
  uint8_t size = 0;
  uint8_t bytes[46];
};

// Something to tell, once and in order.
struct Notice {
  Op op;
  UnitId unit;
  std::string payload;
  Worn worn;
  bool retracted = false;
};

class FrameCache final : World::Observer {
 public:
  FrameCache(World& world, double view_radius, int32_t cell_size, Tick first_tick);
  FrameCache(const FrameCache&) = delete;
  ~FrameCache() { world_.stop_observing(this); }

  // The tick that is being made.
  Tick now() const { return now_; }
  const World& world() const { return world_; }
  // Tells the history of the positions that were written.
  void refresh(History& history);
  void finish_tick();

  uint32_t add_notice(Notice notice, Index about = kNone);
  // Lets a view see a private component that it does not own.
  void grant(Index entity, ComponentId component, const View* view, bool granted);
  std::vector<std::pair<EntityId, ComponentId>> granted_to(const View* view) const;
  bool is_granted(EntityId id, ComponentId component, const View* view) const;
  void revoke_all(const View* view);

  void add_showing(uint64_t id, std::shared_ptr<const Design> design, Extent extent);
  void remove_showing(uint64_t id);
  void hide_showing(uint64_t id, bool hidden);
  // Null if there is none.
  Showing* showing(uint64_t id);
  const Showing* showing(uint64_t id) const { return const_cast<FrameCache*>(this)->showing(id); }
  Bytes presence(Showing& showing);  // for any thread
  // Whether a placed entity is seen by those who subscribe to its origin.
  bool is_present(Index entity) const;
  uint64_t origin_of(Index entity) const;
  // Gives a placed entity a unit even if it is as designed.
  UnitId unit_at(Index entity);

  // kNone if the entity is gone, or is placed and as designed.
  UnitId unit_of(EntityId id) const;
  // What is on a course changes in every tick, though it has no news.
  Tick changed_at(UnitId unit) const { return is_coasting(unit) ? now_ : snippets[unit].changed; }
  bool is_coasting(UnitId unit) const { return coasting_.words[unit / 64] & bit_of(unit); }

  Arena arena;
  std::pmr::vector<Unit> units{arena.large()};
  std::pmr::vector<Motion> motions{arena.large()};
  std::vector<Point> points;
  const Reach reach;
  const int32_t cell_metres;
  std::pmr::vector<Snippet> snippets{arena.large()};
  Seats seats;
  Grid grid;
  Drift drift;
  bool has_moved = false;  // anything, in this tick
  std::vector<Notice> notices;
  std::vector<UnitId> loud;       // in this tick
  std::vector<uint64_t> reshown;  // showings whose presence changed in this tick

 private:
  struct Marked {
    Index entity;
    ComponentId component;
    Values values;
  };
  struct Written {
    UnitId unit;
    ComponentId component;
    Values values;
  };
  using Grant = std::pair<ComponentId, const View*>;

  void restructured(Index entity) override;
  void destroying(Index entity) override;

  void follow_marked(History& history);
  void note_written(Index entity, ComponentId component, const Values& values);
  void stop_the_unwritten();
  void gather_written();
  UnitId new_unit(Index entity, bool is_cold);
  bool has_unit(Index entity) const {
    return entity < unit_of_.size() && unit_of_[entity] != kNone;
  }
  void restate_stale();
  bool is_as_designed(Index entity);
  bool is_on_grid(UnitId unit, std::optional<Point> point);
  void leave_grid(UnitId unit);
  void note_presence(uint64_t origin);
  void restructure_belongings(EntityId owner, int depth);
  void restate(UnitId main);
  void restate_parts(UnitId main);
  void gather_all(UnitId unit, const ComponentSet& components);
  bool follow(UnitId unit, const Whereabouts& at);
  void note_coasting(UnitId unit);
  uint64_t gather(UnitId unit, ComponentId component, const Values& values);
  void publish(UnitId unit, uint64_t lanes);
  void mark_loud(UnitId unit);

  World& world_;
  Tick now_;
  Shapes shapes_;
  std::vector<UnitId> unit_of_;  // by entity
  // Items and private components get blocks of their own, so that what moves lies close together.
  std::vector<UnitId> free_units_[2];
  std::vector<bool> block_is_cold_;
  std::vector<UnitId> stale_, dying_;
  std::vector<Marked> marked_;
  std::vector<Written> written_;
  Bits coasting_, followed_;  // by unit; the second in this tick
  std::unordered_map<EntityId, std::vector<Grant>> grants_;
  std::unordered_map<uint64_t, Showing> showings_;
  ChangeLog suspects_, arrivals_;  // without units: those that may differ now, and may have come
  std::mutex presence_mutex_;
  Payloads payloads_;
  Writer record_;
  std::vector<uint8_t> scratch_;
  ComponentSet components_;
};

}  // namespace wk
