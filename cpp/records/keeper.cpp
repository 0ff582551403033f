#include "records/keeper.hpp"

#include <algorithm>

#include "procgen/ids.hpp"

namespace wk {

Keeper::Keeper(World& world, std::shared_ptr<Ledger> ledger, std::shared_ptr<const Keeping> keeping,
               uint64_t map, int32_t cell_metres, bool streams)
    : world_(world),
      ledger_(std::move(ledger)),
      keeping_(std::move(keeping)),
      map_(map),
      cell_metres_(cell_metres),
      streams_(streams),
      scribe_(world, *keeping_) {
  if (keeping_->schema.get() != &world.schema() || cell_metres < 1 || cell_metres > 4096 || !map)
    throw std::invalid_argument("a keeper does not fit its world");
  world.observe(this, &changes_);
  world.for_all([this](Index entity) { changes_.note(entity); });
  homes_[map].open = true;
}

void Keeper::open(uint64_t id, std::shared_ptr<const Design> design, Extent extent, bool kept) {
  if (!id || (design && &design->schema() != &world_.schema()))
    throw std::invalid_argument("that design is of another game");
  Home& home = homes_[id];
  home.design = std::move(design);
  home.extent = extent;
  home.kept = kept;
  home.open = true;
  stray_homes_.erase(id);
  for (Index stray : home.residents) changes_.note(stray);  // its layer may be unloaded
}

void Keeper::check(uint64_t home, const Design& design) const {
  for (const Design::Member& member : design.members())
    if (const Index live = world_.find(member.id); live != kNone && origin_of(live) != home)
      throw std::invalid_argument("The key '" + std::string(text_of(design.record(member).key)) +
                                  "' gives the id of another placed entity. Change it.");
}

Keeper::Loaded Keeper::load(uint64_t id, const Rows& rows) {
  const Home* home = open_home(id);
  const std::shared_ptr<const Design> design = home ? home->design : nullptr;
  Loaded loaded;
  loaded.damaged = rows.damaged;
  std::vector<const Design::Member*> untouched;
  for (size_t at = 0; design && at < design->members().size(); ++at) {
    const Design::Member& member = design->members()[at];
    if (const Index live = world_.find(member.id); live == kNone) {
      if (!std::ranges::binary_search(rows.sound, member.id, {}, &Row::id))
        untouched.push_back(&member);
    } else {
      changes_.note(live);  // it came ahead, and may be at home now
    }
  }
  for (const Design::Member* member : untouched) {
    const Record record = design->record(*member);
    make(loaded, member->id, id, &record, nullptr);
  }
  for (const Row& row : rows.sound) {
    if (row.home() != id || world_.find(renamed(scribe_.to_live, row.id)) != kNone) continue;
    const Home* origin = open_home(row.origin());
    const auto* member = origin && origin->design ? origin->design->find(row.id) : nullptr;
    const Record record = member ? origin->design->record(*member) : Record{};
    try {
      make(loaded, row.id, row.origin(), member ? &record : nullptr, &row);
    } catch (const BadData&) {
      loaded.damaged.push_back(row.id);
    }
  }
  loading_ = id;
  settle();
  loading_ = 0;

  for (auto* ids : {&loaded.made, &loaded.restored})
    std::erase_if(*ids, [&](EntityId made) { return world_.find(made) == kNone; });
  // What was only loaded needs no writing, unless its home turned out to be another.
  for (EntityId made : loaded.made)
    if (Seat& seat = seats_[world_.find(made)]; seat.home == id) seat.dirty = false;
  for (EntityId made : loaded.restored)
    if (const EntityId holder = world_.target(world_.find(made), kItem);
        holder && world_.find(holder) == kNone)
      loaded.misfits.emplace_back(made, "");
  return loaded;
}

void Keeper::make(Loaded& loaded, EntityId id, uint64_t origin, const Record* design,
                  const Row* row) {
  const Record stored = row ? Record::parse(row->record()) : Record{};
  if (stored.kind == Record::kText) return;
  if (row && stored.kind != Record::kWhole && !design)
    loaded.misfits.emplace_back(id, text_of(stored.key));
  if (stored.kind == Record::kGone || (stored.kind == Record::kDifference && !design)) return;
  const Index entity = scribe_.spawn(id, origin, design, row ? &stored : nullptr);
  seat_of(entity).checksum = row ? row->checksum() : 0;
  seat_of(entity).fresh = true;
  loaded.made.push_back(world_.id_of(entity));
  if (row) loaded.restored.push_back(world_.id_of(entity));
}

void Keeper::put_away(uint64_t id) {
  settle();
  const auto found = homes_.find(id);
  if (found == homes_.end()) return;
  // Those that have left need their rows now, or the design would make them again.
  if (const auto design = found->second.design)
    for (const Design::Member& member : design->members())
      if (const Index entity = world_.find(member.id); entity != kNone) write(entity);
  const std::vector<EntityId> ids = residents(id);
  for (EntityId resident : ids) write(world_.find(resident));
  found->second.open = id == map_;
  if (ids.empty() && id != map_) homes_.erase(found);
  discard(ids);
}

void Keeper::flush() {
  settle();
  dirty_.drain([this](Index entity) {
    if (world_.is_live(entity)) write(entity);
  });
}

void Keeper::flush_if_few(size_t most) {
  if (changes_.size() + dirty_.size() <= most) flush();
}

void Keeper::discard(std::span<const EntityId> ids) {
  silent_ = true;
  for (EntityId id : ids)
    if (const Index entity = world_.find(id); entity != kNone) world_.destroy(entity);
  silent_ = false;
}

void Keeper::discard_all() {
  std::vector<EntityId> ids;
  world_.for_all([&](Index entity) { ids.push_back(world_.id_of(entity)); });
  discard(ids);
  std::erase_if(homes_, [this](const auto& home) { return home.first != map_; });
  awakened.clear();
  unbegun.clear();
  take_inhabited();
}

void Keeper::alias(EntityId live, EntityId stored) {
  scribe_.to_stored[live] = stored;
  scribe_.to_live[stored] = live;
  // Its row may be that of an earlier visit.
  if (const Index entity = world_.find(live); entity != kNone) {
    changes_.note(entity);
    if (Seat& seat = seat_of(entity); seat.checksum) seat.checksum = 1;  // which no row matches
  }
}

std::string Keeper::row_of(Index entity) {
  const EntityId id = renamed(scribe_.to_stored, world_.id_of(entity));
  const uint64_t home = home_of(entity), origin = origin_of(entity);
  const Home *own = open_home(home), *placer = open_home(origin);
  if (own && !own->kept) return {};
  const auto* member = home == origin && own && own->design ? own->design->find(id) : nullptr;
  const Record design = member ? placer->design->record(*member) : Record{};
  const Bytes record = scribe_.write(entity, member ? &design : nullptr);
  return record.empty() ? std::string() : Row::frame(id, home, origin, record);
}

void Keeper::spawn_record(EntityId id, Bytes bytes) {
  const Record record = Record::parse(bytes);
  scribe_.spawn(id, 0, nullptr, &record);
}

void Keeper::write(Index entity) {
  if (entity == kNone || !std::exchange(seats_[entity].dirty, false)) return;
  Row row{renamed(scribe_.to_stored, world_.id_of(entity)), row_of(entity)};
  const uint64_t checksum = row.framed.empty() ? 0 : row.checksum();
  if (std::exchange(seats_[entity].checksum, checksum) == checksum) return;
  if (checksum) note_row(row.home()), note_row(row.origin());
  ledger_->put(std::move(row));
}

void Keeper::note_row(uint64_t id) {
  const auto found = homes_.find(id);
  if (found != homes_.end() && !std::exchange(found->second.is_inhabited, true))
    inhabited_.push_back(id);
}

// A home is listed again for its next row, since a reset may have erased the earlier ones.
std::vector<uint64_t> Keeper::take_inhabited() {
  for (uint64_t id : inhabited_)
    if (const auto found = homes_.find(id); found != homes_.end())
      found->second.is_inhabited = false;
  return std::exchange(inhabited_, {});
}

// The ledger hears of it at once: the same id may be kept by another map before our next flush.
void Keeper::destroying(Index entity) {
  const EntityId id = world_.id_of(entity), stored = renamed(scribe_.to_stored, id);
  const uint64_t origin = origin_of(entity);
  const Home* placer = open_home(origin);
  if (!silent_ && origin && (!placer || placer->kept)) {
    const auto* member = placer && placer->design ? placer->design->find(id) : nullptr;
    ledger_->bury(id, origin, member ? placer->design->record(*member).key : Bytes{});
    note_row(origin);
  } else if (!silent_ && seat_of(entity).checksum) {
    ledger_->erase(stored);
  }
  if (scribe_.to_stored.erase(id) && renamed(scribe_.to_live, stored) == id)
    scribe_.to_live.erase(stored);
  unseat(entity);
  seats_[entity] = {};
  note_dependants(id);
}

}  // namespace wk
