#include "opencl_peers.hpp"

#include <clk/queue.hpp>
#include <stdexcept>
#include <string>

namespace bench::opencl {
namespace {

/// Calls one of OpenCL's functions whose last parameter receives the status.
template <class Function, class... Argument>
auto create(Function function, Argument... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status);
  return object;
}

struct session {
  cl_device_id device = nullptr;
  cl_context context;
  cl_command_queue queue;

  session() {
    check(clGetCommandQueueInfo(clk::queue().native(), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                static_cast<void*>(&device), nullptr));
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = create(clCreateCommandQueue, context, device, 0);
  }
};

const session& current() {
  static const session only;
  return only;
}

cl_program build(const char* options) {
  const char* source =
#include "peers.cl.inc"
      ;
  cl_program program = create(clCreateProgramWithSource, current().context, 1, &source, nullptr);
  if (clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS) return program;
  std::string log(1 << 16, '\0');
  check(clGetProgramBuildInfo(program, current().device, CL_PROGRAM_BUILD_LOG, log.size(),
                              log.data(), nullptr));
  throw std::runtime_error("peers.cl does not build: " + log);
}

cl_program program_for(rounding how) {
  static cl_program exact = build("-cl-fp32-correctly-rounded-divide-sqrt");
  static cl_program loose = build("");
  return how == rounding::exact ? exact : loose;
}

}  // namespace

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

cl_command_queue queue() { return current().queue; }

void finish() { check(clFinish(queue())); }

cl_mem allocate(std::size_t bytes) {
  return create(clCreateBuffer, current().context, CL_MEM_READ_WRITE, bytes, nullptr);
}

kernel::kernel(const char* name, std::initializer_list<std::size_t> global,
               std::initializer_list<std::size_t> local, rounding how)
    : kernel_(create(clCreateKernel, program_for(how), name)), global_(global), local_(local) {}

}  // namespace bench::opencl
