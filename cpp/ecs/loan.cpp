#include "ecs/loan.hpp"

#include <algorithm>

#include "util/simd.hpp"

namespace wk {
namespace {

using Clock = std::chrono::steady_clock;

template <class Word>
inline void mark_words(const uint8_t* now, const uint8_t* before, uint8_t* __restrict marks,
                       uint32_t rows) {
  for (size_t row = 0; row < rows; ++row)
    marks[row] |= load<Word>(now + row * sizeof(Word)) != load<Word>(before + row * sizeof(Word));
}

WK_VECTORIZED void mark_changes(const uint8_t* now, const uint8_t* before, uint8_t* marks,
                                uint32_t rows, uint8_t width) {
  if (width == 1) mark_words<uint8_t>(now, before, marks, rows);
  if (width == 2) mark_words<uint16_t>(now, before, marks, rows);
  if (width == 4) mark_words<uint32_t>(now, before, marks, rows);
  if (width == 8) mark_words<uint64_t>(now, before, marks, rows);
}

}  // namespace

Loan::Loan(World& world, ComponentSet components)
    : world_(world), components_(std::move(components)) {
  world.for_each_chunk(components_, [this](Chunk& chunk) {
    chunks_.emplace_back(&chunk, uint32_t(chunk.entities.size()));
  });
  world.freeze_rows();
}

bool Loan::next() {
  take_back();
  for (begin_ = end_; current_ < chunks_.size(); ++current_, begin_ = end_ = 0) {
    const auto [chunk, rows] = chunks_[current_];
    if (world_.rows_are_tidy()) {
      end_ = rows;
    } else {
      while (begin_ < rows && !covers(chunk->entities[begin_])) ++begin_;
      end_ = begin_;
      while (end_ < rows && covers(chunk->entities[end_])) ++end_;
    }
    if (begin_ < end_) return true;
  }
  return false;
}

void Loan::close() {
  if (!std::exchange(open_, false)) return;
  take_back();
  chunks_.clear();
  begin_ = end_ = 0;
  world_.thaw_rows();
}

EntityId Loan::id_at(uint32_t row) const {
  const Index entity = chunks_[current_].first->entities[begin_ + row];
  return entity == kNone ? 0 : world_.id_of(entity);
}

std::shared_ptr<uint8_t[]> Loan::lend(ComponentId component, uint32_t field) {
  if (size() == 0 || std::ranges::find(components_, component) == components_.end() ||
      is_link(component) || world_.schema()[component].fields.at(field).type == FieldType::kBlob)
    throw std::invalid_argument("that column is not on loan");
  Column* column = chunks_[current_].first->columns_of(component) + field;
  if (std::ranges::find(lent_, column, &Lent::column) == lent_.end()) {
    const auto start = Clock::now();
    lent_.push_back({component, column, shadows_.size()});
    shadows_.append({column->at(begin_), column->at(end_)});
    spent_ += Clock::now() - start;
  }
  return {column->buffer, column->at(begin_)};
}

bool Loan::covers(Index entity) const {
  return entity != kNone && world_.archetype_of(entity).answers(components_);
}

void Loan::take_back() {
  const auto start = Clock::now();
  for (const auto& [component, column, shadow] : lent_) {
    Chunk& chunk = *chunks_[current_].first;
    const uint8_t *now = column->at(begin_), *before = shadows_.bytes().data() + shadow;
    if (std::memcmp(now, before, size_t(size()) * column->width) != 0) {
      uint8_t* marks = world_.marks_for_writing(chunk, component) + begin_;
      mark_changes(now, before, marks, size(), column->width);
    }
    if (column->buffer.use_count() > 1) {
      const size_t bytes = size_t(chunk.capacity) * column->width;
      std::shared_ptr<uint8_t[]> fresh(new uint8_t[bytes]);
      std::memcpy(fresh.get(), column->buffer.get(), bytes);
      column->buffer = std::move(fresh);
    }
  }
  lent_.clear();
  shadows_.clear();
  spent_ += Clock::now() - start;
}

}  // namespace wk
