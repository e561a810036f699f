cmake_minimum_required(VERSION 4.4)
project(hello_devices CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(hello_devices main.cpp)
add_gpu_kernels(hello_devices)
