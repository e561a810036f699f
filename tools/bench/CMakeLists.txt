option(CLK_BENCH_CUDA "Race against CUDA, CUB and Thrust too" OFF)
set(CLK_BENCH_ARCH native CACHE STRING "The -march of the benchmark's host code")
option(CLK_BENCH_OPTIMIZE "Optimise the benchmark's host code; without, only --quick makes sense" ON)
if(CLK_BENCH_OPTIMIZE)
  set(fully -O3)
  set(lightly -O1)  # where the work is the device's
else()
  set(fully -O0)
  set(lightly -O0)
endif()

find_package(Boost REQUIRED)
find_package(glm REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(TBB REQUIRED)

add_compile_definitions(CLK_BENCH_CUDA=$<BOOL:${CLK_BENCH_CUDA}>)

add_library(bench_timing OBJECT timing.cpp)
target_compile_features(bench_timing PUBLIC cxx_std_20)
target_link_libraries(bench_timing PUBLIC OpenMP::OpenMP_CXX)

add_executable(clk-bench
  arithmetic.cpp boost_peers.cpp loops.cpp main.cpp matrices.cpp memory.cpp opencl_peers.cpp
  ordering.cpp overheads.cpp plain_loops.cpp race.cpp reductions.cpp waves.cpp)
add_gpu_kernels(clk-bench SOURCES
  arithmetic.cpp loops.cpp matrices.cpp memory.cpp ordering.cpp overheads.cpp plain_loops.cpp
  reductions.cpp waves.cpp)
target_compile_definitions(clk-bench PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_compile_options(clk-bench PRIVATE ${fully} -march=${CLK_BENCH_ARCH})
target_include_directories(clk-bench PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(clk-bench PRIVATE Boost::headers glm::glm OpenCL::OpenCL bench_timing)
set_property(SOURCE loops.cpp waves.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=off)
# The optimiser warns of Boost's own code, though that is in system headers.
set_property(SOURCE boost_peers.cpp PROPERTY COMPILE_OPTIONS -Wno-array-bounds -Wno-stringop-overflow)

foreach(variant checked unchecked)
  add_library(bench_${variant} OBJECT indexing.cpp)
  target_compile_definitions(bench_${variant} PRIVATE VARIANT=${variant})
  target_link_libraries(clk-bench PRIVATE bench_${variant})
endforeach()
add_gpu_kernels(bench_checked)
add_gpu_kernels(bench_unchecked UNCHECKED)

file(READ peers.cl peers)
file(CONFIGURE OUTPUT peers.cl.inc CONTENT "R\"cl(@peers@)cl\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS peers.cl)

add_executable(clk-grid grid/main.cpp grid/with_clk.cpp grid/with_tbb.cpp)
add_gpu_kernels(clk-grid SOURCES grid/with_clk.cpp)
target_link_libraries(clk-grid PRIVATE TBB::tbb bench_timing)
set_property(SOURCE grid/with_clk.cpp PROPERTY COMPILE_OPTIONS ${lightly})
set_property(SOURCE grid/with_tbb.cpp PROPERTY COMPILE_OPTIONS ${fully} -march=${CLK_BENCH_ARCH})

add_executable(clk-spellings spellings.cpp)
add_gpu_kernels(clk-spellings)
target_link_libraries(clk-spellings PRIVATE bench_timing)
target_compile_options(clk-spellings PRIVATE ${lightly})

add_executable(clk-cold-start cold_start.cpp)
add_gpu_kernels(clk-cold-start)
target_compile_options(clk-cold-start PRIVATE ${lightly})

if(CLK_BUILD_TESTS)
  add_test(NAME bench.jobs COMMAND clk-bench --quick)
  add_test(NAME bench.grid COMMAND clk-grid --quick filter custom_sort)
  set_tests_properties(bench.jobs bench.grid PROPERTIES ENVIRONMENT CLK_DEVICE=opencl)
endif()

if(CLK_BENCH_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to compile the CUDA peers for")
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  add_library(bench_cuda STATIC cuda_peers.cu cuda_support.cu grid/with_cub.cu plain_loops.cu)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(bench_cuda PRIVATE CUDA::cublas CUDA::cusparse)
  target_link_libraries(clk-bench PRIVATE bench_cuda)
  target_link_libraries(clk-grid PRIVATE bench_cuda)
endif()
