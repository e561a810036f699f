// Kernels built for a device.
#pragma once

#include <algorithm>
#include <array>
#include <clk/detail/variant.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "opencl/api.hpp"
#include "opencl/device.hpp"
#include "opencl/memory.hpp"
#include "support/kernel_info.hpp"

namespace clk::detail::opencl {

// What PoCL 3.1 takes of the host's memory, with a margin: to build from source, to make code for
// a new group size, and to give out a binary, for which it reserves 256 MiB at once.
inline constexpr std::size_t room_for_source = 192 << 20;
inline constexpr std::size_t room_for_group_size = 64 << 20;
inline constexpr std::size_t room_for_binary = 320 << 20;

/// Throws unless the driver can be trusted to compile now.
void check_room_to_compile(device& target, std::size_t needed);

/// What a driver with `quirk::links_at_enqueue` makes new code for.
struct grid_kind {
  std::array<std::size_t, 3> group;
  bool is_small;

  friend bool operator==(const grid_kind&, const grid_kind&) = default;
};

/// Which thread builds: one of the program's, which waits, or one in the background.
enum class builder { caller, background };

/// Gives a binary, or none.
using compiler = std::function<std::string(const std::string& source, const std::string& options)>;

/// Sees that the cache has the variant, if `compile` can make it. It makes no call of the driver.
void build_into_cache(const kernel_info& kernel, device& target, const variant& wanted,
                      const compiler& compile);

/// One variant of a kernel. variants.hpp decides which are built, and when.
class program {
  struct last_value {
    std::string bytes;         // of a value
    std::uint64_t memory = 0;  // one more than the identity of a buffer, or a local size
  };

 public:
  /// Null if the cache has none.
  static std::unique_ptr<program> load(const kernel_info& kernel, device& target, variant wanted);
  /// Loads it, or else compiles it.
  static std::unique_ptr<program> build(const kernel_info& kernel, device& target, variant wanted,
                                        builder by);

  [[nodiscard]] const variant& built_as() const { return variant_; }
  [[nodiscard]] cl_kernel kernel() const { return kernel_.get(); }
  [[nodiscard]] std::size_t max_group_size() const { return max_group_size_; }
  [[nodiscard]] std::size_t static_local_bytes() const { return static_local_bytes_; }

  // These two need a `binder`.
  [[nodiscard]] bool has_run(const grid_kind& grid) const {
    return std::ranges::find(grids_, grid) != grids_.end();
  }
  void note_run(const grid_kind& grid) { grids_.push_back(grid); }

  /// Sets the arguments in order, skipping those that have not changed. OpenCL keeps arguments in
  /// the kernel object, so this holds a lock: keep it until the kernel is enqueued.
  class binder {
   public:
    explicit binder(program& bound) : program_(bound), lock_(bound.arguments_mutex_) {}

    /// The first parameter, which may be set at any time.
    void launch(const void* bytes, std::size_t size) { set_bytes(0, bytes, size); }
    void value(const void* bytes, std::size_t size) { set_bytes(next_++, bytes, size); }

    void pointer(const memory* target);
    void local(std::size_t bytes) { set_memory(bytes, nullptr, bytes); }

   private:
    last_value& last(cl_uint index);
    void set_bytes(cl_uint index, const void* bytes, std::size_t size);
    void set_memory(std::uint64_t identity, const void* handle, std::size_t size);

    program& program_;
    std::scoped_lock<std::mutex> lock_;
    cl_uint next_ = 1;
  };

 private:
  program(const kernel_info& kernel, const device& target, variant built, cl_program whole);

  variant variant_;
  kernel_handle kernel_;
  std::size_t max_group_size_;
  std::size_t static_local_bytes_;

  std::mutex arguments_mutex_;
  std::vector<last_value> last_values_;  // of each argument
  std::vector<grid_kind> grids_;
};

}  // namespace clk::detail::opencl
