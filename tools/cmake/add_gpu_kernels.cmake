# add_gpu_kernels(<target> [MANAGED | STDPAR] [PRIVATE] [UNCHECKED] [SOURCES <source>...])
#
# Compiles the kernels in the target's C++ sources, or only in those listed, and links clk::runtime.
# UNCHECKED drops their bounds checks. PRIVATE keeps clk's headers and C++20 from the dependants.
# MANAGED lets them follow any pointer, and links clk::managed, which replaces the allocator.
# STDPAR also runs standard algorithms with a parallel policy on the device.
#
# clkc runs as the target's compiler launcher, so it sees each source's exact flags, whenever they
# were added. It passes on untouched any command that does not define CLK_COMPILE_KERNELS.

include_guard(GLOBAL)
cmake_policy(VERSION 4.4)

# CMake has g++ scan every C++20 source for modules, and g++ then cannot include a header whose path
# is not ASCII.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND
   "${CMAKE_SOURCE_DIR}${CMAKE_BINARY_DIR}${CMAKE_CURRENT_LIST_DIR}" MATCHES "[^ -~]")
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF CACHE BOOL "Scan C++ sources for the modules that they import")
endif()

function(add_gpu_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MANAGED;STDPAR;PRIVATE;UNCHECKED" "" SOURCES)
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(JOIN ARGV " " call)
    message(FATAL_ERROR "add_gpu_kernels(${call}): "
                        "expected add_gpu_kernels(<target> [MANAGED | STDPAR] [PRIVATE] [UNCHECKED] "
                        "[SOURCES <source>...])")
  endif()
  _clk_check_target("${target}")

  set(definitions CLK_COMPILE_KERNELS)
  if(arg_UNCHECKED)
    list(APPEND definitions CLK_UNCHECKED)
  endif()
  if(arg_MANAGED OR arg_STDPAR)
    list(APPEND definitions CLK_MANAGED)
    _clk_link_managed(${target})
  endif()
  if(arg_STDPAR)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES
                 $<BUILD_INTERFACE:clk::execution>)
  endif()
  if(DEFINED arg_SOURCES)
    # A source's properties are shared by every target in the directory.
    list(TRANSFORM definitions REPLACE ".+" "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:\\0>")
    set_property(SOURCE ${arg_SOURCES} TARGET_DIRECTORY ${target}
                 APPEND PROPERTY COMPILE_DEFINITIONS ${definitions})
  else()
    target_compile_definitions(${target} PRIVATE ${definitions})
  endif()

  # target_link_libraries would force its keyword or its plain form on the caller's own calls.
  get_target_property(type ${target} TYPE)
  if(NOT arg_PRIVATE)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES clk::runtime)
  elseif(type MATCHES "STATIC_LIBRARY|OBJECT_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:clk::runtime>)
  endif()

  get_target_property(called_before ${target} CLK_HAS_KERNELS)
  if(called_before)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY CLK_HAS_KERNELS TRUE)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES clk::runtime)
  _clk_trust_system_libraries(${target})

  set(clkc clk::clkc)
  if(TARGET clk::clkc_in_build_tree)
    set(clkc clk::clkc_in_build_tree)
  endif()
  add_dependencies(${target} ${clkc})

  # With CXX="ccache g++", CMake takes ccache for the compiler and g++ for its first argument.
  set(compiler "${CMAKE_CXX_COMPILER}")
  if(CMAKE_CXX_COMPILER_ARG1 MATCHES "^ *([^- ][^ ]*)")
    set(compiler "${CMAKE_MATCH_1}")
  endif()

  # Deferred, to come before a launcher that is set later. EVAL fixes the arguments' values now.
  cmake_language(EVAL CODE "
    cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
                   CALL _clk_prepend_launcher ${target} ${clkc} [==[${compiler}]==])")
endfunction()

# The allocator is the whole program's, so every dependant links it too.
function(_clk_link_managed target)
  if(NOT TARGET clk::managed)
    message(FATAL_ERROR "add_gpu_kernels(${target} MANAGED): this clk was built without it "
                        "(CLK_MANAGED=OFF or CLK_STATIC_RUNTIME=ON).")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES clk::managed)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:clk::managed>)
endfunction()

# conda-forge's linker looks only in its own sysroot, and so misses libraries that the runtime needs
# and that the loader finds.
function(_clk_trust_system_libraries target)
  if(CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES MATCHES "-conda-linux-")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS
                 LINKER:--allow-shlib-undefined)
  endif()
endfunction()

function(_clk_prepend_launcher target clkc compiler)
  get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
               "$<TARGET_FILE:${clkc}>" --launcher "--compiler=${compiler}" -- ${launcher})
endfunction()

function(_clk_check_target target)
  set(call "add_gpu_kernels(${target})")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "${call}: there is no such target. "
                        "Call add_executable or add_library first.")
  endif()
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(aliased ${target} ALIASED_TARGET)
  if(imported OR aliased OR type MATCHES "INTERFACE_LIBRARY|UTILITY")
    message(FATAL_ERROR "${call}: this target compiles nothing itself. "
                        "Name the executable or library that compiles the kernels' sources.")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "${call}: the ${CMAKE_GENERATOR} generator cannot run clkc as a compiler "
                        "launcher. Configure with -G Ninja or -G \"Unix Makefiles\".")
  endif()
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    message(FATAL_ERROR "${call}: the project must enable CXX, with g++ or clang++ as its compiler.")
  endif()
  if(NOT TARGET clk::runtime)
    message(FATAL_ERROR "${call}: call find_package(clk) in this directory or one above it.")
  endif()
  if(NOT TARGET clk::clkc)
    message(FATAL_ERROR "${call}: this clk was built without clkc (CLK_BUILD_COMPILER=OFF). Set "
                        "CLK_CLKC to the path of one, or link generated sources to clk::runtime.")
  endif()
endfunction()
