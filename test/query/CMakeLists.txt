find_package(GTest REQUIRED)
find_program(CLK_OCLGRIND oclgrind REQUIRED)
find_program(CLK_CLANG clang++-22 REQUIRED)

add_executable(query_test
  effects_test.cpp random_test.cpp reduce_test.cpp scan_test.cpp sort_test.cpp)
target_link_libraries(query_test PRIVATE GTest::gmock_main)
target_compile_options(query_test PRIVATE -O1)
add_gpu_kernels(query_test)

# A CPU takes minutes to run the GPU algorithms over the billions of elements in HugeQuery.
foreach(device host opencl)
  add_test(NAME query.${device} COMMAND query_test)
  set_tests_properties(query.${device} PROPERTIES ENVIRONMENT CLK_DEVICE=${device})

  add_test(NAME query.${device}.gpu_algorithms COMMAND query_test --gtest_filter=-HugeQuery.*)
  set_tests_properties(query.${device}.gpu_algorithms PROPERTIES
    ENVIRONMENT "CLK_DEVICE=${device};CLK_ALGORITHMS=gpu")
endforeach()

add_test(NAME query.streams COMMAND query_test --gtest_filter=Scan.*)
set_tests_properties(query.streams PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;OCL_ICD_VENDORS=$<TARGET_FILE:mock_driver>;MOCK_QUIRK=tiny_cache")

# This driver allows each kernel fewer work-items than a tile has. Fusion counts the tiles' buffers.
add_library(small_groups MODULE small_groups.cpp)
target_link_libraries(small_groups PRIVATE ${CMAKE_DL_LIBS})
add_test(NAME query.small_groups COMMAND query_test --gtest_filter=-HugeQuery.*:LongQuery.*:Fusion.*)
set_tests_properties(query.small_groups PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;CLK_ALGORITHMS=gpu;LD_PRELOAD=$<TARGET_FILE:small_groups>")

# Oclgrind exits with 0 whatever it finds, but each of its reports names the kernel.
add_test(NAME query.oclgrind.gpu_algorithms
  COMMAND ${CLK_OCLGRIND} --data-races $<TARGET_FILE:query_test>
          --gtest_filter=-HugeQuery.*:LongQuery.*)
set_tests_properties(query.oclgrind.gpu_algorithms PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;CLK_ALGORITHMS=gpu"
  FAIL_REGULAR_EXPRESSION "Kernel: ")

add_test(NAME query.mistakes
  COMMAND ${CLK_CLANG} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
          -Xclang -verify -Xclang -verify-ignore-unexpected=note
          -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp.in)
