find_package(LLVM 22.1 CONFIG REQUIRED HINTS /usr/lib/llvm-22)
find_program(CLK_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

function(add_lit_test name)
  add_test(NAME compiler.${name}
    COMMAND ${CLK_LIT} --succinct --verbose --workers=1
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

# What imitates libstdc++ or g++ also runs with the oldest release that programs may use.
find_program(CLK_OLDEST_GCC g++-12)
if(CLK_OLDEST_GCC)
  add_lit_test(oldest_gcc -Dgcc=${CLK_OLDEST_GCC} run/stand_ins.cpp run/evaluation_order.cpp
               run/halves.cpp binding/debug_mode.cpp
               managed/stdpar_views.cpp lowering/library_assertions.cpp
               conformance/library/std_bit.hpp
               conformance/library/std_random_engines.hpp conformance/library/std_variant.hpp)
endif()
