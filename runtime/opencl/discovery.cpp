#include "opencl/discovery.hpp"

#include <CL/cl_ext.h>

#include <clk/error.hpp>
#include <cstdlib>

#include "opencl/pocl.hpp"
#include "support/own_allocations.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail::opencl {
namespace {

std::vector<cl_platform_id> platform_ids() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check(status, "clGetPlatformIDs");
  std::vector<cl_platform_id> ids(count);
  if (count != 0) check(clGetPlatformIDs(count, ids.data(), nullptr), "clGetPlatformIDs");
  return ids;
}

std::vector<cl_device_id> device_ids(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr), "clGetDeviceIDs");
  return ids;
}

std::unique_ptr<device> usable_device(cl_platform_id platform, cl_device_id id) {
  auto found = std::make_unique<device>(platform, id);
  const auto require = [&](cl_device_info flag, const char* otherwise) {
    if (query<cl_bool>("clGetDeviceInfo", clGetDeviceInfo, id, flag) == 0) {
      throw error(concat(found->name, otherwise));
    }
  };
  require(CL_DEVICE_AVAILABLE, " is not available");
  require(CL_DEVICE_COMPILER_AVAILABLE, " has no compiler");
  if (found->version.starts_with("OpenCL 1.0") || found->version.starts_with("OpenCL 1.1")) {
    throw error(concat(found->name, " has ", found->version, ", and clk needs 1.2"));
  }
  if (found->has(quirk::computes_wrongly) && environment("CLK_TRUST_DRIVER") != "1") {
    throw error(concat(found->name, " is left out, since its driver (", found->driver_version,
                       ") computes wrong results without an error"));
  }
  if (found->has(quirk::adds_barriers)) setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", 0);
  return found;
}

struct discovered : installation {
  discovered() {
    const own_allocations for_drivers;
    note_threads_started();
    give_pocl_a_usable_cache();
    const preserved_signals signals;
    const all_cores for_new_threads;
    attempt([&] {
      for (cl_platform_id platform : platform_ids()) add_devices(platform);
    });
  }

  void add_devices(cl_platform_id platform) {
    attempt([&] {
      const std::vector<cl_device_id> ids = device_ids(platform);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        attempt(
            [&] { devices.emplace_back(usable_device(platform, ids[i]))->number_in_platform = i; });
      }
    });
  }

  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const error& problem) {
      problems.emplace_back(problem.what());
    }
  }
};

}  // namespace

const installation& installed() { return immortal<discovered>(); }

}  // namespace clk::detail::opencl
