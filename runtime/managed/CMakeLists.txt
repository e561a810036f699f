find_path(CLK_MIMALLOC_INCLUDE_DIR mimalloc.h REQUIRED)
find_library(CLK_MIMALLOC_LIBRARY mimalloc REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clk_managed SHARED ${sources})
add_library(clk::managed ALIAS clk_managed)

set_target_properties(clk_managed PROPERTIES
  EXPORT_NAME managed
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..
  INSTALL_RPATH $ORIGIN
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(clk_managed PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(clk_managed PRIVATE -ftls-model=initial-exec -fno-plt)
target_include_directories(clk_managed PRIVATE .. ${CLK_XXHASH_INCLUDE_DIR} ${CLK_MIMALLOC_INCLUDE_DIR})
# mimalloc defines operator new too, so the C++ library must be found before it.
target_link_libraries(clk_managed
  PUBLIC clk_runtime
  PRIVATE OpenCL::OpenCL OpenMP::OpenMP_CXX stdc++ ${CLK_MIMALLOC_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(clk_managed PRIVATE LINKER:-z,nodelete
  # It must come before MPI's library, and stay linked even if the program names nothing in it.
  INTERFACE "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:clk::managed>,--pop-state")

# STDPAR's <execution>, in place of the standard library's.
add_library(clk_execution INTERFACE)
add_library(clk::execution ALIAS clk_execution)
set_property(TARGET clk_execution PROPERTY EXPORT_NAME execution)
target_include_directories(clk_execution SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/clk/stdpar/overlay>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/clk/stdpar/overlay>)
