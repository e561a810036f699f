// What `clk::buffer` asks of the runtime.
#include <algorithm>
#include <bit>
#include <clk/detail/storage.hpp>
#include <clk/error.hpp>
#include <cstring>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/devices.hpp"
#include "core/spare_memory.hpp"
#include "core/storage_uses.hpp"
#include "host/parallel.hpp"
#include "opencl/discovery.hpp"
#include "opencl/transfer.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

/// Each holds a handle of its own, and is idle when it has no other.
struct result_storages {
  std::mutex mutex;
  std::vector<storage*> all;
};

storage& storage_of(storage_header* header) { return static_cast<storage&>(*header); }

storage_use use_of(storage_range range, access how) {
  storage& target = storage_of(range.storage);
  return {target.shared_from_this(), target.bytes_at(range.first, range.bytes), how,
          how == access::write};
}

std::byte* host_address(const storage_use& use) { return use.target->host + use.bytes.begin; }

/// Plain `access::write` promises to overwrite the whole range.
void use_briefly(storage_range range, access how) {
  refuse_after_fork();
  storage& target = storage_of(range.storage);
  const std::scoped_lock lock(target.mutex);
  target.use_on_host(target.bytes_at(range.first, range.bytes), how, how == access::write);
}

std::size_t checked_bytes(std::size_t count, std::size_t element_size) {
  std::size_t bytes = 0;
  // A buffer larger than the host's memory can still live on a device.
  if (__builtin_mul_overflow(count, element_size, &bytes) ||
      (bytes > host::total_memory() && bytes > current_device().max_buffer_size())) {
    throw error(concat("out of memory: a buffer of ", count, " elements of ", element_size,
                       " bytes is too large for the host and for the device"));
  }
  return bytes;
}

/// A loop that makes a buffer, launches and moves on would otherwise run far ahead of the device.
void reclaim_abandoned(std::size_t wanted_bytes) {
  constexpr std::size_t tolerated = 64 << 20;
  if (storage::abandoned_bytes() < std::max<std::size_t>(wanted_bytes, 256 << 10)) return;
  for (lane* each : lane::all()) each->poll();
  for (lane* each : lane::all()) {
    if (storage::abandoned_bytes() > std::max(tolerated, 2 * wanted_bytes)) each->drain();
  }
}

/// The current device's lane if it has memory of its own, which is then where the data belongs.
lane* lane_with_own_memory() {
  lane& current = current_lane();
  return current.driver() != nullptr && !current.driver()->shares_host_memory() ? &current
                                                                                : nullptr;
}

void copy_on_device(lane& target, const storage_use& from, const storage_use& to) {
  const storage_use uses[] = {from, to};
  const operation_ptr work = operation::create(target);
  work->label = "copy";
  work->bytes = from.bytes.size();
  locked_uses(uses).submit(*work, [&](command_target where) {
    work->set_commands(
        opencl::enqueue_copy(where, from.target->memory_on(*target.driver()).get(), from.bytes,
                             to.target->memory_on(*target.driver()).get(), to.bytes.begin));
  });
  target.flush();
}

void fill_on_device(lane& target, const storage_use& to, std::span<const std::byte> pattern) {
  const operation_ptr work = operation::create(target);
  work->label = "fill";
  work->bytes = to.bytes.size();
  locked_uses({&to, 1}).submit(*work, [&](command_target where) {
    work->set_commands(opencl::enqueue_fill(where, to.target->memory_on(*target.driver()).get(),
                                            to.bytes, pattern));
  });
  target.flush();
}

void fill_on_host(const storage_use& to, std::span<const std::byte> pattern) {
  const locked_uses locked({&to, 1});
  locked.use_on_host();
  host::fill(host_address(to), to.bytes.size(), pattern.data(), pattern.size());
}

/// OpenCL fills only with powers of two. For other sizes, fill the start and keep doubling it.
void fill_by_doubling(lane& target, const storage_use& to, std::span<const std::byte> pattern) {
  const std::size_t begin = to.bytes.begin;
  const std::size_t seed_elements = std::max<std::size_t>((64 << 10) / pattern.size(), 1);
  std::size_t done = std::min(seed_elements * pattern.size(), to.bytes.size());
  fill_on_host({to.target, {begin, begin + done}, access::write, true}, pattern);
  while (done < to.bytes.size()) {
    const std::size_t step = std::min(done, to.bytes.size() - done);
    copy_on_device(target, {to.target, {begin, begin + step}, access::read},
                   {to.target, {begin + done, begin + done + step}, access::write, true});
    done += step;
  }
}

}  // namespace

storage_header* create_storage(std::size_t count, std::size_t element_size, std::size_t alignment,
                               bool zeroed) {
  if (count == 0) return nullptr;
  refuse_after_fork();
  const std::size_t bytes = checked_bytes(count, element_size);
  reclaim_abandoned(bytes);
  const auto created =
      retry_with_more_memory([&] { return std::make_shared<storage>(bytes, alignment, zeroed); });
  created->add_handle();
  detail::count(&counters::allocations);
  return created.get();
}

storage_header* borrow_result_storage(std::size_t count, std::size_t element_size,
                                      std::size_t alignment) {
  constexpr std::size_t kept_bytes = 64 << 10;
  constexpr std::size_t kept_alignment = 128;
  if (count == 0 || count > kept_bytes / element_size || alignment > kept_alignment)
    return create_storage(count, element_size, alignment, false);

  refuse_after_fork();
  auto& kept = immortal<result_storages>();
  const std::scoped_lock lock(kept.mutex);
  auto idle = std::ranges::find_if(kept.all, &storage::has_one_handle);
  if (idle == kept.all.end()) {
    storage& created = storage_of(create_storage(kept_bytes, 1, kept_alignment, false));
    created.is_for_host = true;
    idle = kept.all.insert(idle, &created);
  }
  (*idle)->add_handle();
  return *idle;
}

storage_header* adopt_storage(_cl_mem* memory, std::size_t count, std::size_t element_size,
                              std::size_t alignment) {
  if (count == 0) return nullptr;
  refuse_after_fork();
  if (memory == nullptr) throw error("adopt: the cl_mem is null");
  const auto size =
      opencl::query<std::size_t>("clGetMemObjectInfo", clGetMemObjectInfo, memory, CL_MEM_SIZE);
  if (count > size / element_size) {
    throw error(concat("adopt: ", count, " elements of ", element_size,
                       " bytes do not fit in a cl_mem of ", size, " bytes"));
  }
  auto* const context =
      opencl::query<cl_context>("clGetMemObjectInfo", clGetMemObjectInfo, memory, CL_MEM_CONTEXT);
  for (const auto& device : opencl::installed().devices) {
    if (!device->owns(context)) continue;
    const auto created = std::make_shared<storage>(count * element_size, alignment, false);
    created->adopt(opencl::memory::adopt(*device, memory));
    created->add_handle();
    return created.get();
  }
  throw error(
      "adopt: the cl_mem belongs to another context; create it in the CL_QUEUE_CONTEXT of a "
      "clk::queue's native()");
}

void add_handle(storage_header& storage) noexcept { storage_of(&storage).add_handle(); }

void drop_handle(storage_header& storage) noexcept { storage_of(&storage).drop_handle(); }

std::uint64_t acquire_on_host(storage_range range, access how) {
  refuse_after_fork();
  storage& target = storage_of(range.storage);
  const interval bytes = target.bytes_at(range.first, range.bytes);
  const std::scoped_lock lock(target.mutex);
  target.use_on_host(bytes, how, false);
  target.lend(bytes, how);
  return target.epoch.load(std::memory_order_relaxed);
}

void fetch_to_host(storage_range range) { use_briefly(range, access::read); }

void assign_bytes(storage_range to, const void* from) {
  if (to.bytes == 0) return;
  // The source may be an old span of the same elements, whose pages are about to be opened.
  const storage& target = storage_of(to.storage);
  if (target.bytes_at(from, 0).begin < target.size()) fetch_to_host({to.storage, from, to.bytes});
  use_briefly(to, access::write);
  std::memmove(const_cast<void*>(to.first), from, to.bytes);
}

void fill_bytes(storage_range to, const void* pattern, std::size_t pattern_size) {
  if (to.bytes == 0) return;
  const storage_use filled = use_of(to, access::write);
  // The pattern may be one of the elements.
  const auto* first = static_cast<const std::byte*>(pattern);
  const std::vector<std::byte> bytes(first, first + pattern_size);
  lane* const target = lane_with_own_memory();
  if (target == nullptr) {
    fill_on_host(filled, bytes);
  } else if (std::has_single_bit(pattern_size) && pattern_size <= 128) {
    fill_on_device(*target, filled, bytes);
  } else {
    fill_by_doubling(*target, filled, bytes);
  }
}

void copy_bytes(storage_range from, storage_range to) {
  if (to.bytes == 0 || from.first == to.first) return;
  const storage_use uses[] = {use_of(from, access::read), use_of(to, access::write)};
  const auto& [source, destination] = uses;
  lane* const target = lane_with_own_memory();
  if (target == nullptr) {
    const locked_uses locked(uses);
    locked.use_on_host();
    host::copy(host_address(destination), host_address(source), to.bytes);
  } else if (source.target == destination.target && source.bytes.overlaps(destination.bytes)) {
    const auto between = std::make_shared<storage>(to.bytes, 1, false);  // OpenCL refuses overlap
    copy_on_device(*target, source, {between, {0, to.bytes}, access::write, true});
    copy_on_device(*target, {between, {0, to.bytes}, access::read}, destination);
  } else {
    copy_on_device(*target, source, destination);
  }
}

_cl_mem* native_memory(storage_header& storage) {
  lane& current = current_lane();
  if (current.driver() == nullptr) throw error("native: the host device has no cl_mem");
  const std::scoped_lock lock(storage_of(&storage).mutex);
  return storage_of(&storage).expose(current);
}

}  // namespace clk::detail
