find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Python3 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_program(CLK_OCLGRIND oclgrind REQUIRED)
find_library(CLK_RUSTICL libRusticlOpenCL.so.1 REQUIRED)

add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

add_library(runtime_test_kernels OBJECT kernels.cpp)
set_target_properties(runtime_test_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_gpu_kernels(runtime_test_kernels)
target_link_libraries(runtime_test_kernels PUBLIC clk::runtime)

# One program, run on each kind of device. Two PoCL devices let buffers move between devices.
add_executable(runtime_test
  buffer_test.cpp coherence_test.cpp event_test.cpp interop_test.cpp lambda_test.cpp launch_test.cpp
  output_test.cpp)
add_gpu_kernels(runtime_test SOURCES lambda_test.cpp output_test.cpp)
target_compile_options(runtime_test PRIVATE -O1)
target_link_libraries(runtime_test PRIVATE runtime_test_kernels GTest::gmock_main OpenCL::OpenCL)

# Where the host and a driver take turns, OpenMP's idle threads must not keep the cores.
set(two_devices "POCL_DEVICES=pthread pthread" OMP_WAIT_POLICY=passive)

function(add_runtime_test name)
  add_test(NAME runtime.${name} COMMAND runtime_test)
  set_tests_properties(runtime.${name} PROPERTIES ENVIRONMENT "${two_devices};${ARGN}")
endfunction()
add_runtime_test(host CLK_DEVICE=host)
add_runtime_test(opencl CLK_DEVICE=opencl)
add_runtime_test(emulated_gpu CLK_DEVICE=opencl CLK_EMULATE_GPU=1)

add_test(NAME runtime.general_variants COMMAND runtime_test --gtest_filter=Output.*:Failure.*)
set_tests_properties(runtime.general_variants PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;CLK_EMULATE_GPU=1;CLK_BUILD=general")

add_executable(fusion_test fusion_test.cpp)
add_gpu_kernels(fusion_test)
target_compile_options(fusion_test PRIVATE -O1)
target_link_libraries(fusion_test PRIVATE GTest::gmock_main)
foreach(as_gpu 0 1)
  add_test(NAME runtime.fusion.${as_gpu} COMMAND fusion_test)
  set_tests_properties(runtime.fusion.${as_gpu} PROPERTIES
    ENVIRONMENT "CLK_DEVICE=opencl;CLK_BUILD=wait;CLK_EMULATE_GPU=${as_gpu};POCL_MAX_PTHREAD_COUNT=2")
endforeach()

# Oclgrind runs nothing until it is flushed, and checks every call. It is slow and single-threaded.
add_test(NAME runtime.oclgrind
  COMMAND ${CLK_OCLGRIND} --check-api $<TARGET_FILE:runtime_test>
    --gtest_filter=Failure.*:Buffer.Moves*:Buffer.Stays*:Launch.*Span*:Launch.Reports*:Launch.Over*)
set_tests_properties(runtime.oclgrind PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl"
  FAIL_REGULAR_EXPRESSION "Kernel: ;OpenCL runtime error")

# The programs that survival_test.py runs.
add_executable(scenarios hardships.cpp scenarios.cpp)
target_compile_options(scenarios PRIVATE -O1)
target_link_libraries(scenarios PRIVATE runtime_test_kernels Threads::Threads ${CMAKE_DL_LIBS})

add_executable(cold_start cold_start.cpp)
add_gpu_kernels(cold_start)
target_link_libraries(cold_start PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_library(scenarios_plugin MODULE plugin.cpp)
target_link_libraries(scenarios_plugin PRIVATE runtime_test_kernels)

add_library(mock_driver MODULE mock_driver.cpp)
target_compile_options(mock_driver PRIVATE -O0)
target_include_directories(mock_driver PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(mock_driver PRIVATE ${CMAKE_DL_LIBS})

# With a tiny cache, even small results are streamed past it.
add_test(NAME runtime.streams COMMAND runtime_test --gtest_filter=Output.*)
set_tests_properties(runtime.streams PROPERTIES
  ENVIRONMENT "CLK_DEVICE=opencl;OCL_ICD_VENDORS=$<TARGET_FILE:mock_driver>;MOCK_QUIRK=tiny_cache")

# Here one device works in place, and the other has memory of its own.
add_test(NAME runtime.mixed_devices COMMAND runtime_test --gtest_filter=Coherence.*)
set_tests_properties(runtime.mixed_devices PROPERTIES
  ENVIRONMENT "${two_devices};OCL_ICD_VENDORS=$<TARGET_FILE:mock_driver>;MOCK_QUIRK=cards")

# Mesa's Rusticl is stricter than PoCL. It is named by its library, so it need not be registered.
set(on_rusticl OCL_ICD_VENDORS=${CLK_RUSTICL} RUSTICL_ENABLE=llvmpipe CLK_DEVICE=llvmpipe
  OMP_WAIT_POLICY=passive)
# Left out: what is slow there, loops for long, or counts transfers or the compiler's system calls.
add_test(NAME runtime.rusticl COMMAND runtime_test
  --gtest_filter=Coherence.*:Launch.*:Lambda.*-*Beyond32*:*Three*:*Waits*:*BackOnly*:*PagesAlone)
add_test(NAME runtime.rusticl_loops COMMAND scenarios loop_for_long)
set_tests_properties(runtime.rusticl runtime.rusticl_loops PROPERTIES
  ENVIRONMENT "${on_rusticl};CLK_TRUST_DRIVER=1")
add_test(NAME runtime.rusticl_left_out COMMAND scenarios loop_for_long)
set_tests_properties(runtime.rusticl_left_out PROPERTIES
  ENVIRONMENT "${on_rusticl}" PASS_REGULAR_EXPRESSION "computes wrong results")
set_tests_properties(runtime.rusticl_loops PROPERTIES
  PASS_REGULAR_EXPRESSION "right\n.*error: .*cut the kernel's loops short")

# A sanitizer must see the runtime's own code. Compiling that as one file keeps it quick.
get_target_property(runtime_sources clk_runtime SOURCES)
get_target_property(runtime_libraries clk_runtime LINK_LIBRARIES)
list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
foreach(sanitizer address thread)
  set(program scenarios_${sanitizer})
  add_executable(${program}
    hardships.cpp scenarios.cpp ${runtime_sources} $<TARGET_OBJECTS:runtime_test_kernels>)
  set_target_properties(${program} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${program} PRIVATE $<TARGET_PROPERTY:clk_runtime,INCLUDE_DIRECTORIES>)
  target_compile_options(${program} PRIVATE -O0 -g1 -fsanitize=${sanitizer})
  target_link_options(${program} PRIVATE -fsanitize=${sanitizer})
  target_link_libraries(${program} PRIVATE ${runtime_libraries})
endforeach()

set(programs
  SCENARIOS=$<TARGET_FILE:scenarios>
  SCENARIOS_ADDRESS=$<TARGET_FILE:scenarios_address>
  SCENARIOS_THREAD=$<TARGET_FILE:scenarios_thread>
  COLD_START=$<TARGET_FILE:cold_start>
  PLUGIN=$<TARGET_FILE:scenarios_plugin>
  MOCK_DRIVER=$<TARGET_FILE:mock_driver>
  CLK_INFO=$<TARGET_FILE:clk-info>)
foreach(group Background Cache Devices Info Memory MockDriver Process Sanitizers Signals)
  add_test(NAME runtime.survival.${group}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/survival_test.py ${group})
  set_tests_properties(runtime.survival.${group} PROPERTIES ENVIRONMENT "${programs}")
endforeach()

add_test(NAME runtime.samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
