// An OpenCL driver that misbehaves on request. It loads PoCL and patches the table that the loader
// calls through, so kernels really run and results can be checked. Its settings are in the
// environment:
//
//   MOCK_LOG=file     gets a line for each call, and at exit the number of live objects of each
//   kind MOCK_FAIL=name:n  fails the nth call of that function MOCK_QUIRK=...    see `has_quirk`'s
//   callers
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool has_quirk(std::string_view name) { return setting("MOCK_QUIRK") == name; }

struct mock_state {
  std::mutex mutex;
  std::ofstream log{std::string(setting("MOCK_LOG"))};
  std::map<std::string, int> calls;
  std::map<std::string, int> live;
  cl_icd_dispatch real{};
};

mock_state& state = *new mock_state();

bool must_fail(const std::string& function) {
  const std::scoped_lock lock(state.mutex);
  const std::string call = function + ":" + std::to_string(++state.calls[function]);
  state.log << call << '\n';
  return setting("MOCK_FAIL") == call;
}

void count(const char* kind, int change) {
  const std::scoped_lock lock(state.mutex);
  state.live[kind] += change;
}

[[gnu::destructor]] void log_live_objects() {
  for (const auto& [kind, number] : state.live)
    state.log << "live " << kind << ' ' << number << '\n';
  state.log.flush();
}

/// Wraps one entry of the table, counting `kind` by `change` when it succeeds.
template <auto Entry, class Function = std::remove_reference_t<decltype(state.real.*Entry)>>
struct hook;

template <auto Entry, class Result, class... Argument>
struct hook<Entry, Result (*)(Argument...)> {
  static inline const char* name;  // null if it never fails
  static inline const char* kind;
  static inline int change;
  static inline Result (*next)(Argument...);

  static void install(cl_icd_dispatch& table, const char* as, const char* counted, int by) {
    std::tie(name, kind, change, next) = std::tuple(as, counted, by, table.*Entry);
    table.*Entry = call;
  }

  static Result call(Argument... arguments) {
    const auto last = std::get<sizeof...(Argument) - 1>(std::tuple(arguments...));
    const bool fails = name != nullptr && must_fail(name);
    if constexpr (std::is_pointer_v<Result>) {
      if (fails && last != nullptr) *last = CL_OUT_OF_RESOURCES;
      Result created = fails ? nullptr : next(arguments...);
      if (created != nullptr && kind != nullptr) count(kind, change);
      return created;
    } else {
      const Result status = fails ? CL_OUT_OF_RESOURCES : next(arguments...);
      if (status == CL_SUCCESS && kind != nullptr && last != nullptr) count(kind, change);
      return status;
    }
  }
};

/// What the specification guarantees, or for local memory and groups, all that it does.
cl_ulong minimum_limit(cl_device_info name) {
  switch (name) {
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return 1;
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return 32 << 10;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return 128 << 20;
    default:
      return 0;
  }
}

struct card {
  const char* name;
  const char* vendor;
  cl_device_type type;
  cl_uint units;
};

/// PoCL's devices pose as these, in the order in which they are first asked about.
void pose_as_card(cl_device_id device, cl_device_info name, std::size_t size, void* value) {
  constexpr std::array cards{
      card{"AMD Ryzen", "AuthenticAMD", CL_DEVICE_TYPE_CPU, 32},
      card{"Arc", "Intel(R) Corporation", CL_DEVICE_TYPE_GPU, 128},
      card{"gfx1030", "Advanced Micro Devices, Inc.", CL_DEVICE_TYPE_GPU, 40},
      card{"RTX", "NVIDIA Corporation", CL_DEVICE_TYPE_GPU, 76}};
  static std::map<cl_device_id, std::size_t> numbers;
  const card& own = cards.at(numbers.try_emplace(device, numbers.size()).first->second);
  if (name == CL_DEVICE_NAME) std::strncpy(static_cast<char*>(value), own.name, size);
  if (name == CL_DEVICE_VENDOR) std::strncpy(static_cast<char*>(value), own.vendor, size);
  if (name == CL_DEVICE_TYPE) *static_cast<cl_device_type*>(value) = own.type;
  if (name == CL_DEVICE_MAX_COMPUTE_UNITS) *static_cast<cl_uint*>(value) = own.units;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t size, void* value,
                       std::size_t* size_out) {
  if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ||
      name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) {
    *static_cast<cl_uint*>(value) = name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ? 5 : 2;
    return CL_SUCCESS;
  }
  const cl_int status = state.real.clGetDeviceInfo(device, name, size, value, size_out);
  if (name == CL_DEVICE_VENDOR && size_out != nullptr && has_quirk("cards")) *size_out += 32;
  if (status != CL_SUCCESS || value == nullptr) return status;
  auto* text = static_cast<char*>(value);
  if (has_quirk("cards")) pose_as_card(device, name, size, value);
  if (name == CL_DEVICE_ADDRESS_BITS && has_quirk("32_bits")) *static_cast<cl_uint*>(value) = 32;
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE &&
      (has_quirk("32_bits") || has_quirk("counts_in_31_bits"))) {
    *static_cast<cl_ulong*>(value) = cl_ulong{1} << 32;
  }
  if (name == CL_DEVICE_EXTENSIONS && has_quirk("no_wide_atomics")) {
    *std::strstr(text, "int64_base_atomics") = ' ';
  }
  if (name == CL_DRIVER_VERSION && has_quirk("upgraded")) ++text[0];
  if (name == CL_DEVICE_EXTENSIONS && has_quirk("no_fp64")) {
    std::memset(std::strstr(text, "cl_khr_fp64"), ' ', std::strlen("cl_khr_fp64"));
  }
  if (name == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE && has_quirk("tiny_cache")) {
    *static_cast<cl_ulong*>(value) = 1;
  }
  if (minimum_limit(name) != 0 && has_quirk("minimal")) {
    const int numbers = name == CL_DEVICE_MAX_WORK_ITEM_SIZES ? 3 : 1;
    for (int i = 0; i < numbers; ++i) static_cast<cl_ulong*>(value)[i] = minimum_limit(name);
  }
  return status;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t size,
                         void* value, std::size_t* size_out) {
  const cl_int status = state.real.clGetPlatformInfo(platform, name, size, value, size_out);
  if (value != nullptr && name == CL_PLATFORM_NAME && has_quirk("maxwell")) {
    std::strncpy(static_cast<char*>(value), "NVIDIA CUDA", size);
  }
  if (status == CL_SUCCESS && value != nullptr && name == CL_PLATFORM_VERSION &&
      has_quirk("pocl_7")) {
    std::strstr(static_cast<char*>(value), "PoCL ")[std::strlen("PoCL ")] = '7';
  }
  return status;
}

constexpr std::size_t small_kernel_limit = 24;

cl_int get_kernel_limit(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                        std::size_t size, void* value, std::size_t* size_out) {
  const cl_int status =
      state.real.clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_out);
  if (name == CL_KERNEL_WORK_GROUP_SIZE && has_quirk("small_kernels")) {
    *static_cast<std::size_t*>(value) = small_kernel_limit;
  }
  return status;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void (*notify)(cl_program, void*), void* data) {
  if (has_quirk("maxwell")) std::puts(options);
  if (has_quirk("gated_builds") && gettid() == getpid()) std::puts("the launch builds");
  if (has_quirk("gated_builds") && gettid() != getpid()) {
    while (access(std::string(setting("MOCK_GATE")).c_str(), F_OK) != 0) usleep(1000);
  }
  if (has_quirk("compiler_throws")) throw std::bad_alloc();
  return state.real.clBuildProgram(program, count, devices, options, notify, data);
}

/// With "counts_in_31_bits", commands print their size instead of running, and buffers are tiny.
cl_int print_size(const char* command, std::size_t size, cl_command_queue queue, cl_event* event) {
  std::printf("%s %zu\n", command, size);
  return state.real.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

cl_int fill_buffer(cl_command_queue queue, cl_mem memory, const void* pattern,
                   std::size_t pattern_size, std::size_t offset, std::size_t size,
                   cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  if (has_quirk("counts_in_31_bits"))
    return print_size(offset / pattern_size > INT32_MAX ? "lost fill" : "fill", size, queue, event);
  return state.real.clEnqueueFillBuffer(queue, memory, pattern, pattern_size, offset, size,
                                        wait_count, wait_list, event);
}

cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region, cl_int* status) {
  const cl_buffer_region first_byte{0, 1};
  return state.real.clCreateSubBuffer(
      whole, flags, type, has_quirk("counts_in_31_bits") ? &first_byte : region, status);
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, std::size_t from_offset,
                   std::size_t to_offset, std::size_t size, cl_uint wait_count,
                   const cl_event* wait_list, cl_event* event) {
  if (has_quirk("counts_in_31_bits")) return print_size("copy", size, queue, event);
  return state.real.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, wait_count,
                                        wait_list, event);
}

/// With `room_for_one`, others have the rest of the device's memory.
std::atomic<cl_mem> large_buffer = nullptr;

/// PoCL's own destructor callback may come later, from one of its threads.
cl_int release_buffer(cl_mem buffer) {
  if (large_buffer == buffer) large_buffer = nullptr;
  return state.real.clReleaseMemObject(buffer);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  if (has_quirk("counts_in_31_bits")) size = 1;
  const bool is_large = has_quirk("room_for_one") && size > 1 << 20;
  if (is_large && large_buffer != nullptr) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem created = state.real.clCreateBuffer(context, flags, size, host, status);
  if (is_large) large_buffer = created;
  return created;
}

cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                      const std::size_t* offset, const std::size_t* global,
                      const std::size_t* local, cl_uint wait_count, const cl_event* wait_list,
                      cl_event* event) {
  if (has_quirk("yields")) sched_yield();  // between setting the arguments and using them
  if (has_quirk("late_out_of_memory") && global[0] > 1000) {
    unsetenv("MOCK_QUIRK");
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  std::size_t items = 1;
  for (cl_uint axis = 0; axis < rank; ++axis) {
    items *= local[axis];
    if (has_quirk("small_kernels") && items > small_kernel_limit) return CL_INVALID_WORK_GROUP_SIZE;
    if (has_quirk("minimal") && local[axis] > 1) return CL_INVALID_WORK_GROUP_SIZE;
    if (global[axis] == 0) return CL_INVALID_GLOBAL_WORK_SIZE;  // as before OpenCL 2.1
  }
  return state.real.clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, wait_count,
                                           wait_list, event);
}

cl_int get_event_info(cl_event event, cl_event_info name, std::size_t size, void* value,
                      std::size_t* size_out) {
  const cl_int status = state.real.clGetEventInfo(event, name, size, value, size_out);
  cl_command_type type = 0;
  state.real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && type == CL_COMMAND_NDRANGE_KERNEL &&
      has_quirk("command_fails")) {
    unsetenv("MOCK_QUIRK");
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
  }
  return status;
}

cl_int get_program_info(cl_program program, cl_program_info name, std::size_t size, void* value,
                        std::size_t* size_out) {
  const cl_int status = state.real.clGetProgramInfo(program, name, size, value, size_out);
  if (name == CL_PROGRAM_BINARIES && has_quirk("killed_while_writing")) {
    const rlimit nothing{0, 0};  // the next write to a file raises SIGXFSZ
    setrlimit(RLIMIT_CORE, &nothing);
    setrlimit(RLIMIT_FSIZE, &nothing);
  }
  return status;
}

void patch(cl_icd_dispatch& table) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t lead = reinterpret_cast<std::uintptr_t>(&table) % page;
  mprotect(reinterpret_cast<char*>(&table) - lead, lead + sizeof table, PROT_READ | PROT_WRITE);
  state.real = table;
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceInfo = get_device_info;
  table.clEnqueueNDRangeKernel = enqueue_kernel;
  table.clGetKernelWorkGroupInfo = get_kernel_limit;
  table.clBuildProgram = build_program;
  table.clEnqueueFillBuffer = fill_buffer;
  table.clEnqueueCopyBuffer = copy_buffer;
  table.clCreateBuffer = create_buffer;
  table.clReleaseMemObject = release_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
  table.clGetEventInfo = get_event_info;
  table.clGetProgramInfo = get_program_info;

#define FAILS(name) hook<&cl_icd_dispatch::name>::install(table, #name, nullptr, 0)
#define CREATES(name, kind) hook<&cl_icd_dispatch::name>::install(table, #name, kind, 1)
#define RELEASES(name, kind) hook<&cl_icd_dispatch::name>::install(table, nullptr, kind, -1)
  FAILS(clGetDeviceIDs);
  FAILS(clGetDeviceInfo);
  FAILS(clBuildProgram);
  FAILS(clGetProgramInfo);
  FAILS(clGetKernelWorkGroupInfo);
  FAILS(clSetKernelArg);
  FAILS(clEnqueueMapBuffer);
  FAILS(clFlush);
  FAILS(clFinish);
  FAILS(clWaitForEvents);
  FAILS(clGetEventInfo);
  FAILS(clGetEventProfilingInfo);
  CREATES(clCreateContext, "contexts");
  CREATES(clCreateCommandQueue, "queues");
  CREATES(clCreateBuffer, "buffers");
  CREATES(clCreateSubBuffer, "buffers");
  CREATES(clCreateProgramWithSource, "programs");
  CREATES(clCreateProgramWithBinary, "programs");
  CREATES(clCreateKernel, "kernels");
  CREATES(clEnqueueNDRangeKernel, "events");
  CREATES(clEnqueueReadBuffer, "events");
  CREATES(clEnqueueWriteBuffer, "events");
  CREATES(clEnqueueFillBuffer, "events");
  CREATES(clEnqueueCopyBuffer, "events");
  CREATES(clEnqueueMarkerWithWaitList, "events");
  RELEASES(clReleaseContext, "contexts");
  RELEASES(clReleaseCommandQueue, "queues");
  RELEASES(clReleaseMemObject, "buffers");
  RELEASES(clReleaseProgram, "programs");
  RELEASES(clReleaseKernel, "kernels");
  RELEASES(clReleaseEvent, "events");
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  static const auto forward = [] {
    std::string library;
    std::ifstream("/etc/OpenCL/vendors/pocl.icd") >> library;
    const auto address_of = reinterpret_cast<void* (*)(const char*)>(
        dlsym(dlopen(library.c_str(), RTLD_NOW), "clGetExtensionFunctionAddress"));
    cl_platform_id platform = nullptr;
    reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(address_of("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                      nullptr);
    patch(**reinterpret_cast<cl_icd_dispatch**>(platform));
    return address_of;
  }();
  return forward(name);
}
