find_package(Python3 REQUIRED)

add_test(NAME samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
set_tests_properties(samples PROPERTIES ENVIRONMENT CLK_DEVICE=opencl)

# It needs the Python that the module was built for.
add_test(NAME samples.python_module
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/python_module_test.py)
set_tests_properties(samples.python_module PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;PYTHONPATH=$<TARGET_FILE_DIR:smoothing>")
