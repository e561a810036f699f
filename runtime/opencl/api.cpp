#include "opencl/api.hpp"

#include <clk/error.hpp>

#include "support/out_of_memory.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {

std::string describe_status(cl_int status) {
#define CLK_STATUS(name, meaning) \
  case name:                      \
    return meaning " (" #name ")"
  switch (status) {
    CLK_STATUS(CL_DEVICE_NOT_FOUND, "no such device");
    CLK_STATUS(CL_DEVICE_NOT_AVAILABLE, "the device is busy or unavailable");
    CLK_STATUS(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler");
    CLK_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, "out of device memory");
    CLK_STATUS(CL_OUT_OF_RESOURCES, "out of device resources");
    CLK_STATUS(CL_OUT_OF_HOST_MEMORY, "out of host memory");
    CLK_STATUS(CL_BUILD_PROGRAM_FAILURE, "the driver refused the program");
    CLK_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an earlier command failed");
    CLK_STATUS(CL_INVALID_VALUE, "invalid value");
    CLK_STATUS(CL_INVALID_CONTEXT, "invalid context");
    CLK_STATUS(CL_INVALID_COMMAND_QUEUE, "invalid queue");
    CLK_STATUS(CL_INVALID_MEM_OBJECT, "invalid memory object");
    CLK_STATUS(CL_INVALID_BINARY, "invalid program binary");
    CLK_STATUS(CL_INVALID_BUILD_OPTIONS, "invalid build options");
    CLK_STATUS(CL_INVALID_PROGRAM, "invalid program");
    CLK_STATUS(CL_INVALID_KERNEL_NAME, "no such kernel");
    CLK_STATUS(CL_INVALID_ARG_INDEX, "too many arguments");
    CLK_STATUS(CL_INVALID_ARG_VALUE, "invalid argument");
    CLK_STATUS(CL_INVALID_ARG_SIZE, "wrong argument size");
    CLK_STATUS(CL_INVALID_KERNEL_ARGS, "missing arguments");
    CLK_STATUS(CL_INVALID_WORK_GROUP_SIZE, "invalid group size");
    CLK_STATUS(CL_INVALID_WORK_ITEM_SIZE, "invalid group extent");
    CLK_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, "invalid launch size");
    CLK_STATUS(CL_INVALID_OPERATION, "invalid operation");
    CLK_STATUS(CL_INVALID_BUFFER_SIZE, "invalid buffer size");
    default:
      return concat("OpenCL status ", status);
  }
#undef CLK_STATUS
}

void throw_status(cl_int status, std::string_view call) {
  throw_failure(status, concat(call, " failed: ", describe_status(status)));
}

void throw_failure(cl_int status, const std::string& message) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw out_of_memory(message);
  }
  throw error(message);
}

cl_int status_of(cl_event event) {
  return query<cl_int>("clGetEventInfo", clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void wait_until_over(cl_event event) {
  const cl_int status = clWaitForEvents(1, &event);
  if (status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) check(status, "clWaitForEvents");
}

void complete(cl_command_queue queue, cl_event event, std::string_view what) {
  const cl_int status = clWaitForEvents(1, &event);
  if (status == CL_SUCCESS) return;
  clFinish(queue);
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) throw_status(status_of(event), what);
  throw_status(status, "clWaitForEvents");
}

}  // namespace clk::detail::opencl
