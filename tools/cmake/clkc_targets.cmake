# Gives add_gpu_kernels a clkc inside clk's own build: the one built here, or CLK_CLKC.

if(CLK_BUILD_COMPILER)
  # Objects' depfiles name clkc by its absolute path, by which Ninja knows only the outputs of
  # custom commands. With this copy, one run rebuilds both clkc and what it compiled.
  set(launcher ${PROJECT_BINARY_DIR}/launcher/clkc)
  add_custom_command(
    OUTPUT ${launcher}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:clkc> ${launcher}
    DEPENDS clkc
    VERBATIM)
  add_custom_target(clkc_launcher DEPENDS ${launcher})
  add_executable(clk::clkc_in_build_tree IMPORTED GLOBAL)
  set_property(TARGET clk::clkc_in_build_tree PROPERTY IMPORTED_LOCATION ${launcher})
  add_dependencies(clk::clkc_in_build_tree clkc_launcher)
elseif(CLK_CLKC)
  add_executable(clk::clkc IMPORTED GLOBAL)
  set_property(TARGET clk::clkc PROPERTY IMPORTED_LOCATION ${CLK_CLKC})
endif()
