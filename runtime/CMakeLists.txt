option(CLK_STATIC_RUNTIME "Build the runtime as a static library; plug-ins then cannot share it" OFF)

find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(CLK_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(CLK_BOOST_CONTEXT libboost_context.a REQUIRED)  # static, so programs need no Boost

if(CLK_STATIC_RUNTIME)
  add_library(clk_runtime STATIC)
else()
  add_library(clk_runtime SHARED)
endif()
add_library(clk::runtime ALIAS clk_runtime)

target_sources(clk_runtime PRIVATE
  arguments.cpp
  buffer.cpp
  callbacks.cpp
  devices.cpp
  errors.cpp
  event.cpp
  exit.cpp
  argument_places.cpp
  host_launcher.cpp
  host_ranges.cpp
  lane.cpp
  launch.cpp
  opencl_launcher.cpp
  operation.cpp
  outputs.cpp
  overlap_races.cpp
  queue.cpp
  spare_memory.cpp
  storage.cpp
  storage_pointers.cpp
  storage_uses.cpp
  host/changes.cpp
  host/endings.cpp
  host/memory.cpp
  host/page_faults.cpp
  host/page_guard.cpp
  host/parallel.cpp
  host/pointer_checks.cpp
  opencl/api.cpp
  opencl/commands.cpp
  opencl/device.cpp
  opencl/discovery.cpp
  opencl/fault_log.cpp
  opencl/geometry.cpp
  opencl/loop_check.cpp
  opencl/memory.cpp
  opencl/pocl.cpp
  opencl/program.cpp
  opencl/program_cache.cpp
  opencl/quirks.cpp
  opencl/transfer.cpp
  opencl/workers.cpp
  support/failure.cpp
  support/kernel_info.cpp
  support/process.cpp
  support/profile.cpp
  support/threads.cpp
  host/fiber_stacks.cpp
  host/work_groups.cpp
  query_plan.cpp
)

set_target_properties(clk_runtime PROPERTIES
  EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET default
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(clk_runtime PUBLIC cxx_std_20)
target_compile_definitions(clk_runtime PRIVATE CL_TARGET_OPENCL_VERSION=120)
# Both spare each launch some calls. The host context needs static TLS in any case.
target_compile_options(clk_runtime PRIVATE -fno-semantic-interposition -ftls-model=initial-exec)
target_include_directories(clk_runtime
  PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CLK_XXHASH_INCLUDE_DIR})
target_link_libraries(clk_runtime
  PRIVATE OpenCL::OpenCL OpenMP::OpenMP_CXX Threads::Threads ${CLK_BOOST_CONTEXT} ${CMAKE_DL_LIBS}
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The runtime's threads and exit hooks outlive any plug-in that loaded it, so it is never unloaded.
if(CLK_STATIC_RUNTIME)
  target_link_options(clk_runtime INTERFACE LINKER:-z,nodelete)
else()
  target_link_options(clk_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
endif()
