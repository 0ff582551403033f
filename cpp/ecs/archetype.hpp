// Storage for the entities that have one set of components: a column per field, in chunks.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ecs/schema.hpp"
#include "util/bytes.hpp"
#include "util/flat_map.hpp"

namespace wk {

using Index = uint32_t;  // an entity's place in its world, for as long as it lives there
using ComponentSet = std::vector<ComponentId>;  // sorted

// One field's value. A call to memcpy would cost more than the copy.
inline void copy_field(uint8_t* to, const uint8_t* from, uint8_t width) {
  if (width == 8) return store(to, load<uint64_t>(from));
  if (width == 4) return store(to, load<uint32_t>(from));
  if (width == 2) return store(to, load<uint16_t>(from));
  *to = *from;
}
inline void zero_field(uint8_t* at, uint8_t width) {
  constexpr uint8_t zeros[8] = {};
  copy_field(at, zeros, width);
}

struct Column {
  Column(FieldType type, uint32_t rows)
      : width(width_of(type)), buffer(new uint8_t[size_t(rows) * width]()) {}
  Column(FieldType type, std::shared_ptr<uint8_t[]> memory)
      : width(width_of(type)), buffer(std::move(memory)) {}

  uint8_t* at(uint32_t row) const { return buffer.get() + size_t(row) * width; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(buffer.get());
  }

  uint8_t width;
  std::shared_ptr<uint8_t[]> buffer;  // shared with the numpy arrays that view it
};

// The fields of one component of one entity. Good until the world's structure changes.
struct Values {
  explicit operator bool() const { return row != kNone; }
  uint8_t* at(uint32_t field) const { return columns[field].at(row); }
  template <class T>
  T get(uint32_t field) const {
    return load<T>(at(field));
  }
  template <class T>
  void set(uint32_t field, T value) const {
    store(at(field), value);
  }

  const Column* columns = nullptr;
  uint32_t row = kNone;
};

class Archetype;

// Never reallocates.
struct Chunk {
  Chunk(Archetype& archetype, uint32_t capacity);

  Column* columns_of(ComponentId component);
  Values values(ComponentId component, uint32_t row) { return {columns_of(component), row}; }
  // One byte per row: whether this component was written since the marks were last taken.
  uint8_t* marks_of(uint32_t place) { return &marks[size_t(place) * capacity]; }

  size_t weight() const;  // about its bytes

  Archetype& archetype;
  const uint32_t capacity;
  std::vector<Index> entities;  // by row; kNone for one destroyed during a loan
  std::vector<Column> columns;
  std::vector<uint8_t> marks;
  std::vector<uint32_t> marked;  // the places of the components that have marks
};

class Archetype {
 public:
  Archetype(const Schema& schema, ComponentSet components);

  bool has(ComponentId component) const { return place_[component] != kNone; }
  bool is_body() const { return has(kCollider) || has(kSteering); }
  bool has_all(std::span<const ComponentId> wanted) const;
  // The same, but inert entities answer only a query that names kInert.
  bool answers(std::span<const ComponentId> query) const;
  uint32_t place(ComponentId component) const { return place_[component]; }
  uint32_t first_column(ComponentId component) const { return first_column_[component]; }

  // A chunk with a free row, or null.
  Chunk* open_chunk();
  Chunk& add_chunk();
  Column new_column(FieldType type, uint32_t rows);

  const Schema& schema;
  const ComponentSet components;
  std::vector<std::unique_ptr<Chunk>> chunks;
  // By component: the archetype that differs only in that one, if it has been looked up.
  std::vector<Archetype*> neighbours;

 private:
  std::vector<uint32_t> place_, first_column_;
  size_t last_open_ = 0;
  std::shared_ptr<uint8_t> page_;  // the huge page that new columns are cut from
  size_t page_left_ = 0;
};

inline Column* Chunk::columns_of(ComponentId component) {
  return columns.data() + archetype.first_column(component);
}

}  // namespace wk
