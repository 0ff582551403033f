// The entities of one map, on the server or on a client.
#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>

#include "ecs/change_log.hpp"
#include "ecs/links.hpp"

namespace wk {

class World {
 public:
  class Observer {
   public:
    // The entity was spawned, or its components or links changed.
    virtual void restructured(Index entity) = 0;
    // The entity can still be read.
    virtual void destroying(Index entity) = 0;

   protected:
    ~Observer() = default;
  };

  explicit World(std::shared_ptr<const Schema> schema) : schema_(std::move(schema)) {}
  World(const World&) = delete;

  const Schema& schema() const { return *schema_; }
  // One observer may bring a log, which then hears of every change, of values too.
  void observe(Observer* observer, ChangeLog* log = nullptr);
  void stop_observing(Observer* observer);
  // The log hears at once of whatever may have made, moved or removed a body. Null ends that.
  void log_bodies(ChangeLog* log);

  // New components are all zero.
  Index spawn(EntityId id, const ComponentSet& components);
  void destroy(Index entity);
  void add(Index entity, ComponentId component);
  void remove(Index entity, ComponentId component);

  size_t count() const { return records_.size() - free_records_.size(); }
  // About the bytes that it holds, or may after one more entity.
  size_t weight() const { return weight_ + next_chunk_ + records_.size() * 4 * sizeof(Record); }
  // Past this weight, spawn() and add() throw Excess.
  void allow(size_t bytes) { most_weight_ = bytes; }

  Index find(EntityId id) const { return index_of_.find(id); }
  // Ids are never reused, so an index and an id together are a handle that cannot dangle.
  bool holds(Index entity, EntityId id) const {
    return entity < records_.size() && records_[entity].id == id && id != 0;
  }
  bool is_live(Index entity) const { return entity < records_.size() && records_[entity].id; }
  EntityId id_of(Index entity) const { return records_[entity].id; }
  const Archetype& archetype_of(Index entity) const { return *records_[entity].archetype; }
  bool has(Index entity, ComponentId component) const {
    return archetype_of(entity).has(component);
  }

  // False if the entity lacks the component. Whoever writes to it calls touch().
  Values values(Index entity, ComponentId component) const;
  void touch(Index entity, ComponentId component);
  // For a caller that writes a whole column and marks the rows itself.
  uint8_t* marks_for_writing(Chunk& chunk, ComponentId component);
  // Calls visit(entity, component, values) for each component written since the last call, an
  // entity at a time.
  template <class Visit>
  void take_marks(Visit&& visit);
  // Brings the log up to date, and leaves the marks.
  void log_marks();

  std::string_view blob(const Values& values, uint32_t field) const;
  void set_blob(const Values& values, uint32_t field, std::string_view bytes);

  // What this entity's link names, or 0.
  EntityId target(Index entity, ComponentId link) const {
    return records_[entity].targets[link - kItem];
  }
  // Calls visit(entity) for each entity whose link names the target, in the order of their ids.
  // It must not change a link to that target.
  template <class Visit>
  void for_each_linked(EntityId target, ComponentId link, Visit&& visit) const;

  // Calls visit(chunk) for each chunk that stores these components.
  template <class Visit>
  void for_each_chunk(std::span<const ComponentId> wanted, Visit&& visit) const;
  // Calls visit(entity) for each entity that has these components.
  template <class Visit>
  void for_each(std::span<const ComponentId> wanted, Visit&& visit) const;

  // Inert ones too.
  template <class Visit>
  void for_all(Visit&& visit) const {
    for (Index entity = 0; entity < records_.size(); ++entity)
      if (records_[entity].id) visit(entity);
  }

  // While rows are frozen, changes show at once, but no row moves or is reused until the thaw.
  void freeze_rows() { ++freezes_; }
  void thaw_rows();
  bool rows_are_frozen() const { return freezes_ > 0; }
  bool rows_are_tidy() const { return vacated_.empty() && displaced_.empty(); }

 private:
  struct Record {
    EntityId id = 0;
    Archetype* archetype = nullptr;  // differs from the chunk's only while rows are frozen
    Chunk* chunk = nullptr;
    uint32_t row = 0;
    std::array<EntityId, kLinkCount> targets{};
  };
  // Components that were added while the entity's row could not move.
  using Annex = std::map<ComponentId, std::vector<Column>>;

  Archetype& archetype_for(const ComponentSet& components);
  void toggle(Index entity, ComponentId component);
  void announce(Index entity);
  uint8_t* marks_of(Chunk& chunk, ComponentId component);
  bool moves_body(const Archetype& archetype, ComponentId component) const {
    return (component == kPosition || component == kCollider) && body_log_ && archetype.is_body();
  }
  template <class Visit>
  static void for_each_marked_row(Chunk& chunk, Visit&& visit);
  void take_row(Index entity);
  void move_row(Index entity);
  void give_up_row(Chunk& chunk, uint32_t row);
  void clear(Index entity, ComponentId component);
  void relink(Index entity, ComponentId link, EntityId target);

  std::shared_ptr<const Schema> schema_;
  std::vector<Observer*> observers_;
  Observer* log_owner_ = nullptr;
  ChangeLog *log_ = nullptr, *body_log_ = nullptr;
  std::map<ComponentSet, std::unique_ptr<Archetype>> archetypes_;
  Archetype* last_archetype_ = nullptr;
  std::vector<Record> records_;
  std::vector<Index> free_records_;
  FlatMap<EntityId> index_of_;
  std::vector<Chunk*> marked_chunks_;
  std::vector<std::string> blobs_ = {""};
  std::vector<uint32_t> free_blobs_;
  std::array<Links, kLinkCount> links_;
  size_t weight_ = 0;  // of archetypes, chunks and blobs
  size_t next_chunk_ = 0, most_weight_ = SIZE_MAX;

  int freezes_ = 0;
  std::vector<std::pair<Chunk*, uint32_t>> vacated_;
  std::map<Index, Annex> displaced_;
};

inline Values World::values(Index entity, ComponentId component) const {
  const Record& record = records_[entity];
  if (!record.archetype->has(component)) return {};
  if (record.chunk->archetype.has(component)) return record.chunk->values(component, record.row);
  return {displaced_.at(entity).at(component).data(), 0};
}

template <class Visit>
void World::for_each_marked_row(Chunk& chunk, Visit&& visit) {
  // Eight rows at a time; capacities are multiples of eight, and free rows are unmarked.
  for (uint32_t first = 0; first < chunk.entities.size(); first += 8) {
    uint64_t eight = 0;
    for (uint32_t place : chunk.marked) eight |= load<uint64_t>(chunk.marks_of(place) + first);
    for (; eight; eight &= eight - 1) visit(first + uint32_t(std::countr_zero(eight)) / 8);
  }
}

template <class Visit>
void World::take_marks(Visit&& visit) {
  log_marks();
  for (Chunk* chunk : marked_chunks_) {
    for_each_marked_row(*chunk, [&](uint32_t row) {
      for (uint32_t place : chunk->marked) {
        const ComponentId component = chunk->archetype.components[place];
        if (std::exchange(chunk->marks_of(place)[row], 0))
          visit(chunk->entities[row], component, chunk->values(component, row));
      }
    });
    chunk->marked.clear();
  }
  marked_chunks_.clear();
}

template <class Visit>
void World::for_each_linked(EntityId target, ComponentId link, Visit&& visit) const {
  if (is_link(link))
    for (Index entity : links_[link - kItem].to(target)) visit(entity);
}

template <class Visit>
void World::for_each_chunk(std::span<const ComponentId> wanted, Visit&& visit) const {
  for (const auto& [components, archetype] : archetypes_)
    if (archetype->answers(wanted))
      for (const auto& chunk : archetype->chunks)
        if (!chunk->entities.empty()) visit(*chunk);
}

template <class Visit>
void World::for_each(std::span<const ComponentId> wanted, Visit&& visit) const {
  const bool tidy = rows_are_tidy();
  for_each_chunk(wanted, [&](const Chunk& chunk) {
    for (Index entity : chunk.entities)
      if (tidy || (entity != kNone && !displaced_.contains(entity))) visit(entity);
  });
  for (const auto& [entity, annex] : displaced_)
    if (archetype_of(entity).answers(wanted)) visit(entity);
}

}  // namespace wk
