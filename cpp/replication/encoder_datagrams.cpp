// The part of Encoder that fills datagrams.
#include <algorithm>

#include "replication/encoder.hpp"
#include "wire_generated.h"

namespace wk {
namespace {

constexpr size_t kMemos = 512;
constexpr uint8_t kNoChange[] = {kMasked, 0};

wire::Echo echo_of(const World& world, const Peer& peer) {
  const Index avatar = world.find(peer.view.avatar);
  const Spot spot =
      avatar != kNone && world.has(avatar, kPosition) ? Spot::of(world, avatar) : Spot{};
  return {spot.at.x, spot.at.y, uint32_t(peer.inputs.last_applied()), uint16_t(peer.view.avatar),
          spot.jumps};
}

}  // namespace

Bytes Encoder::changes(UnitId number, Tick baseline) {
  const Snippet& snippet = cache_.snippets[number];
  if (snippet.serves(baseline)) return {snippet.bytes, snippet.size};
  if (snippet.changed <= baseline) return kNoChange;
  if (memos_.empty()) memos_.resize(kMemos);
  Memo& memo = memos_[(number + 67 * baseline) % kMemos];
  if (memo.unit == number && memo.changed == snippet.changed && memo.baseline == baseline)
    return {memo.bytes, memo.size};

  const Unit& unit = cache_.units[number];
  uint8_t* start = scratch_.room_for(longest_entry(*unit.shape));
  const Bytes entry(start,
                    write_entry(start, *unit.shape, unit.bytes, unit.changes_since(baseline)));
  if (entry.size() <= sizeof memo.bytes) {
    memo.unit = number, memo.changed = snippet.changed, memo.baseline = baseline;
    memo.size = uint8_t(entry.size());
    std::ranges::copy(entry, memo.bytes);
  }
  return entry;
}

void Encoder::write_entries(std::span<const Due> chosen) {
  const Snippet* snippets = cache_.snippets.data();
  const uint8_t* full = entries_ + kLargestEntries - kLongestPrefixes - sizeof(Snippet::bytes);

  // Locals, because the compiler must assume that writing a byte may change any member.
  uint8_t* out = entries_;
  uint32_t *carried = carried_, next_slot = 0;
  const auto put_back = [&] {
    size_ = size_t(out - entries_), carried_count_ = size_t(carried - carried_);
    next_slot_ = next_slot;
  };
  for (const Due& due : chosen) {
    const auto [slot, unit, baseline] = due;
    const Snippet& snippet = snippets[unit];
    if (snippet.serves(baseline) && out <= full) [[likely]] {
      uint32_t gap = slot - std::exchange(next_slot, slot + 1);
      out = store_skip(out, gap);
      const size_t size = snippet.size;
      const auto head = uint8_t(snippet.bytes[0] | gap << kFormBits);
      std::memcpy(out, snippet.bytes, 32);
      if (size > 32) std::memcpy(out, snippet.bytes, sizeof snippet.bytes);
      *out = head;
      out += size;
      *carried++ = slot;
      continue;
    }
    put_back();
    write_rare_entry(due);
    out = entries_ + size_, carried = carried_ + carried_count_, next_slot = next_slot_;
  }
  put_back();
}

void Encoder::write_rare_entry(const Due& due) {
  auto [slot, unit, baseline] = due;
  // A baseline that the view gave is that of a slot which the client is known to hold.
  if (baseline != Due::kHold && baseline >= cache_.units[unit].restated)
    if (const Bytes entry = changes(unit, baseline); entry.size() <= kLargestEntry)
      return append_entry(slot, entry, 0);

  const Slot& state = peer_->view.slots[slot];
  const Tick confirmed = peer_->delivery.confirmed();
  if (baseline != Due::kHold && (baseline = baseline_of(slot)) != cache_.now()) {
    const Bytes entry = needs_stating(slot) ? Bytes{} : changes(unit, baseline);
    if (!entry.empty() && entry.size() <= kLargestEntry)
      return append_entry(slot, entry, state.stated > confirmed ? state.stated : 0);
    state_or_defer(slot);
  }
  if (vouches_ && state.diverted > confirmed) append_entry(slot, {}, state.diverted);
}

// A datagram can overtake the frame that explains an entry, so such an entry can be stepped over.
// Without it, an entity would freeze for a round trip after each such frame.
void Encoder::append_entry(uint32_t slot, Bytes entry, Tick needs_frame) {
  if (size_ + kLongestPrefixes + entry.size() > kLargestEntries) send_datagram(false);
  uint32_t gap = slot - std::exchange(next_slot_, slot + 1);
  uint8_t* out = store_skip(entries_ + size_, gap);
  if (needs_frame) {
    *out++ = kFresh << kFormBits | kPrefix;
    *out++ = uint8_t(std::exchange(gap, 0));
    out = store_varint(store_varint(out, cache_.now() - needs_frame), entry.size());
  }
  size_ = size_t(std::ranges::copy(entry, out).out - entries_);
  if (entry.empty()) return;
  *out |= uint8_t(gap << kFormBits);
  carried_[carried_count_++] = slot;
}

void Encoder::send_datagram(bool is_last) {
  Delivery& delivery = peer_->delivery;
  // Under a tight budget, its slots may be deferred again before it is acknowledged.
  const bool speaks_for_tick = is_last && first_slot_ == 0 &&
                               delivery.is_long_ago(peer_->view.last_deferral(), cache_.now());
  delivery.next_datagram(cache_.now(), {carried_, speaks_for_tick ? 0 : carried_count_});

  using Flags = wire::UpdateFlags;
  const Flags flags = (peer_->echo_wanted ? Flags::Echoes : Flags::NONE) |
                      (vouches_ ? Flags::Vouches : Flags::NONE) |
                      (is_last ? Flags::Last : Flags::NONE);
  uint8_t* start = outbox_->arena.room_for(kLargestDatagram);
  store(start, wire::UpdateHeader(uint32_t(delivery.last_sequence()), uint32_t(cache_.now()),
                                  peer_->visit, flags));
  uint8_t* end = start + sizeof(wire::UpdateHeader);
  if (peer_->echo_wanted) {
    store(end, echo_of(cache_.world(), *peer_));
    end += sizeof(wire::Echo);
  }
  end = std::copy_n(entries_, size_, store_varint(end, first_slot_));
  post(outbox_->datagrams, start, end);
  delivery.sent_datagram(size_t(end - start), cache_.now());
  size_ = carried_count_ = 0;
  first_slot_ = next_slot_ = is_last ? 0 : next_slot_;
}

}  // namespace wk
