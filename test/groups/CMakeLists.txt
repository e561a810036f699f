find_package(GTest REQUIRED)
find_program(CLK_OCLGRIND oclgrind REQUIRED)

add_executable(groups_test atomic_test.cpp groups_test.cpp)
target_link_libraries(groups_test PRIVATE GTest::gmock_main)
target_compile_options(groups_test PRIVATE -O1)
add_gpu_kernels(groups_test)

foreach(device host opencl)
  add_test(NAME groups.${device} COMMAND groups_test)
  set_tests_properties(groups.${device} PROPERTIES ENVIRONMENT CLK_DEVICE=${device})
endforeach()

# Oclgrind exits with 0 whatever it finds, but each of its reports names the kernel.
add_test(NAME groups.oclgrind COMMAND ${CLK_OCLGRIND} --data-races $<TARGET_FILE:groups_test>)
set_tests_properties(groups.oclgrind PROPERTIES
  ENVIRONMENT CLK_DEVICE=opencl
  FAIL_REGULAR_EXPRESSION "Kernel: ")

# Intel's CPU runtime has the sub-groups of Intel's GPUs, and gets their code when it counts as one.
# It needs the newer libraries that lie beside it.
set(intel ${PROJECT_BINARY_DIR}/intel)
if(EXISTS ${intel}/etc/OpenCL/vendors)
  set(on_intel OCL_ICD_VENDORS=${intel}/etc/OpenCL/vendors LD_LIBRARY_PATH=${intel}/lib)
  add_test(NAME groups.sub_groups COMMAND groups_test --gtest_filter=Collectives.*)
  set_tests_properties(groups.sub_groups PROPERTIES ENVIRONMENT
    "${on_intel};CLK_DEVICE=opencl;CLK_EMULATE_GPU=1;HAS_SUB_GROUPS=1")
endif()
