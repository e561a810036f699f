cmake_minimum_required(VERSION 4.4)
project(standard_heat CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(standard_heat main.cpp)
add_gpu_kernels(standard_heat STDPAR)
