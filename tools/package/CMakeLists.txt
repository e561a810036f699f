# The installation finds its own parts by relative paths, so it can be moved as a whole.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clk)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET clk-info PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})

install(TARGETS clk_runtime EXPORT clk_targets)
if(TARGET clk_build_helper)
  install(TARGETS clk_build_helper DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
if(TARGET clk_managed)
  install(TARGETS clk_managed clk_execution EXPORT clk_targets)
  configure_file(clk-managed.pc.in clk-managed.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clk-managed.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
install(TARGETS clk-info)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/clk TYPE INCLUDE)
install(CODE "
  set(docs [==[${PROJECT_SOURCE_DIR}/docs]==])
  set(copy [==[${CMAKE_CURRENT_BINARY_DIR}/docs]==])
  include([==[${CMAKE_CURRENT_SOURCE_DIR}/unlink_sources.cmake]==])")
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/docs ${PROJECT_SOURCE_DIR}/samples
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/clk)

if(CLK_BUILD_COMPILER)
  set_property(TARGET clkc PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)  # LLVM's own folder
  install(TARGETS clkc)
elseif(CLK_CLKC)
  install(PROGRAMS ${CLK_CLKC} TYPE BIN RENAME clkc)
endif()
if(TARGET clk::clkc)
  install(FILES clkc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# find_package(clk)
install(EXPORT clk_targets FILE clkTargets.cmake NAMESPACE clk:: DESTINATION ${package_dir})
configure_package_config_file(clkConfig.cmake.in clkConfig.cmake
  INSTALL_DESTINATION ${package_dir}
  PATH_VARS CMAKE_INSTALL_BINDIR
  NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(clkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clkConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/clkConfigVersion.cmake
              ../cmake/add_gpu_kernels.cmake
        DESTINATION ${package_dir})

# pkg-config
file(RELATIVE_PATH pc_to_include
     ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(CLK_STATIC_RUNTIME)
  set(pc_link_flags "-lOpenCL -fopenmp -pthread -ldl -l:libboost_context.a -Wl,-z,nodelete")
else()
  set(pc_link_flags "-Wl,-rpath,\${libdir}")
endif()
configure_file(clk.pc.in clk.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/clk.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  include(debian_package.cmake)
endif()
