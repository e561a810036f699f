// Starts clk-managed when it is loaded, and answers the runtime and the launch stubs.
#include <clk/detail/elements.hpp>

#include "managed/declared_objects.hpp"
#include "managed/heap_state.hpp"
#include "managed/mappings.hpp"
#include "managed/runs.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace heap {
namespace {

class managed_heap final : public managed_memory {
 public:
  std::unique_ptr<managed_run> start(const arguments& args, lane& target) override {
    return target.driver()->shares_host_memory() ? start_run_in_place(args, target)
                                                 : start_remote_run(args, target);
  }

  void prepare_host_run(const arguments& args) override { open_arguments(args); }

  [[nodiscard]] bool expects_zero_offsets(const arguments& args) const override {
    return !args.heap && std::ranges::all_of(args.host_ranges, [](const host_range_use& range) {
      const block whole = block_of(range.addresses.begin);
      return whole.owns_pages && whole.addresses.begin == range.addresses.begin;
    });
  }

  [[nodiscard]] interval allocation_of(std::uintptr_t address) const override {
    return used_part(block_of(address));
  }

  [[nodiscard]] std::shared_ptr<const known_objects> other_objects() const override {
    return all_known_objects();
  }

  std::shared_ptr<summary> summary_of(interval addresses, const integer_fields& fields,
                                      opencl::device& device) override {
    if (!arena.holds(addresses.begin)) return nullptr;
    return locked_heap()->memory.summary_of(addresses, fields, device);
  }

  void bring_home(interval addresses) override {
    const locked_heap heap;
    heap->memory.bring_home(addresses, access::write);
  }

  [[nodiscard]] bool is_on_device(std::uintptr_t address) override {
    return arena.holds(address) && locked_heap()->memory.is_shared({address, address + 1});
  }
};

[[gnu::constructor(101)]] void start_library() {
  const own_allocations scope;
  managed = &immortal<managed_heap>();
  open_arena();
  // Without the heap, this library's pthread_create may not be the one in use either.
  if (arena.bytes == 0) managed.load()->has_own_threads = true;
  prepare_for_forks();
}

}  // namespace
}  // namespace heap

elements::held_pointer elements::hold_managed(const void* pointer, std::size_t element_size,
                                              bool is_indexed) {
  const std::uintptr_t address = heap::number_of(pointer);
  const interval whole = heap::arena.holds(address)
                             ? heap::used_part(heap::block_of(address))
                             : heap::live_part(heap::mappings::closely_around(address));
  if (address < whole.begin || address > whole.end) return {pointer};
  const std::size_t after = (whole.end - address) / element_size;
  if (!is_indexed) return {pointer, std::min<std::size_t>(after, 1)};
  const std::size_t before = (address - whole.begin) / element_size;
  return {pointer_to(address - before * element_size), before + after,
          static_cast<std::int64_t>(before)};
}

}  // namespace clk::detail
