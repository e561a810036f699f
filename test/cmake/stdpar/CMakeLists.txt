cmake_minimum_required(VERSION 4.4)
project(stdpar CXX)
find_package(clk REQUIRED)

add_executable(app main.cpp)
target_precompile_headers(app PRIVATE <execution>)
add_gpu_kernels(app STDPAR)
