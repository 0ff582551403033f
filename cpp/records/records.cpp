#include "records/records.hpp"

#include <algorithm>

namespace wk {
namespace {

// A lasting number for a player's controller or state, whose ids change as they come and go.
bool is_anchor(EntityId id) { return id >> 62 == 1; }

size_t mask_size(const ComponentType& type) { return type.fields.size() / 8 + 1; }

Bytes take_field(Reader& in, FieldType type) {
  return type == FieldType::kBlob ? in.sized() : in.take(width_of(type));
}

}  // namespace

Record Record::parse(Bytes bytes) {
  Reader in(bytes);
  Record record;
  const auto kind = in.get<uint8_t>();
  if (kind > kText) throw BadData("a record is of an unknown kind");
  record.kind = Kind(kind);
  record.key = in.sized();
  record.parts = in.take(in.left());
  return record;
}

void Record::begin(Writer& out, Kind kind, Bytes key) {
  out.put(kind);
  out.sized(key);
}

Bytes Record::part(uint64_t layout) const {
  Bytes found;
  for_each_part([&](uint64_t number, Bytes payload) {
    if (number == layout) found = payload;
  });
  return found;
}

Bytes Payloads::write(const World& world, Index entity, ComponentId component,
                      const Renames& renames, Bytes design) {
  const ComponentType& type = world.schema()[component];
  const Values values = world.values(entity, component);
  Reader designed(design.empty() ? design : design.subspan(mask_size(type)));
  fields_.clear();
  payload_.clear();
  uint8_t mask = 0;
  bool differs = design.empty();
  for (uint32_t number = 0; number < type.fields.size(); ++number) {
    const FieldType kind = type.fields[number].type;
    Bytes value{values.at(number), width_of(kind)};
    if (kind == FieldType::kBlob) {
      fields_.sized(value = bytes_of(world.blob(values, number)));
    } else if (kind == FieldType::kReference) {
      fields_.put(renamed(renames, values.get<EntityId>(number)));
    } else if (value.size() == 8) {
      fields_.put(values.get<uint64_t>(number));  // the common widths, without a call to memcpy
    } else if (value.size() == 4) {
      fields_.put(values.get<uint32_t>(number));
    } else {
      fields_.append(value);
    }
    const bool counts = design.empty() || !std::ranges::equal(value, take_field(designed, kind));
    differs |= counts;
    // Half of a changed position and half of a redesigned one would be neither.
    mask |= uint8_t((counts || component < kBuiltinCount) << number % 8);
    if (number % 8 == 7) payload_.put(std::exchange(mask, uint8_t(0)));
  }
  payload_.put(mask);
  payload_.append(fields_.bytes());
  return differs ? payload_.bytes() : Bytes{};
}

void Payloads::check(const ComponentType& type, Bytes payload) {
  Reader in(payload);
  in.take(mask_size(type));
  for (const Field& field : type.fields) take_field(in, field.type);
  if (in.left()) throw BadData("a component has bytes left over");
}

void Payloads::apply(World& world, Index entity, ComponentId component, Bytes payload, bool masked,
                     const Renames& renames) {
  const ComponentType& type = world.schema()[component];
  const Values values = world.values(entity, component);
  Reader in(payload.subspan(mask_size(type)));
  for (uint32_t number = 0; number < type.fields.size(); ++number) {
    const FieldType kind = type.fields[number].type;
    const Bytes value = take_field(in, kind);
    if (masked && !(payload[number / 8] >> number % 8 & 1)) continue;
    if (kind == FieldType::kBlob) {
      world.set_blob(values, number, text_of(value));
    } else if (kind == FieldType::kReference) {
      // A game's own fields go on holding an anchor. Only the core's links need the live id.
      const auto id = load<EntityId>(value.data());
      values.set(number, component >= kBuiltinCount && is_anchor(id) ? id : renamed(renames, id));
    } else {
      copy_field(values.at(number), value.data(), width_of(kind));
    }
  }
  if (is_link(component)) world.touch(entity, component);
}

void check_whole(const Schema& schema, const Record& record) {
  if (record.kind != Record::kWhole) throw BadData("a record is not of a whole entity");
  uint64_t lowest = 0;
  record.for_each_part([&](uint64_t component, Bytes payload) {
    if (component < lowest || component >= schema.size())
      throw BadData("a record names a component that cannot be there");
    lowest = component + 1;
    Payloads::check(schema[ComponentId(component)], payload);
  });
}

Index spawn_whole(World& world, EntityId id, const Record& record, const Renames& renames) {
  thread_local ComponentSet components;
  components.clear();
  record.for_each_part([](uint64_t number, Bytes) { components.push_back(ComponentId(number)); });
  const Index entity = world.spawn(id, components);
  record.for_each_part([&](uint64_t number, Bytes payload) {
    Payloads::apply(world, entity, ComponentId(number), payload, false, renames);
  });
  return entity;
}

std::vector<uint8_t> capture(const World& world, std::span<const Index> entities,
                             const ComponentSet& left_out) {
  Writer out, record;
  Payloads payloads;
  for (Index entity : entities) {
    record.clear();
    Record::begin(record, Record::kWhole, {});
    write_parts(record, payloads, world, entity, [&](ComponentId component) {
      return !std::ranges::binary_search(left_out, component);
    });
    out.put(world.id_of(entity));
    out.sized(record.bytes());
  }
  return {out.bytes().begin(), out.bytes().end()};
}

std::vector<EntityId> restore(World& world, Bytes batch, const Renames& renames) {
  // A dry run finds every fault before the first entity is made.
  std::vector<EntityId> ids;
  std::vector<Record> records;
  for (Reader in(batch); in.left();) {
    const EntityId id = ids.emplace_back(renamed(renames, in.get<EntityId>()));
    if (id == 0 || world.find(id) != kNone) throw BadData("a record's entity exists already");
    check_whole(world.schema(), records.emplace_back(Record::parse(in.sized())));
  }
  std::vector<EntityId> sorted = ids;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end())
    throw BadData("a record's entity exists already");
  for (size_t at = 0; at < ids.size(); ++at) spawn_whole(world, ids[at], records[at], renames);
  return ids;
}

}  // namespace wk
