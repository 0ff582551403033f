// An entry: what changed in one unit. Its first byte holds its form, and how many slots were passed
// over since the entry before. docs/protocol.md has the layout.
#pragma once

#include "replication/shape.hpp"
#include "util/bytes.hpp"

namespace wk {

enum Form : uint8_t {
  kMasked,  // a mask, then the lanes that it names
  kStep,    // the low lane of the position
  kTurn,    // the low lanes of position and velocity, and how far the yaw is from the velocity's
  kPrefix,  // not an entry, but something about the next one
};
constexpr uint32_t kFormBits = 2, kWidestGap = 63;
// A prefix's other bits. Below these, they count blocks of 64 slots to pass over, less one.
constexpr uint8_t kLongSkip = 62, kFresh = 63;
constexpr size_t kLongestPrefixes = 6 + 2 + kLongestVarint + 2;

// Passes over all but a gap that fits the next byte, and leaves that in `gap`.
inline uint8_t* store_skip(uint8_t* out, uint32_t& gap) {
  const uint32_t blocks = gap / 64;
  if (blocks == 0) return out;
  gap %= 64;
  *out++ = uint8_t(std::min<uint32_t>(blocks - 1, kLongSkip) << kFormBits | kPrefix);
  return blocks > kLongSkip ? store_varint(out, blocks) : out;
}

// With a gap of 0. Returns its end.
uint8_t* write_entry(uint8_t* out, const Shape& shape, const uint8_t* bytes, uint64_t mask);
inline size_t longest_entry(const Shape& shape) { return 1 + kLongestVarint + shape.size; }

// An entry in any form, as the mask and the lanes that it stands for.
class EntryReader {
 public:
  // Throws BadData.
  EntryReader(Reader& in, Form form, const Shape& shape);
  EntryReader(const EntryReader&) = delete;

  Bytes next_lane(uint32_t size) { return lanes_->take(size); }

  uint64_t mask = 0;

 private:
  uint8_t turn_[8];
  Reader turn_reader_{turn_};
  Reader* lanes_;
};

}  // namespace wk
