cmake_minimum_required(VERSION 4.4)
project(parent CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(clk GIT_REPOSITORY ${CLK_URL} GIT_TAG main)
FetchContent_MakeAvailable(clk)

if(NOT RUNTIME_ONLY)
  add_executable(app main.cpp)
  add_gpu_kernels(app)
endif()
