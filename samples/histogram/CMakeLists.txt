cmake_minimum_required(VERSION 4.4)
project(histogram CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(histogram main.cpp)
add_gpu_kernels(histogram)
