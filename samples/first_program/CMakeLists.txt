cmake_minimum_required(VERSION 4.4)
project(first_program CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(first_program main.cpp)
add_gpu_kernels(first_program)
