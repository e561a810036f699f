cmake_minimum_required(VERSION 4.4)
project(raytracer CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
find_package(glm REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(raytracer main.cpp)
target_link_libraries(raytracer PRIVATE glm::glm PkgConfig::STB)
add_gpu_kernels(raytracer)
