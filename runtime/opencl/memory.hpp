// Memory that kernels on an OpenCL device can use.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opencl/api.hpp"
#include "opencl/device.hpp"

namespace clk::detail::opencl {

/// Owns a memory object. No command may be using it when it is destroyed.
class memory {
 public:
  /// The device's own memory, perhaps used before.
  static memory allocate(device& owner, std::size_t bytes);
  /// For results that only the host reads. Where it can, a kernel writes them straight to the
  /// host's side of the bus, and no transfer has to follow it.
  static memory allocate_for_host(device& owner, std::size_t bytes);
  /// Host memory itself, for a device that `shares_host_memory()`. `first` has its base alignment.
  static memory in_place(device& owner, void* first, std::size_t bytes);
  /// Retains another library's memory.
  static memory adopt(device& owner, cl_mem foreign);

  memory(memory&&) = default;
  memory& operator=(memory&&) = delete;
  ~memory();

  [[nodiscard]] cl_mem get() const { return handle_.get(); }
  [[nodiscard]] device& owner() const { return *owner_; }
  [[nodiscard]] bool is_host_memory() const { return is_host_memory_; }
  [[nodiscard]] bool is_near_host() const { return is_near_host_; }
  /// Unlike the handle, which a driver may reuse, this is unique for the life of the process.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

  /// Other code may now hold the handle, so the memory must never go to another buffer.
  void forbid_reuse() { reusable_ = false; }

 private:
  memory(device& owner, memory_handle handle);

  device* owner_;
  memory_handle handle_;
  std::uint64_t identity_;
  std::size_t allocated_bytes_ = 0;
  bool is_host_memory_ = false;
  bool is_near_host_ = false;
  bool reusable_ = false;
};

/// Frees what is being kept for reuse, and says whether there was any.
bool release_spare_memory(device& owner);

}  // namespace clk::detail::opencl
