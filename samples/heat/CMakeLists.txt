cmake_minimum_required(VERSION 4.4)
project(heat CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_executable(heat main.cpp)
target_link_libraries(heat PRIVATE MPI::MPI_CXX PkgConfig::STB)
add_gpu_kernels(heat)
