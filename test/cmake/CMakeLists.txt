# Each script builds and runs a program as a user would, in a scratch folder outside the checkout.

function(add_user_test name script)
  add_test(NAME cmake.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${ARGN})
  set_tests_properties(cmake.${name} PROPERTIES ENVIRONMENT
    "CLK_DEVICE=opencl;CXX=${CMAKE_CXX_COMPILER};CLK_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

add_user_test(rebuild.make rebuild "Unix Makefiles")
add_user_test(rebuild.ninja rebuild Ninja)
add_user_test(libraries.make.clang libraries "Unix Makefiles" clang++-22)
add_user_test(libraries.ninja.gcc libraries Ninja g++)
add_user_test(mistakes mistakes)
add_user_test(private private)
add_user_test(pkg_config pkg_config)
if(TARGET clk_managed)
  add_user_test(managed managed)
endif()
add_user_test(debian_package debian_package)
add_user_test(stdpar stdpar)
add_user_test(fetch_content fetch_content $<TARGET_FILE:clk::clkc>)
add_user_test(modules.gcc modules g++)
add_user_test(modules.clang modules clang++-22)
find_program(CLK_OLDEST_GCC g++-12)
if(CLK_OLDEST_GCC)
  add_user_test(private.oldest_gcc private -DCMAKE_CXX_COMPILER=${CLK_OLDEST_GCC}
                -DBUILD_SHARED_LIBS=ON)
endif()

# Installing writes a manifest into the build folder, so all tests share one installation.
add_user_test(install install)
set_tests_properties(cmake.install PROPERTIES FIXTURES_SETUP installed_clk)
get_directory_property(tests TESTS)
list(REMOVE_ITEM tests cmake.install)
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED installed_clk)
set_tests_properties(cmake.fetch_content PROPERTIES COST 100)  # long, so it starts early
