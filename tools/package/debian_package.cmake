# `cpack` in the build folder writes a .deb.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clk project")
set(CPACK_PACKAGE_VENDOR "The clk project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "clkc compiles the kernels of a C++20 program to OpenCL C ahead of time,\n\
and a small runtime launches them on GPUs and CPUs.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, g++, cmake (>= 4.4)")
if(CLK_BUILD_COMPILER)
  # clkc reads Clang's built-in headers, which dpkg-shlibdeps cannot know.
  get_directory_property(llvm_version
    DIRECTORY ${PROJECT_SOURCE_DIR}/compiler DEFINITION LLVM_VERSION_MAJOR)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libclang-common-${llvm_version}-dev)
endif()
include(CPack)
