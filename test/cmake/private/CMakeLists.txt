cmake_minimum_required(VERSION 4.4)
project(private CXX)
set(CMAKE_CXX_STANDARD 14)
find_package(clk REQUIRED)

add_library(squares squares.cpp)
add_gpu_kernels(squares PRIVATE)

add_executable(app main.cpp)
target_link_libraries(app squares)
