// What only the benchmarks need.
#include "bindings/bindings.hpp"
#include "replication/reporter.hpp"

void wk::bindings::bind_bench(py::module_& module) {
  // One tick's input. An Acknowledger reads no echo, so it takes all but the last two as applied.
  module.def("sample_input", [](Reporter& acknowledger, double x, double y) {
    if (!(std::hypot(x, y) <= 1.001)) throw py::value_error("a direction's length is 1 at most");
    acknowledger.inputs.echoed(uint32_t(acknowledger.inputs.last() - 2));
    acknowledger.sample({Direction::towards({x, y})});
  });
}
