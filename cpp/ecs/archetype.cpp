#include "ecs/archetype.hpp"

#include <algorithm>

#include "util/arena.hpp"

namespace wk {

// Chunks grow fourfold, so that a rare archetype is small and a common one gives numpy long
// batches.
constexpr uint32_t kFirstChunkRows = 64, kLargeChunkRows = 16384, kLargestChunkRows = 32768;
constexpr size_t kHugePage = 2 << 20;

Chunk::Chunk(Archetype& owner, uint32_t rows)
    : archetype(owner), capacity(rows), marks(owner.components.size() * rows) {
  entities.reserve(rows);
  for (ComponentId component : owner.components)
    for (const Field& field : owner.schema[component].fields)
      columns.push_back(owner.new_column(field.type, rows));
}

size_t Chunk::weight() const {
  constexpr size_t kAroundAColumn = 96;
  size_t bytes = sizeof(Chunk) + marks.size() + sizeof(Index) * capacity;
  for (const Column& column : columns) bytes += kAroundAColumn + size_t(column.width) * capacity;
  return bytes;
}

Archetype::Archetype(const Schema& types, ComponentSet set)
    : schema(types),
      components(std::move(set)),
      neighbours(types.size()),
      place_(types.size(), kNone),
      first_column_(types.size(), kNone) {
  uint32_t place = 0, column = 0;
  for (ComponentId component : components) {
    place_[component] = place++;
    first_column_[component] = column;
    column += uint32_t(types[component].fields.size());
  }
}

bool Archetype::has_all(std::span<const ComponentId> wanted) const {
  return std::ranges::all_of(wanted, [this](ComponentId component) { return has(component); });
}

bool Archetype::answers(std::span<const ComponentId> query) const {
  return has_all(query) && (!has(kInert) || std::ranges::count(query, kInert));
}

Chunk* Archetype::open_chunk() {
  for (size_t tried = 0; tried < chunks.size(); ++tried) {
    Chunk& chunk = *chunks[last_open_];
    if (chunk.entities.size() < chunk.capacity) return &chunk;
    last_open_ = (last_open_ + 1) % chunks.size();
  }
  return nullptr;
}

Chunk& Archetype::add_chunk() {
  const uint32_t rows =
      chunks.empty() ? kFirstChunkRows : std::min(4 * chunks.back()->capacity, kLargestChunkRows);
  last_open_ = chunks.size();
  return *chunks.emplace_back(std::make_unique<Chunk>(*this, rows));
}

// A sweep over many small pages is a fifth slower. Only an archetype that has filled a large
// chunk gets huge ones, as what is left of its last is wasted.
Column Archetype::new_column(FieldType type, uint32_t rows) {
  if (chunks.empty() || chunks.back()->capacity < kLargeChunkRows) return {type, rows};
  const size_t bytes = size_t(rows) * width_of(type);
  if (page_left_ < bytes) {
    page_.reset(static_cast<uint8_t*>(HugePages().allocate(kHugePage)),
                [](uint8_t* page) { HugePages().deallocate(page, kHugePage); });
    page_left_ = kHugePage;
  }
  uint8_t* start = page_.get() + kHugePage - page_left_;
  page_left_ -= bytes;
  std::memset(start, 0, bytes);
  // It has a count of its own, by which a loan tells whether an array was kept.
  return {type, std::shared_ptr<uint8_t[]>(start, [page = page_](uint8_t*) {})};
}

}  // namespace wk
