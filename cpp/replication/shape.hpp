// How a set of components lies in wire bytes. The writer and the reader share this one table.
#pragma once

#include <map>

#include "ecs/archetype.hpp"

namespace wk {

constexpr uint32_t kMaskBits = 64;

struct Shape {
  Shape(const Schema& schema, ComponentSet set);

  // Bytes that are sent when their bit of the mask is set. Past 64 lanes, some share a bit.
  struct Lane {
    uint32_t offset, size, bit;
  };
  struct Member {
    ComponentId component;
    uint32_t offset, size;
    uint32_t first_lane, end_lane;
    uint32_t first_blob, end_blob;
    uint64_t mask;
  };
  struct BlobField {
    ComponentId component;
    uint32_t field;
  };

  const Member* member(ComponentId component) const {
    for (const Member& candidate : members)
      if (candidate.component == component) return &candidate;
    return nullptr;
  }

  uint64_t bit_of(const Member& owner, uint32_t lane) const {
    return uint64_t(1) << lanes[owner.first_lane + lane].bit;
  }

  ComponentSet components;
  std::vector<Member> members;
  std::vector<Lane> lanes;  // in the order of their offsets, which is also their order on the wire
  std::vector<BlobField> blobs;
  uint32_t size = 0, bits = 0;
  // The masks of the entries that have short forms, and of the course; or 0 if it cannot have them.
  uint64_t step_mask = 0, turn_mask = 0, course_mask = 0;
  uint64_t motion_mask = 0;  // all of position, velocity and rotation
};

class Shapes {
 public:
  explicit Shapes(const Schema& schema) : schema_(schema) {}

  const Shape& of(const ComponentSet& components) {
    const auto [found, is_new] = shapes_.try_emplace(components, schema_, components);
    const Shape& shape = found->second;
    if (is_new)
      weight_ += 2 * (sizeof(Shape) + shape.members.size() * sizeof(Shape::Member) +
                      (shape.lanes.size() + shape.blobs.size()) * sizeof(Shape::Lane));
    return shape;
  }
  size_t weight() const { return weight_; }  // about the bytes of them all

 private:
  const Schema& schema_;
  std::map<ComponentSet, Shape> shapes_;
  size_t weight_ = 0;
};

}  // namespace wk
