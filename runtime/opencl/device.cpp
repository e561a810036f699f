#include "opencl/device.hpp"

#include <CL/cl_ext.h>
#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "opencl/workers.hpp"
#include "support/own_allocations.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail::opencl {
namespace {

constexpr std::size_t page_size = 4096;

template <class T>
T device_info(cl_device_id device, cl_device_info name) {
  return query<T>("clGetDeviceInfo", clGetDeviceInfo, device, name);
}

std::string platform_info(cl_platform_id platform, cl_platform_info name) {
  return query<std::string>("clGetPlatformInfo", clGetPlatformInfo, platform, name);
}

std::size_t thread_stack_bytes() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

/// Of the first core, or 0. On AMD's processors, `sysconf` adds up caches that no core can all use.
std::size_t third_level_cache_bytes() {
  std::size_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes;
  return kibibytes << 10;
}

/// OpenCL lets a driver keep its own copy of CL_MEM_USE_HOST_PTR memory, and has no query that
/// tells. So write through the device, and look at the host's bytes.
bool works_in_place(cl_context context, cl_command_queue queue, std::size_t alignment) {
  struct alignas(page_size) two_pages {
    std::uint8_t bytes[2 * page_size]{};
  };
  const auto probe = std::make_unique<two_pages>();
  std::uint8_t* first = probe->bytes + alignment;  // no better aligned than a launch's memory
  const std::size_t odd_size = 3;
  const std::uint8_t mark = 1;
  const memory_handle memory(
      create("clCreateBuffer", clCreateBuffer, context, CL_MEM_USE_HOST_PTR, odd_size, first));
  const event_handle filled = enqueue("clEnqueueFillBuffer", clEnqueueFillBuffer, queue,
                                      memory.get(), &mark, 1, 0, odd_size, 0, nullptr);
  complete(queue, filled.get(), "filling a buffer");
  return *first == mark;
}

}  // namespace

device::device(cl_platform_id platform_id, cl_device_id device_id) : id(device_id) {
  name = device_info<std::string>(id, CL_DEVICE_NAME);
  vendor = device_info<std::string>(id, CL_DEVICE_VENDOR);
  version = device_info<std::string>(id, CL_DEVICE_VERSION);
  driver_version = device_info<std::string>(id, CL_DRIVER_VERSION);
  platform = platform_info(platform_id, CL_PLATFORM_NAME);
  platform_details = concat(platform_info(platform_id, CL_PLATFORM_VENDOR), " ",
                            platform_info(platform_id, CL_PLATFORM_VERSION));

  const auto type = device_info<cl_device_type>(id, CL_DEVICE_TYPE);
  runs_on_threads = (type & CL_DEVICE_TYPE_GPU) == 0 && (type & CL_DEVICE_TYPE_CPU) != 0;
  const bool emulates_gpu = runs_on_threads && environment("CLK_EMULATE_GPU") == "1";
  is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0 || emulates_gpu;
  is_cpu = runs_on_threads && !emulates_gpu;
  is_integrated = device_info<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  quirks = quirk_set(*this);
  is_cpu = is_cpu && !has(quirk::cuts_loops_short);  // a chunk is a long loop
  is_nvidia = has(quirk::takes_ptx);
  if (is_nvidia) {
    compute_capability = 10 * device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                         device_info<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }

  extensions = device_info<std::string>(id, CL_DEVICE_EXTENSIONS);
  has_double = has_extension("cl_khr_fp64");
  if (has_extension("cl_nv_create_buffer")) {
    create_nvidia_buffer = reinterpret_cast<nvidia_allocator>(
        clGetExtensionFunctionAddressForPlatform(platform_id, "clCreateBufferNV"));
  }
  const auto floats = device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  rounds_correctly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  has_fma = (floats & CL_FP_FMA) != 0 || has(quirk::has_x86_builtins);  // whose compilers know

  compute_units = std::max(device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  clock_mhz = device_info<cl_uint>(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  max_group_size = device_info<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const auto extents = device_info<std::array<std::size_t, 16>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  max_group_extent = {extents[0], extents[1], extents[2]};
  local_memory_size = device_info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  memory_size = device_info<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  cache_bytes = has(quirk::understates_cache)
                    ? third_level_cache_bytes()
                    : device_info<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);

  max_global_size = device_info<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) < 64 ? UINT32_MAX : UINT64_MAX;
  // The difference of two pointers into a buffer has a sign.
  max_buffer_size =
      std::min(device_info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE), max_global_size / 2);
  base_alignment = std::max(device_info<cl_uint>(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 128U);
  max_parameter_bytes = device_info<std::size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE);
  // A CPU driver keeps a whole group's variables on one thread's stack, and crashes past its end.
  max_private_bytes = runs_on_threads ? thread_stack_bytes() / 4 * 3 : SIZE_MAX;
}

void device::open_once() {
  const std::scoped_lock lock(open_mutex_);
  if (is_open_) return;
  const own_allocations for_driver;
  const all_cores for_new_threads;
  context_handle context(
      create("clCreateContext", clCreateContext, nullptr, 1, &id, nullptr, nullptr));
  queue_handle queue(create("clCreateCommandQueue", clCreateCommandQueue, context.get(), id, 0));
  shares_host_memory_ = is_cpu && base_alignment <= page_size &&
                        works_in_place(context.get(), queue.get(), base_alignment);
  if (has(quirk::crowds_workers)) spread_pocl_workers(*this, context.get());
  context_ = std::move(context);
  transfer_queue_ = std::move(queue);
  is_open_.store(true, std::memory_order_release);
}

}  // namespace clk::detail::opencl
