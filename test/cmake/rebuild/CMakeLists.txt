cmake_minimum_required(VERSION 4.4)
project(rebuild CXX)
set(CMAKE_CXX_STANDARD 17)  # add_gpu_kernels raises it
find_package(clk 0.1 REQUIRED)

add_executable(app main.cpp)
add_gpu_kernels(app)

# All of these come after the call, and count.
target_sources(app PRIVATE kernel.cpp)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE OFFSET=${OFFSET})
target_link_libraries(app m)
set_property(TARGET app PROPERTY CXX_COMPILER_LAUNCHER ccache)
