cmake_minimum_required(VERSION 4.4)
project(plugins CXX)

if(NOT TARGET clk::runtime)
  find_package(clk REQUIRED)
endif()

# The application launches nothing itself, so it needs only the runtime, which the plug-ins share.
add_executable(plugins main.cpp)
target_link_libraries(plugins PRIVATE clk::runtime ${CMAKE_DL_LIBS})

foreach(effect echo fade)
  add_library(${effect} MODULE ${effect}.cpp)
  set_target_properties(${effect} PROPERTIES PREFIX "")
  add_gpu_kernels(${effect})
  add_dependencies(plugins ${effect})
endforeach()
