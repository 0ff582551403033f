#include "replication/shape.hpp"

#include <algorithm>

#include "replication/codec.hpp"

namespace wk {

Shape::Shape(const Schema& schema, ComponentSet set) : components(std::move(set)) {
  std::vector<std::pair<int, uint32_t>> by_coldness;
  for (ComponentId component : components) {
    Member member{component, size, 0, uint32_t(lanes.size()), 0, uint32_t(blobs.size()), 0, 0};
    for (const Piece& piece : pieces_of(schema, component)) {
      by_coldness.emplace_back(piece.coldness, uint32_t(lanes.size()));
      lanes.push_back({size, piece.size, 0});
      size += piece.size;
    }
    const auto& fields = schema[component].fields;
    for (uint32_t field = 0; field < fields.size(); ++field)
      if (fields[field].type == FieldType::kBlob) blobs.push_back({component, field});
    member.size = size - member.offset;
    member.end_lane = uint32_t(lanes.size());
    member.end_blob = uint32_t(blobs.size());
    members.push_back(member);
  }

  std::ranges::sort(by_coldness);
  bits = uint32_t(std::min<size_t>(lanes.size(), kMaskBits));
  constexpr size_t unshared = kMaskBits / 2;
  for (size_t rank = 0; rank < lanes.size(); ++rank) {
    const size_t bit = rank < unshared ? rank
                                       : unshared + (rank - unshared) * (bits - unshared) /
                                                        (lanes.size() - unshared);
    lanes[by_coldness[rank].second].bit = uint32_t(bit);
  }
  for (Member& member : members)
    for (uint32_t lane = member.first_lane; lane < member.end_lane; ++lane)
      member.mask |= uint64_t(1) << lanes[lane].bit;

  for (const Member& member : members)
    motion_mask |= member.component <= kRotation ? member.mask : 0;
  if (!member(kPosition)) return;
  step_mask = bit_of(members[0], kLowLane);
  course_mask = bit_of(members[0], kCourseLane);
  if (member(kVelocity) && member(kRotation))
    turn_mask = step_mask | bit_of(members[1], kLowLane) | bit_of(members[2], 0);
}

}  // namespace wk
