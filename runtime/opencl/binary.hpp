#pragma once

#include <CL/cl.h>

#include <string>

namespace clk::detail::opencl {

/// Of a program that is built for one device. Empty if the driver does not give one.
inline std::string binary_of(cl_program built) {
  std::size_t size = 0;
  if (clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS) {
    return {};
  }
  std::string binary(size, '\0');
  char* destinations[] = {binary.data()};
  const cl_int status = clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof destinations,
                                         static_cast<void*>(destinations), nullptr);
  return status == CL_SUCCESS ? binary : std::string();
}

}  // namespace clk::detail::opencl
