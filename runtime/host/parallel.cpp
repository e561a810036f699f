#include "host/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <exception>

#include "support/arithmetic.hpp"
#include "support/interval_set.hpp"
#include "support/process.hpp"

namespace clk::detail::host {
namespace {

/// Below this, waking other threads costs more than they save.
constexpr std::size_t smallest_memory_piece = 1 << 20;

}  // namespace

std::size_t memory_piece(std::size_t bytes, std::size_t multiple) {
  return next_multiple(std::max(bytes / thread_count(), smallest_memory_piece), multiple);
}

std::size_t thread_count() { return static_cast<std::size_t>(omp_get_max_threads()); }

void for_each_piece(std::uint64_t size, std::uint64_t piece,
                    const std::function<void(std::uint64_t, std::uint64_t)>& body) {
  if (size <= piece) {
    body(0, size);
    return;
  }
  note_threads_started();
  const std::uint64_t pieces = divide_up(size, piece);
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
  for (std::uint64_t index = 0; index < pieces; ++index) {
    if (failed.load(std::memory_order_relaxed)) continue;
    try {
      const std::uint64_t first = index * piece;
      body(first, first + std::min(piece, size - first));
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void copy(void* to, const void* from, std::size_t bytes) {
  const auto addresses = [&](const void* first) {
    const auto begin = reinterpret_cast<std::uintptr_t>(first);
    return interval{begin, begin + bytes};
  };
  const std::size_t piece =
      addresses(to).overlaps(addresses(from)) ? bytes : memory_piece(bytes, 4096);
  for_each_piece(bytes, piece, [&](std::uint64_t first, std::uint64_t last) {
    std::memmove(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first,
                 last - first);
  });
}

void copy_twice(std::byte* to, std::byte* also_to, const std::byte* from, std::size_t bytes) {
  constexpr std::uint64_t stays_in_cache = 64 << 10;
  for_each_piece(bytes, memory_piece(bytes, 4096), [&](std::uint64_t first, std::uint64_t last) {
    for (; first < last; first += stays_in_cache) {
      const std::size_t step = std::min(stays_in_cache, last - first);
      std::memcpy(to + first, from + first, step);
      std::memcpy(also_to + first, to + first, step);
    }
  });
}

void fill(void* to, std::size_t bytes, const void* pattern, std::size_t pattern_size) {
  // Copying from the start of the piece, in steps that stay in cache, works for any pattern size.
  const std::size_t largest_step = next_multiple(16 << 10, pattern_size);
  const auto fill_piece = [&](std::uint64_t first, std::uint64_t last) {
    std::byte* start = static_cast<std::byte*>(to) + first;
    std::memcpy(start, pattern, pattern_size);
    for (std::size_t done = pattern_size; done < last - first;) {
      const std::size_t step = std::min({done, largest_step, last - first - done});
      std::memcpy(start + done, start, step);
      done += step;
    }
  };
  for_each_piece(bytes, memory_piece(bytes, pattern_size), fill_piece);
}

}  // namespace clk::detail::host
