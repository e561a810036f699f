add_executable(clk-info main.cpp diagnosis.cpp self_test.cpp)
target_compile_definitions(clk-info PRIVATE CLK_VERSION="${PROJECT_VERSION}")
target_link_libraries(clk-info PRIVATE clk::runtime ${CMAKE_DL_LIBS})
