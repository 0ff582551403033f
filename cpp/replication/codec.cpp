#include "replication/codec.hpp"

#include <algorithm>
#include <numbers>

namespace wk {
namespace {

void dequantize_vector(const uint8_t* from, Point offset, const Values& to) {
  const auto bits = load<uint64_t>(from);
  const auto x = uint32_t((bits & 0xfff) | (bits >> 24 & 0xfffff) << 12);
  const auto y = uint32_t((bits >> 12 & 0xfff) | (bits >> 44) << 12);
  to.set(0, int32_t(x + uint32_t(offset.x - kVectorBias)) / 100.0);
  to.set(1, int32_t(y + uint32_t(offset.y - kVectorBias)) / 100.0);
  to.set(2, load<int32_t>(from + 8) / 100.0);
}

// ---- Rotations: a yaw, then the tilt that remains, projected stereographically ----
// Turning on the ground changes only the first piece.

constexpr double kHalfYawStep = std::numbers::pi / 65536, kTiltSteps = 32767;

// Modulo a half turn, to a thousandth of a yaw's step. The library's takes several times as long.
double half_yaw_of(double z, double w) {
  if (z == 0) return 0;
  // Turned by a multiple of 45 degrees, the angle is small enough for a short series.
  const double small = std::min(std::abs(z), std::abs(w)),
               large = std::max(std::abs(z), std::abs(w));
  const double is_wide = small > large * (std::numbers::sqrt2 - 1);
  const double t = (small - is_wide * large) / (large + is_wide * small), s = t * t;
  const double series =
      1 - s * (1. / 3 - s * (1. / 5 - s * (1. / 7 - s * (1. / 9 - s * (1. / 11 - s * (1. / 15))))));
  const double octant = is_wide * (std::numbers::pi / 4) + t * series;
  const double is_steep = std::abs(z) > std::abs(w);
  return std::copysign(is_steep * (std::numbers::pi / 2) - octant, z) * std::copysign(1.0, w);
}

void dequantize_rotation(const uint8_t* from, const Values& to) {
  const double half_yaw = load<int16_t>(from) * kHalfYawStep;
  const double cos = std::cos(half_yaw), sin = std::sin(half_yaw);
  const double u = load<int16_t>(from + 2) / kTiltSteps, v = load<int16_t>(from + 4) / kTiltSteps;
  const double scale = 2 / (1 + u * u + v * v);
  to.set(0, (u * cos - v * sin) * scale);
  to.set(1, (v * cos + u * sin) * scale);
  to.set(2, sin * (scale - 1));
  to.set(3, cos * (scale - 1));
}

// ---- Declared fields ----

uint32_t steps_of(const Field& field, double value) {
  if (!(value > field.low)) return 0;
  return uint32_t((std::min(value, field.high) - field.low) / field.step + 0.5);
}

uint32_t wire_size(const Field& field) {
  if (field.type == FieldType::kBlob) return 0;
  if (field.type != FieldType::kQuantized) return width_of(field.type);
  return std::max(1u, (uint32_t(std::bit_width(steps_of(field, field.high))) + 7) / 8);
}

}  // namespace

uint64_t pack_rotation(const Values& from) {
  const double x = from.get<double>(0), y = from.get<double>(1);
  const double z = from.get<double>(2), w = from.get<double>(3);
  const double squared = x * x + y * y + z * z + w * w;
  if (!(squared > 0) || std::isinf(squared)) return 0;  // no rotation at all counts as none

  const auto steps = int16_t(rounded(half_yaw_of(z, w) * (1 / kHalfYawStep)));
  if (x == 0 && y == 0) return uint16_t(steps);
  const double length = std::sqrt(squared);
  const double cos = std::cos(steps * kHalfYawStep), sin = std::sin(steps * kHalfYawStep);
  const double upright = (w * cos + z * sin) / length;
  const double scale = std::copysign(kTiltSteps, upright) / (1 + std::abs(upright)) / length;
  return uint16_t(steps) | uint64_t(uint16_t(std::lround((x * cos + y * sin) * scale))) << 16 |
         uint64_t(uint16_t(std::lround((y * cos - x * sin) * scale))) << 32;
}

std::vector<Piece> pieces_of(const Schema& schema, ComponentId component) {
  if (component == kPosition) return {{3, 0}, {5, 1}, {4, 3}, {Course::kWireSize, 0}};
  if (component == kVelocity) return {{3, 0}, {5, 3}, {4, 3}};
  if (component == kRotation) return {{2, 0}, {4, 3}};
  std::vector<Piece> pieces;
  for (const Field& field : schema[component].fields)
    if (const uint32_t size = wire_size(field))
      pieces.push_back({size, is_link(component) ? 4 : 2});
  return pieces;
}

void quantize(const ComponentType& type, const Values& from, uint8_t* to) {
  uint32_t number = 0;
  for (const Field& field : type.fields) {
    const uint32_t size = wire_size(field);
    if (field.type == FieldType::kQuantized) {
      const uint32_t steps = steps_of(field, from.get<double>(number));
      std::memcpy(to, &steps, size);
    } else {
      std::memcpy(to, from.at(number), size);
    }
    to += size;
    ++number;
  }
}

void dequantize(const Schema& schema, ComponentId component, const uint8_t* from, Tick tick,
                const Values& to) {
  if (component == kPosition)
    return dequantize_vector(from, Course::read(from + kVectorSize).offset_at(tick), to);
  if (component == kVelocity) return dequantize_vector(from, {}, to);
  if (component == kRotation) return dequantize_rotation(from, to);
  uint32_t number = 0;
  for (const Field& field : schema[component].fields) {
    const uint32_t size = wire_size(field);
    if (field.type == FieldType::kQuantized) {
      uint32_t steps = 0;
      std::memcpy(&steps, from, size);
      to.set(number, std::min(field.low + steps * field.step, field.high));
    } else {
      std::memcpy(to.at(number), from, size);
    }
    from += size;
    ++number;
  }
}

}  // namespace wk
