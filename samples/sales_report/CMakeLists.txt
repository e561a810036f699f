cmake_minimum_required(VERSION 4.4)
project(sales_report CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(sales_report main.cpp)
add_gpu_kernels(sales_report)
