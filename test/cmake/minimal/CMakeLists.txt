cmake_minimum_required(VERSION 3.25)
project(minimal CXX)
find_package(clk REQUIRED)

add_executable(app main.cpp)
add_gpu_kernels(app)
