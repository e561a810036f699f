cmake_minimum_required(VERSION 4.4)
project(mandelbrot CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(mandelbrot main.cpp)
target_link_libraries(mandelbrot PRIVATE PkgConfig::STB)
add_gpu_kernels(mandelbrot)
