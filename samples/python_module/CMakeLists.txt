cmake_minimum_required(VERSION 4.4)
project(python_module CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

# The first Python on the path that has NumPy, unless -DPython_EXECUTABLE names one.
function(has_numpy result python)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python_EXECUTABLE python3 VALIDATOR has_numpy REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(smoothing NO_EXTRAS smoothing.cpp)
add_gpu_kernels(smoothing)
