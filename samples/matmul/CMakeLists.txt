cmake_minimum_required(VERSION 4.4)
project(matmul CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(matmul main.cpp)
add_gpu_kernels(matmul)
