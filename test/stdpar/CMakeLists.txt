find_package(GTest REQUIRED)

add_executable(stdpar_test algorithms_test.cpp calls_test.cpp)
target_link_libraries(stdpar_test PRIVATE GTest::gtest_main)
target_compile_options(stdpar_test PRIVATE -O0)
add_gpu_kernels(stdpar_test STDPAR)

add_test(NAME stdpar.opencl COMMAND stdpar_test)
set_tests_properties(stdpar.opencl PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;CLK_EMULATE_GPU=1;CLK_STDPAR_MIN_SIZE=0")

# The host device builds nothing, which makes it the cheap place for the GPU's algorithms.
add_test(NAME stdpar.host.gpu_algorithms COMMAND stdpar_test)
set_tests_properties(stdpar.host.gpu_algorithms PROPERTIES
  ENVIRONMENT "CLK_DEVICE=host;CLK_ALGORITHMS=gpu;CLK_STDPAR_MIN_SIZE=0")

add_executable(stdpar_cores_test algorithms_test.cpp)
target_link_libraries(stdpar_cores_test PRIVATE GTest::gtest_main clk::runtime clk::execution)
target_compile_definitions(stdpar_cores_test PRIVATE ON_CORES)
target_compile_options(stdpar_cores_test PRIVATE -O0)
add_test(NAME stdpar.cores COMMAND stdpar_cores_test)
