#pragma once

#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace clk::detail {

/// Keeps freed blocks, because first touching new memory costs more than most kernels. `Block` is
/// an owning pointer.
template <class Block>
class reuse_pool {
 public:
  /// The most recently freed block of this size, which may still be in cache; else null.
  Block take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (auto kept = blocks_.end(); kept != blocks_.begin();) {
      if ((--kept)->first != bytes) continue;
      Block block = std::move(kept->second);
      blocks_.erase(kept);
      total_bytes_ -= bytes;
      return block;
    }
    return nullptr;
  }

  /// Frees the oldest blocks to stay within `budget` bytes.
  void keep(Block block, std::size_t bytes, std::size_t budget) {
    if (bytes > budget) return;
    const std::scoped_lock lock(mutex_);
    blocks_.emplace_back(bytes, std::move(block));
    total_bytes_ += bytes;
    evict(budget);
  }

  /// Says whether that freed anything.
  bool shrink_to(std::size_t budget) {
    const std::scoped_lock lock(mutex_);
    const bool is_over = total_bytes_ > budget;
    evict(budget);
    return is_over;
  }

 private:
  void evict(std::size_t budget) {
    while (total_bytes_ > budget || blocks_.size() > max_blocks) {
      total_bytes_ -= blocks_.front().first;
      blocks_.erase(blocks_.begin());
    }
  }

  static constexpr std::size_t max_blocks = 64;

  std::mutex mutex_;
  std::vector<std::pair<std::size_t, Block>> blocks_;  // the oldest first
  std::size_t total_bytes_ = 0;
};

}  // namespace clk::detail
