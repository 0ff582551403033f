// What the encoder and the decoder agree on, beside schemas/wire.fbs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wk {

using Tick = uint64_t;

constexpr size_t kLargestDatagram = 1024;
// The rest of a datagram is its header and an echo.
constexpr size_t kLargestEntries = kLargestDatagram - 40;
// Values that take more than this go on the stream.
constexpr size_t kLargestEntry = 900;
constexpr uint32_t kMostSlots = 1 << 22;
constexpr size_t kMostInputs = 64;   // in one report
constexpr uint64_t kSeenSteps = 16;  // to a tick
constexpr int kAcknowledgedBits = 64;

// The operations in a frame.
enum class Op : uint8_t {
  kEnter,    // slot, id, whole state, equipment
  kReplace,  // slot, whole state of the same entity
  kPrivate,  // slot, id, whole state of one private component
  kRefresh,  // slot, changed values
  kEquip,    // slot, one equipment slot
  kEvent,    // slot, payload
  kNote,     // payload
  kLeave,    // slot
  kShow,     // ticket, which members of that cell or level are there
  kEntries,  // as in a datagram, to the end of the frame
};

// The counter nearest to `near` that ends in these 32 bits.
inline uint64_t widen(uint32_t low, uint64_t near) {
  return near + uint64_t(int64_t(int32_t(low - uint32_t(near))));
}

}  // namespace wk
