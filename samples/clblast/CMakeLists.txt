cmake_minimum_required(VERSION 4.4)
project(clblast CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(CLBLAST REQUIRED IMPORTED_TARGET clblast)

add_executable(clblast main.cpp)
target_compile_definitions(clblast PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(clblast PRIVATE PkgConfig::CLBLAST)
add_gpu_kernels(clblast)
