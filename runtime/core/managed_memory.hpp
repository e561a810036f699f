// What launches ask of the library clk-managed, if the program has linked it.
#pragma once

#include <atomic>
#include <clk/error.hpp>
#include <cstddef>
#include <memory>

#include "core/arguments.hpp"
#include "core/host_ranges.hpp"
#include "core/operation.hpp"
#include "support/known_objects.hpp"

namespace clk::detail {

/// Thrown, with nothing enqueued, if a device would get two copies of the same memory.
struct needs_host : error {
  needs_host()
      : error("the kernel reaches a buffer both by its handle and through a stored pointer") {}
};

/// One run of a kernel on a device, with its host ranges and all that its pointers lead to. While
/// it lives, no other thread moves plain memory.
class managed_run {
 public:
  virtual ~managed_run() = default;

  [[nodiscard]] virtual device_view::place find(std::size_t host_range) const = 0;
  [[nodiscard]] virtual const opencl::memory* heap_part(std::size_t number) const = 0;
  /// Whether all stays on the device, so that the program can go on before the kernel ends.
  [[nodiscard]] virtual bool is_resident() const = 0;
  /// Call it once `work` is submitted, and has retired unless it `is_resident()`.
  virtual void finish(operation& work) = 0;
};

class managed_memory {
 public:
  /// Null if the device works in place, and the kernel follows no stored pointer.
  virtual std::unique_ptr<managed_run> start(const arguments& args, lane& target) = 0;
  virtual void prepare_host_run(const arguments& args) = 0;

  /// Whether each host range is likely to start a memory object.
  [[nodiscard]] virtual bool expects_zero_offsets(const arguments& args) const = 0;
  /// The heap's allocation that holds `address`, or ends there; else an empty interval at 0.
  [[nodiscard]] virtual interval allocation_of(std::uintptr_t address) const = 0;
  [[nodiscard]] virtual std::shared_ptr<const known_objects> other_objects() const = 0;

  /// Null unless the device's copy of these addresses is current.
  virtual std::shared_ptr<summary> summary_of(interval addresses, const integer_fields& fields,
                                              opencl::device& device) = 0;

  virtual void bring_home(interval addresses) = 0;
  [[nodiscard]] virtual bool is_on_device(std::uintptr_t address) = 0;

  std::atomic<bool> holds_device_memory{false};
  /// Whether the program may have started threads other than OpenMP's.
  std::atomic<bool> has_own_threads{false};

 protected:
  ~managed_memory() = default;
};

/// Null without clk-managed.
extern std::atomic<managed_memory*> managed;

}  // namespace clk::detail
