cmake_minimum_required(VERSION 3.21)
project(worldkeep LANGUAGES CXX)

option(WORLDKEEP_WERROR "Treat compiler warnings as errors" OFF)
set(WORLDKEEP_SANITIZE "" CACHE STRING "Build with sanitizers: address or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

include(schemas/compile.cmake)

file(GLOB core_sources CONFIGURE_DEPENDS cpp/ecs/*.cpp cpp/space/*.cpp cpp/replication/*.cpp
     cpp/records/*.cpp cpp/procgen/*.cpp cpp/util/*.cpp)
add_library(worldkeep_core STATIC ${core_sources} ${schema_headers})
target_link_libraries(worldkeep_core PUBLIC Threads::Threads)
target_include_directories(worldkeep_core PUBLIC cpp)
target_include_directories(worldkeep_core SYSTEM PUBLIC ${schema_include_dirs})
if(MSVC)
  target_compile_options(worldkeep_core PUBLIC /W3 $<$<BOOL:${WORLDKEEP_WERROR}>:/WX>)
else()
  # Without fused multiply-adds, vector and scalar code agree on every distance.
  target_compile_options(worldkeep_core PUBLIC -ffp-contract=off -Wall -Wextra
                         $<$<BOOL:${WORLDKEEP_WERROR}>:-Werror>)
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding_sources})
target_link_libraries(_core PRIVATE worldkeep_core)
install(TARGETS _core LIBRARY DESTINATION worldkeep)

if(WORLDKEEP_SANITIZE)
  include(fuzz/sanitize.cmake)
endif()
