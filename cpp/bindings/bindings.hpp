// What the binding files share. This folder converts between Python and the core, and nothing else.
#pragma once

#include <pybind11/pybind11.h>

#include "ecs/world.hpp"
#include "space/cells.hpp"

namespace wk::bindings {

namespace py = pybind11;

// A world, and the Python classes of its components.
class BoundWorld {
 public:
  BoundWorld(std::shared_ptr<const Schema> schema, const py::tuple& classes);

  // Every use goes through these, which refuse while another thread works without the GIL.
  World& read() {
    if (busy_) throw std::runtime_error("another thread is in the middle of this map's tick");
    return world_;
  }
  World& write();

  template <class Work>
  decltype(auto) without_gil(Work&& work) {
    read();
    const Busy busy(busy_);
    const py::gil_scoped_release released;
    return work();
  }

  ComponentId component_of(py::handle type) const {
    const uint32_t number = numbers_.find(reinterpret_cast<uintptr_t>(type.ptr()));
    if (number == kNone) refuse_class(type);
    return ComponentId(number);
  }
  ComponentSet components_of(const py::iterable& types) const;
  py::object class_of(ComponentId component) const { return classes_[component]; }
  Index index_of(EntityId id);

  std::string refusal;  // why scripts may not write to this world, if they may not

 private:
  struct Busy {
    explicit Busy(bool& held) : flag(held) { flag = true; }
    ~Busy() { flag = false; }
    bool& flag;
  };

  [[noreturn]] static void refuse_class(py::handle type);

  World world_;
  py::tuple classes_;
  FlatMap<uintptr_t> numbers_;  // by the address of the class
  bool busy_ = false;
};

// A field's value, ready to store. Converting can run Python code, so it comes before any lookup.
struct Raw {
  uint64_t bits = 0;
  std::string blob;
};

// A component instance's values, converted for one world.
struct RawComponent {
  RawComponent(BoundWorld& world, py::handle component);
  void store(World& world, Index entity) const;

  ComponentId id;
  std::vector<Raw> fields;
};

// False if the value is not a plain number in the type's range.
bool number_to_raw(PyObject* value, FieldType type, double low, double high, Raw& raw);
py::object raw_to_python(const World& world, const Values& values, uint32_t field, FieldType type);
void store_raw(World& world, const Values& values, uint32_t field, FieldType type, const Raw& raw);

inline Bytes view_of(const py::bytes& bytes) { return bytes_of(std::string_view(bytes)); }
inline py::bytes to_python(Bytes bytes) { return {text_of(bytes).data(), bytes.size()}; }

// A part of the core that works on a world: it keeps the world alive and respects its lock.
template <class Part>
struct Attached {
  template <class... Arguments>
  Attached(std::shared_ptr<BoundWorld> owner, Arguments&&... arguments)
      : world(std::move(owner)), part(world->read(), std::forward<Arguments>(arguments)...) {}

  Part* operator->() {
    world->read();
    return &part;
  }

  std::shared_ptr<BoundWorld> world;
  Part part;
};

using Corners = std::array<int32_t, 4>;  // low x, low y, high x, high y
inline Extent extent_of(const Corners& at) { return {{at[0], at[1]}, {at[2], at[3]}}; }

inline int32_t checked_cell_size(int32_t metres) {
  if (metres < 1 || metres > 4096) throw py::value_error("no cell has that size");
  return metres;
}
inline std::vector<std::pair<int32_t, int32_t>> pairs_of(const std::vector<Cell>& cells) {
  std::vector<std::pair<int32_t, int32_t>> pairs;
  for (const Cell& cell : cells) pairs.emplace_back(cell.x, cell.y);
  return pairs;
}

// Whether its objects can be views of a component.
bool is_component_class(py::handle type);

void bind_procgen(py::module_& module);
void bind_records(py::module_& module);
void bind_handles(py::module_& module);
void bind_world(py::module_& module);
void bind_replication(py::module_& module);
void bind_messages(py::module_& module);
void bind_udp(py::module_& module);
void bind_pump(py::module_& module);
void bind_bench(py::module_& module);

}  // namespace wk::bindings
