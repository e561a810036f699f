cmake_minimum_required(VERSION 4.4)
project(edges CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()
# find_package(OpenCV) works too, but on Debian it needs all of OpenCV's modules.
find_path(OPENCV_HEADERS opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_IMGCODECS opencv_imgcodecs REQUIRED)

add_executable(edges main.cpp)
target_include_directories(edges SYSTEM PRIVATE ${OPENCV_HEADERS})
target_link_libraries(edges PRIVATE ${OPENCV_CORE} ${OPENCV_IMGCODECS})
add_gpu_kernels(edges)
