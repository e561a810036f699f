cmake_minimum_required(VERSION 4.4)
project(number_search CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(number_search main.cpp)
add_gpu_kernels(number_search)
