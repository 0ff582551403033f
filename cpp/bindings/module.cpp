#include "bindings/bindings.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace wk::bindings;
  const py::handle bad_data = py::register_exception<wk::BadData>(module, "BadData");
  py::register_exception<wk::Excess>(module, "Excess", bad_data);
  module.attr("WORLD_REACH") = wk::kWorldReach;
  module.attr("LONGEST_CHAIN") = wk::kLongestChain;
  bind_handles(module);
  bind_world(module);
  bind_procgen(module);
  bind_records(module);
  bind_replication(module);
  bind_messages(module);
  bind_udp(module);
  bind_pump(module);
  bind_bench(module);
}
