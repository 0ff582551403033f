# One instrumented core serves both the tests and the fuzzers. fuzz/builds.py loads it.
if(WORLDKEEP_SANITIZE STREQUAL "address")
  set(sanitizers address,undefined,float-cast-overflow)
  target_compile_definitions(worldkeep_core PUBLIC WK_UNPOOLED)
  # Coverage steers the fuzzers. That of pybind11's conversions would only distract them.
  target_compile_options(worldkeep_core PRIVATE -fsanitize=fuzzer-no-link)
  set_source_files_properties(cpp/bindings/messages.cpp PROPERTIES
                              COMPILE_OPTIONS -fsanitize=fuzzer-no-link SKIP_PRECOMPILE_HEADERS ON)
  target_precompile_headers(_core PRIVATE <pybind11/numpy.h> <pybind11/pybind11.h> <pybind11/stl.h>)
elseif(WORLDKEEP_SANITIZE STREQUAL "thread")
  set(sanitizers thread)
  # The bindings take most of a build, and do little in these tests.
  set_source_files_properties(${binding_sources} PROPERTIES COMPILE_OPTIONS -O0)
else()
  message(FATAL_ERROR "WORLDKEEP_SANITIZE is '${WORLDKEEP_SANITIZE}'. Set it to address or thread.")
endif()
target_compile_options(worldkeep_core PUBLIC -O1 -g1 -fno-omit-frame-pointer
                       -fsanitize=${sanitizers} -fno-sanitize-recover=all)
target_compile_definitions(worldkeep_core PUBLIC _GLIBCXX_ASSERTIONS)
target_precompile_headers(worldkeep_core PRIVATE <algorithm> <cmath> <functional> <map> <memory>
                          <memory_resource> <span> <string> <unordered_map> <vector>)
