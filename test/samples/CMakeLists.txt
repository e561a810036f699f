find_package(Python3 REQUIRED)

add_test(NAME samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
set_tests_properties(samples PROPERTIES ENVIRONMENT CLK_DEVICE=opencl)
