# Debian keeps each LLVM under its own prefix, where CMake does not look.
find_package(Clang 22.1 CONFIG REQUIRED HINTS /usr/lib/llvm-22)
find_package(CLI11 REQUIRED)
find_library(CLK_Z3_LIBRARY z3 REQUIRED)
set(resource_dir ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR})

# Most of clkc's time is spent in Clang's library, and its own code builds much faster at -O1.
# GCC sees a null pointer that is not there in Clang's inline functions.
add_compile_options($<$<CONFIG:Release>:-O1> -Wno-missing-field-initializers -Wno-nonnull)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_library(clkc_clang INTERFACE)
target_include_directories(clkc_clang SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(clkc_clang INTERFACE clang-cpp LLVM)

function(clkc_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(clkc_${folder} STATIC ${sources})
  target_link_libraries(clkc_${folder} PUBLIC ${ARGN})
  set_target_properties(clkc_${folder} PROPERTIES UNITY_BUILD ${CLK_UNITY_BUILD})
endfunction()

# Defines the string `name`, which the folder's embedded.hpp declares, as the text of the files.
function(clkc_embed folder name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DHEADER=${folder}/embedded.hpp -DNAME=clkc::${folder}::${name}
            "-DFILES=${ARGN}" -DOUTPUT=${output} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${ARGN} embed.cmake
    VERBATIM)
  target_sources(clkc_${folder} PRIVATE ${output})
endfunction()

clkc_library(ir)
clkc_library(analysis clkc_ir)
clkc_library(races clkc_ir ${CLK_Z3_LIBRARY})
clkc_library(passes clkc_analysis)
clkc_library(schedule clkc_passes)
clkc_library(opencl clkc_analysis)
clkc_library(frontend clkc_ir clkc_clang)
clkc_library(stubs clkc_frontend clkc_opencl)
clkc_library(driver clkc_stubs clkc_schedule clkc_races CLI11::CLI11)

target_include_directories(clkc_ir PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_precompile_headers(clkc_frontend PRIVATE frontend/clang.hpp)
target_precompile_headers(clkc_stubs REUSE_FROM clkc_frontend)
target_compile_definitions(clkc_driver PUBLIC
  "CLKC_VERSION=\"${PROJECT_VERSION} (Clang ${LLVM_PACKAGE_VERSION})\""
  CLKC_CLANG_DRIVER="${LLVM_TOOLS_BINARY_DIR}/clang++"
  CLKC_RESOURCE_DIR="${resource_dir}")

set(reserved_names ${CMAKE_CURRENT_BINARY_DIR}/reserved_names.txt)
list(GET CLANG_INCLUDE_DIRS 0 clang_headers)
add_custom_command(
  OUTPUT ${reserved_names}
  COMMAND ${CMAKE_COMMAND} -DOPENCL_HEADERS=${resource_dir}/include
          -DTOKENS=${clang_headers}/clang/Basic/TokenKinds.def -DOUTPUT=${reserved_names}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/opencl/reserved_names.cmake
  DEPENDS opencl/reserved_names.cmake
  VERBATIM)
file(GLOB prelude CONFIGURE_DEPENDS opencl/prelude/*.cl)
set(support ${CMAKE_CURRENT_SOURCE_DIR}/frontend/support)
clkc_embed(opencl reserved_names_text ${reserved_names})
clkc_embed(opencl prelude_text ${prelude})
clkc_embed(frontend support_text ${support}/support.hpp)
clkc_embed(frontend wide_text ${support}/wide.inc)
clkc_embed(frontend math_text ${support}/math.inc)
clkc_embed(frontend twins_text ${support}/twins.inc)

add_executable(clkc driver/main.cpp)
add_executable(clk::clkc ALIAS clkc)
target_link_libraries(clkc PRIVATE clkc_driver)
if(CLK_MANAGED)  # so mimalloc is there, with which Clang takes 7% less time
  target_link_libraries(clkc PRIVATE ${CLK_MIMALLOC_LIBRARY})
endif()

# clkc finds clk's headers beside its own folder, in the build tree as in an installation.
set_target_properties(clkc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
