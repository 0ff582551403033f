#include "replication/encoder.hpp"

#include <algorithm>

namespace wk {
namespace {

// More changes than this go in datagrams, however calm they are, so as not to hold up events.
constexpr size_t kMostCalmEntries = 16;

void write_worn(Writer& out, const Worn& worn) {
  out.put(worn.slot);
  out.put(worn.kind);
  out.varint(worn.item);
}

}  // namespace

void Encoder::encode(Peer& peer, Findings& found, Outbox& outbox) {
  peer_ = &peer, outbox_ = &outbox;
  operations_.clear();
  calm_entries_.clear();
  peer.delivery.earn();
  const bool is_told = !found.told.empty() || !peer.notes.empty();
  if (is_told || !found.leaving.empty()) write_urgent(found);

  vouches_ = fits(found.due());
  const bool must_answer =
      (peer.echo_wanted && peer.delivery.credit() > 0) || peer.delivery.wants_probe(cache_.now());
  // A datagram repeats its news until that is acknowledged. Where all is calm, once will do.
  const bool is_calm = vouches_ && !must_answer && !peer.view.sees_coasting() && !found.is_lively &&
                       found.due_count <= kMostCalmEntries;
  if (is_calm) {
    stream_entries(found.due());
  } else {
    if (peer.view.take_back_streamed()) {
      peer.view.list_due(found, peer.delivery.confirmed());
      vouches_ = fits(found.due());
    }
    write_entries(vouches_ ? found.due() : choose(found.due()));
  }
  peer.streamed = is_calm && vouches_;
  if (peer.streamed) peer.view.note_streamed();

  if (is_told) write_notices();
  for (uint32_t slot : found.leaving)
    if (peer.view.slots[slot].stated) begin(Op::kLeave, slot);
  peer.view.pay([this](uint64_t ticket, Bytes presence) {
    operations_.put(Op::kShow);
    operations_.varint(ticket);
    operations_.sized(presence);
  });
  if (operations_.size() || calm_entries_.size()) send_frame();
  if (size_ || must_answer || (vouches_ && peer.view.sees_coasting())) send_datagram(true);
  peer.notes.clear();
  peer.replying = peer.echo_wanted = false;
}

// What events and replies refer to goes out with them, whatever the budget says.
void Encoder::write_urgent(const Findings& found) {
  View& view = peer_->view;
  notices_ = peer_->notes;
  const uint32_t first = peer_->opened_at == cache_.now() ? peer_->first_notice : 0;
  for (uint32_t slot : found.told) {
    const Unit& unit = unit_in(slot);
    const bool known = view.slots[slot].stated;
    bool has_event = false;
    for (uint32_t number : unit.notices) {
      if (number < first) continue;
      const Notice& notice = cache_.notices[number];
      has_event |= notice.op == Op::kEvent;
      // A newcomer gets the equipment as it is now, not how it came to be so.
      if (!notice.retracted && (known || notice.op == Op::kEvent)) notices_.push_back(number);
    }
    // Where an entity went when it left the view is not this client's business.
    if (has_event && (!known || unit.dying || !view.slots[slot].leaving)) bring_up_to_date(slot);
  }
  // An entity that was destroyed and remade in this tick must not vanish while it waits its turn.
  for (uint32_t slot : found.leaving) {
    const Unit& unit = unit_in(slot);
    if (!unit.dying || unit.is_private() || !view.slots[slot].stated) continue;
    if (const uint32_t again = view.slot_of(cache_.unit_of(unit.id)); again != kNone)
      bring_up_to_date(again);
  }
  if (!peer_->replying) return;
  for (const auto& [slot, number, baseline] : found.due()) {
    if (baseline == Due::kHold) continue;
    const Unit& unit = cache_.units[number];
    const Unit& main = unit.is_private() ? cache_.units[unit.main] : unit;
    if (main.root == view.controller || view.is_held(main)) bring_up_to_date(slot);
  }
}

void Encoder::bring_up_to_date(uint32_t slot) {
  if (needs_stating(slot)) return state_entity(slot);
  const UnitId unit = peer_->view.unit_in(slot);
  if (cache_.changed_at(unit) <= baseline_of(slot)) return;
  begin(Op::kRefresh, slot);
  operations_.append(changes(unit, baseline_of(slot)));
}

void Encoder::stream_entries(std::span<const Due> due) {
  const Tick now = cache_.now();
  uint32_t next_slot = 0;
  for (auto [slot, unit, baseline] : due) {
    const Snippet& snippet = cache_.snippets[unit];
    if (baseline == Due::kHold) continue;
    if (!baseline || baseline < snippet.from) {
      if (needs_stating(slot)) {
        state_or_defer(slot);
        continue;
      }
      baseline = baseline_of(slot);
    }
    if (peer_->streamed) baseline = std::max(baseline, now - 1);
    if (snippet.changed <= baseline) continue;
    const Bytes entry = changes(unit, baseline);
    uint32_t gap = slot - std::exchange(next_slot, slot + 1);
    uint8_t* out = store_skip(calm_entries_.room_for(kLongestPrefixes + entry.size()), gap);
    calm_entries_.wrote_until(std::copy(entry.begin(), entry.end(), out));
    *out |= uint8_t(gap << kFormBits);
  }
}

void Encoder::state_or_defer(uint32_t slot) {
  if (!peer_->delivery.stream_has_room(operations_.size())) {
    peer_->view.note_deferred(slot);
    vouches_ = false;
  } else if (needs_stating(slot)) {
    state_entity(slot);
  } else {
    state_unit(slot);
  }
}

// A client never holds half of an entity, so its public and private units go together.
void Encoder::state_entity(uint32_t slot) {
  const View& view = peer_->view;
  const auto state_if_behind = [&](uint32_t candidate) {
    if (needs_stating(candidate)) state_unit(candidate);
  };
  UnitId main = view.unit_in(slot);
  if (cache_.units[main].is_private()) main = cache_.units[main].main;
  state_if_behind(view.slot_of(main));
  for (UnitId part : cache_.units[main].parts)
    if (const uint32_t held = view.slot_of(part); held != kNone && !view.slots[held].leaving)
      state_if_behind(held);
}

void Encoder::state_unit(uint32_t slot) {
  const Slot& state = peer_->view.slots[slot];
  const Unit& unit = unit_in(slot);
  const Op op = state.stated ? Op::kReplace : unit.is_private() ? Op::kPrivate : Op::kEnter;
  begin(op, slot);
  if (op != Op::kReplace) operations_.varint(unit.id);
  unit.write_whole(operations_, baseline_of(slot));
  if (op == Op::kEnter) {
    operations_.varint(unit.equipment.size());
    for (const Worn& worn : unit.equipment) write_worn(operations_, worn);
  }
  peer_->view.note_stated(slot);
}

void Encoder::write_notices() {
  std::ranges::sort(notices_);
  for (uint32_t number : notices_) {
    const Notice& notice = cache_.notices[number];
    if (notice.op == Op::kNote) {
      operations_.put(notice.op);
    } else {
      begin(notice.op, peer_->view.slot_of(notice.unit));
    }
    if (notice.op == Op::kEquip) {
      write_worn(operations_, notice.worn);
    } else {
      operations_.sized(bytes_of(notice.payload));
    }
  }
}

void Encoder::begin(Op op, uint32_t slot) {
  operations_.put(op);
  operations_.varint(slot);
}

// Its size is odd, as that of a FlatBuffer never is.
void Encoder::send_frame() {
  if (calm_entries_.size()) {
    operations_.put(Op::kEntries);
    operations_.append(calm_entries_.bytes());
  }
  uint8_t* start = outbox_->arena.room_for(2 * kLongestVarint + operations_.size());
  uint8_t* end = store_varint(start, operations_.size() << 1 | 1);
  end = store_varint(end, cache_.now() - peer_->delivery.last_frame());
  end = std::ranges::copy(operations_.bytes(), end).out;
  post(outbox_->frames, start, end);
  peer_->delivery.sent_frame(size_t(end - start), cache_.now(), peer_->streamed);
}

void Encoder::post(std::vector<Outbox::Packet>& list, const uint8_t* start, const uint8_t* end) {
  list.push_back({peer_->key, outbox_->arena.size(), size_t(end - start)});
  outbox_->arena.wrote_until(end);
}

}  // namespace wk
