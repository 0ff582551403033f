// One component to its wire bytes and back. Blobs travel beside these bytes, not in them.
#pragma once

#include "ecs/archetype.hpp"
#include "replication/course.hpp"

namespace wk {

// A piece of a component's wire bytes that is sent when any of it changed.
struct Piece {
  uint32_t size;
  int coldness;  // the least cold get the mask bits that are cheapest to send
};

// A vector's lanes are the low 12 bits of x and y, their high 20 bits, and z, in centimetres.
// Walking changes only the first. A position also has a course.
enum VectorLane : uint32_t { kLowLane, kHighLane, kHeightLane, kCourseLane };
constexpr uint32_t kVectorSize = 12, kPositionSize = kVectorSize + Course::kWireSize;
constexpr int32_t kVectorBias = 2048;  // centres the low lane on zero, for velocities

// The low and the high lane.
inline uint64_t pack_vector(Point point) {
  const uint64_t x = uint32_t(point.x + kVectorBias), y = uint32_t(point.y + kVectorBias);
  return (x & 0xfff) | (y & 0xfff) << 12 | (x >> 12) << 24 | (y >> 12) << 44;
}

// A yaw in the low 16 bits, and the tilt that remains in the next 32.
uint64_t pack_rotation(const Values& rotation);

std::vector<Piece> pieces_of(const Schema& schema, ComponentId component);
// For a component other than those three.
void quantize(const ComponentType& type, const Values& from, uint8_t* to);
// A position is that of this tick.
void dequantize(const Schema& schema, ComponentId component, const uint8_t* from, Tick tick,
                const Values& to);

}  // namespace wk
