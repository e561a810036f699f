cmake_minimum_required(VERSION 4.4)
project(nbody CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
find_package(glm REQUIRED)

add_executable(nbody main.cpp)
target_link_libraries(nbody PRIVATE glm::glm)
add_gpu_kernels(nbody)
