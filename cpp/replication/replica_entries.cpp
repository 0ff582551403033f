// The part of Replica that reads changing values, and moves on what is on a course.
#include "replication/codec.hpp"
#include "replication/replica.hpp"
#include "wire_generated.h"

namespace wk {

std::optional<uint32_t> Replica::apply_datagram(Bytes datagram) {
  if (datagram.size() > kLargestDatagram) throw BadData("a datagram is too large");
  quota_.begin();
  check_quota();
  Reader in(datagram);
  const auto header = in.get<wire::UpdateHeader>();
  const auto has = [&](wire::UpdateFlags flag) { return (header.flags() & flag) == flag; };
  if (header.visit() != reporter.visit) return std::nullopt;
  const Tick tick = widen(header.tick(), tick_);
  if (int64_t(tick) <= 0) return header.sequence();
  tick_ = std::max(tick_, tick);
  presenter.saw_tick(tick);
  if (has(wire::UpdateFlags::Echoes)) presenter.saw_echo(in.get<wire::Echo>(), tick);
  const uint64_t first_slot = in.varint();
  if (read_entries(in, first_slot, tick, has(wire::UpdateFlags::Vouches),
                   has(wire::UpdateFlags::Last)))
    reporter.applied_update(header.sequence());
  return header.sequence();
}

bool Replica::read_entries(Reader& in, uint64_t first_slot, Tick tick, bool vouches, bool is_last) {
  bool is_whole = true;
  uint64_t passed = first_slot;
  for (uint64_t slot = first_slot; in.left();) {
    const auto head = in.get<uint8_t>();
    const auto form = Form(head & kPrefix);
    const uint8_t gap = head >> kFormBits;
    if (form == kPrefix && gap != kFresh) {
      slot += 64 * (gap == kLongSkip ? in.varint() : gap + 1u);
      continue;
    }
    slot += form == kPrefix ? in.get<uint8_t>() : gap;
    if (slot < passed || slot >= kMostSlots) throw BadData("an entry names an impossible slot");
    if (vouches) coast(passed, slot, tick);
    // The stream has overtaken this datagram and changed the slot's meaning.
    const bool is_outdated = slot < held_.size() && held_[slot].defined > tick;
    if (form != kPrefix) {
      if (is_outdated) return false;
      read_changes(slot, form, in, tick);
    } else {
      const bool has_frame = tick - in.varint() <= reporter.frame();
      Reader entry(in.sized());
      if (entry.left() && has_frame && !is_outdated) read_entry(slot, entry, tick);
      if (has_frame && vouches) coast(slot, slot + 1, tick);
      is_whole &= has_frame || !entry.left();
    }
    passed = ++slot;
  }
  if (vouches && is_last) coast(passed, kMostSlots, tick);
  return is_whole;
}

void Replica::read_entry(uint64_t slot, Reader& in, Tick tick) {
  read_changes(slot, Form(in.get<uint8_t>() & kPrefix), in, tick);
}

// An entry holds all that changed since a state that we hold, so the newest tick simply wins.
void Replica::read_changes(uint64_t slot, Form form, Reader& in, Tick tick) {
  Held& held = held_at(slot);
  const Shape& shape = *held.shape;
  EntryReader entry(in, form, shape);
  const bool wins = tick > held.tick && is_live(held);
  if (wins) held.tick = tick;
  if (wins && entry.mask & shape.step_mask) Course{}.write(held.bytes.data() + kVectorSize);
  for (const Shape::Member& member : shape.members) {
    if (!(entry.mask & member.mask) && member.component != kPosition) continue;
    bool differs = false;  // a change is sent again until it is acknowledged
    for (uint32_t number = member.first_lane; number < member.end_lane; ++number) {
      const Shape::Lane& lane = shape.lanes[number];
      if (!(entry.mask >> lane.bit & 1)) continue;
      const Bytes fresh = entry.next_lane(lane.size);
      if (!wins) continue;
      const auto place = held.bytes.begin() + lane.offset;
      differs |= !std::equal(fresh.begin(), fresh.end(), place);
      std::ranges::copy(fresh, place);
    }
    if (wins) decode(held, member);
    if (differs && member.component > kRotation) revise(held.entity);
  }
  if (wins) note_position(held);
}

void Replica::coast(uint64_t first_slot, uint64_t end_slot, Tick tick) {
  coasting_.for_each_in(first_slot, end_slot, [&](uint32_t slot) {
    Held& held = held_[slot];
    if (tick <= held.tick || !is_live(held)) return;
    held.tick = tick;
    decode(held, held.shape->members[0]);
    note_position(held);
  });
}

}  // namespace wk
