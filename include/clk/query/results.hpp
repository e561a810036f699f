// The buffers that queries write. A GPU takes longer over a small fill or copy than over a launch,
// so kernels do those here.
#pragma once

#include <atomic>
#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <cstddef>

namespace clk::detail {

/// A result may keep this many bytes alive, or eight times its own.
inline constexpr std::size_t tolerated_bytes = 64 << 10;

/// What share of its input one query has lately kept. A result that gets about the room that it
/// needs does not have to be copied to a smaller buffer.
class yield_history {
 public:
  /// For a result of at most `most` elements. It is 0 if the device cannot spare the memory.
  [[nodiscard]] std::size_t room_for(std::size_t most, std::size_t element_size) const;
  void note(std::size_t most, std::size_t count);

 private:
  std::atomic<float> share_{-1};  // negative before the first run
};

template <class Query>
[[gnu::visibility("hidden")]] inline constinit yield_history history_of;

/// Calls `write(room)`, which stores as many results as it has room for, and gives their number.
/// There are at most `most`. If the room was too little, it calls it again.
template <class Write>
std::size_t write_unknown_length(std::size_t most, std::size_t element_size, const Write& write) {
  const std::size_t room = history_of<Write>.room_for(most, element_size);
  const std::size_t count = write(room);
  history_of<Write>.note(most, count);
  if (count > room) write(count);
  return count;
}

template <class T>
struct copy_elements {
  buffer<T> from;
  buffer<T> to;

  void operator()(std::size_t i) const { to.data()[i] = from.data()[i]; }
};

/// The first `count` elements, in a buffer of their own if they would keep much else alive.
template <class T>
buffer<T> trimmed(const buffer<T>& elements, std::size_t count) {
  if (count == 0) return {};
  if (count >= elements.size() / 8 || elements.size_bytes() <= tolerated_bytes)
    return elements.slice(0, count);
  const buffer<T> own(count, uninitialized);
  clk::parallel_for(count, copy_elements<T>{elements, own});
  return own;
}

template <class T>
struct zero_elements {
  buffer<T> elements;

  void operator()(std::size_t i) const { elements.data()[i] = 0; }
};

template <class T>
buffer<T> zeroed_by_kernel(std::size_t count) {
  const buffer<T> elements(count, uninitialized);
  clk::parallel_for(count, zero_elements<T>{elements});
  return elements;
}

}  // namespace clk::detail
