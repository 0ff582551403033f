#include "replication/unit.hpp"

#include <algorithm>

#include "replication/codec.hpp"

namespace wk {

void Unit::reshape(const Shape& next, Tick now) {
  std::vector<Blob> kept(next.blobs.size(), {"", now});
  for (const Shape::Member& member : next.members)
    if (const Shape::Member* old = shape ? shape->member(member.component) : nullptr)
      std::move(blobs.begin() + old->first_blob, blobs.begin() + old->end_blob,
                kept.begin() + member.first_blob);
  blobs = std::move(kept);
  release();
  shape = &next;
  auto* ticks = static_cast<Tick*>(
      watchers.get_allocator().resource()->allocate(state_size(), alignof(Tick)));
  bytes = reinterpret_cast<uint8_t*>(std::fill_n(ticks, next.bits, now));
  std::fill_n(bytes, next.size + kSlack, 0);
  restated = now;
}

void Unit::release() {
  if (!bytes) return;
  watchers.get_allocator().resource()->deallocate(
      std::exchange(bytes, nullptr) - shape->bits * sizeof(Tick), state_size(), alignof(Tick));
}

inline uint64_t Unit::mark(const Shape::Member& member, uint32_t lane, bool differs, Tick now) {
  if (!differs) return 0;
  const uint32_t bit = shape->lanes[member.first_lane + lane].bit;
  changed(bit) = now;
  return uint64_t(1) << bit;
}

inline uint64_t Unit::take_vector(const Shape::Member& member, Point point, int32_t z, Tick now) {
  uint8_t* held = bytes + member.offset;
  const uint64_t fresh = pack_vector(point), difference = fresh ^ load<uint64_t>(held);
  const bool rose = z != load<int32_t>(held + 8);
  store(held, fresh);
  store(held + 8, z);
  return mark(member, kLowLane, difference & 0xffffff, now) |
         mark(member, kHighLane, difference >> 24, now) | mark(member, kHeightLane, rose, now);
}

// The low lane without the course lane says that there is no course, which saves sending that.
uint64_t Unit::gather(const Motion& motion, Tick now) {
  const Shape::Member& member = shape->members[0];
  uint64_t lanes = take_vector(member, motion.anchor, motion.z, now);
  const bool moved = lanes & ~shape->bit_of(member, kHeightLane);
  if (!moved && motion.course == Course::read(bytes + kVectorSize)) return lanes;
  motion.course.write(bytes + kVectorSize);
  changed(uint32_t(std::countr_zero(shape->course_mask))) = 0;
  return lanes | mark(member, kLowLane, true, now) |
         mark(member, kCourseLane, bool(motion.course), now);
}

uint64_t Unit::gather(const World& world, ComponentId component, const Values& values, Tick now,
                      std::vector<uint8_t>& scratch) {
  const Shape::Member& member = *shape->member(component);
  if (component == kVelocity) {
    const Point point{centimetres(values.get<double>(0)), centimetres(values.get<double>(1))};
    return take_vector(member, point, centimetres(values.get<double>(2)), now);
  }
  if (component != kRotation) return take_fields(world, member, values, now, scratch);
  const auto held = load<uint64_t>(bytes + member.offset);
  const uint64_t difference = (held ^ pack_rotation(values)) & 0xffff'ffff'ffff;
  store(bytes + member.offset, held ^ difference);
  return mark(member, 0, difference & 0xffff, now) | mark(member, 1, difference >> 16, now);
}

uint64_t Unit::take_fields(const World& world, const Shape::Member& member, const Values& values,
                           Tick now, std::vector<uint8_t>& scratch) {
  if (scratch.size() < member.size) scratch.resize(member.size);
  if (member.size) quantize(world.schema()[member.component], values, scratch.data());
  uint64_t lanes = 0;
  for (uint32_t number = member.first_lane; number < member.end_lane; ++number) {
    const Shape::Lane& lane = shape->lanes[number];
    const uint8_t* fresh = &scratch[lane.offset - member.offset];
    uint8_t* held = bytes + lane.offset;
    uint8_t difference = 0;
    for (uint32_t at = 0; at < lane.size; ++at)
      difference |= std::exchange(held[at], fresh[at]) ^ fresh[at];
    lanes |= mark(member, number - member.first_lane, difference, now);
  }
  // Links go on the stream, so that a trade shows whole and in order with the events around it.
  if (lanes && is_link(member.component)) restated = now;
  for (uint32_t number = member.first_blob; number < member.end_blob; ++number) {
    const std::string_view fresh = world.blob(values, shape->blobs[number].field);
    if (fresh == blobs[number].bytes) continue;
    blobs[number] = {std::string(fresh), now};
    restated = now;
  }
  return lanes;
}

void Unit::write_whole(Writer& out, Tick baseline) const {
  out.varint(shape->components.size());
  for (ComponentId component : shape->components) out.varint(component);
  out.append({bytes, shape->size});
  for (const Blob& blob : blobs) {
    const bool is_news = blob.changed > baseline;
    out.varint(is_news ? blob.bytes.size() + 1 : 0);
    if (is_news) out.append(bytes_of(blob.bytes));
  }
}

uint64_t Unit::changes_since(Tick baseline) const {
  uint64_t mask = 0;
  for (uint32_t bit = 0; bit < shape->bits; ++bit) mask |= uint64_t(changed(bit) > baseline) << bit;
  return mask;
}

}  // namespace wk
