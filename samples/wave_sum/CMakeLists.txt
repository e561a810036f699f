cmake_minimum_required(VERSION 4.4)
project(wave_sum CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

add_executable(wave_sum main.cpp)
# Angles reach 4e7, where floats are 4 apart: a fused multiply-add would give another cosine.
target_compile_options(wave_sum PRIVATE -ffp-contract=off)
add_gpu_kernels(wave_sum)
