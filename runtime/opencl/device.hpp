// One OpenCL device: its limits, and the context that clk opens on it.
#pragma once

#include <array>
#include <atomic>
#include <clk/device.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "opencl/api.hpp"
#include "opencl/quirks.hpp"

namespace clk::detail::opencl {

class device : public device_properties {
 public:
  device(cl_platform_id platform_id, cl_device_id device_id);

  /// `clCreateBufferNV`, of the extension cl_nv_create_buffer.
  using nvidia_allocator = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                                      cl_int*);

  cl_device_id id;
  std::size_t number_in_platform = 0;
  nvidia_allocator create_nvidia_buffer = nullptr;
  std::string platform_details;  // its vendor and version
  std::string version;
  std::string extensions;
  quirk_set quirks;
  bool runs_on_threads = false;
  bool is_cpu = false;  // and gets the launch shapes of one
  bool is_integrated = false;
  bool rounds_correctly = false;  // float division and square root, on request
  bool has_fma = false;
  unsigned compute_capability = 0;    // NVIDIA's, such as 52 for 5.2
  std::uint64_t max_global_size = 0;  // the most that its `size_t` holds
  std::size_t clock_mhz = 0;
  std::size_t cache_bytes = 0;     // of the last level
  std::size_t base_alignment = 0;  // of a memory object, in bytes
  std::size_t max_parameter_bytes = 0;
  std::size_t max_private_bytes = 0;              // for all the items of a group together
  std::array<std::size_t, 3> max_group_extent{};  // by OpenCL's dimensions

  /// Its compiler has thrown an exception, which may have left the driver's locks held.
  std::atomic<bool> is_compiler_broken{false};

  [[nodiscard]] bool has(quirk wanted) const { return quirks.has(wanted); }
  [[nodiscard]] bool has_extension(std::string_view wanted) const {
    return extensions.find(wanted) != std::string::npos;
  }

  // The first call of any of these opens the device.
  cl_context context() { return open().context_.get(); }
  /// For transfers, which need not wait behind unrelated kernels.
  cl_command_queue transfer_queue() { return open().transfer_queue_.get(); }
  /// Whether kernels work on host memory in place.
  bool shares_host_memory() { return open().shares_host_memory_; }

  /// Whether a result of this size would not stay in the cache, and can go past it.
  [[nodiscard]] bool streams(std::uint64_t bytes) const {
    return has(quirk::has_x86_builtins) && cache_bytes != 0 && bytes >= cache_bytes;
  }

  [[nodiscard]] bool owns(cl_context other) const { return is_open_ && context_.get() == other; }

 private:
  device& open() {
    if (!is_open_.load(std::memory_order_acquire)) open_once();
    return *this;
  }
  void open_once();

  std::mutex open_mutex_;
  std::atomic<bool> is_open_{false};
  context_handle context_;
  queue_handle transfer_queue_;
  bool shares_host_memory_ = false;
};

/// The one `State` that belongs to `owner`.
template <class State>
State& state_of(const device& owner) {
  struct states {
    std::mutex mutex;
    std::map<const device*, State> by_device;
  };
  auto& all = immortal<states>();
  const std::scoped_lock lock(all.mutex);
  return all.by_device[&owner];
}

}  // namespace clk::detail::opencl
