cmake_minimum_required(VERSION 4.4)
project(monte_carlo CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(monte_carlo main.cpp)
add_gpu_kernels(monte_carlo)
