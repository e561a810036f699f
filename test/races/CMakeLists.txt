find_package(glm REQUIRED)
find_program(CLK_OCLGRIND oclgrind REQUIRED)
find_program(CLK_FILECHECK FileCheck HINTS /usr/lib/llvm-22/bin REQUIRED)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB cases CONFIGURE_DEPENDS corpus/rac*.cpp)
add_executable(race_corpus corpus/main.cpp ${cases})
target_link_libraries(race_corpus PRIVATE glm::glm)
target_compile_definitions(race_corpus PRIVATE CLK_IGNORE_RACES)
target_compile_options(race_corpus PRIVATE -O0)
add_gpu_kernels(race_corpus SOURCES ${cases})

add_test(NAME races.labels
  COMMAND ${here}/confirm_labels.sh ${CLK_OCLGRIND} $<TARGET_FILE:race_corpus>)
add_test(NAME races.verdicts COMMAND ${here}/check_verdicts.sh $<TARGET_FILE:clk::clkc>)
add_test(NAME races.messages
  COMMAND ${here}/check_messages.sh $<TARGET_FILE:clk::clkc> ${CLK_FILECHECK})

add_executable(debugging debugging.cpp)
target_compile_options(debugging PRIVATE -O0 -g -UNDEBUG)
add_gpu_kernels(debugging)
add_test(NAME races.debugging
  COMMAND ${here}/check_debugging.sh ${CLK_OCLGRIND} $<TARGET_FILE:debugging>)
