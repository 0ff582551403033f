#include "replication/replica.hpp"

#include "replication/codec.hpp"

namespace wk {

// About the bytes of a slot, and of a piece of news once Python has it too.
constexpr size_t kSlotWeight = 256, kNewsWeight = 320;

Replica::Replica(World& world, uint16_t visit, Tick entered, std::unordered_set<uint32_t> slots,
                 std::unordered_set<uint32_t> kinds, uint32_t tick_rate, int32_t cell_metres,
                 bool streams)
    : reporter(visit, entered),
      space(world, cell_metres, streams),
      presenter(space, reporter, entered, tick_rate),
      world_(world),
      known_slots_(std::move(slots)),
      known_kinds_(std::move(kinds)),
      shapes_(world.schema()),
      tick_(entered) {}

size_t Replica::weight() const {
  return world_.weight() + shapes_.weight() + presenter.weight() + held_.size() * kSlotWeight +
         held_bytes_ + 2 * worn_count_ * sizeof(Worn) +
         (news_.size() + shown_.size()) * kNewsWeight + 2 * leaving_.size() * sizeof(uint64_t);
}

void Replica::allow(size_t bytes, uint32_t seconds) {
  world_.allow(bytes);
  quota_.allow(bytes, seconds);
}

std::vector<News> Replica::apply_frame(Tick tick, Bytes operations) {
  finish_frame();
  if (tick <= reporter.frame()) throw BadData("a frame is out of order");
  for (Reader in(operations); in.left();) {
    check_quota();
    const auto op = in.get<Op>();
    if (op == Op::kNote) {
      news_.push_back({News::kNote, 0, std::string(text_of(in.sized())), {}});
      continue;
    }
    if (op == Op::kEntries) {
      if (!read_entries(in, 0, tick, false, false)) throw BadData("a frame waits for a later one");
      continue;
    }
    if (op == Op::kShow) {
      const uint64_t ticket = in.varint();
      const auto found = designs_.find(ticket);
      if (found == designs_.end()) throw BadData("a frame shows a cell that was not offered");
      const Bytes presence = in.sized();
      show(*found->second, presence, false);
      shown_.emplace_back(found->second, text_of(presence));
      news_.insert(news_.begin(), {News::kShown, ticket, {}, {}});
      continue;
    }
    const uint64_t slot = in.varint();
    if (op == Op::kEnter || op == Op::kPrivate) {
      enter(slot, op == Op::kPrivate, in, tick);
      continue;
    }
    Held& held = held_at(slot);
    switch (op) {
      case Op::kReplace:
        if (!is_live(held)) throw BadData("a frame replaces an entity that is not there");
        read_whole(held, read_shape(in, held.is_private), in, tick);
        break;
      case Op::kRefresh:
        read_entry(slot, in, tick);
        break;
      case Op::kEquip:
        wear(is_live(held) ? held.id : 0, read_worn(in));
        break;
      case Op::kEvent:
        news_.push_back({News::kEvent, held.id, std::string(text_of(in.sized())), {}});
        break;
      case Op::kLeave:
        leaving_.push_back(slot);
        break;
      default:
        throw BadData("a frame holds an unknown operation");
    }
  }
  tick_ = std::max(tick_, tick);
  presenter.saw_tick(tick);
  reporter.applied_frame(tick);
  return std::exchange(news_, {});
}

void Replica::finish_frame() {
  quota_.begin();
  for (uint64_t slot : leaving_) {
    Held& held = held_[slot];
    if (is_live(held)) revise(held.entity);
    if (is_live(held) && held.is_private) world_.remove(held.entity, held.shape->components[0]);
    if (is_live(held) && !held.is_private) destroy(held.entity);
    held.entity = kNone;
  }
  leaving_.clear();
  // Once more, because what has just left may be there as designed.
  for (const auto& [design, presence] : std::exchange(shown_, {}))
    show(*design, bytes_of(presence), true);
}

void Replica::offer(uint64_t ticket, std::shared_ptr<const Design> design) {
  if (&design->schema() != &world_.schema())
    throw std::invalid_argument("that design is of another game");
  designs_[ticket] = std::move(design);
}

void Replica::withdraw(uint64_t ticket) {
  quota_.begin();
  if (const auto gone = designs_.extract(ticket))
    for (const Design::Member& member : gone.mapped()->members()) remove_if_built(member.id);
}

void Replica::show(const Design& design, Bytes presence, bool removing) {
  std::span<const Design::Member> rest = design.members();
  bool present = true;
  for (Reader in(presence); in.left(); present = !present) {
    const uint64_t run = in.varint();
    if (run > rest.size()) throw BadData("a frame shows more entities than a cell has");
    for (const Design::Member& member : rest.first(run)) {
      check_quota();
      if (!present && removing) remove_if_built(member.id);
      if (!present || world_.find(member.id) != kNone) continue;
      const Index entity = spawn_whole(world_, member.id, design.record(member), {});
      if (entity >= lives_.size()) lives_.resize(entity + 1);
      lives_[entity] = 0;
      revise(entity);
      presenter.forget(entity);
    }
    rest = rest.subspan(run);
  }
}

// One that has a slot goes when that does.
void Replica::remove_if_built(EntityId id) {
  const Index entity = world_.find(id);
  if (entity < lives_.size() && lives_[entity] == 0) destroy(entity);
}

std::span<const Worn> Replica::equipment(EntityId holder) const {
  const auto found = equipment_.find(holder);
  return found == equipment_.end() ? std::span<const Worn>{} : found->second;
}

void Replica::add_slots_to(uint64_t slot) {
  if (slot < held_.size()) return;
  quota_.check(weight() + (slot + 1 - held_.size()) * kSlotWeight);
  held_.resize(slot + 1);
}

Replica::Held& Replica::held_at(uint64_t slot) {
  if (slot >= held_.size() || !held_[slot].shape) throw BadData("an update names an unknown slot");
  return held_[slot];
}

bool Replica::is_live(const Held& held) const {
  return world_.holds(held.entity, held.id) && lives_[held.entity] == held.life;
}

void Replica::enter(uint64_t slot, bool is_private, Reader& in, Tick tick) {
  const EntityId id = in.varint();
  if (slot >= kMostSlots || id == 0) throw BadData("a frame names an impossible slot or id");
  const Shape& shape = read_shape(in, is_private);
  add_slots_to(slot);
  Index entity = world_.find(id);
  if (is_private && entity == kNone) throw BadData("a private component came before its entity");
  if (!is_private) {
    // The server destroyed and remade it, and the old slot's leave is yet to come.
    if (entity != kNone) world_.destroy(entity);
    entity = world_.spawn(id, shape.components);
    presenter.forget(entity);
  }
  if (entity >= lives_.size()) lives_.resize(entity + 1);
  if (!is_private) lives_[entity] = ++last_life_;
  Held& held = held_[slot];
  held = {&shape, entity, id, lives_[entity], is_private, tick, tick, std::move(held.bytes)};
  read_whole(held, shape, in, tick);
  if (is_private) return;
  std::vector<Worn> worn;
  for (uint64_t count = in.varint(); count > 0; --count) worn.push_back(read_worn(in));
  // Of an entity that was remade, only what differs from before is news.
  const std::vector<Worn> before(equipment(id).begin(), equipment(id).end());
  for (const Worn& one : before) {
    check_quota();
    if (!std::ranges::count(worn, one)) wear(id, {one.slot, one.kind, 0});
  }
  for (const Worn& one : worn) {
    check_quota();
    if (!std::ranges::count(before, one)) wear(id, one);
  }
}

const Shape& Replica::read_shape(Reader& in, bool is_private) {
  components_.clear();
  for (uint64_t count = in.varint(); count > 0; --count) {
    const uint64_t component = in.varint();
    if (component >= world_.schema().size() ||
        (!components_.empty() && component <= components_.back()) ||
        is_private == (world_.schema()[ComponentId(component)].audience == Audience::kEveryone))
      throw BadData("a frame names a component that cannot be there");
    components_.push_back(ComponentId(component));
  }
  if (is_private && components_.size() != 1) throw BadData("a private unit holds one component");
  return shapes_.of(components_);
}

void Replica::read_whole(Held& held, const Shape& shape, Reader& in, Tick tick) {
  held_bytes_ -= held.bytes.capacity();
  held.bytes.resize(shape.size);
  held_bytes_ += held.bytes.capacity();
  if (held.shape != &shape) {
    for (ComponentId component : held.shape->components)
      if (!shape.member(component)) world_.remove(held.entity, component);
    held.shape = &shape;
    held.defined = tick;
  }
  held.tick = tick;
  std::ranges::copy(in.take(shape.size), held.bytes.begin());
  for (const Shape::Member& member : shape.members) {
    world_.add(held.entity, member.component);
    decode(held, member);
  }
  note_position(held);
  revise(held.entity);
  for (const auto& [component, field] : shape.blobs)
    if (const uint64_t size = in.varint())
      world_.set_blob(world_.values(held.entity, component), field, text_of(in.take(size - 1)));
}

// Also when only something else has changed, which shows that it stood still until then.
void Replica::note_position(const Held& held) {
  coasting_.set(size_t(&held - held_.data()),
                held.shape->course_mask&& Course::read(held.bytes.data() + kVectorSize));
  if (held.is_private) return;
  if (!world_.has(held.entity, kPosition)) return presenter.forget(held.entity);
  presenter.saw_position(held.entity, held.tick);
}

void Replica::decode(const Held& held, const Shape::Member& member) {
  const Values values = world_.values(held.entity, member.component);
  if (!values || member.size == 0) return;
  dequantize(world_.schema(), member.component, held.bytes.data() + member.offset, held.tick,
             values);
  if (is_link(member.component) || world_.archetype_of(held.entity).is_body())
    world_.touch(held.entity, member.component);
}

void Replica::revise(Index entity) {
  if (entity >= revisions_.size()) revisions_.resize(entity + 1);
  revisions_[entity] = ++last_revision_;
}

Worn Replica::read_worn(Reader& in) {
  Worn worn;
  worn.slot = in.get<uint32_t>();
  worn.kind = in.get<uint32_t>();
  worn.item = in.varint();
  return worn;
}

void Replica::wear(EntityId holder, const Worn& worn) {
  if (!holder) return;
  if (!known_slots_.contains(worn.slot)) return news_.push_back({News::kBadSlot, holder, {}, worn});

  if (const Index entity = world_.find(holder); entity != kNone) revise(entity);
  auto& equipment = equipment_[holder];
  auto at = std::ranges::lower_bound(equipment, worn.slot, {}, &Worn::slot);
  if (at != equipment.end() && at->slot == worn.slot) {
    news_.push_back({News::kUnequipped, holder, {}, *at});
    at = equipment.erase(at);
    --worn_count_;
  }
  if (!worn.item) return;
  const bool known = known_kinds_.contains(worn.kind);
  if (known) equipment.insert(at, worn);
  worn_count_ += known;
  news_.push_back({known ? News::kEquipped : News::kUnknownKind, holder, {}, worn});
}

void Replica::destroy(Index entity) {
  check_quota();
  if (const auto gone = equipment_.extract(world_.id_of(entity)))
    worn_count_ -= gone.mapped().size();
  world_.destroy(entity);
}

}  // namespace wk
