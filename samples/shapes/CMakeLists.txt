cmake_minimum_required(VERSION 4.4)
project(shapes CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(shapes main.cpp)
add_gpu_kernels(shapes MANAGED)
