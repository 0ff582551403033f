#include "ecs/world.hpp"

#include <algorithm>
#include <functional>

namespace wk {

void World::observe(Observer* observer, ChangeLog* log) {
  if (log && log_) throw std::invalid_argument("this world has a change log already");
  observers_.push_back(observer);
  if (log) log_owner_ = observer, log_ = log;
}

void World::stop_observing(Observer* observer) {
  std::erase(observers_, observer);
  if (observer == log_owner_) log_owner_ = nullptr, log_ = nullptr;
}

void World::log_bodies(ChangeLog* log) {
  if (log && body_log_) throw std::invalid_argument("this world has a space already");
  body_log_ = log;
}

void World::announce(Index entity) {
  if (body_log_) body_log_->note(entity);
  for (Observer* observer : observers_) observer->restructured(entity);
  if (log_) log_->note(entity);
}

void World::log_marks() {
  if (!log_) return;
  for (Chunk* chunk : marked_chunks_)
    for_each_marked_row(*chunk, [&](uint32_t row) {
      if (chunk->entities[row] != kNone) log_->note(chunk->entities[row]);
    });
}

Index World::spawn(EntityId id, const ComponentSet& components) {
  if (id == 0 || find(id) != kNone) throw std::invalid_argument("that entity id is taken");
  if (weight() > most_weight_) throw Excess(Excess::kMemory);
  Archetype& archetype = archetype_for(components);
  if (free_records_.empty()) {
    free_records_.push_back(Index(records_.size()));
    records_.emplace_back();
  }
  const Index entity = free_records_.back();
  free_records_.pop_back();
  records_[entity] = {.id = id, .archetype = &archetype};
  take_row(entity);
  index_of_.set(id, entity);
  announce(entity);
  return entity;
}

void World::destroy(Index entity) {
  for (Observer* observer : observers_) observer->destroying(entity);
  if (body_log_) body_log_->note(entity);
  Record& record = records_[entity];
  for (ComponentId component : record.archetype->components) clear(entity, component);
  if (freezes_) {
    displaced_.erase(entity);
    record.chunk->entities[record.row] = kNone;
    vacated_.emplace_back(record.chunk, record.row);
  } else {
    give_up_row(*record.chunk, record.row);
  }
  index_of_.erase(record.id);
  record = {};
  free_records_.push_back(entity);
}

void World::add(Index entity, ComponentId component) {
  if (has(entity, component)) return;
  if (weight() > most_weight_) throw Excess(Excess::kMemory);
  if (freezes_ && !records_[entity].chunk->archetype.has(component)) {
    const auto [annex, is_new] = displaced_[entity].try_emplace(component);
    if (is_new)
      for (const Field& field : schema()[component].fields)
        annex->second.emplace_back(field.type, 1);
  }
  toggle(entity, component);
}

void World::remove(Index entity, ComponentId component) {
  if (!has(entity, component)) return;
  clear(entity, component);
  toggle(entity, component);
}

void World::touch(Index entity, ComponentId component) {
  const Record& record = records_[entity];
  if (moves_body(*record.archetype, component)) body_log_->note(entity);
  // A component in the annex needs no mark: adding it has already told the observer.
  if (record.chunk->archetype.has(component))
    marks_of(*record.chunk, component)[record.row] = 1;
  else if (log_)
    log_->note(entity);
  if (!is_link(component)) return;
  const auto named = values(entity, component).get<EntityId>(0);
  if (named == target(entity, component)) return;
  relink(entity, component, named);
  announce(entity);
}

uint8_t* World::marks_for_writing(Chunk& chunk, ComponentId component) {
  // While rows are frozen, an entity may have become a body without leaving this chunk.
  if (moves_body(chunk.archetype, component) || !displaced_.empty())
    for (Index entity : chunk.entities)
      if (entity != kNone && moves_body(archetype_of(entity), component)) body_log_->note(entity);
  return marks_of(chunk, component);
}

uint8_t* World::marks_of(Chunk& chunk, ComponentId component) {
  if (chunk.marked.empty()) marked_chunks_.push_back(&chunk);
  const uint32_t place = chunk.archetype.place(component);
  if (std::ranges::find(chunk.marked, place) == chunk.marked.end()) chunk.marked.push_back(place);
  return chunk.marks_of(place);
}

std::string_view World::blob(const Values& values, uint32_t field) const {
  return blobs_[values.get<uint32_t>(field)];
}

void World::set_blob(const Values& values, uint32_t field, std::string_view bytes) {
  auto number = values.get<uint32_t>(field);
  if (number == 0 && bytes.empty()) return;
  if (number == 0) {
    if (free_blobs_.empty()) {
      free_blobs_.push_back(uint32_t(blobs_.size()));
      blobs_.emplace_back();
      weight_ += 3 * sizeof(std::string);
    }
    number = free_blobs_.back();
    free_blobs_.pop_back();
  }
  weight_ += bytes.size() - blobs_[number].size();
  std::string(bytes).swap(blobs_[number]);
  if (bytes.empty()) free_blobs_.push_back(std::exchange(number, 0));
  values.set(field, number);
}

void World::thaw_rows() {
  if (--freezes_) return;
  // Last rows first, so that the row which fills a hole is always a live one.
  std::ranges::sort(vacated_, std::greater{}, &std::pair<Chunk*, uint32_t>::second);
  for (const auto& [chunk, row] : vacated_) give_up_row(*chunk, row);
  vacated_.clear();
  for (const auto& [entity, annex] : displaced_) move_row(entity);
  displaced_.clear();
}

Archetype& World::archetype_for(const ComponentSet& components) {
  if (last_archetype_ && last_archetype_->components == components) return *last_archetype_;
  auto& archetype = archetypes_[components];
  if (!archetype) {
    archetype = std::make_unique<Archetype>(schema(), components);
    weight_ += 2 * sizeof(Archetype) + 24 * schema().size();
  }
  return *(last_archetype_ = archetype.get());
}

void World::toggle(Index entity, ComponentId component) {
  Archetype& old = *records_[entity].archetype;
  if (!old.neighbours[component]) {
    ComponentSet components = old.components;
    if (!std::erase(components, component))
      components.insert(std::ranges::lower_bound(components, component), component);
    old.neighbours[component] = &archetype_for(components);
  }
  records_[entity].archetype = old.neighbours[component];
  if (freezes_) {
    displaced_.try_emplace(entity);
  } else {
    move_row(entity);
  }
  announce(entity);
}

void World::take_row(Index entity) {
  Record& record = records_[entity];
  record.chunk = record.archetype->open_chunk();
  if (!record.chunk) {
    record.chunk = &record.archetype->add_chunk();
    weight_ += record.chunk->weight();
    next_chunk_ = std::max(next_chunk_, 4 * record.chunk->weight());
  }
  record.row = uint32_t(record.chunk->entities.size());
  record.chunk->entities.push_back(entity);
  for (const Column& column : record.chunk->columns)
    zero_field(column.at(record.row), column.width);
}

void World::move_row(Index entity) {
  Record& record = records_[entity];
  Chunk& old_chunk = *record.chunk;
  const uint32_t old_row = record.row;
  if (record.archetype == &old_chunk.archetype) return;
  take_row(entity);
  const auto annex = displaced_.find(entity);
  for (ComponentId component : record.archetype->components) {
    Values from;
    if (old_chunk.archetype.has(component)) {
      from = old_chunk.values(component, old_row);
    } else if (annex != displaced_.end()) {
      from = {annex->second.at(component).data(), 0};
    }
    const Values to = record.chunk->values(component, record.row);
    for (uint32_t field = 0; from && field < schema()[component].fields.size(); ++field)
      copy_field(to.at(field), from.at(field), to.columns[field].width);
  }
  give_up_row(old_chunk, old_row);
}

void World::give_up_row(Chunk& chunk, uint32_t row) {
  const auto last = uint32_t(chunk.entities.size() - 1);
  if (row != last) {
    for (const Column& column : chunk.columns)
      copy_field(column.at(row), column.at(last), column.width);
    chunk.entities[row] = chunk.entities[last];
    records_[chunk.entities[row]].row = row;
  }
  for (uint32_t place : chunk.marked) {
    uint8_t* marks = chunk.marks_of(place);
    marks[row] = marks[last];
    marks[last] = 0;
  }
  chunk.entities.pop_back();
}

void World::clear(Index entity, ComponentId component) {
  if (is_link(component)) relink(entity, component, 0);
  const Values held = values(entity, component);
  const auto& fields = schema()[component].fields;
  for (uint32_t field = 0; field < fields.size(); ++field) {
    if (fields[field].type == FieldType::kBlob) set_blob(held, field, {});
    zero_field(held.at(field), held.columns[field].width);
  }
}

void World::relink(Index entity, ComponentId link, EntityId named) {
  const auto id = [this](Index source) { return id_of(source); };
  const EntityId old = std::exchange(records_[entity].targets[link - kItem], named);
  if (old) links_[link - kItem].erase(old, entity, id);
  if (named) links_[link - kItem].insert(named, entity, id);
}

}  // namespace wk
