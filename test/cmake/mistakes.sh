#!/usr/bin/env bash
# A mistake in the source or in CMakeLists.txt is an error that points at its cause.
source "$(dirname "$0")/common.sh"
set_up minimal

# Starts again from the working project, with one sed command applied to one of its files.
mistake_in() {
  cp "$tests"/minimal/* source
  sed -i "$2" "source/$1"
}

succeeds configure -G Ninja

mistake_in main.cpp 's/\*= 2/= *new int(2)/'
fails build
said "/source/main.cpp:6:[0-9]+: error"

# Only the host compiler sees this one, in the generated file.
mistake_in main.cpp '7s/$/ int unused = 0;/'
succeeds configure -DCMAKE_CXX_FLAGS=-Werror=unused-variable
fails build
said "/source/main.cpp:7:[0-9]+: error: unused variable"

mistake_in CMakeLists.txt 's/add_gpu_kernels(app)/target_link_libraries(app clk::runtime)/'
fails build
said "error.*add_gpu_kernels"

mistake_in CMakeLists.txt 's/add_gpu_kernels(app)/add_gpu_kernels(application)/'
fails configure
said "no such target"

mistake_in CMakeLists.txt 's/add_gpu_kernels(app)/add_gpu_kernels(app main.cpp)/'
fails configure
said "expected add_gpu_kernels"

mistake_in CMakeLists.txt 's/add_executable(app main.cpp)/add_library(app INTERFACE)/'
fails configure
said "compiles nothing"
