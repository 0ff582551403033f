// Lists of ids as arguments. They are long and frequent, and pybind11 reads each number
// generically.
#pragma once

#include <pybind11/stl.h>

#include "ecs/schema.hpp"

namespace wk::bindings {

struct Ids : std::vector<EntityId> {};

}  // namespace wk::bindings

template <>
struct pybind11::detail::type_caster<wk::bindings::Ids>
    : list_caster<wk::bindings::Ids, wk::EntityId> {
  bool load(handle source, bool convert) {
    return load_list(source.ptr()) || list_caster::load(source, convert);
  }

 private:
  bool load_list(PyObject* list) {
    if (!PyList_CheckExact(list)) return false;
    value.resize(size_t(PyList_GET_SIZE(list)));
    for (size_t at = 0; at < value.size(); ++at) {
      PyObject* number = PyList_GET_ITEM(list, at);
      if (!PyLong_CheckExact(number)) return false;
      value[at] = sizeof(long) == 8 ? PyLong_AsUnsignedLong(number)  // by far the faster
                                    : PyLong_AsUnsignedLongLong(number);
      if (value[at] != UINT64_MAX || !PyErr_Occurred()) continue;
      PyErr_Clear();  // the general way explains it
      return false;
    }
    return true;
  }
};
