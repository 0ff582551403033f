// The three types behind `entity[C].field`. They fill CPython's slots directly, because this is
// the hottest path that scripts have, and pybind11's dispatch would triple its cost.
#include <limits>

#include "bindings/bindings.hpp"
// After Python.h.
#include <structmember.h>

namespace wk::bindings {
namespace {

// The base of Entity.
struct Handle {
  PyObject ob_base;
  PyObject* map;
  PyObject* world_object;
  BoundWorld* world;
  unsigned long long id;
  Index index;
};

// The base of Component: either a view of an entity's component, or a list of values of its own.
struct Instance {
  PyObject ob_base;
  PyObject* entity;
  PyObject* values;
};

// The descriptor of one field. `spec` converts and explains whatever is not a plain number.
struct Accessor {
  PyObject ob_base;
  PyObject* spec;
  uint32_t field;
  int plain;
  double low, high;
};

PyTypeObject *handle_type, *instance_type, *accessor_type;

// Interned once: Python's attribute cache knows a name by its address.
struct {
  py::handle world, map_holding, accessors, check, to_raw, store, from_raw;
} names;

template <class Result, class Body>
Result guarded(Result failure, Body&& body) noexcept {
  try {
    return body();
  } catch (...) {
    py::detail::try_translate_exceptions();
    return failure;
  }
}

template <class Self, PyObject* Self::*... kMembers>
struct Collectable {
  static int traverse(PyObject* self, visitproc visit, void* arg) {
    for (PyObject* member : {reinterpret_cast<Self*>(self)->*kMembers...}) Py_VISIT(member);
    Py_VISIT(Py_TYPE(self));
    return 0;
  }
  // There is no tp_clear: every cycle through these objects also runs through a dict or a list.
  static void deallocate(PyObject* self) {
    PyObject_GC_UnTrack(self);
    for (PyObject* member : {reinterpret_cast<Self*>(self)->*kMembers...}) Py_XDECREF(member);
    PyTypeObject* type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
  }
};

py::object allocate(PyTypeObject* type) {
  PyObject* object = type->tp_alloc(type, 0);
  if (!object) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

[[noreturn]] void raise(const py::object& error) {
  py::set_error(py::type::handle_of(error), error);
  throw py::error_already_set();
}

// ---- Handle ----

void point_at(Handle& handle, py::object map) {
  py::object world = map.attr(names.world);
  handle.world = &world.cast<BoundWorld&>();
  handle.index = kNone;
  const auto old_map = py::reinterpret_steal<py::object>(handle.map);
  const auto old_world = py::reinterpret_steal<py::object>(handle.world_object);
  handle.map = map.release().ptr();
  handle.world_object = world.release().ptr();
}

bool search(Handle& handle) {
  handle.index = handle.world->read().find(handle.id);
  if (handle.index != kNone) return true;
  py::object elsewhere = py::handle(handle.map).attr(names.map_holding)(handle.id);
  if (elsewhere.is_none()) return false;
  point_at(handle, std::move(elsewhere));
  handle.index = handle.world->read().find(handle.id);
  return handle.index != kNone;
}

// Afterwards handle.index is the entity's place in handle.world, if this returns true.
inline bool locate(Handle& handle) {
  return handle.world->read().holds(handle.index, handle.id) || search(handle);
}

[[noreturn]] void raise_gone(py::handle entity) { raise(entity.attr("_gone")()); }
[[noreturn]] void raise_lacks(py::handle entity, py::handle type) {
  raise(entity.attr("_lacks")(type));
}

inline Handle& require(PyObject* entity) {
  auto& handle = *reinterpret_cast<Handle*>(entity);
  if (!locate(handle)) raise_gone(entity);
  return handle;
}

PyObject* handle_new(PyTypeObject* type, PyObject* arguments, PyObject*) {
  PyObject* map;
  unsigned long long id;
  if (!PyArg_ParseTuple(arguments, "OK", &map, &id)) return nullptr;
  return guarded<PyObject*>(nullptr, [&] {
    py::object self = allocate(type);
    auto& handle = *reinterpret_cast<Handle*>(self.ptr());
    handle.id = id;
    point_at(handle, py::reinterpret_borrow<py::object>(map));
    return self.release().ptr();
  });
}

PyObject* handle_many(PyObject* type, PyObject* arguments) {
  PyObject *map, *ids;
  if (!PyArg_ParseTuple(arguments, "OO", &map, &ids)) return nullptr;
  return guarded<PyObject*>(nullptr, [&] {
    py::list made;
    py::object last;
    for (py::handle id : py::handle(ids)) {
      py::object self = allocate(reinterpret_cast<PyTypeObject*>(type));
      auto& handle = *reinterpret_cast<Handle*>(self.ptr());
      handle.id = PyLong_AsUnsignedLongLongMask(id.ptr());
      if (PyErr_Occurred()) throw py::error_already_set();
      if (const auto* model = reinterpret_cast<Handle*>(last.ptr())) {
        handle.map = Py_NewRef(model->map);
        handle.world_object = Py_NewRef(model->world_object);
        handle.world = model->world;
        handle.index = kNone;
      } else {
        point_at(handle, py::reinterpret_borrow<py::object>(map));
      }
      made.append(last = std::move(self));
    }
    return made.release().ptr();
  });
}

PyObject* handle_subscript(PyObject* self, PyObject* type) {
  return guarded<PyObject*>(nullptr, [&] {
    Handle& handle = require(self);
    if (!handle.world->read().has(handle.index, handle.world->component_of(type)))
      raise_lacks(self, type);
    py::object view = allocate(reinterpret_cast<PyTypeObject*>(type));
    reinterpret_cast<Instance*>(view.ptr())->entity = Py_NewRef(self);
    return view.release().ptr();
  });
}

int handle_contains(PyObject* self, PyObject* type) {
  return guarded(-1, [&] {
    Handle& handle = require(self);
    return int(handle.world->read().has(handle.index, handle.world->component_of(type)));
  });
}

PyObject* handle_exists(PyObject* self, PyObject*) {
  return guarded<PyObject*>(
      nullptr, [&] { return PyBool_FromLong(locate(*reinterpret_cast<Handle*>(self))); });
}

PyObject* handle_map(PyObject* self, void*) {
  return guarded<PyObject*>(nullptr, [&] { return Py_NewRef(require(self).map); });
}

// ---- Accessor ----

Instance& instance_of(PyObject* object, const Accessor& accessor) {
  if (!PyObject_TypeCheck(object, instance_type)) throw py::type_error("that is not a component");
  auto& instance = *reinterpret_cast<Instance*>(object);
  if (!instance.entity && !(instance.values && PyList_Check(instance.values) &&
                            accessor.field < size_t(PyList_GET_SIZE(instance.values))))
    throw py::type_error("this component's __init__ has not run");
  return instance;
}

struct Place {
  Handle& handle;
  ComponentId component;
  Values values;
  FieldType type;
};

inline Place place_of(PyObject* view, const Accessor& accessor) {
  PyObject* entity = reinterpret_cast<Instance*>(view)->entity;
  Handle& handle = require(entity);
  const py::handle type = py::type::handle_of(view);
  const ComponentId component = handle.world->component_of(type);
  const World& world = handle.world->read();
  const Values values = world.values(handle.index, component);
  if (!values) raise_lacks(entity, type);
  return {handle, component, values, world.schema()[component].fields.at(accessor.field).type};
}

// `how` names the spec's method for what is not a plain number.
Raw convert(const Accessor& accessor, FieldType type, PyObject* value, py::handle how) {
  Raw raw;
  if (accessor.plain && number_to_raw(value, type, accessor.low, accessor.high, raw)) return raw;
  const py::object checked = py::handle(accessor.spec).attr(how)(py::handle(value));
  constexpr double kAny = std::numeric_limits<double>::infinity();
  const bool is_float = type >= FieldType::kF32 && type <= FieldType::kQuantized;
  if (type == FieldType::kBlob) {
    raw.blob = checked.cast<std::string>();
  } else if (!number_to_raw(checked.ptr(), type, -kAny, kAny, raw) &&
             !(is_float && PyFloat_CheckExact(checked.ptr()))) {  // NaN is in no range
    throw py::type_error("the value does not fit the field");
  }
  return raw;
}

PyObject* accessor_new(PyTypeObject* type, PyObject* arguments, PyObject*) {
  Accessor given;
  if (!PyArg_ParseTuple(arguments, "OIpdd", &given.spec, &given.field, &given.plain, &given.low,
                        &given.high))
    return nullptr;
  auto* self = reinterpret_cast<Accessor*>(type->tp_alloc(type, 0));
  if (self)
    *self = {self->ob_base, Py_NewRef(given.spec), given.field, given.plain, given.low, given.high};
  return reinterpret_cast<PyObject*>(self);
}

PyObject* accessor_get(PyObject* self, PyObject* object, PyObject*) {
  if (!object) return Py_NewRef(self);
  return guarded<PyObject*>(nullptr, [&] {
    const auto& accessor = *reinterpret_cast<Accessor*>(self);
    const Instance& instance = instance_of(object, accessor);
    if (!instance.entity) return Py_NewRef(PyList_GET_ITEM(instance.values, accessor.field));
    const Place place = place_of(object, accessor);
    py::object value =
        raw_to_python(place.handle.world->read(), place.values, accessor.field, place.type);
    if (!accessor.plain)
      value = py::handle(accessor.spec).attr(names.from_raw)(value, py::handle(place.handle.map));
    return value.release().ptr();
  });
}

int accessor_set(PyObject* self, PyObject* object, PyObject* value) {
  return guarded(-1, [&] {
    const auto& accessor = *reinterpret_cast<Accessor*>(self);
    if (!value) throw py::attribute_error("a component's field cannot be deleted");
    const Instance& instance = instance_of(object, accessor);
    if (!instance.entity) {
      py::object checked = py::handle(accessor.spec).attr(names.check)(py::handle(value));
      return PyList_SetItem(instance_of(object, accessor).values, accessor.field,
                            checked.release().ptr());
    }
    const auto write = [&](const Place& place, const Raw& raw) {
      World& world = place.handle.world->write();
      store_raw(world, place.values, accessor.field, place.type, raw);
      world.touch(place.handle.index, place.component);
      return 0;
    };
    const Place place = place_of(object, accessor);
    if (Raw raw;
        accessor.plain && number_to_raw(value, place.type, accessor.low, accessor.high, raw))
      return write(place, raw);
    const Raw raw = convert(accessor, place.type, value, names.to_raw);
    const Place moved = place_of(object, accessor);  // converting ran Python code
    if (moved.type != place.type) throw py::type_error("the field changed its type");
    return write(moved, raw);
  });
}

template <class Self, PyObject* Self::*... kMembers>
PyTypeObject* add_type(py::module_& module, const char* name, std::vector<PyType_Slot> slots) {
  using Memory = Collectable<Self, kMembers...>;
  slots.push_back({Py_tp_traverse, reinterpret_cast<void*>(Memory::traverse)});
  slots.push_back({Py_tp_dealloc, reinterpret_cast<void*>(Memory::deallocate)});
  slots.push_back({0, nullptr});
  PyType_Spec spec = {name, sizeof(Self), 0,
                      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots.data()};
  PyObject* type = PyType_FromSpec(&spec);
  if (!type) throw py::error_already_set();
  module.attr(std::strrchr(name, '.') + 1) = py::handle(type);
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

bool is_component_class(py::handle type) {
  return PyType_Check(type.ptr()) &&
         PyType_IsSubtype(reinterpret_cast<PyTypeObject*>(type.ptr()), instance_type);
}

RawComponent::RawComponent(BoundWorld& world, py::handle component)
    : id(world.component_of(py::type::handle_of(component))) {
  const py::tuple accessors = py::type::handle_of(component).attr(names.accessors);
  for (const Field& field : world.read().schema()[id].fields) {
    const py::object accessor = accessors[fields.size()];
    if (!PyObject_TypeCheck(accessor.ptr(), accessor_type)) throw py::type_error("not a field");
    const auto value =
        py::reinterpret_steal<py::object>(accessor_get(accessor.ptr(), component.ptr(), nullptr));
    if (!value) throw py::error_already_set();
    fields.push_back(convert(*reinterpret_cast<Accessor*>(accessor.ptr()), field.type, value.ptr(),
                             names.store));
  }
}

void bind_handles(py::module_& module) {
  const auto intern = PyUnicode_InternFromString;
  names = {intern("_world"), intern("_map_holding"), intern("_accessors"), intern("check"),
           intern("to_raw"), intern("store"),        intern("from_raw")};

  static PyMemberDef handle_members[] = {
      {"id", T_ULONGLONG, offsetof(Handle, id), READONLY, nullptr},
      {"_map", T_OBJECT, offsetof(Handle, map), READONLY, nullptr},
      {}};
  static PyMethodDef handle_methods[] = {{"_exists", handle_exists, METH_NOARGS, nullptr},
                                         {"_many", handle_many, METH_VARARGS | METH_CLASS, nullptr},
                                         {}};
  static PyGetSetDef handle_properties[] = {{"map", handle_map, nullptr, nullptr, nullptr}, {}};
  handle_type = add_type<Handle, &Handle::map, &Handle::world_object>(
      module, "worldkeep._core.Handle",
      {{Py_tp_new, reinterpret_cast<void*>(handle_new)},
       {Py_mp_subscript, reinterpret_cast<void*>(handle_subscript)},
       {Py_sq_contains, reinterpret_cast<void*>(handle_contains)},
       {Py_tp_members, handle_members},
       {Py_tp_getset, handle_properties},
       {Py_tp_methods, handle_methods}});

  static PyMemberDef instance_members[] = {
      {"_entity", T_OBJECT, offsetof(Instance, entity), READONLY, nullptr},
      {"_values", T_OBJECT, offsetof(Instance, values), 0, nullptr},
      {}};
  instance_type = add_type<Instance, &Instance::entity, &Instance::values>(
      module, "worldkeep._core.Instance",
      {{Py_tp_new, reinterpret_cast<void*>(PyType_GenericNew)}, {Py_tp_members, instance_members}});

  accessor_type = add_type<Accessor, &Accessor::spec>(
      module, "worldkeep._core.Accessor",
      {{Py_tp_new, reinterpret_cast<void*>(accessor_new)},
       {Py_tp_descr_get, reinterpret_cast<void*>(accessor_get)},
       {Py_tp_descr_set, reinterpret_cast<void*>(accessor_set)}});
}

}  // namespace wk::bindings
