#include "opencl/memory.hpp"

#include <algorithm>
#include <atomic>
#include <clk/error.hpp>

#include "support/arithmetic.hpp"
#include "support/reuse_pool.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

struct allocations {
  reuse_pool<memory_handle> spare;
  std::atomic<std::size_t> bytes_in_use{0};
};

std::atomic<std::uint64_t> last_identity{0};

void check_size(const device& owner, std::size_t bytes) {
  if (bytes > owner.max_buffer_size) {
    throw error(concat("a buffer of ", bytes, " bytes is too large for ", owner.name,
                       ", whose limit is ", owner.max_buffer_size, " bytes"));
  }
}

}  // namespace

memory::memory(device& owner, memory_handle handle)
    : owner_(&owner), handle_(std::move(handle)), identity_(++last_identity) {}

memory memory::allocate(device& owner, std::size_t bytes) {
  check_size(owner, bytes);
  const std::size_t rounded =
      owner.has(quirk::is_simulator) ? bytes : std::min(size_class(bytes), owner.max_buffer_size);
  auto& state = state_of<allocations>(owner);
  memory_handle handle = state.spare.take(rounded);
  if (handle == nullptr) {
    // Drivers report a lack of memory only at first use, so make room ahead of time.
    const std::size_t comfortable = owner.memory_size / 4 * 3;
    state.spare.shrink_to(comfortable - std::min(comfortable, state.bytes_in_use + rounded));
    handle.reset(create("clCreateBuffer", clCreateBuffer, owner.context(), CL_MEM_READ_WRITE,
                        rounded, nullptr));
  }
  state.bytes_in_use += rounded;
  memory result(owner, std::move(handle));
  result.allocated_bytes_ = rounded;
  result.reusable_ = true;
  return result;
}

memory memory::allocate_for_host(device& owner, std::size_t bytes) {
  constexpr cl_bitfield located_on_host = 1;  // CL_MEM_LOCATION_HOST_NV
  if (owner.create_nvidia_buffer == nullptr) return allocate(owner, bytes);
  memory result(
      owner, memory_handle(create("clCreateBufferNV", owner.create_nvidia_buffer, owner.context(),
                                  CL_MEM_READ_WRITE, located_on_host, bytes, nullptr)));
  result.is_near_host_ = true;
  return result;
}

memory memory::in_place(device& owner, void* first, std::size_t bytes) {
  check_size(owner, bytes);
  memory result(owner, memory_handle(create("clCreateBuffer", clCreateBuffer, owner.context(),
                                            CL_MEM_USE_HOST_PTR, bytes, first)));
  result.is_host_memory_ = true;
  return result;
}

memory memory::adopt(device& owner, cl_mem foreign) {
  check(clRetainMemObject(foreign), "clRetainMemObject");
  return {owner, memory_handle(foreign)};
}

memory::~memory() {
  if (handle_ == nullptr || allocated_bytes_ == 0) return;
  auto& state = state_of<allocations>(*owner_);
  state.bytes_in_use -= allocated_bytes_;
  if (reusable_) state.spare.keep(std::move(handle_), allocated_bytes_, owner_->memory_size / 4);
}

bool release_spare_memory(device& owner) { return state_of<allocations>(owner).spare.shrink_to(0); }

}  // namespace clk::detail::opencl
