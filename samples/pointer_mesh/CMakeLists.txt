cmake_minimum_required(VERSION 4.4)
project(pointer_mesh CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(pointer_mesh main.cpp)
add_gpu_kernels(pointer_mesh MANAGED)
