option(CLK_STATIC_RUNTIME "Build the runtime as a static library; plug-ins then cannot share it" OFF)
option(CLK_MANAGED "Build the library behind MANAGED, which needs mimalloc" ON)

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

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  core/*.cpp host/*.cpp opencl/*.cpp support/*.cpp)
target_sources(clk_runtime PRIVATE ${sources})

set_target_properties(clk_runtime PROPERTIES
  EXPORT_NAME runtime
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ${CLK_UNITY_BUILD}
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
  target_link_options(clk_runtime PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
    LINKER:--wrap=_Znwm)
  set_property(SOURCE support/own_allocations.cpp PROPERTY COMPILE_DEFINITIONS CLK_WRAPS_NEW)

  # The runtime looks for it beside itself, and does without if it is not there.
  set(helper clk-build-helper-${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  add_executable(clk_build_helper helper/main.cpp)
  set_target_properties(clk_build_helper PROPERTIES OUTPUT_NAME ${helper}
    RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:clk_runtime>)
  target_compile_features(clk_build_helper PRIVATE cxx_std_20)
  target_compile_definitions(clk_build_helper PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_include_directories(clk_build_helper PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(clk_build_helper PRIVATE OpenCL::OpenCL Threads::Threads)
  add_dependencies(clk_runtime clk_build_helper)
  set_property(SOURCE opencl/helper_process.cpp PROPERTY COMPILE_DEFINITIONS
    CLK_BUILD_HELPER="${helper}")
endif()

# It replaces malloc, so it has to be one shared library that all of a process uses.
if(CLK_MANAGED AND NOT CLK_STATIC_RUNTIME)
  add_subdirectory(managed)
endif()
