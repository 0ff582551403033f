#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>

#include "bindings/bindings.hpp"
#include "bindings/ids.hpp"
#include "ecs/belongings.hpp"
#include "ecs/loan.hpp"
#include "records/records.hpp"
#include "space/movement.hpp"

namespace wk::bindings {

BoundWorld::BoundWorld(std::shared_ptr<const Schema> schema, const py::tuple& classes)
    : world_(std::move(schema)), classes_(classes) {
  if (classes.size() != world_.schema().size())
    throw py::value_error("each component of the schema needs a class");
  for (uint32_t number = 0; number < classes.size(); ++number) {
    const py::object type = classes[number];
    if (!is_component_class(type))
      throw py::type_error("a component class derives from wk.Component");
    numbers_.set(reinterpret_cast<uintptr_t>(type.ptr()), number);
  }
}

World& BoundWorld::write() {
  if (!refusal.empty()) throw std::runtime_error(refusal);
  return read();
}

void BoundWorld::refuse_class(py::handle type) {
  if (!PyType_Check(type.ptr()))
    throw py::type_error(
        py::str("Expected a component class, such as wk.Position, and got {!r}.").format(type));
  throw py::type_error(py::str("{} is not a component of this game. Derive it from wk.Component "
                               "and declare it with @game.component before the server starts.")
                           .format(type.attr("__name__")));
}

ComponentSet BoundWorld::components_of(const py::iterable& types) const {
  ComponentSet components;
  for (py::handle type : types) components.push_back(component_of(type));
  std::ranges::sort(components);
  components.erase(std::unique(components.begin(), components.end()), components.end());
  return components;
}

Index BoundWorld::index_of(EntityId id) {
  const Index entity = read().find(id);
  if (entity == kNone) throw py::key_error("no entity has the id " + std::to_string(id));
  return entity;
}

namespace {

using FieldRow = std::tuple<std::string, uint8_t, double, double, double>;
using TypeRow = std::tuple<std::string, std::vector<FieldRow>, uint8_t>;
using ColumnRow = std::tuple<py::object, uint32_t, py::bytes>;

std::shared_ptr<Schema> make_schema(const std::vector<TypeRow>& rows) {
  std::vector<ComponentType> types;
  for (const auto& [name, fields, audience] : rows) {
    types.push_back({name, {}, Audience(audience)});
    for (const auto& [field, type, low, high, step] : fields)
      types.back().fields.push_back({field, FieldType(type), low, high, step});
  }
  return std::make_shared<Schema>(std::move(types));
}

std::vector<EntityId> ids_of(const World& world, const std::vector<Index>& entities) {
  std::vector<EntityId> ids;
  for (Index entity : entities) ids.push_back(world.id_of(entity));
  return ids;
}

template <class Filter>
std::vector<EntityId> query(BoundWorld& bound, const py::iterable& types, Filter&& wanted) {
  const ComponentSet components = bound.components_of(types);
  const World& world = bound.read();
  std::vector<EntityId> ids;
  world.for_each(components, [&](Index entity) {
    if (wanted(world.id_of(entity))) ids.push_back(world.id_of(entity));
  });
  return ids;
}

// Of two components of one type, the later wins. Columns then give each entity values of its own.
void spawn(BoundWorld& bound, EntityId first, size_t count, const py::iterable& given,
           const std::vector<ColumnRow>& columns) {
  std::vector<RawComponent> components;
  ComponentSet set;
  for (py::handle component : given) set.push_back(components.emplace_back(bound, component).id);
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());

  std::vector<std::tuple<ComponentId, uint32_t, const uint8_t*, size_t>> sources;
  for (const auto& [type, field, data] : columns) {
    const ComponentId component = bound.component_of(type);
    const FieldType kind = bound.read().schema()[component].fields.at(field).type;
    if (!std::ranges::binary_search(set, component) || is_link(component) ||
        kind == FieldType::kBlob || view_of(data).size() / width_of(kind) != count)
      throw py::value_error("a column does not fit the entities");
    sources.emplace_back(component, field, view_of(data).data(), width_of(kind));
  }

  World& world = bound.write();
  for (size_t row = 0; row < count; ++row) {
    const Index entity = world.spawn(first + row, set);
    for (const RawComponent& component : components) component.store(world, entity);
    for (const auto& [component, field, data, width] : sources)
      std::memcpy(world.values(entity, component).at(field), data + row * width, width);
  }
}

struct BoundLoan {
  BoundLoan(std::shared_ptr<BoundWorld> owner, const py::iterable& types)
      : world(std::move(owner)), loan(world->write(), world->components_of(types)) {}

  Loan& use() {
    world->read();
    return loan;
  }

  py::array column(py::handle type, uint32_t field, const py::dtype& dtype) {
    const ComponentId component = world->component_of(type);
    if (dtype.itemsize() != width_of(world->read().schema()[component].fields.at(field).type) ||
        dtype.kind() == 'O')
      throw py::value_error("that dtype does not fit the field");
    using Share = std::shared_ptr<uint8_t[]>;
    auto* share = new Share(use().lend(component, field));
    const py::capsule base(share, [](void* held) { delete static_cast<Share*>(held); });
    return {dtype, {py::ssize_t(loan.size())}, {}, share->get(), base};
  }

  py::array_t<EntityId> ids() {
    py::array_t<EntityId> ids(use().size());
    EntityId* out = ids.mutable_data();
    for (uint32_t row = 0; row < use().size() && row < ids.size(); ++row)
      out[row] = loan.id_at(row);
    return ids;
  }

  std::shared_ptr<BoundWorld> world;
  Loan loan;
};

}  // namespace

void bind_world(py::module_& module) {
  py::class_<Schema, std::shared_ptr<Schema>>(module, "Schema").def(py::init(&make_schema));

  py::class_<BoundWorld, std::shared_ptr<BoundWorld>>(module, "World")
      .def(py::init<std::shared_ptr<Schema>, const py::tuple&>(), py::arg("schema").none(false),
           py::arg("classes"))
      .def_readwrite("refusal", &BoundWorld::refusal)
      .def("__contains__",
           [](BoundWorld& self, EntityId id) { return self.read().find(id) != kNone; })
      .def("count", [](BoundWorld& self) { return self.read().count(); })
      .def("spawn", &spawn)
      .def("destroy",
           [](BoundWorld& self, const Ids& ids) {
             for (auto id = ids.rbegin(); id != ids.rend(); ++id)
               self.write().destroy(self.index_of(*id));
           })
      .def("add",
           [](BoundWorld& self, EntityId id, const py::args& given) {
             std::vector<RawComponent> components;  // all are checked before any is added
             for (py::handle component : given) components.emplace_back(self, component);
             const Index entity = self.index_of(id);
             for (const RawComponent& component : components) {
               self.write().add(entity, component.id);
               component.store(self.write(), entity);
             }
           })
      .def("remove",
           [](BoundWorld& self, EntityId id, py::handle type) {
             const ComponentId component = self.component_of(type);
             self.write().remove(self.index_of(id), component);
           })
      .def("components",
           [](BoundWorld& self, EntityId id) {
             py::list classes;
             for (ComponentId component : self.read().archetype_of(self.index_of(id)).components)
               classes.append(self.class_of(component));
             return classes;
           })
      .def("query",
           [](BoundWorld& self, const py::iterable& types) {
             return query(self, types, [](EntityId) { return true; });
           })
      .def("everything",
           [](BoundWorld& self) {
             std::vector<EntityId> ids;
             self.read().for_all([&](Index entity) { ids.push_back(self.read().id_of(entity)); });
             return ids;
           })
      .def("lacking",
           [](BoundWorld& self, Ids ids, py::handle type) {
             const ComponentId unwanted = self.component_of(type);
             const World& world = self.read();
             std::erase_if(ids, [&](EntityId id) {
               return world.find(id) == kNone || world.has(world.find(id), unwanted);
             });
             return ids;
           })
      .def("strange_items",
           [](BoundWorld& self, Ids ids, const std::set<uint32_t>& kinds) {
             const World& world = self.read();
             std::erase_if(ids, [&](EntityId id) {
               const Values item =
                   world.find(id) == kNone ? Values{} : world.values(world.find(id), kItem);
               return !item || kinds.contains(item.get<uint32_t>(kItemKind));
             });
             return ids;
           })
      .def("query_turn",
           [](BoundWorld& self, const py::iterable& types, uint64_t turns, uint64_t turn) {
             if (turns == 0) throw py::value_error("there must be a turn");
             return query(self, types, [=](EntityId id) { return id % turns == turn; });
           })
      .def("query_near",
           [](BoundWorld& self, const py::iterable& types, double x, double y, double radius) {
             const ComponentSet wanted = self.components_of(types);
             return ids_of(self.read(), entities_near(self.read(), wanted, x, y, radius));
           })
      .def("linked",
           [](BoundWorld& self, EntityId target, py::handle type) {
             const ComponentId link = self.component_of(type);
             std::vector<Index> found;
             self.read().for_each_linked(target, link, [&](Index one) { found.push_back(one); });
             return ids_of(self.read(), found);
           })
      .def("linked_outside",
           [](BoundWorld& self, const Ids& ids, py::handle type, const Ids& inside) {
             const ComponentId link = self.component_of(type);
             if (!is_link(link)) throw py::value_error("that component is not a link");
             std::vector<std::pair<EntityId, EntityId>> found;
             for (EntityId id : ids) {
               const Index entity = self.read().find(id);
               const EntityId target = entity == kNone ? 0 : self.read().target(entity, link);
               if (target && !std::ranges::count(inside, target)) found.emplace_back(id, target);
             }
             return found;
           })
      .def("contents",
           [](BoundWorld& self, EntityId id) {
             return ids_of(self.read(), contents_of(self.read(), id));
           })
      .def("equipment",
           [](BoundWorld& self, EntityId id) {
             std::vector<std::tuple<uint32_t, uint32_t, EntityId>> rows;
             for (const auto& [slot, kind, item] : equipment_of(self.read(), id))
               rows.emplace_back(slot, kind, item);
             return rows;
           })
      .def("train",
           [](BoundWorld& self, EntityId id, const py::iterable& types) {
             const ComponentSet staying = self.components_of(types);
             const Train train = train_of(self.read(), self.index_of(id), staying);
             return std::pair(ids_of(self.read(), train.members),
                              ids_of(self.read(), train.left_behind));
           })
      .def("having",
           [](BoundWorld& self, Ids ids, const py::iterable& types) {
             const ComponentSet wanted = self.components_of(types);
             const World& world = self.read();
             std::erase_if(ids, [&](EntityId id) {
               const Index entity = world.find(id);
               return entity == kNone || !world.archetype_of(entity).has_all(wanted);
             });
             return ids;
           })
      .def("root",
           [](BoundWorld& self, EntityId id) { return root_of(self.read(), self.index_of(id)); })
      .def(
          "carry_attachments",
          [](BoundWorld& self, EntityId id) { carry_attachments(self.write(), self.index_of(id)); })
      .def("capture",
           [](BoundWorld& self, const Ids& ids, const py::iterable& types) {
             const ComponentSet left_out = self.components_of(types);
             std::vector<Index> entities;
             for (EntityId id : ids) entities.push_back(self.index_of(id));
             return to_python(capture(self.read(), entities, left_out));
           })
      .def("restore", [](BoundWorld& self, const py::bytes& records, const Renames& renames) {
        return restore(self.write(), view_of(records), renames);
      });

  py::class_<BoundLoan>(module, "Loan")
      .def(py::init<std::shared_ptr<BoundWorld>, const py::iterable&>(),
           py::arg("world").none(false), py::arg("components"))
      .def("next", [](BoundLoan& self) { return self.use().next(); })
      .def("close", [](BoundLoan& self) { self.use().close(); })
      .def("seconds", [](BoundLoan& self) { return self.use().seconds(); })
      .def("ids", &BoundLoan::ids)
      .def("column", &BoundLoan::column);
}

}  // namespace wk::bindings
