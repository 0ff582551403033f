// Field values between Python objects and columns.
#include <limits>

#include "bindings/bindings.hpp"

namespace wk::bindings {
namespace {

template <class T>
bool integer_to_raw(PyObject* value, Raw& raw) {
  if (!PyLong_CheckExact(value)) return false;
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
  if (overflow > 0 && std::is_same_v<T, uint64_t>) {
    raw.bits = PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred()) return true;
    PyErr_Clear();  // the caller has the field explain it
  }
  raw.bits = uint64_t(number);
  return !overflow && std::in_range<T>(number);
}

}  // namespace

bool number_to_raw(PyObject* value, FieldType type, double low, double high, Raw& raw) {
  using enum FieldType;
  switch (type) {
    case kBool:
      raw.bits = value == Py_True;
      return PyBool_Check(value);
    case kU8:
      return integer_to_raw<uint8_t>(value, raw);
    case kU16:
      return integer_to_raw<uint16_t>(value, raw);
    case kU32:
      return integer_to_raw<uint32_t>(value, raw);
    case kU64:
    case kReference:
      return integer_to_raw<uint64_t>(value, raw);
    case kI8:
      return integer_to_raw<int8_t>(value, raw);
    case kI16:
      return integer_to_raw<int16_t>(value, raw);
    case kI32:
      return integer_to_raw<int32_t>(value, raw);
    case kI64:
      return integer_to_raw<int64_t>(value, raw);
    case kBlob:
      return false;
    default:
      if (!PyFloat_CheckExact(value)) return false;
      const double number = PyFloat_AS_DOUBLE(value);
      raw.bits =
          type == kF32 ? std::bit_cast<uint32_t>(float(number)) : std::bit_cast<uint64_t>(number);
      return number >= low && number <= high;
  }
}

py::object raw_to_python(const World& world, const Values& values, uint32_t field, FieldType type) {
  using enum FieldType;
  switch (type) {
    case kBool:
      return py::bool_(values.get<uint8_t>(field) != 0);
    case kU8:
      return py::int_(values.get<uint8_t>(field));
    case kU16:
      return py::int_(values.get<uint16_t>(field));
    case kU32:
      return py::int_(values.get<uint32_t>(field));
    case kU64:
    case kReference:
      return py::int_(values.get<uint64_t>(field));
    case kI8:
      return py::int_(values.get<int8_t>(field));
    case kI16:
      return py::int_(values.get<int16_t>(field));
    case kI32:
      return py::int_(values.get<int32_t>(field));
    case kI64:
      return py::int_(values.get<int64_t>(field));
    case kF32:
      return py::float_(values.get<float>(field));
    case kBlob:
      return to_python(bytes_of(world.blob(values, field)));
    default:
      return py::float_(values.get<double>(field));
  }
}

void store_raw(World& world, const Values& values, uint32_t field, FieldType type, const Raw& raw) {
  if (type == FieldType::kBlob) return world.set_blob(values, field, raw.blob);
  copy_field(values.at(field), reinterpret_cast<const uint8_t*>(&raw.bits), width_of(type));
}

void RawComponent::store(World& world, Index entity) const {
  const Values values = world.values(entity, id);
  for (uint32_t field = 0; field < fields.size(); ++field)
    store_raw(world, values, field, world.schema()[id].fields[field].type, fields[field]);
  world.touch(entity, id);
}

}  // namespace wk::bindings
