// The untyped half of `clk::buffer`, which the runtime implements.
#pragma once

#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>

struct _cl_mem;

namespace clk::detail {

/// The part of a buffer's shared state that inline code reads.
struct storage_header {
  /// Advances whenever a device uses the elements, which ends all host access granted before.
  std::atomic<std::uint64_t> epoch{1};
  /// The address of the elements on the host. It never changes, though what it holds can be stale.
  std::byte* host = nullptr;
};

/// Some bytes of a storage, named by their host address.
struct storage_range {
  storage_header* storage;
  const void* first;
  std::size_t bytes;
};

/// The layout of every `clk::buffer<T>`.
struct buffer_layout {
  const void* data;
  std::size_t size;
  storage_header* storage;
  std::uint64_t granted_epoch;
};

/// These three give a storage with one handle, or null for no elements.
storage_header* create_storage(std::size_t count, std::size_t element_size, std::size_t alignment,
                               bool zeroed);
storage_header* adopt_storage(_cl_mem* memory, std::size_t count, std::size_t element_size,
                              std::size_t alignment);
/// For a launch's few results, which only the host reads. It is kept for the next such launch.
storage_header* borrow_result_storage(std::size_t count, std::size_t element_size,
                                      std::size_t alignment);
void add_handle(storage_header& storage) noexcept;
void drop_handle(storage_header& storage) noexcept;

/// Waits and fetches, and keeps pointers to the range true from now on. Gives the epoch for which
/// they need no further call.
std::uint64_t acquire_on_host(storage_range range, access how);
/// The same for a caller that reads at once and keeps no pointer, which spares later launches work.
void fetch_to_host(storage_range range);

void assign_bytes(storage_range to, const void* from);
void fill_bytes(storage_range to, const void* pattern, std::size_t pattern_size);
void copy_bytes(storage_range from, storage_range to);
_cl_mem* native_memory(storage_header& storage);

[[noreturn]] void throw_bad_slice(std::size_t offset, std::size_t count, std::size_t size);
[[noreturn]] void throw_unequal_sizes(const char* function, std::size_t from, std::size_t to);

}  // namespace clk::detail
