find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-22)
find_file(CLK_LIT lit.py HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit REQUIRED)

# One test for each folder, so that ctest can run them beside the others.
foreach(folder binding conformance/core conformance/language conformance/library diagnostics docs
               driver lowering run)
  string(REPLACE "/" "." name ${folder})
  add_test(NAME compiler.${name}
    COMMAND ${Python3_EXECUTABLE} ${CLK_LIT} --succinct --verbose --workers=1
            -Dclkc=$<TARGET_FILE:clk::clkc> -Druntime=$<TARGET_FILE:clk_runtime>
            -Dllvm_tools=${LLVM_TOOLS_BINARY_DIR} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${name}
            ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endforeach()
