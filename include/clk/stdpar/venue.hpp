// What the standard algorithms ask of the runtime.
#pragma once

#include <algorithm>
#include <clk/detail/abi.hpp>
#include <clk/device.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace clk::detail::stdpar {

enum class venue : std::uint8_t { this_thread, host_device, current_device };

/// Where a call that has kernels is quickest. Its probe takes the step of one of `work` indexes.
/// It runs as plain C++, which checks nothing, only if the probe cannot fail and no range
/// `may_be_short`.
venue choose_venue(const kernel_desc& desc, const void* probe, std::size_t work, bool may_be_short);

/// A program that times a call has no other way to wait for it, and a long call loses little by
/// that.
void wait_if_long(std::size_t work);

/// Whether this thread may hand work to others: it is not itself a worker, nor in a forked child.
bool may_share_work();

/// How many bytes of its heap allocation lie on each side of a pointer. Other memory has no limit.
struct extent {
  std::size_t before = SIZE_MAX;
  std::size_t after = SIZE_MAX;
};

extent extent_around(const volatile void* pointer);

/// `call` is the probe of a call whose range has `room` elements, and needs `size`. `location` is
/// null unless it differs from the probe's.
[[noreturn]] void throw_short_range(const kernel_desc& call, const char* location, std::size_t size,
                                    std::size_t room);

/// While it lives, this thread's launches are those of a standard algorithm, and go to its venue.
class call_scope {
 public:
  explicit call_scope(venue chosen);
  call_scope(const call_scope&) = delete;
  ~call_scope();

 private:
  bool was_in_call_;
  std::optional<device_properties*> earlier_;
};

/// The indexes up to `size`, cut into several pieces for each of the host's cores.
class pieces {
 public:
  /// None is shorter than `shortest`, unless it is the only one.
  explicit pieces(std::size_t size, std::size_t shortest = 1);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t start(std::size_t piece) const {
    return piece < count_ ? size_ / count_ * piece + std::min(piece, size_ % count_) : size_;
  }

  /// Calls `body(piece, first, last)` for each, in parallel.
  void run(const std::function<void(std::size_t, std::size_t, std::size_t)>& body) const;

 private:
  std::size_t size_;
  std::size_t count_;
};

}  // namespace clk::detail::stdpar
