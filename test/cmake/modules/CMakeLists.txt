cmake_minimum_required(VERSION 4.4)
project(modules CXX)
find_package(clk REQUIRED)

add_executable(app main.cpp squares.cpp)
target_sources(app PRIVATE FILE_SET CXX_MODULES FILES sizes.cppm)
add_gpu_kernels(app)
