#include "managed/declared_objects.hpp"
#include "managed/heap_state.hpp"
#include "managed/runs.hpp"

namespace clk::detail::heap {
namespace {

struct in_place_parts {
  std::mutex mutex;
  std::shared_ptr<const known_objects> objects;  // for which the table was made
  std::shared_ptr<const heap_table> table;
  std::optional<opencl::memory> scratch;
};

class run_in_place final : public managed_run {
 public:
  run_in_place(const arguments& args, opencl::device& device)
      : args_(args),
        parts_(opencl::state_of<in_place_parts>(device)),
        ranges_(device, args.host_ranges, args.unbroken) {
    take_table(device);
    // A stored pointer may lead into any buffer, and a driver's thread must meet no protected page.
    for (const std::shared_ptr<storage>& buffer : storage::overlapping({0, SIZE_MAX})) {
      const std::scoped_lock lock(buffer->mutex);
      if (buffer->is_guarded()) buffer->lift_guard();
    }
  }

  [[nodiscard]] place find(std::size_t host_range) const override {
    return ranges_.find(args_.host_ranges[host_range]);
  }
  [[nodiscard]] const opencl::memory* heap_part(std::size_t number) const override {
    return number == 0 ? &table_->on_device() : number == 1 ? &*parts_.scratch : nullptr;
  }
  [[nodiscard]] bool is_resident() const override { return false; }
  void finish(operation&) override {}

 private:
  void take_table(opencl::device& device) {
    std::shared_ptr<const known_objects> objects = all_known_objects();
    const std::scoped_lock lock(parts_.mutex);
    if (!parts_.scratch) parts_.scratch.emplace(opencl::memory::allocate(device, 2 * null_bytes));
    if (objects != parts_.objects) {
      parts_.table = std::make_shared<heap_table>(device, objects->in_order);
      parts_.objects = std::move(objects);
    }
    table_ = parts_.table;
  }

  const arguments& args_;
  in_place_parts& parts_;
  device_view ranges_;
  std::shared_ptr<const heap_table> table_;
};

}  // namespace

void open_arguments(const arguments& args) {
  if (managed.load()->holds_device_memory) {
    const locked_heap heap;
    if (args.heap)
      heap->memory.bring_home({0, SIZE_MAX}, args.heap->writes ? access::write : access::read);
    for (const host_range_use& range : args.host_ranges)
      heap->memory.bring_home(range.addresses, range.how);
  }
  for (const auto& [pointer, type] : args.roots) {
    if (const std::shared_ptr<storage> buffer = storage::containing(pointer)) {
      const std::uintptr_t first = number_of(buffer->host);
      open_buffers({first, first + buffer->size()},
                   args.heap->writes ? access::read_write : access::read);
    }
  }
}

std::unique_ptr<managed_run> start_run_in_place(const arguments& args, lane& target) {
  open_arguments(args);
  return args.heap ? std::make_unique<run_in_place>(args, *target.driver()) : nullptr;
}

}  // namespace clk::detail::heap
