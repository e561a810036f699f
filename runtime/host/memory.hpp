// The host memory behind buffers.
#pragma once

#include <cstddef>
#include <memory>
#include <tuple>

namespace clk::detail::host {

/// RAM and swap together, in bytes.
std::size_t total_memory();

std::size_t page_size();

/// Whether the process may map this much more.
bool has_room_for(std::size_t bytes);

/// Frees what is being kept for reuse, and says whether there was any.
bool release_spare_blocks();

/// Owns some memory. A large block is only address space until it is touched, so a buffer that
/// stays on a GPU costs the host nothing.
class block {
 public:
  block(std::size_t bytes, std::size_t alignment);
  /// Whole pages that belong to something else. Such a block must never be destroyed.
  struct borrowed {
    std::byte* first;
    std::size_t bytes;
  };
  explicit block(borrowed pages) : memory_(pages.first, release{0}), own_bytes_(pages.bytes) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  ~block();

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  /// The size of the pages that it shares with nothing else; 0 if it has none.
  [[nodiscard]] std::size_t own_bytes() const { return own_bytes_; }
  /// Whether the bytes that this owner has not written are zero.
  [[nodiscard]] bool starts_zeroed() const { return starts_zeroed_; }
  /// Says that it has been touched, which makes it worth keeping for reuse.
  void note_touched() { touched_ = true; }
  /// For memory that can no longer be freed safely.
  void leak() { std::ignore = memory_.release(); }

  struct release {
    std::size_t mapped_bytes;  // 0 for memory from the heap
    void operator()(std::byte* memory) const;
  };

 private:
  void take_from_heap(std::size_t bytes, std::size_t alignment);
  void map(std::size_t bytes);

  std::unique_ptr<std::byte, release> memory_{nullptr, release{0}};
  std::size_t own_bytes_ = 0;
  bool starts_zeroed_ = false;
  bool touched_ = false;
};

}  // namespace clk::detail::host
