// A replica's state as bytes and back, so that a recording can be entered in the middle.
#include "replication/replica.hpp"

namespace wk {
namespace {

void write_shape(Writer& out, const Shape& shape) {
  out.varint(shape.components.size());
  for (ComponentId component : shape.components) out.varint(component);
}

}  // namespace

std::string Replica::checkpoint() const {
  Writer out;
  out.varint(tick_);
  std::map<uint64_t, const Design*> offered;  // in order, so that one state gives one checkpoint
  for (const auto& [ticket, design] : designs_) offered[ticket] = design.get();
  out.varint(offered.size());
  for (const auto& [ticket, design] : offered) {
    out.varint(ticket);
    write_built(out, *design);
  }
  // A private component needs its entity to be there.
  for (const bool is_private : {false, true})
    for (size_t slot = 0; slot < held_.size(); ++slot)
      if (held_[slot].shape && held_[slot].is_private == is_private) {
        out.varint(slot);
        write_held(out, held_[slot]);
      }
  return std::string(text_of(out.bytes()));
}

void Replica::resume(Bytes checkpoint) {
  quota_.begin();
  Reader in(checkpoint);
  tick_ = in.varint();
  presenter.saw_tick(tick_);
  for (uint64_t count = in.varint(); count > 0; --count) {
    const auto found = designs_.find(in.varint());
    if (found == designs_.end()) throw BadData("a checkpoint shows a cell that was not offered");
    show(*found->second, in.sized(), false);
  }
  while (in.left()) {
    check_quota();
    const uint64_t slot = in.varint();
    if (slot >= kMostSlots) throw BadData("a checkpoint names an impossible slot");
    const bool is_private = in.get<uint8_t>(), is_there = in.get<uint8_t>();
    const Tick defined = in.varint(), tick = in.varint();
    if (is_there) {
      enter(slot, is_private, in, tick);
    } else {
      add_slots_to(slot);
      held_[slot] = {&read_shape(in, is_private), kNone, 0, 0, is_private, defined, tick, {}};
    }
    held_[slot].defined = defined;
  }
  news_.clear();
}

// As in Op::kShow.
void Replica::write_built(Writer& out, const Design& design) const {
  Writer runs;
  bool present = true;
  uint64_t run = 0;
  for (const Design::Member& member : design.members()) {
    const Index entity = world_.find(member.id);
    if (present != (entity < lives_.size() && lives_[entity] == 0)) {
      runs.varint(std::exchange(run, 0));
      present = !present;
    }
    ++run;
  }
  runs.varint(run);
  out.sized(runs.bytes());
}

// What follows the ticks is as in Op::kEnter or Op::kPrivate.
void Replica::write_held(Writer& out, const Held& held) const {
  const bool is_there =
      is_live(held) && std::ranges::all_of(held.shape->components, [&](ComponentId component) {
        return world_.has(held.entity, component);
      });
  out.put(uint8_t(held.is_private));
  out.put(uint8_t(is_there));
  out.varint(held.defined);
  out.varint(held.tick);
  if (is_there) out.varint(held.id);
  write_shape(out, *held.shape);
  if (!is_there) return;
  out.append(held.bytes);
  for (const auto& [component, field] : held.shape->blobs) {
    const std::string_view blob = world_.blob(world_.values(held.entity, component), field);
    out.varint(blob.size() + 1);
    out.append(bytes_of(blob));
  }
  if (held.is_private) return;
  out.varint(equipment(held.id).size());
  for (const Worn& worn : equipment(held.id)) {
    out.put(worn.slot);
    out.put(worn.kind);
    out.varint(worn.item);
  }
}

}  // namespace wk
