cmake_minimum_required(VERSION 4.4)
project(minimal CXX)
find_package(clk REQUIRED)

add_executable(app main.cpp)
add_gpu_kernels(app)
