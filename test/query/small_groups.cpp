// Preloaded, it makes the driver allow each kernel only 16 work-items in a group.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstddef>

extern "C" [[gnu::visibility("default")]] cl_int clGetKernelWorkGroupInfo(
    cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
    std::size_t param_value_size, void* param_value, std::size_t* param_value_size_ret) {
  auto* const real =
      reinterpret_cast<decltype(&clGetKernelWorkGroupInfo)>(dlsym(RTLD_NEXT, __func__));
  const cl_int status =
      real(kernel, device, param_name, param_value_size, param_value, param_value_size_ret);
  if (param_name == CL_KERNEL_WORK_GROUP_SIZE) *static_cast<std::size_t*>(param_value) = 16;
  return status;
}
