cmake_minimum_required(VERSION 3.25)
project(edges CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(edges main.cpp)
target_link_libraries(edges PRIVATE PkgConfig::STB)
add_gpu_kernels(edges)
