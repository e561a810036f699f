#include "host/memory.hpp"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <clk/error.hpp>
#include <cstdlib>

#include "support/arithmetic.hpp"
#include "support/process.hpp"
#include "support/reuse_pool.hpp"
#include "support/text.hpp"

namespace clk::detail::host {
namespace {

constexpr std::size_t smallest_mapping = 256 << 10;
constexpr std::size_t page_alignment = 4096;
constexpr std::size_t driver_alignment = 128;  // what CPU drivers need to work in place

using mapping_pool = reuse_pool<std::unique_ptr<std::byte, block::release>>;

}  // namespace

std::size_t total_memory() {
  static const std::size_t total = [] {
    struct sysinfo system{};
    sysinfo(&system);
    return (system.totalram + system.totalswap) * system.mem_unit;
  }();
  return total;
}

block::block(std::size_t bytes, std::size_t alignment) {
  if (bytes < smallest_mapping || alignment > page_alignment) {
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(alignment, driver_alignment), bytes) == 0) {
      memory_.reset(static_cast<std::byte*>(memory));
    }
  } else {
    const std::size_t mapped_bytes = size_class(bytes);
    memory_ = immortal<mapping_pool>().take(mapped_bytes);
    touched_ = memory_ != nullptr;
    if (touched_) return;
    void* memory = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) {
      madvise(memory, mapped_bytes, MADV_HUGEPAGE);  // only a hint
      memory_ = {static_cast<std::byte*>(memory), release{mapped_bytes}};
      starts_zeroed_ = true;
    }
  }
  if (memory_ == nullptr) {
    immortal<mapping_pool>().shrink_to(0);
    throw error(concat("the host is out of memory for a buffer of ", bytes, " bytes"));
  }
}

block::~block() {
  const std::size_t mapped_bytes = memory_.get_deleter().mapped_bytes;
  if (mapped_bytes != 0 && touched_) {
    immortal<mapping_pool>().keep(std::move(memory_), mapped_bytes, total_memory() / 16);
  }
}

void block::release::operator()(std::byte* memory) const {
  if (mapped_bytes != 0) {
    munmap(memory, mapped_bytes);
  } else {
    std::free(memory);
  }
}

}  // namespace clk::detail::host
