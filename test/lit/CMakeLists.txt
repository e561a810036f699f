find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
find_file(CLK_LIT lit.py HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit REQUIRED)

function(add_lit_test name)
  add_test(NAME compiler.${name}
    COMMAND ${Python3_EXECUTABLE} ${CLK_LIT} --succinct --verbose --workers=1
            -Dclkc=$<TARGET_FILE:clk::clkc> -Druntime=$<TARGET_FILE:clk_runtime>
            -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# One test for each folder, so that ctest can run them beside the others.
foreach(folder binding conformance/core conformance/language conformance/library diagnostics docs
               driver lowering run)
  string(REPLACE "/" "." name ${folder})
  add_lit_test(${name} ${folder})
endforeach()
set_tests_properties(compiler.run PROPERTIES COST 400)  # the longest, so it starts first

if(TARGET clk_managed)
  add_lit_test(managed managed)
endif()

# What imitates libstdc++ or g++ also runs with the newest release, which tools/test installs.
find_program(CLK_NEWEST_GCC g++ PATHS ${PROJECT_BINARY_DIR}/newest/bin NO_DEFAULT_PATH)
if(CLK_NEWEST_GCC)
  add_lit_test(newest_gcc -Dgcc=${CLK_NEWEST_GCC} run/stand_ins.cpp run/evaluation_order.cpp
               run/explicit_this.cpp run/halves.cpp binding/mdspan.cpp binding/debug_mode.cpp
               managed/stdpar_views.cpp lowering/library_assertions.cpp
               conformance/library/std_bit.hpp
               conformance/library/std_random_engines.hpp conformance/library/std_variant.hpp)
endif()
