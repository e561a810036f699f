cmake_minimum_required(VERSION 4.4)
project(managed CXX)
find_package(clk REQUIRED)

add_library(rows SHARED rows.cpp)
add_gpu_kernels(rows MANAGED PRIVATE)

# One program links the library, and so gets its allocator. The other loads it, and keeps its own.
add_executable(linked main.cpp)
target_link_libraries(linked PRIVATE rows)
target_link_options(linked PRIVATE LINKER:--no-as-needed)
add_executable(loading main.cpp)
