#include "replication/entry.hpp"

#include <algorithm>

#include "replication/codec.hpp"

namespace wk {
namespace {

// Within a quarter of a degree of where a velocity's low lane points, in the steps of a yaw. In
// whole numbers, so that it is the same everywhere.
uint16_t rough_yaw(uint32_t lane) {
  const int32_t x = int32_t(lane & 0xfff) - kVectorBias;
  const int32_t y = int32_t(lane >> 12 & 0xfff) - kVectorBias;
  const int32_t across = std::abs(x), along = std::abs(y);
  const int32_t slope = (std::min(across, along) << 14) / std::max({across, along, 1});
  int32_t yaw = slope / 2 + ((slope * ((1 << 14) - slope) >> 14) * 2847 >> 14);
  yaw = along > across ? (1 << 14) - yaw : yaw;
  yaw = x < 0 ? (1 << 15) - yaw : yaw;
  return uint16_t(y < 0 ? -yaw : yaw);
}

}  // namespace

uint8_t* write_entry(uint8_t* out, const Shape& shape, const uint8_t* bytes, uint64_t mask) {
  if (mask && mask == shape.step_mask) {
    *out = kStep;
    return std::copy_n(bytes, 3, out + 1);
  }
  if (mask && mask == shape.turn_mask) {
    const auto velocity = load<uint32_t>(bytes + kPositionSize);
    const auto yaw = load<uint16_t>(bytes + kPositionSize + kVectorSize);
    if (const auto aside = int16_t(yaw - rough_yaw(velocity)); aside == int8_t(aside)) {
      store(out, kTurn | load<uint32_t>(bytes) << 8);
      store(out + 4, (velocity & 0xffffff) | uint32_t(aside) << 24);
      return out + 8;
    }
  }
  *out = kMasked;
  out = store_varint(out + 1, mask);
  for (const Shape::Member& member : shape.members) {
    if (!(mask & member.mask)) continue;
    for (uint32_t number = member.first_lane; number < member.end_lane; ++number)
      if (const Shape::Lane& lane = shape.lanes[number]; mask >> lane.bit & 1)
        out = std::copy_n(bytes + lane.offset, lane.size, out);
  }
  return out;
}

EntryReader::EntryReader(Reader& in, Form form, const Shape& shape) : lanes_(&in) {
  if (form == kMasked) {
    mask = in.varint();
    return;
  }
  mask = form == kStep ? shape.step_mask : form == kTurn ? shape.turn_mask : 0;
  if (!mask) throw BadData("an entry has a form that its entity cannot have");
  if (form == kStep) return;
  std::ranges::copy(in.take(7), turn_);
  store(turn_ + 6, uint16_t(rough_yaw(load<uint32_t>(turn_ + 3)) + int8_t(turn_[6])));
  lanes_ = &turn_reader_;
}

}  // namespace wk
