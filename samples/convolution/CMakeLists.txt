cmake_minimum_required(VERSION 4.4)
project(convolution CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(convolution main.cpp)
add_gpu_kernels(convolution)
