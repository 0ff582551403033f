// Integer keys to 32-bit indexes, in one array. A view holds one entry per entity that it sees,
// and std::unordered_map would spend an allocation and five times the memory on each.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "util/simd.hpp"

namespace wk {

constexpr uint32_t kNone = UINT32_MAX;

template <class Key>
class FlatMap {
 public:
  // kNone if absent.
  uint32_t find(Key key) const { return entries_[probe(key)].value; }

  void prefetch(Key key) const { wk::prefetch(&entries_[home(key)]); }

  void set(Key key, uint32_t value) {
    if (4 * (size_ + 1) > 3 * entries_.size()) grow();
    Entry& entry = entries_[probe(key)];
    size_ += entry.value == kNone;
    entry = {key, value};
  }

  void erase(Key key) {
    size_t hole = probe(key);
    if (entries_[hole].value == kNone) return;
    --size_;
    // Later entries of the run move back, so that no search ends early at the hole.
    for (size_t at = wrap(hole + 1); entries_[at].value != kNone; at = wrap(at + 1)) {
      if (wrap(at - home(entries_[at].key)) < wrap(at - hole)) continue;
      entries_[hole] = entries_[at];
      hole = at;
    }
    entries_[hole].value = kNone;
  }

 private:
  struct Entry {
    Key key{};
    uint32_t value = kNone;
  };

  size_t wrap(size_t at) const { return at & (entries_.size() - 1); }
  size_t home(Key key) const { return size_t(uint64_t(key) * 0x9e3779b97f4a7c15 >> shift_); }

  size_t probe(Key key) const {
    size_t at = home(key);
    while (entries_[at].value != kNone && entries_[at].key != key) at = wrap(at + 1);
    return at;
  }

  void grow() {
    const auto old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    --shift_;
    for (const Entry& entry : old)
      if (entry.value != kNone) entries_[probe(entry.key)] = entry;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(8);
  size_t size_ = 0;
  int shift_ = 61;
};

}  // namespace wk
